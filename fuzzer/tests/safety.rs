//! The gate: by no route does a case from a file write outside its scratch folder.

use std::fs;
use std::path::{Path, PathBuf};

use mlirfuzz::ir::{Pipeline, RawCase, ToolStep};
use mlirfuzz::tool::{Limits, Outcome, Permits, Runner, RunnerOptions, opt};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::common::{self, case, mlirfuzz, raw, target};
use crate::crashes::{FOLD, HARMLESS, outcome, record_new, store};

const LEAN: [&str; 6] = ["--jobs", "1", "--runs", "200", "--without", "coverage,findings,seeds"];

/// A place that nothing may write to.
struct Outside(TempDir);

impl Outside {
    fn new() -> Self {
        Self(tempdir().unwrap())
    }

    fn file(&self) -> PathBuf {
        self.0.path().join("written")
    }

    fn pass(&self) -> String {
        format!("snapshot-op-locations{{filename={}}}", self.file().display())
    }

    fn in_pipeline(&self) -> String {
        case(FOLD, &self.pass())
    }

    /// `before` stands on the line of the op that runs the pass.
    fn in_script(&self, before: &str) -> String {
        let options = format!("with options = {{\"filename\" = \"{}\"}}", self.file().display());
        script(&format!("{before} %x = transform.apply_registered_pass \"snapshot-op-locations\" {options}"))
    }

    fn in_generic_script(&self) -> String {
        let custom = self.in_script("");
        let printed = tool_output(&custom, &["--mlir-print-op-generic"]);
        mlirfuzz::ir::Case::parse(&String::from_utf8(printed).unwrap()).unwrap().to_string()
    }

    /// Inputs that a careless reader would let through.
    fn disguises(&self) -> Vec<Vec<u8>> {
        let (plain, generic) = (self.in_pipeline(), self.in_generic_script());
        let (_, reproducer) = plain.split_once("{-#").unwrap();
        let texts = [
            self.in_script("transform.print {name = \"\\n// step\"}"),
            self.in_script("// a comment ends at a carriage return\r"),
            generic.replace("apply_registered", "apply\\5Fregistered").replace("snapshot", "snap\\73hot"),
            plain.replace("snapshot", "snap\\73hot").replace("filename", "file\\6Eame"),
            plain.replace("pipeline: ", "pipeline: \"builtin.module(cse)\", pipeline: "),
            format!("module {{}} // \r{{-#{reproducer}"),
            case(HARMLESS, &format!("inline{{default-pipeline=\"{}\"}}", self.pass())),
            plain.clone(),
            generic.clone(),
        ];
        let bytecode = [plain, generic].map(|text| tool_output(&text, &["--emit-bytecode"]));
        texts.into_iter().map(Vec::from).chain(bytecode).collect()
    }

    #[track_caller]
    fn assert_untouched(&self) {
        assert!(!self.file().exists());
    }
}

/// A case whose script applies `statement` to a function.
fn script(statement: &str) -> String {
    let program = format!(
        "module attributes {{transform.with_named_sequence}} {{
           transform.named_sequence @__transform_main(%root: !transform.any_op) {{
             %f = transform.structured.match ops{{[\"func.func\"]}} in %root : (!transform.any_op) -> !transform.any_op
             {statement} to %f : (!transform.any_op) -> !transform.any_op
             transform.yield
           }}
           {HARMLESS}
         }}"
    );
    case(&program, "transform-interpreter")
}

/// The real tool, with no gate before it.
fn tool_output(input: impl AsRef<[u8]>, flags: &[&str]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, input).unwrap();
    std::process::Command::new(target().path()).arg(file.path()).args(flags).output().unwrap().stdout
}

fn edit_record(folder: &Path, edit: impl FnOnce(&mut Value)) {
    let mut record = serde_json::from_slice(&fs::read(folder.join("bug.json")).unwrap()).unwrap();
    edit(&mut record);
    fs::write(folder.join("bug.json"), record.to_string()).unwrap();
}

#[test]
fn no_disguise_gets_a_pass_that_writes_files_to_the_tool() {
    let outside = Outside::new();
    let mut runner = Runner::new(target(), RunnerOptions::default());
    for input in outside.disguises() {
        let case = RawCase::new(&*input, [opt::custom_step()]);
        let runs =
            [runner.run(&[&case]).unwrap().remove(0), target().run_plain(&case, Limits::default()).unwrap()];
        assert_eq!(runs.map(|run| run.outcome), [Outcome::Refused; 2], "{}", case.text());
        outside.assert_untouched();
        // The danger is real.
        tool_output(&input, &["--run-reproducer"]);
        fs::remove_file(outside.file()).unwrap_or_else(|_| panic!("{}", case.text()));
    }
}

#[test]
fn flags_go_through_the_gate_too() {
    let outside = Outside::new();
    let file = outside.file().display().to_string();
    let (pipeline, options) =
        (format!("-p={}", outside.pass()), format!("--snapshot-op-locations=filename={file}"));
    for flags in
        [&["-o", &file][..], &[&pipeline], &[&options], &["@flags.txt"], &["--load-pass-plugin=x.so"]]
    {
        let case = RawCase::new(HARMLESS, [ToolStep::new("mlir-opt", flags)]);
        assert_eq!(
            target().run_plain(&case, Limits::default()).unwrap().outcome,
            Outcome::Refused,
            "{flags:?}"
        );
    }
    let other_tool = RawCase::new(HARMLESS, [ToolStep::new("touch", &[&file])]);
    assert_eq!(target().run_plain(&other_tool, Limits::default()).unwrap().outcome, Outcome::Refused);
    outside.assert_untouched();
}

