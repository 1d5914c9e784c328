//! The IR editor. A real verifier judges what each edit leaves.

use std::sync::LazyLock;

use mlirfuzz::fit::{Verdict, Verifier};
use mlirfuzz::grammar::Grammar;
use mlirfuzz::ir::{Attr, Op, OpPath, Program, Traits, Type};

use crate::common::target;

static TRAITS: LazyLock<Traits> = LazyLock::new(|| Grammar::load(&[]).unwrap().traits);

/// With the tables, and with none, when each op is judged by its structure.
fn both_ways() -> [Traits; 2] {
    [TRAITS.clone(), Traits::default()]
}

fn find(program: &Program, name: &str) -> OpPath {
    program.paths_where(|_, op| &*op.name == name).remove(0)
}

fn names(program: &Program) -> Vec<&str> {
    program.paths().iter().map(|path| &*program.op(path).name).collect()
}

fn attr<'a>(op: &'a Op, name: &str) -> Option<&'a str> {
    op.attr(name).map(Attr::as_str)
}

fn assert_valid(program: &Program) {
    program.validate().unwrap();
    assert_eq!(
        Verifier::new(target()).unwrap().verdicts([program]).unwrap(),
        [Verdict::Accepted],
        "{program}"
    );
}

const LOOP: &str = r#"
"func.func"() <{function_type = (index, i32) -> i32, sym_name = "f"}> ({
^bb0(%n: index, %x: i32):
  %r = "scf.for"(%n, %n, %n, %x) ({
  ^bb0(%i: index, %carried: i32):
    %two = "arith.constant"() <{value = 2 : i32}> : () -> i32
    %next = "arith.muli"(%carried, %two) : (i32, i32) -> i32
    "scf.yield"(%next) : (i32) -> ()
  }) : (index, index, index, i32) -> i32
  "func.return"(%r) : (i32) -> ()
}) : () -> ()"#;

/// A function from `i32` and `f32` to `f32`, with attributes on its arguments and its result.
fn function(name: &str, ty: &str, exit: &str, properties: &str) -> Program {
    let text = format!(
        r#""{name}"() <{{{properties} arg_attrs = [{{t.a}}, {{}}], function_type = {ty}}}> ({{
        ^bb0(%a: i32, %b: f32):
          "{exit}"(%b) : (f32) -> ()
        }}) {{sym_name = "f"}} : () -> ()"#
    );
    Program::parse(&text).unwrap()
}

#[test]
fn any_function_loses_and_gains_arguments_and_results() {
    let (builtin, attrs) = ("(i32, f32) -> f32", "res_attrs = [{t.r}],");
    let functions = [
        (function("func.func", builtin, "func.return", attrs), "(f32, i64) -> ()"),
        (function("emitc.func", builtin, "emitc.return", attrs), "(f32, i64) -> ()"),
        (
            function("llvm.func", "!llvm.func<f32 (i32, f32, ...)>", "llvm.return", attrs),
            "!llvm.func<void (f32, i64, ...)>",
        ),
    ];
    for (original, expected) in functions {
        for traits in both_ways() {
            let mut program = original.clone();
            let (path, added) = (program.paths().remove(0), program.new_value(Type::int(64)));
            assert!(program.op(&path).is_free_function(&program.root.mentioned_symbols(), &traits));
            let function = program.op_mut(&path);
            assert!(function.add_argument(added, &Type::int(64)));
            assert_eq!(attr(function, "arg_attrs"), Some("[{t.a}, {}, {}]"));
            function.remove_argument(0);
            function.remove_function_result(0, &traits);
            assert_eq!(attr(function, "function_type"), Some(expected));
            assert_eq!((attr(function, "arg_attrs"), attr(function, "res_attrs")), (None, None));
            assert_valid(&program);
        }
    }
}

#[test]
fn editing_arguments_leaves_the_attributes_of_results_alone() {
    let mut program = function("func.func", "(i32, f32) -> f32", "func.return", "res_attrs = [{}],");
    let function = program.op_mut(&find(&program, "func.func"));
    function.remove_argument(0);
    assert_eq!(attr(function, "res_attrs"), Some("[{}]"));
    assert_valid(&program);
}

#[test]
fn a_spirv_function_without_a_result_returns_no_value() {
    let control = "function_control = #spirv.function_control<None>,";
    let mut program = function("spirv.func", "(i32, f32) -> f32", "spirv.ReturnValue", control);
    program.op_mut(&find(&program, "spirv.func")).remove_function_result(0, &TRAITS);
    program.op_mut(&find(&program, "spirv.func")).remove_argument(0);
    assert_eq!(names(&program), ["spirv.func", "spirv.Return"]);
    assert_valid(&program);
}

#[test]
fn the_buffers_of_a_gpu_function_stay_behind_its_arguments() {
    let mut program = Program::parse(
        r#""gpu.module"() <{sym_name = "m"}> ({
          "gpu.func"() <{function_type = () -> ()}> ({
          ^bb0(%buffer: memref<4xf32, #gpu.address_space<workgroup>>):
            "gpu.return"() : () -> ()
          }) {sym_name = "f", workgroup_attributions = 1 : i64} : () -> ()
        }) : () -> ()"#,
    )
    .unwrap();
    let (path, added) = (find(&program, "gpu.func"), program.new_value(Type::index()));
    assert!(program.op_mut(&path).add_argument(added, &Type::index()));
    assert_valid(&program);
}

