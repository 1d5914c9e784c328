//! Every function of the table language, by what it gives over many seeds.

use super::choices::bytes_of;
use super::experience::Experience;
use super::generator::Generator;
use super::language::{Env, Host};
use super::settings::Settings;
use crate::grammar::{Function, Grammar, Source};
use crate::ir::Program;
use std::collections::BTreeSet;

const OPS: &str = "
declare t.make
  out result: Any
declare t.use
  in input: Any
declare t.wrap
  region body
  traits no_terminator
declare t.scope
  region body
  traits no_terminator isolated affine_scope
declare t.table
  region body
  traits no_terminator symbol_table
declare t.global
  attr sym_name: \"g\"
  traits symbol
declare t.body
  region body
declare t.jump
  in passed*: i8
  successor dest
  traits terminator
op t.jump
  passed = successor_types(dest)
op t.wrap
  body = region() { }
fields first second
def pair = [4, 5]
";

const FAILS: &str = "fails";

/// An expression, and all that it may give.
type Example = (&'static str, &'static [&'static str]);

const CONTROL: &[Example] = &[
    ("some(1, 3, 7)", &["[7]", "[7, 7]", "[7, 7, 7]"]),
    ("repeat(2, int(0, 1))", &["[0, 0]", "[0, 1]", "[1, 0]", "[1, 1]"]),
    ("repeat(?, 1)", &[FAILS]),
    ("maybe(1)", &["", "1"]),
    ("either(unknown(), 2, 3)", &["2"]),
    ("{ either({ t.make(result = i1); unknown() }, 0); visible(Any) }", &["[]"]),
    ("unknown()", &[FAILS]),
    ("{ require 1 < 2; 5 }", &["5"]),
    ("{ require [] ; 5 }", &[FAILS]),
    ("{ t.table(body = region() { hoist(t.global()) }); len(symbols(t.global)) }", &["0"]),
    ("{ t.wrap(body = region() { hoist(t.global()) }); len(symbols(t.global)) }", &["1"]),
    ("{ t.table(body = region() { outermost(t.global()) }); len(symbols(t.global)) }", &["1"]),
];

const LISTS: &[Example] = &[
    ("[not(0), not([]), not(absent), not(i1)]", &["[1, 1, 1, 0]"]),
    ("[at([4, 5, 6], -1), [4, 5, 6][[2, 0]]]", &["[6, [6, 4]]"]),
    ("[4, 5][2]", &[FAILS]),
    ("[slice([4, 5, 6], 1, 9), [4, 5, 6][:-1], [4, 5][2:1]]", &["[[5, 6], [4, 5], []]"]),
    ("[pair.second, [6, 7].first]", &["[5, 6]"]),
    ("[6].second", &[FAILS]),
    ("[len([1, [2, 3]]), len(absent), len(i1)]", &["[2, 0, 1]"]),
    ("[range(2), range(2, 4), range(-1)]", &["[[0, 1], [2, 3], []]"]),
    ("range(?)", &[FAILS]),
    ("[sum([1, 2]), sum([]), sum([1, ?])]", &["[3, 0, ?]"]),
    ("[product([2, 3]), product([]), product([2, ?])]", &["[6, 1, ?]"]),
    ("product([4294967296, 4294967296])", &[FAILS]),
    ("[min(3, [2, 5]), max(3, [2, 5])]", &["[2, 5]"]),
    ("min([])", &[FAILS]),
    ("abs([-2, 3, ?])", &["[2, 3, ?]"]),
    ("reverse([1, 2, 3])", &["[3, 2, 1]"]),
    ("sort([3, 1, 2])", &["[1, 2, 3]"]),
    ("flatten([[1], 2, [[3]]])", &["[1, 2, [3]]"]),
    ("[contains([i1, 2], `i1`), contains([1], 2)]", &["[1, 0]"]),
    ("position([7, 8, 8], 8)", &["1"]),
    ("position([7], 8)", &[FAILS]),
    ("[insert([1, 2], 1, 9), insert([1, 2], -1, 9)]", &["[[1, 9, 2], [1, 2, 9]]"]),
    ("remove([4, 5, 6], [0, -1])", &["[5]"]),
    ("replace([4, 5], 1, 9)", &["[4, 9]"]),
    ("join([4, ?, f32], `x`)", &["4x?xf32"]),
    ("params(`!d.t<4 x f32, (i1, i8), a<b, c>>`)", &["[4, f32, [i1, i8], a<b, c>]"]),
    ("unquote(\"name\")", &["name"]),
];

const TYPES: &[Example] = &[
    ("{ let e = i8; [is(`vector<2xi8>`, Of(e)), is(`vector<2xi1>`, Of(e))] }", &["[1, 0]"]),
    ("[is(ty, Like(`tensor<2xi8>`)) for ty in [`tensor<2xf32>`, `tensor<3xi8>`]]", &["[1, 0]"]),
    ("[is(f32, complement(Int)), is(i8, complement(Int)), is(absent, Any)]", &["[1, 0, 0]"]),
    ("type([t.make(result = i8), `f32`])", &["[i8, f32]"]),
    ("element([`memref<2xi8>`, `complex<f32>`, index])", &["[i8, f32, index]"]),
    ("shape([`vector<[4]x2xf32>`, `tensor<?xi1>`, i1])", &["[[-4, 2], [?], []]"]),
    ("shape(`tensor<*xi1>`)", &[FAILS]),
    ("rank([`tensor<2x3xi1>`, i1])", &["[2, 0]"]),
    ("count([`tensor<2x3xi1>`, `tensor<?xi1>`, i1])", &["[6, ?, 1]"]),
    ("width([i7, bf16, `vector<2xf64>`])", &["[7, 16, 64]"]),
    ("width(index)", &[FAILS]),
    ("encoding([`tensor<2xi1, \"e\">`, `tensor<2xi1>`])", &["[\"e\"]"]),
    ("layout(`memref<2xi1, strided<[3]>, 1>`)", &["strided<[3]>"]),
    ("space(`memref<2xi1, strided<[3]>, 1>`)", &["1"]),
    ("strides([`memref<2x?x3xi1>`, `memref<2xi1, strided<[5]>>`])", &["[[?, 3, 1], [5]]"]),
    ("offset([`memref<2xi1>`, `memref<2xi1, strided<[5], offset: ?>>`])", &["[0, ?]"]),
    ("[inputs(`(i1, i8) -> f32`), outputs(`(i1, i8) -> f32`)]", &["[[i1, i8], [f32]]"]),
    (
        "{ let it = region(x: [i1, i8]) { t.use(input = x[1]) }; [inputs(it), outputs(it)] }",
        &["[[i1, i8], [i8]]"],
    ),
    ("vector([-4, 2], f32)", &["vector<[4]x2xf32>"]),
    ("vector([0], f32)", &[FAILS]),
    ("tensor([?, 0], i1, \"e\")", &["tensor<?x0xi1, \"e\">"]),
    ("memref([2], i1, absent, 3)", &["memref<2xi1, 3>"]),
    ("unranked([`tensor<2xi1>`, `memref<2xi1, 3>`])", &["[tensor<*xi1>, memref<*xi1, 3>]"]),
    ("complex(f32)", &["complex<f32>"]),
    ("complex(index)", &[FAILS]),
    ("integer(7)", &["i7"]),
    ("integer(-1)", &[FAILS]),
    ("function([i1, i8], f32)", &["(i1, i8) -> f32"]),
    ("with_element([`vector<2xi1>`, i1], f32)", &["[vector<2xf32>, f32]"]),
    ("with_shape(`memref<2xi1, strided<[3]>, 1>`, [4, 5])", &["memref<4x5xi1, 1>"]),
];

const DRAWS: &[Example] = &[
    ("int(-1, 1)", &["-1", "0", "1"]),
    ("int(1, 0)", &[FAILS]),
    ("[chance(0), chance(50), chance(100)]", &["[0, 0, 1]", "[0, 1, 1]"]),
    ("odd()", &["0", "1"]),
    ("min(size(), 2)", &["1", "2"]),
    ("max(min(number(), 2), -1)", &["-1", "0", "1", "2"]),
    ("choose([4, 5])", &["4", "5"]),
    ("choose([])", &[FAILS]),
    ("shuffle([4, 5])", &["[4, 5]", "[5, 4]"]),
    ("subset([4, 5])", &["[]", "[4]", "[5]", "[4, 5]"]),
    ("subset([4, 5, 6], 2)", &["[4, 5]", "[4, 6]", "[5, 6]"]),
    ("sample(Vector & Shape([2]) & ~Scalable & Of(i1 | i8))", &["vector<2xi1>", "vector<2xi8>"]),
    ("literal(i1)", &["false", "true"]),
    (
        "[literal(i8, 255), literal(`tensor<2xf32>`, [1, 2])]",
        &["[-1 : i8, dense<[1.0, 2.0]> : tensor<2xf32>]"],
    ),
    ("[attr(DenseArray(i32), [1, 2]), attr(Integer(i8, 3, 3))]", &["[array<i32: 1, 2>, 3 : i8]"]),
    ("spell(Integer(i8, 3, 4))", &["3", "4"]),
];

const CONTEXT: &[Example] = &[
    ("{ let x = value(t.make(result = i8)); [value(i8) == x, value(i1)] }", &["[0, i1]", "[1, i1]"]),
    ("{ let x = value(t.make(result = i8)); [new(i8) == x, new(i8)] }", &["[0, i8]"]),
    ("{ t.make(result = i8); t.make(result = f32); existing(Int) }", &["i8"]),
    ("existing(Any)", &[FAILS]),
    ("{ t.make(result = i8); t.make(result = f32); t.make(result = i1); visible(Int) }", &["[i1, i8]"]),
    ("{ t.make(result = i8); t.use(input = t.make(result = i1)); unused(Any) }", &["[i8]"]),
    ("inputs(region() { open(Int); argument([i8, i1]) })", &["[i8, i1]"]),
    ("inputs(region() { open(Int); argument(f32) })", &[FAILS]),
    (
        "{ let x = absent; t.scope(body = region(top: i8) { t.wrap(body = region(low: i1) { x = scope_value(Int) }) }); x }",
        &["i8"],
    ),
    ("{ new(i1); t.make(result = i8); results_of(t.make) }", &["[i8]"]),
    (
        "{ let x = absent; t.wrap(body = region(a: i8) { x = [arguments_of(t.wrap), arguments_of(t.scope)] }); x }",
        &["[[i8], []]"],
    ),
    ("{ let x = absent; t.wrap(body = region() { x = [inside(t.wrap), inside(t.scope)] }); x }", &["[1, 0]"]),
    ("outputs(region(a: i1) { t.use(input = block(i8)) })", &["[i8]"]),
    ("successor_types(1)", &[FAILS]),
    ("[fresh(), fresh()]", &["[\"s0\", \"s1\"]"]),
    ("[symbol(t.global), len(symbols(t.global))]", &["[@s0, 1]"]),
    ("{ let it = t.global(); symbol(t.global) == it }", &["0", "1"]),
    ("[ref(\"f\"), ref(t.global())]", &["[@f, @s0]"]),
    ("{ t.use(input = t.make(result = i1)); emitted(\"t.* -t.use\") }", &["[\"t.make\"]"]),
];

/// These show in the program, and have tests of their own.
const ON_PROGRAMS: [&str; 2] = ["tag(\"name\", [1])", "t.body(body = region() { ops(1, 1, \"t.jump\") })"];

/// For each of many seeds, the program that the expression leaves, and its value as text.
fn evaluate(expression: &str) -> Vec<(Program, String)> {
    let text = format!("def tested = [{{ {expression} }}]\n{OPS}");
    let source = Source { path: "t.rules".into(), text: text.into(), shipped: false };
    let grammar = Grammar::from_sources(&[source]).unwrap();
    let generator = Generator::new(grammar.into(), Settings::default(), None).unwrap();
    let run = |seed| {
        let (bytes, experience) = (bytes_of(seed, 1000), Experience::default());
        generator.builder(&experience, &bytes).module(|builder| {
            let val =
                builder.interpreter().eval_for_module(&generator.grammar().defs[0], &mut Env::default());
            val.and_then(|val| builder.interpreter().text(&val)).unwrap_or(FAILS.into())
        })
    };
    (0..200).map(run).collect()
}

fn check(examples: &[Example]) {
    let mut wrong = Vec::new();
    for (expression, expected) in examples {
        let given = BTreeSet::from_iter(evaluate(expression).into_iter().map(|(_, text)| text));
        if given != expected.iter().map(|text| text.to_string()).collect() {
            wrong.push(format!("{expression} gives {given:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn control_functions() {
    check(CONTROL);
}

#[test]
fn list_functions() {
    check(LISTS);
}

#[test]
fn type_functions() {
    check(TYPES);
}

#[test]
fn drawing_functions() {
    check(DRAWS);
}

#[test]
fn context_functions() {
    check(CONTEXT);
}

#[test]
fn a_tag_outside_a_rule_goes_on_the_module() {
    let (program, _) = &evaluate(ON_PROGRAMS[0])[0];
    assert_eq!(program.root.attr("name").unwrap().as_str(), "[1]");
}

#[test]
fn a_branch_passes_the_types_of_its_successor() {
    let mut passed = 0;
    for (program, _) in evaluate(ON_PROGRAMS[1]) {
        let blocks =
            Vec::from_iter(program.root.blocks().flat_map(|block| &block.ops).flat_map(|op| op.blocks()));
        for jump in blocks.iter().flat_map(|block| &block.ops).filter(|op| &*op.name == "t.jump") {
            assert_eq!(jump.operands.len(), blocks[jump.successors[0]].arguments.len());
            passed += jump.operands.len();
        }
    }
    assert!(passed > 100, "{passed}");
}

#[test]
fn every_function_is_tested() {
    let examples = [CONTROL, LISTS, TYPES, DRAWS, CONTEXT].concat();
    let expressions = examples.iter().map(|example| example.0).chain(ON_PROGRAMS);
    let words = BTreeSet::from_iter(
        expressions.flat_map(|text| text.split(|c: char| !c.is_alphabetic() && c != '_')),
    );
    let untested = Vec::from_iter(Function::NAMES.iter().filter(|name| !words.contains(*name)));
    assert!(untested.is_empty(), "{untested:?}");
}
