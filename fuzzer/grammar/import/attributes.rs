//! Attribute constraints and properties become attribute kinds.

use super::catalog::Kind;
use super::pattern::Pattern;
use super::records::Record;
use super::table::{UNKNOWN, Writer, item_name};

/// The kinds of MLIR's own attribute classes.
const BUILTIN: [(&str, &str); 25] = [
    ("Attribute", "AnyAttr"),
    ("TypedAttr", "pick(attr(Integer(i32)), attr(Real(f32)))"),
    ("UnitAttr", "Unit"),
    ("BoolAttr", "Boolean"),
    ("IntegerAttr", "Integer(i64)"),
    ("FloatAttr", "Real(f64)"),
    ("StringAttr", "String"),
    ("SymbolRefAttr", "Symbol"),
    ("FlatSymbolRefAttr", "Symbol"),
    ("TypeAttr", "TypeOf(Any)"),
    ("ArrayAttr", "Array(AnyAttr)"),
    ("DictionaryAttr", "Dictionary"),
    ("AffineMapAttr", "AffineMap"),
    ("IntegerSetAttr", "IntegerSet"),
    ("ElementsAttr", "Elements(Int | Float)"),
    ("DenseElementsAttr", "Elements(Int | Float)"),
    ("DenseIntElementsAttr", "Elements(Signless)"),
    ("DenseFPElementsAttr", "Elements(Float)"),
    ("DenseBoolArrayAttr", "DenseArray(i1)"),
    ("DenseI8ArrayAttr", "DenseArray(i8)"),
    ("DenseI16ArrayAttr", "DenseArray(i16)"),
    ("DenseI32ArrayAttr", "DenseArray(i32)"),
    ("DenseI64ArrayAttr", "DenseArray(i64)"),
    ("DenseF32ArrayAttr", "DenseArray(f32)"),
    ("DenseF64ArrayAttr", "DenseArray(f64)"),
];

/// How far a value or a count goes past its lower bound when ODS gives no upper one. Guesses.
const VALUE_SPAN: i64 = 8;
const COUNT_SPAN: i64 = 3;