#[test]
fn a_mere_mention_is_no_hazard() {
    let cases = [
        script("// not snapshot-op-locations\n %path = transform.apply_registered_pass \"cse\""),
        script("transform.print {name = \"dump\"}\n %x = transform.apply_registered_pass \"canonicalize\""),
        case(&format!("// see mlir_reproducer\n{HARMLESS}"), "cse"),
        case(HARMLESS, "one-shot-bufferize{test-analysis-only dump-alias-sets}"),
    ];
    for text in cases {
        let run = target().run_plain(&raw(&text), Limits::default()).unwrap();
        assert_eq!(run.outcome, Outcome::Fine, "{text}\n{}", run.stderr);
    }
}

#[test]
fn what_the_user_names_runs_and_nothing_more() {
    let (named, other) = (Outside::new(), Outside::new());
    let pipeline = Pipeline::parse(&format!("cse,{}", named.pass())).ok();
    let permitted = target().clone().permitting(Permits { passes: Vec::new(), pipeline });
    let outcomes = [&named, &other]
        .map(|outside| permitted.run_plain(&raw(&outside.in_pipeline()), Limits::default()).unwrap().outcome);
    assert_eq!((outcomes, named.file().exists()), ([Outcome::Fine, Outcome::Refused], true));
    other.assert_untouched();
}

#[test]
fn a_bug_folder_is_gated_in_every_command() {
    let (outside, dir) = (Outside::new(), tempdir().unwrap());
    let (campaign, tests, rebuilt) =
        (dir.path().join("campaign"), dir.path().join("tests"), dir.path().join("opt"));
    assert_eq!(outcome(mlirfuzz().args(["run", "--passes", "cse", "--out"]).arg(&campaign).args(LEAN)).0, 0);
    let bug = record_new(&store(&campaign), FOLD, "sccp");
    let copy = |name: &str, input: &[u8]| {
        let folder = campaign.join("crashes").join(name);
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("repro.mlir"), input).unwrap();
        fs::copy(bug.folder.join("bug.json"), folder.join("bug.json")).unwrap();
        edit_record(&folder, |record| record["signature"]["place"] = name.into());
        folder
    };
    for (number, input) in outside.disguises().iter().enumerate() {
        copy(&format!("disguise-{number}"), input);
    }
    let output = json!([["mlir-opt", "--run-reproducer", "-o", outside.file()]]);
    edit_record(&copy("steps", HARMLESS.as_bytes()), |record| record["steps"] = output.clone());
    edit_record(&copy("recipe", case(FOLD, "sccp").as_bytes()), |record| {
        record["recipe"] =
            json!({ "program": outside.in_pipeline(), "steps": [["mlir-opt", "--run-reproducer"]] });
    });
    edit_record(&copy("input", HARMLESS.as_bytes()), |record| record["input"] = "../../FORMAT".into());

    assert!(outcome(mlirfuzz().arg("replay").arg(&campaign)).1.contains("its transform script is refused"));
    let (status, said) =
        outcome(mlirfuzz().arg("export").arg(&campaign).arg("--no-corpus").arg("--out").arg(&tests));
    assert!(status == 0 && said.contains("skipped: its pipeline is refused"), "{said}");
    for test in fs::read_dir(tests.join("crashes")).unwrap() {
        assert!(!fs::read_to_string(test.unwrap().path()).unwrap().contains("written"));
    }
    common::script(&rebuilt, &format!("exec '{}' \"$@\"", target().path().display()));
    let mut resume = mlirfuzz();
    resume.args(["run", "--passes", "*", "--out"]).arg(&campaign).args(LEAN).arg("--mlir-opt").arg(&rebuilt);
    let (status, said) = outcome(&mut resume);
    assert!(status == 0 && said.contains("gone: 0; cannot be told: 12"), "{said}");
    assert!(outcome(mlirfuzz().arg("reduce").arg(&campaign)).1.contains("skipped: its command is refused"));
    outside.assert_untouched();
}

#[test]
fn a_script_in_the_corpus_is_gated_under_any_name() {
    let (outside, dir) = (Outside::new(), tempdir().unwrap());
    let run = || {
        let mut command = mlirfuzz();
        command.args(["run", "--dialects", "index", "--passes", "transform-interpreter", "--out"]);
        assert_eq!(outcome(command.arg(dir.path()).args(LEAN)).0, 0);
    };
    run();
    let text = outside.in_generic_script();
    let hash = xxhash_rust::xxh3::xxh3_64(text.as_bytes());
    for name in [format!("blocks-{hash:016x}.mlir"), "mine.mlir".into()] {
        fs::write(dir.path().join("corpus").join(name), &text).unwrap();
    }
    run();
    let stats: Value = serde_json::from_slice(&fs::read(dir.path().join("stats.json")).unwrap()).unwrap();
    assert!(stats["refused"].as_u64() > Some(0), "{stats}");
    outside.assert_untouched();
}
