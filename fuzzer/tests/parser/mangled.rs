//! Seeded fuzzing: whatever is done to a text, it is read or refused, and nothing panics.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use mlirfuzz::generate::{Generator, Settings};
use mlirfuzz::ir::{Case, Pipeline};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::load_table;

const PIECES: &str = "( ) [ ] { } < > \" \\ ` ${ , : = -> - // # ! % ^ @ ? * x . ; \n \t é \u{1f600} {-# #-} loc \
    0 -1 4294967296 9223372036854775807 -9223372036854775808 99999999999999999999";

const CASE: &str = r##"#map = affine_map<(d0)[s0] -> (d0 + s0)>
!buffer = memref<?x4xcomplex<f32>, #map, 1 : i32>
"builtin.module"() ({ // a comment
  "d.func"() <{type = (!buffer, i1) -> (), sym_name = "f\22"}> ({
  ^entry(%a: !buffer loc(#place), %c: i1):
    %r:2, %s = "d.op"(%a, %late) <[1, 2]> {"a b" = dense<[1, 2]> : vector<[2]xi8>, unit} :
      (!buffer, tuple<>) -> (tensor<*xf32>, !d.t<"x", (i1) -> i1>, (i1) -> (i1))
    "d.branch"(%r#1)[^next, ^next] : (!d.t<"x", (i1) -> i1>) -> () loc(fused[#place])
  ^next:
    %late = "d.op"() ({}, {^bb0:}) : () -> tuple<>
  }) : () -> ()
}) : () -> ()
#place = loc("a":1:2)
{-# dialect_resources: { builtin: { blob: "0x04" } },
    external_resources: { mlir_reproducer: { pipeline: "builtin.module(cse{a=\"b\"})" } } #-}
"##;

const PIPELINE: &str = "builtin.module(cse, func.func(a{x=1,2 y={p{q=\"r s\"}} z='}'}, any(b)), c{})";

const TABLE: &str = r#"format 1
dialect d
  with d
  passes cse `a,b{x=1}`
enum Side `% : i32` left=0 right=1
flags Marks `#d.m<%>` `,` none hot
type !d.box = `!d.box<${sample(Int & Width(8, 16))}>`
def twice(x) = [x * 2, -x, x % 3][1:] ++ [n / x for n in range(x) if n != 1]
declare d.op
  in a: Vector & ~Scalable | !d.box
  in more*: Any
  out r: Any
  attr side?: Side
  attr sizes: DenseArray(i64, 1, 3)
  region body
  same element a r
  ends d.end
declare d.end
  traits terminator
op d.op
  weight 5
  let n = pick(2: int(1, 4), size())
  sizes = twice(n)
  more = some(0, 2, Float)
  body = if chance(50) then region(x: i32) { ops(1, 2, "d.*"); d.end!() }
idiom pair
  d.op(more = [d.op("t" = "u").r])
offer host = ops()
option a* x = 1 `2 3`
example d.other
  vary i32 f16 `tuple<i1, i1>`
  vary 4 ? 0
  %0 = "d.other"() <{value = dense<1> : tensor<4xi32>}> : () -> tensor<4xi32>
"#;

/// Gives `read` the sample with a few pieces put in, cut out or repeated. It tells whether it could read one.
fn mangle(sample: &str, rounds: usize, read: impl Fn(&str) -> bool) {
    assert!(read(sample));
    let (mut random, pieces) = (ChaCha8Rng::seed_from_u64(1), Vec::from_iter(PIECES.split(' ')));
    let mut below = |bound: usize| random.next_u32() as usize % bound;
    let mut readable = 0;
    for _ in 0..rounds {
        let mut text = sample.to_string();
        for _ in 0..=below(3) {
            let [at, from] = [(); 2].map(|()| text.floor_char_boundary(below(text.len() + 1)));
            let [end, to] = [at, from].map(|start| text.floor_char_boundary(start + below(4) * below(6)));
            match below(20) {
                0 => text.truncate(at),
                1..6 => text.replace_range(at..end, ""),
                6..10 => text.insert_str(at, &text.clone()[from..to]),
                _ => text.replace_range(at..end, pieces[below(pieces.len())]),
            }
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| read(&text)));
        readable += usize::from(outcome.unwrap_or_else(|_| panic!("on this text:\n{text}")));
    }
    assert!((rounds / 100..rounds).contains(&readable), "{readable} of {rounds} could be read");
}

#[test]
fn a_mangled_case_is_refused_or_is_sound() {
    mangle(CASE, 50_000, |text| {
        let Ok(case) = Case::parse(text) else { return false };
        case.program.validate().unwrap();
        !case.to_string().is_empty()
    });
}

#[test]
fn a_mangled_pipeline_is_refused_or_keeps_its_passes() {
    let passes = |pipeline: Pipeline| Vec::from_iter(pipeline.steps.into_iter().map(|step| step.pass));
    mangle(PIPELINE, 50_000, |text| {
        let Ok(pipeline) = Pipeline::parse(text) else { return false };
        assert_eq!(passes(Pipeline::parse(&pipeline.to_string()).unwrap()), passes(pipeline));
        true
    });
}

#[test]
fn a_mangled_table_is_refused_with_its_line_or_generates() {
    mangle(TABLE, 20_000, |text| match load_table(text) {
        Ok(grammar) => {
            let Ok(generator) = Generator::new(Arc::new(grammar), Settings::default(), None) else {
                return false;
            };
            generator.case_from_seed(text.len() as u64).program.validate().unwrap();
            true
        }
        Err(message) => {
            let line = message.strip_prefix("d.rules:").and_then(|rest| rest.split(':').next()?.parse().ok());
            assert!(line.is_some_and(|line| (1..=text.lines().count() + 1).contains(&line)), "{message}");
            false
        }
    });
}