#[test]
fn a_missing_value_becomes_an_argument_where_the_function_can_take_it() {
    let mut program = Program::parse(
        r#""llvm.func"() <{function_type = !llvm.func<void (ptr)>, sym_name = "f"}> ({
        ^bb0(%p: !llvm.ptr):
          %a, %b = "test.gone"() : () -> (i32, index)
          "llvm.store"(%a, %p) : (i32, !llvm.ptr) -> ()
          %c = "arith.addi"(%b, %b) : (index, index) -> index
          "llvm.return"() : () -> ()
        }) : () -> ()"#,
    )
    .unwrap();
    program.remove_op(&find(&program, "test.gone"));
    program.supply_missing_values(&TRAITS);
    let function = program.op(&find(&program, "llvm.func"));
    assert_eq!(attr(function, "function_type"), Some("!llvm.func<void (!llvm.ptr, i32)>"));
    assert_eq!(names(&program)[1], "builtin.unrealized_conversion_cast");
    assert_valid(&program);
}

#[test]
fn a_loop_becomes_its_body() {
    for traits in both_ways() {
        let mut program = Program::parse(LOOP).unwrap();
        program.inline_region(&find(&program, "scf.for"), 0, &traits);
        assert_eq!(names(&program), ["func.func", "arith.constant", "arith.muli", "func.return"]);
        assert_valid(&program);
    }
}

#[test]
fn an_op_leaves_a_loop_and_goes_back() {
    let mut program = Program::parse(LOOP).unwrap();
    assert_eq!(program.needs_for_hoisting(&find(&program, "scf.for"), &TRAITS), None);
    let path = find(&program, "arith.muli");
    let needed = program.needs_for_hoisting(&path, &TRAITS).unwrap();
    assert_eq!(needed, program.op(&path).operands);
    let outer = program.op(&find(&program, "scf.for")).operands[3];
    program.hoist_op(&path, &[(needed[0], outer), (needed[1], outer)]);
    assert_eq!(names(&program)[1..3], ["arith.muli", "scf.for"]);
    assert_valid(&program);

    let mut program = Program::parse(LOOP).unwrap();
    let (exit, result) = (find(&program, "func.return"), program.new_value(Type::int(32)));
    let sum = Op { operands: vec![outer, outer], results: vec![result], ..Op::new("arith.addi") };
    program.op_mut(&exit).operands = vec![result];
    program.insert_ops(&exit, [sum]);
    assert!(program.sink_op(&exit, &TRAITS));
    assert_eq!(names(&program)[4..], ["arith.addi", "scf.yield", "func.return"]);
    assert_eq!(program.op(&find(&program, "scf.yield")).operands, [result]);
    assert_valid(&program);
}

#[test]
fn a_carried_value_goes_from_every_list() {
    let mut program = Program::parse(LOOP).unwrap();
    let path = find(&program, "scf.for");
    program.remove_carried_value(&path, 0);
    program.supply_missing_values(&TRAITS);
    assert_eq!((program.op(&path).operands.len(), program.op(&path).results.len()), (3, 0));
    assert_valid(&program);
}

#[test]
fn retyping_converts_constants_and_the_function_follows() {
    let mut program = Program::parse(LOOP).unwrap();
    let mut changes = Vec::new();
    program.root.walk(&mut |op| changes.extend(op.definitions().map(|value| (value, Type::int(1)))));
    changes.retain(|(value, _)| *program.type_of(*value) == Type::int(32));
    program.retype_values(&changes, &TRAITS);
    assert_eq!(attr(program.op(&find(&program, "arith.constant")), "value"), Some("false"));
    assert_valid(&program);
}

#[test]
fn an_operand_leaves_its_segment() {
    let text =
        r#"%0 = "d.op"(%0, %0, %0) <{operandSegmentSizes = array<i32: 1, 0, 2>}> : (i1, i1, i1) -> i1"#;
    let mut program = Program::parse(text).unwrap();
    let op = program.op_mut(&find(&program, "d.op"));
    op.remove_operand(1);
    assert_eq!(attr(op, "operandSegmentSizes"), Some("array<i32: 1, 0, 1>"));
}

#[test]
fn ops_are_known_by_traits_or_structure_and_never_by_name() {
    let program = Program::parse(
        r#""d.library"() ({
          "d.routine"() <{function_type = () -> (), sym_name = "f"}> ({
            "d.yield_return"() : () -> ()
            "spirv.mlir.merge"() : () -> ()
          }) : () -> ()
          "d.module"() ({ "d.finish"() : () -> () }, { "llvm.intr.trap"() : () -> () }) : () -> ()
          "d.return"() : () -> ()
        }) : () -> ()"#,
    )
    .unwrap();
    let those = |wanted: &dyn Fn(&OpPath, &Op) -> bool| -> Vec<&str> {
        program.paths_where(wanted).iter().map(|path| &*program.op(path).name).collect()
    };
    assert_eq!(those(&|path, _| program.is_terminator(path, &TRAITS)), ["spirv.mlir.merge", "d.finish"]);
    assert_eq!(those(&|_, op| TRAITS.is_function(op)), ["d.routine"]);
    assert_eq!(those(&|_, op| TRAITS.is_symbol_table(op)), ["d.library"]);
    assert_eq!(those(&|_, op| TRAITS.is_isolated(op)), ["d.library", "d.routine"]);
}
