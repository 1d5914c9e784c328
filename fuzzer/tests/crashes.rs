//! Small programs that crash the main target, and campaign folders that hold them.

use std::path::Path;
use std::process::{Command, Output};

use mlirfuzz::bugs::{Bug, BugStore, Recorded};
use mlirfuzz::oracle::{self, Failure, Lab};
use mlirfuzz::report::issue;
use mlirfuzz::tool::{Limits, Run, Target};

use crate::common::{case, raw, target};

/// Any pass that folds crashes on this.
pub const FOLD: &str = r#""func.func"() <{function_type = () -> i1, sym_name = "f"}> ({
  %0 = "arith.constant"() <{value = true}> : () -> i1
  %1 = "math.ipowi"(%0, %0) : (i1, i1) -> i1
  "func.return"(%1) : (i1) -> ()
}) : () -> ()
"#;
/// `convert-math-to-apfloat` casts the vector to a float type.
pub const CAST: &str = "func.func @f(%a: vector<2xf16>) -> vector<2xf16> {
  %r = math.fma %a, %a, %a : vector<2xf16>
  return %r : vector<2xf16>
}
";
/// The verifier crashes on this.
pub const VERIFIER: &str = "\"affine.dma_start\"() : () -> ()\n";
pub const HARMLESS: &str =
    "func.func @f(%a: i32) -> i32 {\n  %r = arith.addi %a, %a : i32\n  return %r : i32\n}\n";

pub fn run(case_text: &str) -> Run {
    target().run_plain(&raw(case_text), Limits::default()).unwrap()
}

pub fn failure(case_text: &str) -> Failure {
    oracle::evident_in(&raw(case_text), &run(case_text)).expect(case_text)
}

pub fn store(dir: &Path) -> BugStore {
    BugStore::open(dir, issue::report).unwrap()
}

pub fn lab(target: &Target) -> Lab<'_> {
    Lab::new(target, Limits::default(), false)
}

pub fn repro(bug: &Bug) -> String {
    bug.case().unwrap().text().into()
}

pub fn record(store: &BugStore, program: &str, passes: &str) -> Recorded {
    store.offer(&mut lab(target()), failure(&case(program, passes)), Some(7)).unwrap()
}

pub fn record_new(store: &BugStore, program: &str, passes: &str) -> Bug {
    match record(store, program, passes) {
        Recorded::New(bug) => *bug,
        other => panic!("{other:?}"),
    }
}

/// Fills `dir` with the bugs of [`FOLD`], [`CAST`] and [`VERIFIER`].
pub fn campaign(dir: &Path) -> [Bug; 3] {
    let store = store(dir);
    [(FOLD, "canonicalize"), (CAST, "convert-math-to-apfloat"), (VERIFIER, "cse")]
        .map(|(program, passes)| record_new(&store, program, passes))
}

/// The exit status, and stdout followed by stderr.
pub fn outcome(command: &mut Command) -> (i32, String) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    (status.code().unwrap_or(-1), String::from_utf8_lossy(&[stdout, stderr].concat()).into())
}
