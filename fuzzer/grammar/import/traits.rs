//! What an op's traits say: its flags, its place, and how its types relate.

use std::sync::LazyLock;

use regex::Regex;

use super::catalog::{Catalog, Kind};
use super::records::Record;
use super::table::full_name;

/// C++ traits and interfaces, and their words in a `traits` line.
const FLAGS: [(&str, &str); 15] = [
    ("ConstantLike", "constant"),
    ("IsTerminator", "terminator"),
    ("IsIsolatedFromAbove", "isolated"),
    ("SymbolOpInterface", "symbol"),
    ("SymbolTable", "symbol_table"),
    ("FunctionOpInterface", "function"),
    ("NoTerminator", "no_terminator"),
    ("SingleBlock", "single_block"),
    ("HasOnlyGraphRegion", "graph"),
    ("AffineScope", "affine_scope"),
    ("Elementwise", "elementwise"),
    ("AttrSizedOperandSegments", "operand_segments"),
    ("AttrSizedResultSegments", "result_segments"),
    ("SameVariadicOperandSize", "same_variadic_size"),
    ("SameVariadicResultSize", "same_variadic_size"),
];

/// Traits over all operands: what is the same, and whether in the results too.
const SAME_THROUGHOUT: [(&str, &str, bool); 6] = [
    ("SameOperandsAndResultType", "type", true),
    ("SameOperandsAndResultShape", "shape", true),
    ("SameOperandsAndResultElementType", "element", true),
    ("SameTypeOperands", "type", false),
    ("SameOperandsShape", "shape", false),
    ("SameOperandsElementType", "element", false),
];

const SAME_IN_LIST: [(&str, &str); 3] =
    [("AllTypesMatch", "type"), ("AllShapesMatch", "shape"), ("AllElementTypesMatch", "element")];

/// `TypesMatchWith` transformers as plain code, with `@` for the type whether cast or not.
const TRANSFORMERS: [(&str, &str); 8] = [
    ("@", "type(@)"),
    ("@.getElementType()", "element(@)"),
    ("getElementTypeOrSelf(@)", "element(@)"),
    ("getI1SameShape(@)", "with_element(@, i1)"),
    ("getUnaryOpResultType(@)", "with_element(@, i1)"),
    ("@.cloneWith({},IntegerType::get($_ctxt,1))", "with_element(@, i1)"),
    ("@.clone(IntegerType::get(@.getContext(),1))", "with_element(@, i1)"),
    ("VectorType::get({@.getShape()[0]},IntegerType::get(@.getContext(),1))", "with_element(@, i1)"),
];

static SUBJECT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"cast<(Type|\w*(Shaped|Vector|Tensor|MemRef|Complex)Type)>\(\$_self\)|\$_self")
        .expect("a valid regex")
});
static SAME_ELEMENT: LazyLock<Regex> = LazyLock::new(|| {
    let side = r"getElementTypeOrSelf\(\$_op\.get(Operand|Result)\((\d+)\)\)";
    Regex::new(&format!("{side}=={side}")).expect("a valid regex")
});

/// The traits of an op, type or attribute, with those that they imply.
pub fn flatten(holder: Record) -> Vec<Record> {
    let mut found: Vec<Record> = Vec::new();
    let mut pending = holder.records("traits");
    pending.reverse();
    while let Some(next) = pending.pop() {
        if found.iter().all(|seen| seen.name() != next.name()) {
            found.push(next);
            pending.extend(
                ["traits", "dependentTraits", "baseInterfaces"].iter().flat_map(|field| next.records(field)),
            );
        }
    }
    found
}

/// The lines that the traits of `op` add to its declaration.
pub fn lines(catalog: &Catalog, op: Record, operands: &[String], results: &[String]) -> Vec<String> {
    let traits = flatten(op);
    let has = |name: &str| traits.iter().any(|one| class_name(*one) == name);
    let slots = [operands, results].concat();
    let mut lines = Vec::new();
    for (_, what, with_results) in SAME_THROUGHOUT.iter().filter(|(name, ..)| has(name)) {
        lines.extend(same(what, if *with_results { &slots } else { operands }));
    }
    for one in &traits {
        lines.extend(relation(*one, &slots));
        lines.extend(same_element(*one, operands, results));
    }

    let effects: Vec<_> = traits.iter().filter(|one| one.is("MemoryEffects")).collect();
    let is_pure = !effects.is_empty() && effects.iter().all(|one| one.records("effects").is_empty());
    let mut flags: Vec<&str> = is_pure.then_some("pure").into_iter().collect();
    flags.extend(FLAGS.iter().filter(|(name, _)| has(name)).map(|(_, word)| word));
    flags.dedup();
    if !flags.is_empty() {
        lines.push(format!("traits {}", flags.join(" ")));
    }
    for (template, word) in [("HasParent<", "parent"), ("SingleBlockImplicitTerminator<", "ends")] {
        lines.extend(
            traits
                .iter()
                .find_map(|one| named_ops(catalog, op, *one, template))
                .map(|ops| format!("{word} {ops}")),
        );
    }
    let mut seen = std::collections::BTreeSet::new();
    lines.retain(|line| seen.insert(line.clone()));
    lines
}

fn class_name(one: Record<'_>) -> &str {
    let name = one.text(if one.is("Interface") { "cppInterfaceName" } else { "trait" });
    name.rsplit("::").next().unwrap_or(name)
}

fn same(what: &str, names: &[String]) -> Option<String> {
    // One name still says something if it is variadic.
    (!names.is_empty()).then(|| format!("same {what} {}", names.join(" ")))
}

fn relation(one: Record, slots: &[String]) -> Option<String> {
    let slot = |name: &str| slots.iter().find(|slot| *slot == name).cloned();
    if let Some((_, what)) = SAME_IN_LIST.iter().find(|(class, _)| one.is(class)) {
        let names: Vec<String> = one.texts("values").into_iter().filter_map(slot).collect();
        return same(what, &names).filter(|_| names.len() > 1);
    }
    let (source, derived) = (slot(one.text("lhs"))?, slot(one.text("rhs"))?);
    let code = one.code("transformer");
    match TRANSFORMERS.iter().find(|(known, _)| *known == SUBJECT.replace_all(&code, "@"))?.1 {
        "type(@)" => same("type", &[source, derived]),
        expression => Some(format!("{derived} = {}", expression.replace('@', &source))),
    }
}

fn same_element(one: Record, operands: &[String], results: &[String]) -> Option<String> {
    one.conjuncts().iter().find_map(|part| {
        let code = part.code("predExpr");
        let (_, [left, i, right, j]) = SAME_ELEMENT.captures(&code)?.extract();
        let slot = |side, index: &str| {
            (if side == "Operand" { operands } else { results }).get(index.parse::<usize>().ok()?).cloned()
        };
        same("element", &[slot(left, i)?, slot(right, j)?])
    })
}

/// The ops that a trait such as `HasParent<ForOp, IfOp>::Impl` names.
fn named_ops(catalog: &Catalog, op: Record, one: Record, template: &str) -> Option<String> {
    let code = one.code("trait");
    let (classes, _) = code.strip_prefix(template)?.split_once('>')?;
    let name = |class| match class {
        "ModuleOp" if op.dialect() != "spirv" => Some("builtin.module".to_string()),
        "func::FuncOp" => Some("func.func".to_string()),
        _ => full_name(catalog.find(Kind::Op, class, Some(op))?),
    };
    let names: Vec<String> = classes.split(',').filter_map(name).collect();
    (!names.is_empty()).then(|| names.join(" "))
}
