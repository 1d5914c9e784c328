//! What is printed reads back as the same thing.

use mlirfuzz::ir::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

fn types() -> impl Strategy<Value = Type> + Clone {
    let texts =
        vec!["i0", "si7", "ui128", "index", "none", "bf16", "f8E4M3FN", "!d.t", "!d.t<(i1) -> i1, \">\">"];
    let leaves = select(texts).prop_map(|text| Type::parse(text).unwrap());
    leaves.prop_recursive(3, 12, 3, |inner| {
        let dims = || proptest::option::of(vec(prop_oneof![Just(DYNAMIC), 0..9_i64, Just(i64::MAX)], 0..4));
        let maybe = |text: &str| select(vec![None, Some(Attr::from(text))]);
        let kinds = prop_oneof![
            inner.clone().prop_map(TypeKind::Complex),
            vec(inner.clone(), 0..3).prop_map(TypeKind::Tuple),
            (vec((1..9_i64, any::<bool>()), 0..3), inner.clone()).prop_map(|(sizes, element)| {
                let (dims, scalable) = sizes.into_iter().unzip();
                TypeKind::Vector { dims, scalable, element }
            }),
            (dims(), inner.clone(), maybe("#d.e<{a = [1, 2]}>"))
                .prop_map(|(dims, element, encoding)| TypeKind::Tensor { dims, element, encoding }),
            (dims(), inner.clone(), maybe("affine_map<(d0) -> (d0)>"), maybe("3 : i32"))
                .prop_map(|(dims, element, layout, space)| TypeKind::MemRef { dims, element, layout, space }),
            (vec(inner.clone(), 0..3), vec(inner, 0..3))
                .prop_map(|(inputs, results)| TypeKind::Function { inputs, results }),
        ];
        kinds.prop_map(Type::new)
    })
}

fn attributes() -> impl Strategy<Value = Vec<(Name, Attr)>> + Clone {
    let texts =
        vec!["unit", "-1 : i8", "@a::@\"b c\"", "affine_set<(d0) : (d0 >= 0, d0 <= 3)>", "[{a, b = []}]"];
    let values = prop_oneof![
        select(texts).prop_map(Attr::from),
        any::<String>().prop_map(|text| Attr::string(&text)),
        types().prop_map(|ty| Attr::from(&ty)),
    ];
    vec((select(vec!["a", "d.b", "two words", "0"]).prop_map(Name::from), values), 0..3).boxed()
}

/// An op whose operands and successors are still to be found.
#[derive(Clone, Debug)]
struct Sketch {
    operands: Vec<Index>,
    results: Vec<Type>,
    successors: Vec<Index>,
    dictionaries: [Vec<(Name, Attr)>; 2],
    regions: Vec<Vec<(Vec<Type>, Vec<Sketch>)>>,
}

fn sketches() -> impl Strategy<Value = Sketch> {
    let indices = || vec(any::<Index>(), 0..3);
    let leaves = (indices(), vec(types(), 0..3), indices(), [attributes(), attributes()])
        .prop_map(|(operands, results, successors, dictionaries)| Sketch {
            operands,
            results,
            successors,
            dictionaries,
            regions: Vec::new(),
        })
        .boxed();
    leaves.clone().prop_recursive(3, 30, 4, move |inner| {
        let regions = vec(vec((vec(types(), 0..2), vec(inner, 0..3)), 0..3), 1..3);
        (leaves.clone(), regions).prop_map(|(op, regions)| Sketch { regions, ..op })
    })
}

/// An op may use any value of the regions around it, also one that is defined further down.
fn region(blocks: &[(Vec<Type>, Vec<Sketch>)], outer: &[Value], program: &mut Program) -> Region {
    let mut visible = outer.to_vec();
    let mut define = |types: &[Type]| {
        let values = Vec::from_iter(types.iter().map(|ty| program.new_value(ty.clone())));
        visible.extend(&values);
        values
    };
    let mut made = Vec::from_iter(blocks.iter().map(|(arguments, ops)| Block {
        arguments: define(arguments),
        ops: ops.iter().map(|sketch| Op { results: define(&sketch.results), ..Op::new("d.op") }).collect(),
    }));
    let ops = made.iter_mut().flat_map(|block| &mut block.ops);
    for (op, sketch) in ops.zip(blocks.iter().flat_map(|(_, ops)| ops)) {
        op.operands =
            sketch.operands.iter().filter(|_| !visible.is_empty()).map(|at| *at.get(&visible)).collect();
        op.successors = sketch.successors.iter().map(|at| at.index(blocks.len())).collect();
        [op.properties, op.attributes] = sketch.dictionaries.clone();
        op.regions = sketch.regions.iter().map(|blocks| region(blocks, &visible, program)).collect();
    }
    Region { blocks: made }
}

/// The program with its values numbered in order of definition.
fn renumbered(program: &Program) -> Program {
    let mut order = Vec::new();
    program.root.walk(&mut |op| order.extend(op.definitions()));
    let renumber =
        |value: &mut Value| *value = Value(order.iter().position(|old| old == value).unwrap() as u32);
    let mut root = program.root.clone();
    root.walk_mut(&mut |op| {
        op.operands.iter_mut().chain(&mut op.results).for_each(renumber);
        op.blocks_mut().flat_map(|block| &mut block.arguments).for_each(renumber);
    });
    Program {
        root,
        types: order.iter().map(|&value| program.type_of(value).clone()).collect(),
        resources: None,
    }
}

fn pipelines() -> impl Strategy<Value = Pipeline> {
    let words = |words: &[&str]| select(Vec::from_iter(words.iter().map(ToString::to_string)));
    let options =
        vec((words(&["a", "max-size"]), words(&["", "1,2", "{x y}", "\"}, (\"", "{cse{b=1}}"])), 0..3);
    let anchors = vec(words(&["func.func", "builtin.module", "any"]), 0..3);
    let steps = (anchors, "[a-z][a-z0-9-]{0,8}", options);
    vec(steps.prop_map(|(anchors, pass, options)| Step { anchors, pass, options }), 0..5)
        .prop_map(|steps| Pipeline { steps })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_type_reads_back(ty in types()) {
        prop_assert_eq!(Type::parse(&ty.to_string()).unwrap(), ty);
    }

    #[test]
    fn a_string_reads_back(text in any::<String>(), control in "[\\x00-\\x1f\"\\\\]{0,4}") {
        prop_assert_eq!(unquote(&quote(&format!("{text}{control}"))), text + &control);
    }

    #[test]
    fn a_case_reads_back(ops in vec(sketches(), 0..4), pipeline in pipelines()) {
        let mut program = Program::default();
        program.root.regions = vec![region(&[(Vec::new(), ops)], &[], &mut program)];
        let case = Case::new(program, pipeline);
        let read = Case::parse(&case.to_string()).unwrap();
        prop_assert_eq!(renumbered(&read.program), renumbered(&case.program));
        prop_assert_eq!(read.pipeline, case.pipeline);
    }
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let saved = "\u{feff}a\u{a0}é\r\nb\u{200b}\rc";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(saved.encode_utf16().flat_map(bytes));
    for bytes in [saved.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(clean_text(&bytes), "a é\nb\nc");
    }
}
