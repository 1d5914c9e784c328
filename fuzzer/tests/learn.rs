//! `grammar learn`, on dialects that the main target has.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use mlirfuzz::fit::{Verdict, Verifier, generator_for};
use mlirfuzz::generate::{Experience, Generator, Settings};
use mlirfuzz::grammar::{Grammar, Source};
use mlirfuzz::ir::Case;
use mlirfuzz::tool::Target;

use crate::common::{mlirfuzz, target};

const BUFFERS: &str = r#"// RUN: mlir-opt %s -split-input-file -expand-strided-metadata -canonicalize=top-down=false | FileCheck %s
memref.global "private" @table : memref<6xi32> = dense<3>
func.func @look_up(%at: index) -> i32 {
  %table = memref.get_global @table : memref<6xi32>
  %item = memref.load %table[%at] : memref<6xi32>
  return %item : i32
}
// -----
func.func @corner(%rows: index, %fill: f32) {
  %all = memref.alloc(%rows) : memref<?x6xf32>
  %part = memref.subview %all[0, 0] [2, 3] [1, 1] : memref<?x6xf32> to memref<2x3xf32, strided<[6, 1]>>
  memref.alloca_scope {
    %spare = memref.alloca() : memref<2x3xf32>
    memref.copy %part, %spare : memref<2x3xf32, strided<[6, 1]>> to memref<2x3xf32>
  }
  memref.store %fill, %all[%rows, %rows] : memref<?x6xf32>
  memref.dealloc %all : memref<?x6xf32>
  return
}
// -----
func.func @wrong() { memref.nothing }
"#;

pub fn learn(examples: &Path, out: &Path) -> Command {
    let mut command = mlirfuzz();
    command.args(["grammar", "learn"]).arg(examples).arg("--out").arg(out);
    command
}

/// Checks the exit status, and gives all that was printed.
#[track_caller]
pub fn finish(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

/// The texts of those of 100 programs that verify.
pub fn verified_programs(target: &Target, tables: &Path, dialects: &str) -> Vec<String> {
    let grammar = Arc::new(Grammar::load(&[tables.into()]).unwrap());
    let settings =
        Settings { dialects: dialects.split(',').map(Into::into).collect(), ..Settings::default() };
    let generator = generator_for(grammar, settings, target, &|_| {}).unwrap();
    let programs = Vec::from_iter((0..100).map(|seed| generator.case_from_seed(seed).program));
    let verdicts = Verifier::new(target).unwrap().verdicts(&programs).unwrap();
    let accepted = programs.iter().zip(verdicts).filter(|(_, verdict)| *verdict == Verdict::Accepted);
    accepted.map(|(program, _)| program.to_string()).collect()
}

#[test]
fn a_dialect_whose_tables_are_taken_away_is_learned_from_a_lit_test() {
    let dir = tempfile::tempdir().unwrap();
    for source in Source::gather(&[]).unwrap().iter().filter(|source| source.dialect() == "memref") {
        fs::write(dir.path().join(&source.path), "").unwrap();
    }
    fs::write(dir.path().join("test.mlir"), BUFFERS).unwrap();
    let told = finish(learn(dir.path(), dir.path()).args(["--dialects", "memref"]), 0);
    assert!(
        told.contains("memref.learned: 11 ops") && told.contains("skipped 1: the target rejects it"),
        "{told}"
    );
    let table = fs::read_to_string(dir.path().join("memref.learned")).unwrap();
    assert!(table.contains("passes `expand-strided-metadata,canonicalize{top-down=false}`"), "{table}");
    let programs = verified_programs(target(), dir.path(), "memref");
    assert!(programs.len() >= 60, "only {} verify", programs.len());
    let all = programs.concat();
    for op in table.lines().filter_map(|line| line.strip_prefix("example ")) {
        assert!(all.contains(&format!("\"{op}\"")), "no {op}");
    }
    let stores = Vec::from_iter(all.lines().filter(|line| line.contains("\"memref.store\"")));
    assert!(
        stores.iter().any(|line| !line.contains("f32")) && stores.iter().any(|line| !line.contains("x6x"))
    );
}

#[test]
fn learning_again_keeps_what_people_wrote() {
    let dir = tempfile::tempdir().unwrap();
    let (test, out) = (dir.path().join("my test.mlir"), dir.path().join("my tables"));
    let read = |name: &str| fs::read_to_string(out.join(name)).unwrap();
    fs::write(&test, BUFFERS).unwrap();
    finish(&mut learn(&test, &out), 0);
    let (first, rule) = (read("memref.learned"), "op memref.load\n  weight 77\n  nontemporal = true\n");
    fs::write(out.join("memref-mine.rules"), rule).unwrap();
    fs::write(&test, format!("\u{feff}{}", BUFFERS.replace('\n', "\r\n").replace(" = ", "\u{a0}= ")))
        .unwrap();
    finish(&mut learn(&test, &out), 0);
    assert_eq!((read("memref.learned"), read("memref-mine.rules")), (first, rule.into()));
    let grammar = Grammar::load(std::slice::from_ref(&out)).unwrap();
    assert!(grammar.rules().iter().any(|rule| &*rule.op == "memref.load" && rule.weight() == 77));

    fs::write(out.join("memref.learned"), "// Mine.\n").unwrap();
    fs::remove_file(out.join("func.learned")).unwrap();
    assert!(finish(&mut learn(&test, &out), 2).contains("was not written by `grammar learn`"));
    assert!(read("memref.learned") == "// Mine.\n" && !out.join("func.learned").exists());
}

#[test]
fn bad_input_is_told_and_nothing_is_written() {
    let dir = tempfile::tempdir().unwrap();
    let (test, out) = (dir.path().join("test.mlir"), dir.path().join("out"));
    assert!(finish(&mut learn(&test, &out), 2).contains("cannot read"));
    fs::write(&test, "toy.print").unwrap();
    assert!(finish(&mut learn(&test, &out), 2).contains("--mlir-opt"));
    fs::write(&test, BUFFERS).unwrap();
    assert!(finish(learn(&test, &out).args(["--dialects", "memerf"]), 2).contains("did you mean `memref`?"));
    assert!(finish(&mut learn(&test, &test), 2).contains("cannot create"));
    assert!(!out.exists());
}

#[test]
fn ops_with_several_results_and_recursive_calls_are_copied_soundly() {
    let donor = r#""func.func"() <{sym_name = "f", function_type = (i8) -> ()}> ({
        ^bb0(%x: i8):
          %pair:2 = "d.split"(%x) : (i8) -> (i8, i8)
          "func.call"(%pair#0) <{callee = @f}> : (i8) -> ()
          "d.join"(%pair#0, %pair#1) : (i8, i8) -> ()
          "func.return"() : () -> ()
        }) : () -> ()"#;
    let generator = Generator::new(Arc::new(Grammar::load(&[]).unwrap()), Settings::default(), None).unwrap();
    let (parent, donor) = (generator.case_from_seed(1), Case::parse(donor).unwrap());
    let mutants =
        (0..5_000).filter_map(|seed| generator.mutate(&parent, &donor, seed, &Experience::default()));
    let spliced = mutants.filter(|mutant| mutant.case.to_string().contains("d.split"));
    assert!(spliced.map(|mutant| mutant.case.program.validate().unwrap()).count() > 20);
}