impl<'a> Writer<'a, '_> {
    /// The kind of an attribute or property. A dialect's own named ones become defs.
    pub fn attribute(&mut self, constraint: Record<'a>) -> String {
        if constraint.is("EnumInfo") {
            return self.integer_enum(constraint).unwrap_or(UNKNOWN.into());
        }
        let is_common =
            ["Common", "Builtin", "Properties"].iter().any(|file| constraint.file().starts_with(file));
        if is_common && !constraint.is_anonymous() || constraint.is_anonymous() && !constraint.is("AttrDef") {
            return self.derive(constraint, &Conditions::of(constraint)).unwrap_or(UNKNOWN.into());
        }
        let name = item_name(constraint);
        // Marked unknown meanwhile, so that a recursive definition leaves itself out.
        if !self.table.named.contains_key(&name) && self.table.unknown.insert(name.clone()) {
            let kind = self.derive(constraint, &Conditions::of(constraint));
            if kind.is_some() {
                self.table.unknown.remove(&name);
            }
            self.define(&name, kind.as_deref().unwrap_or(UNKNOWN));
        }
        name
    }

    /// As `attribute`, but only if values of it can be made.
    pub fn known_attribute(&mut self, constraint: Record<'a>) -> Option<String> {
        Some(self.attribute(constraint)).filter(|kind| kind != UNKNOWN && !self.table.unknown.contains(kind))
    }

    /// The kind of a C++ attribute class or interface, given as plain code.
    pub fn attribute_class(&mut self, class: &str, user: Record<'a>) -> Option<String> {
        if let Some((_, kind)) = BUILTIN.iter().find(|(name, _)| *name == class) {
            return Some(kind.to_string());
        }
        if let Some(def) = self.catalog.find(Kind::Attribute, class, Some(user)) {
            return self.known_attribute(def);
        }
        let integer_enum =
            class.strip_suffix("Attr").and_then(|name| self.catalog.find(Kind::Enum, name, Some(user)));
        match integer_enum {
            Some(info) => self.integer_enum(info),
            None => self.one_of(self.catalog.implementers(class)),
        }
    }

    fn one_of(&mut self, constraints: &[Record<'a>]) -> Option<String> {
        let kinds: Vec<String> = constraints
            .iter()
            .filter_map(|&one| Some(format!("attr({})", self.known_attribute(one)?)))
            .collect();
        (!kinds.is_empty()).then(|| format!("pick({})", kinds.join(", ")))
    }

    fn derive(&mut self, constraint: Record<'a>, conditions: &Conditions) -> Option<String> {
        if constraint.is("AttrDef") && constraint.dialect() != "builtin" {
            let text = self.syntax('#', constraint)?;
            return if constraint.is("EnumAttr") { self.spelled_enum(constraint, &text) } else { Some(text) };
        }
        if constraint.is("Property") {
            return self.property(constraint, conditions);
        }
        if let Some(base) = constraint.record("baseAttr") {
            let is_narrowed =
                Conditions::of(base) != *conditions && !base.is("EnumInfo") && !base.is("AttrDef");
            return if is_narrowed { self.derive(base, conditions) } else { Some(self.attribute(base)) };
        }
        if constraint.is("AnyAttrOf") {
            return self.one_of(&constraint.records("allowedAttributes"));
        }
        let class = constraint.code("storageType");
        let value_type = constraint.record("valueType").map(|value_type| self.scalar_type(value_type));
        match class.as_str() {
            "IntegerAttr" => Some(conditions.integer(&value_type.flatten().unwrap_or("i64".into()))),
            "FloatAttr" => Some(format!("Real({})", value_type.flatten().unwrap_or("f64".into()))),
            "TypeAttr" => Some(format!("TypeOf({})", self.held_type(constraint))),
            "ArrayAttr" => {
                let element = constraint.record("elementAttr").map(|element| self.attribute(element));
                Some(format!(
                    "Array({}{})",
                    element.as_deref().unwrap_or("AnyAttr"),
                    conditions.count_suffix()
                ))
            }
            _ => {
                let kind =
                    self.attribute_class(if class.is_empty() { "Attribute" } else { &class }, constraint)?;
                Some(conditions.narrow_dense(&kind).unwrap_or(kind))
            }
        }
    }

    fn scalar_type(&mut self, constraint: Record<'a>) -> Option<String> {
        match self.type_constraint(constraint) {
            Pattern::Atom(name) if name.starts_with(char::is_lowercase) => Some(name),
            _ => constraint.number("bitwidth").map(|width| format!("i{width}")),
        }
    }

    fn held_type(&mut self, constraint: Record<'a>) -> Pattern {
        let mut parts = vec![self.type_class(&constraint.code("returnType"))];
        for part in constraint.conjuncts().into_iter().filter(|part| part.is("SubstLeaves")) {
            parts.extend(part.records("children").into_iter().map(|child| self.type_predicate(child)));
        }
        Pattern::all(parts)
    }

    /// A property that is not an attribute, spelled as the attribute that it converts from.
    fn property(&mut self, property: Record<'a>, conditions: &Conditions) -> Option<String> {
        if let Some(info) = property.record("enum") {
            return self.integer_enum(info);
        }
        if property.is("_cls_UnitProp") || property.name() == "UnitProp" {
            return Some("Unit".into());
        }
        if let Some(base) = property.record("baseProperty") {
            let kind = self.property(base, conditions)?;
            return Some(if property.is("OptionalProp") { format!("Array({kind}, 0, 1)") } else { kind });
        }
        let storage = property.code("storageType");
        let width: String = storage.matches(char::is_numeric).collect();
        match storage.as_str() {
            "bool" => Some("Boolean".into()),
            "std::string" => Some("String".into()),
            _ if width.is_empty() || !storage.contains("int") => None,
            _ if storage.contains('<') => Some(format!("DenseArray(i{width})")),
            _ => Some(conditions.integer(&format!("i{width}"))),
        }
    }
}

