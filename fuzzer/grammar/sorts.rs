//! The sorts of value that the table language has, and which of them each function takes and gives.

use super::function::{Context, Control, Draws, Function, Lists, Types};
use super::model::Role;

/// A set of sorts, one bit each. `absent` is in every set, since most things may be missing.
pub type Sorts = u16;

pub const ABSENT: Sorts = 0;
pub const NUMBER: Sorts = 1;
/// Text that spells a type counts as a type.
pub const TEXT: Sorts = 1 << 1;
pub const LIST: Sorts = 1 << 2;
pub const TYPE: Sorts = 1 << 3;
pub const PATTERN: Sorts = 1 << 4;
pub const KIND: Sorts = 1 << 5;
pub const OP_NAME: Sorts = 1 << 6;
pub const VALUE: Sorts = 1 << 7;
pub const OP: Sorts = 1 << 8;
pub const REGION: Sorts = 1 << 9;
pub const ANY: Sorts = (1 << 10) - 1;

/// Whatever gives a type where one is asked for.
pub const TYPED: Sorts = TYPE | PATTERN | VALUE | OP;
pub const TYPES: Sorts = TYPED | LIST;
pub const NUMBERS: Sorts = NUMBER | LIST;
/// A slot may hold one value or many, so most things serve as a list of one.
pub const ITEMS: Sorts = ANY & !(NUMBER | TEXT);

/// The sorts, as a message names them.
pub fn describe(sorts: Sorts) -> String {
    if sorts == ITEMS {
        return "a list".into();
    }
    let words = [
        (NUMBER, "a number"),
        (TEXT, "text"),
        (TYPE, "a type"),
        (PATTERN, "a pattern"),
        (KIND, "an attribute kind"),
        (OP_NAME, "an op's name"),
        (VALUE, "a value"),
        (OP, "an op"),
        (REGION, "a region"),
        (LIST, "a list"),
    ];
    Vec::from_iter(words.iter().filter(|(sort, _)| sorts & sort != 0).map(|(_, word)| *word)).join(" or ")
}

/// What may be assigned to a slot.
pub fn slot_takes(role: Role) -> Sorts {
    match role {
        Role::Operand | Role::Result => TYPES | KIND,
        Role::Attribute => ANY,
        Role::Region => REGION | LIST,
        Role::Successor => NUMBERS | KIND,
    }
}

/// What reading a slot gives.
pub fn slot_gives(role: Role) -> Sorts {
    match role {
        Role::Operand => VALUE | LIST,
        Role::Result => TYPE | LIST,
        Role::Attribute => ANY,
        Role::Region => REGION | LIST,
        Role::Successor => NUMBERS,
    }
}

/// What the function takes, where the last entry holds for all further arguments; and what it gives.
pub fn of_function(function: Function) -> (&'static [Sorts], Sorts) {
    match function {
        Function::Control(function) => match function {
            Control::Some => (&[NUMBER, NUMBER, ANY], LIST),
            Control::Repeat => (&[NUMBER, ANY], LIST),
            Control::Maybe | Control::Either | Control::Hoist | Control::Outermost | Control::Unknown => {
                (&[ANY], ANY)
            }
            Control::Require | Control::Tag => (&[ANY], ABSENT),
        },
        Function::Lists(function) => match function {
            Lists::Not => (&[ANY], NUMBER),
            Lists::At => (&[ITEMS, NUMBERS], ANY),
            Lists::Slice => (&[ITEMS, NUMBER], LIST),
            Lists::Len | Lists::Contains | Lists::Position => (&[ITEMS, ANY], NUMBER),
            Lists::Range => (&[NUMBER], LIST),
            Lists::Sum | Lists::Product => (&[LIST], NUMBERS),
            Lists::Min | Lists::Max => (&[NUMBERS], NUMBER),
            Lists::Abs => (&[NUMBERS], NUMBERS),
            Lists::Sort => (&[LIST], LIST),
            Lists::Reverse | Lists::Flatten => (&[ITEMS], LIST),
            Lists::Insert | Lists::Replace => (&[ITEMS, NUMBER, ANY], LIST),
            Lists::Remove => (&[ITEMS, NUMBERS], LIST),
            Lists::Join => (&[ITEMS, ANY], TEXT | TYPE),
            Lists::Params => (&[ANY], LIST),
            Lists::Unquote => (&[ANY], TEXT | TYPE),
        },
        Function::Types(function) => match function {
            Types::Of | Types::Complement => (&[TYPED], PATTERN),
            Types::Like => (&[TYPES], PATTERN | LIST),
            // Whatever is false fits no pattern.
            Types::Is => (&[TYPES | NUMBER, TYPED], NUMBER),
            Types::Type | Types::Element | Types::Unranked | Types::Complex => (&[TYPES], TYPE | LIST),
            Types::Shape | Types::Strides => (&[TYPES], LIST),
            Types::Rank | Types::Count | Types::Width | Types::Offset => (&[TYPES], NUMBERS),
            Types::Encoding | Types::Layout | Types::Space => (&[TYPES], TEXT | TYPE | LIST),
            Types::Inputs | Types::Outputs => (&[TYPED | REGION], LIST),
            Types::Vector | Types::Tensor | Types::MemRef => (&[NUMBERS, TYPED, ANY], TYPE),
            Types::Integer => (&[NUMBER], TYPE),
            Types::Function => (&[TYPES], TYPE),
            Types::WithElement => (&[TYPES, TYPED], TYPE | LIST),
            Types::WithShape => (&[TYPES, NUMBERS], TYPE | LIST),
        },
        Function::Draws(function) => match function {
            Draws::Int | Draws::Chance | Draws::Odd | Draws::Size | Draws::Number => (&[NUMBER], NUMBER),
            Draws::Choose => (&[ITEMS], ANY),
            Draws::Shuffle | Draws::Subset => (&[ITEMS, NUMBER], LIST),
            Draws::Sample => (&[TYPES], TYPE | LIST),
            Draws::Literal => (&[TYPED, ANY], TEXT),
            Draws::Attr => (&[ANY], TEXT | TYPE),
            Draws::Spell => (&[ANY], ANY),
        },
        Function::Context(function) => match function {
            Context::Value
            | Context::New
            | Context::Existing
            | Context::Argument
            | Context::ScopeValue
            | Context::Block => (&[TYPES], VALUE | LIST),
            Context::Visible | Context::Unused => (&[TYPED], LIST),
            Context::ResultsOf | Context::ArgumentsOf | Context::Symbols => (&[OP_NAME], LIST),
            Context::Inside => (&[OP_NAME], NUMBER),
            Context::Open => (&[TYPED], ABSENT),
            Context::SuccessorTypes => (&[NUMBERS], LIST),
            Context::Fresh | Context::Ref => (&[ANY], TEXT),
            Context::Symbol => (&[OP_NAME], OP),
            Context::Emitted => (&[ANY], LIST),
        },
    }
}
