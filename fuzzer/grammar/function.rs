//! The built-in functions of the table language, by what they need. docs/tables.md describes each.

macro_rules! functions {
    ($($(#[$doc:meta])* $group:ident { $($name:literal $variant:ident $least:literal $most:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Function { $($group($group),)* }

        $($(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $group { $($variant,)* })*

        impl Function {
            pub const NAMES: &[&str] = &[$($($name,)*)*];

            pub(super) fn name(self) -> &'static str {
                match self {
                    $($(Self::$group($group::$variant) => $name,)*)*
                }
            }

            /// The function of that name, and how many arguments it takes.
            pub(super) fn named(name: &str) -> Option<(Self, std::ops::RangeInclusive<usize>)> {
                match name {
                    $($($name => Some((Self::$group($group::$variant), $least..=$most)),)*)*
                    _ => None,
                }
            }
        }
    };
}

functions! {
    /// These decide themselves whether, where and how often their arguments are evaluated.
    Control {
        "some" Some 3 3,
        "repeat" Repeat 2 2,
        "maybe" Maybe 1 1,
        "either" Either 2 16,
        "hoist" Hoist 1 1,
        "outermost" Outermost 1 1,
        "require" Require 1 1,
        "unknown" Unknown 0 0,
        "tag" Tag 2 2,
    }
    /// Lists, numbers and text.
    Lists {
        "not" Not 1 1,
        "at" At 2 2,
        "slice" Slice 3 3,
        "len" Len 1 1,
        "range" Range 1 2,
        "sum" Sum 1 1,
        "product" Product 1 1,
        "min" Min 1 16,
        "max" Max 1 16,
        "abs" Abs 1 1,
        "reverse" Reverse 1 1,
        "sort" Sort 1 1,
        "flatten" Flatten 1 1,
        "contains" Contains 2 2,
        "position" Position 2 2,
        "insert" Insert 3 3,
        "remove" Remove 2 2,
        "replace" Replace 3 3,
        "join" Join 2 2,
        "params" Params 1 1,
        "unquote" Unquote 1 1,
    }
    /// Taking types apart and putting them together.
    Types {
        "Of" Of 1 1,
        "Like" Like 1 1,
        "complement" Complement 1 1,
        "is" Is 2 2,
        "type" Type 1 1,
        "element" Element 1 1,
        "shape" Shape 1 1,
        "rank" Rank 1 1,
        "count" Count 1 1,
        "width" Width 1 1,
        "encoding" Encoding 1 1,
        "layout" Layout 1 1,
        "space" Space 1 1,
        "strides" Strides 1 1,
        "offset" Offset 1 1,
        "inputs" Inputs 1 1,
        "outputs" Outputs 1 1,
        "vector" Vector 2 2,
        "tensor" Tensor 2 3,
        "memref" MemRef 2 4,
        "unranked" Unranked 1 1,
        "complex" Complex 1 1,
        "integer" Integer 1 1,
        "function" Function 2 2,
        "with_element" WithElement 2 2,
        "with_shape" WithShape 2 2,
    }
    /// Random choices.
    Draws {
        "int" Int 2 2,
        "chance" Chance 1 1,
        "odd" Odd 0 0,
        "size" Size 0 0,
        "number" Number 0 0,
        "choose" Choose 1 1,
        "shuffle" Shuffle 1 1,
        "subset" Subset 1 2,
        "sample" Sample 1 1,
        "literal" Literal 1 2,
        "attr" Attr 1 2,
        "spell" Spell 1 1,
    }
    /// The program around the op.
    Context {
        "value" Value 1 1,
        "new" New 1 1,
        "existing" Existing 1 1,
        "visible" Visible 1 1,
        "unused" Unused 1 1,
        "argument" Argument 1 1,
        "scope_value" ScopeValue 1 1,
        "results_of" ResultsOf 1 16,
        "arguments_of" ArgumentsOf 1 16,
        "inside" Inside 1 16,
        "open" Open 1 1,
        "block" Block 1 1,
        "successor_types" SuccessorTypes 1 1,
        "fresh" Fresh 0 0,
        "symbol" Symbol 1 1,
        "symbols" Symbols 1 1,
        "ref" Ref 1 1,
        "emitted" Emitted 1 1,
    }
}