/// The C++ conditions that a constraint's values all meet, as plain code.
#[derive(PartialEq)]
struct Conditions(Vec<String>);

impl Conditions {
    fn of(constraint: Record) -> Conditions {
        let mut codes: Vec<String> =
            constraint.conjuncts().iter().map(|part| part.code("predExpr")).collect();
        codes.extend(constraint.record("baseProperty").into_iter().flat_map(|base| Conditions::of(base).0));
        Conditions(codes)
    }

    fn mention(&self, code: &str) -> bool {
        self.0.iter().any(|condition| condition.contains(code))
    }

    /// Each number, or list of numbers, that directly follows `code`.
    fn numbers_after(&self, code: &str) -> Vec<i64> {
        let rests = self.0.iter().filter_map(|condition| Some(condition.split_once(code)?.1));
        let lists =
            rests.filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit() && !"-,".contains(c)).next());
        lists.flat_map(|list| list.split(',')).filter_map(|number| number.parse().ok()).collect()
    }

    fn bounds(&self, subject: &str, floor: Option<i64>, span: i64) -> Option<(i64, i64)> {
        let after = |operator: &str| self.numbers_after(&format!("{subject}{operator}")).into_iter();
        let low =
            after(">=").chain(after("==")).chain(after(">").map(|n| n.saturating_add(1))).chain(floor).max();
        match (low, after("<=").chain(after("==")).min()) {
            (None, None) => None,
            (Some(low), None) => Some((low, low.saturating_add(span))),
            (low, Some(high)) => Some((low.unwrap_or(high.min(0)), high)),
        }
    }

    fn integer(&self, integer_type: &str) -> String {
        let mut values = self.numbers_after("is_contained({");
        if self.mention("isPowerOf2") || self.mention("has_single_bit") {
            values = vec![1, 2, 4, 8, 16, 64];
        }
        if !values.is_empty() {
            let texts: Vec<String> =
                values.iter().map(|value| format!("`{value} : {integer_type}`")).collect();
            return format!("pick({})", texts.join(", "));
        }
        let floor =
            self.mention("isStrictlyPositive").then_some(1).or(self.mention("isNegative").then_some(0));
        match self.bounds("getInt()", floor, VALUE_SPAN) {
            Some((low, high)) => format!("Integer({integer_type}, {low}, {high})"),
            None => format!("Integer({integer_type})"),
        }
    }

    fn count_suffix(&self) -> String {
        self.bounds(".size()", None, COUNT_SPAN)
            .map_or(String::new(), |(low, high)| format!(", {low}, {high}"))
    }

    /// Adds what is known of the count, values and element type of a dense array or elements attribute.
    fn narrow_dense(&self, kind: &str) -> Option<String> {
        if let Some(element) = kind.strip_prefix("DenseArray(").and_then(|rest| rest.strip_suffix(')')) {
            let Some((least, most)) = self.bounds("returnv", None, VALUE_SPAN) else {
                return Some(format!("DenseArray({element}{})", self.count_suffix()));
            };
            let (low, high) = self.bounds(".size()", None, COUNT_SPAN).unwrap_or((1, COUNT_SPAN));
            return Some(format!(
                "`array<{element}: ${{some({}, {high}, int({least}, {most}))}}>`",
                low.max(1)
            ));
        }
        kind.strip_prefix("Elements(")?;
        let sized = |code, prefix| self.numbers_after(code).first().map(|width| format!("{prefix}{width}"));
        let element = (sized("Integer(", "i").or(sized(".isF", "f")))
            .or(self.mention("isIndex").then(|| "index".to_string()))?;
        let shape: String =
            self.numbers_after("ArrayRef<int64_t>({").iter().map(|size| format!("{size}x")).collect();
        let fraction = if element.starts_with('f') { ".0" } else { "" };
        Some(match shape.is_empty() {
            true => format!("Elements({element})"),
            false => format!("`dense<${{int(1, 2)}}{fraction}> : tensor<{shape}{element}>`"),
        })
    }
}
