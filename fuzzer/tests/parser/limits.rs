//! Input at the stated limits is read, and input past them is refused. Tests have a stack of 2 MiB.

use mlirfuzz::ir::{MAX_NESTING, MAX_TEXT_BYTES, Pipeline, Program, Type};

use super::load_table;

const FAR: usize = 200_000;

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), core, &close.repeat(depth)].concat()
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, impl ToString>, cause: &str) {
    let message = outcome.err().map(|error| error.to_string());
    assert!(message.as_ref().is_some_and(|message| message.contains(cause)), "{message:?}");
}

#[test]
fn regions_and_types_nest_to_the_limit_together() {
    let ty = nested("tuple<", "i1", ">", MAX_NESTING - 1);
    let regions =
        |depth| nested("\"d.op\"() ({", &format!("\"d.op\"() : () -> {ty}"), "}) : () -> ()", depth);
    let program = Program::parse(&regions(MAX_NESTING)).unwrap();
    assert_eq!(program.op_count(), MAX_NESTING + 1);
    assert!(program.clone().to_string().contains(&ty));
    for depth in [MAX_NESTING + 1, FAR] {
        assert_refused(Program::parse(&regions(depth)), "nested more than");
        for (open, close) in [("tuple<", ">"), ("(", ") -> ()"), ("() -> (", ")"), ("tensor<1x", ">")] {
            assert_refused(Type::parse(&nested(open, "i1", close, depth)), "nested more than");
        }
    }
}

#[test]
fn attributes_and_dialect_types_nest_without_limit() {
    let (attr, ty) = (nested("[{a = ", "1", "}]", FAR), nested("!d.t<", "i1", ">", FAR));
    let printed = Program::parse(&format!("\"d.op\"() {{a = {attr}}} : () -> {ty}")).unwrap().to_string();
    assert!(printed.contains(&attr) && printed.contains(&ty));
}

#[test]
fn size_is_bounded_before_and_after_aliases_expand() {
    assert_eq!(Program::parse(&" ".repeat(MAX_TEXT_BYTES)).unwrap().op_count(), 0);
    assert_refused(Program::parse(&" ".repeat(MAX_TEXT_BYTES + 1)), "larger than");
    let doubling = String::from_iter((0..64).map(|at| format!("#a{} = [#a{at}, #a{at}]\n", at + 1)));
    assert_refused(Program::parse(&format!("#a0 = \"{}\"\n{doubling}", "x".repeat(999))), "aliases expand");
    assert_refused(Program::parse("#a = #a"), "not defined");
    assert_refused(Program::parse("%a:4294967295 = \"d.op\"() : () -> i1"), "in number");
}

#[test]
fn pipelines_are_bounded() {
    let pipeline = |depth| Pipeline::parse(&nested("d.op(", "cse", ")", depth));
    assert_eq!(pipeline(MAX_NESTING).unwrap().steps[0].anchors.len(), MAX_NESTING);
    [MAX_NESTING + 1, FAR].into_iter().for_each(|depth| assert_refused(pipeline(depth), "nested over"));
    assert_refused(Pipeline::parse(&"cse,".repeat(FAR)), "passes");
    assert_eq!(Pipeline::parse(&format!("cse{}", nested("{a=", "1", "}", FAR))).unwrap().steps.len(), 1);
}

#[test]
fn expressions_are_bounded_however_they_nest() {
    let forms = [
        ("(", ")"),
        ("[", "]"),
        ("{", "}"),
        ("abs(", ")"),
        ("not ", ""),
        ("~", ""),
        ("- ", ""),
        ("if 1 then 1 else ", ""),
        ("`${", "}`"),
        ("region() {", "}"),
        ("", " + x"),
        ("", " | x"),
        ("", " and x"),
        ("", "[0]"),
        ("", ".a"),
    ];
    for (open, close) in forms {
        let table = |depth| load_table(&format!("def f(x) = {}\n", nested(open, "x", close, depth)));
        assert_eq!(table(45).err(), None, "{open}x{close}");
        assert_refused(table(FAR), "nest more than 100");
    }
    assert!(load_table(&format!("def f = {}", nested("(", "1", ")", 99))).is_ok());
    assert_refused(load_table(&format!("def f = Int{}", " & Signed".repeat(FAR))), "nest more than 100");
    let chain = String::from_iter((0..FAR / 10).map(|at| format!("def f{at}_ = f{}_\n", at + 1)));
    assert_refused(load_table(&chain), "nest more than 100");
}

#[test]
fn an_op_has_a_bounded_number_of_slots() {
    let slots = |count| String::from_iter((0..count).map(|at| format!("  in a{at}: Any\n")));
    assert_eq!(
        load_table(&format!("declare d.op\n{}", slots(128))).unwrap().declarations[0].slots.len(),
        128
    );
    assert_refused(
        load_table(&format!("declare d.op\n{}", slots(129))),
        "d.rules:130: an op has at most 128",
    );
}
