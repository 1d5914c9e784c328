//! `--seed N`, `gen` and completions.

use super::*;

#[test]
fn a_seed_gives_the_same_case_and_outcome_each_time_and_gen_agrees() {
    let out = tempfile::tempdir().unwrap();
    expect(mlirfuzz().args(["gen", "--seed", "6", "--count", "3", "--out"]).arg(out.path()), 0);
    assert_eq!(fs::read_dir(out.path()).unwrap().count(), 3);
    let [first, second] = [(); 2].map(|()| mlirfuzz().args(["--seed", "7"]).output().unwrap());
    assert_eq!(first, second);
    assert_eq!(first.stdout, fs::read(out.path().join("7.mlir")).unwrap());
    assert_says(&String::from_utf8_lossy(&first.stderr), "seed 7: ");
}

#[test]
fn gen_needs_no_target_and_overwrites_nothing() {
    let out = tempfile::tempdir().unwrap();
    let generate = |status| {
        let mut command = mlirfuzz();
        command.env_clear().env("HOME", out.path()).env("PATH", out.path());
        expect(command.args(["gen", "--count", "2", "--out"]).arg(out.path()), status)
    };
    generate(0);
    generate(0);
    mlirfuzz::ir::Case::parse(&fs::read_to_string(out.path().join("0.mlir")).unwrap()).unwrap();
    fs::write(out.path().join("1.mlir"), "mine").unwrap();
    assert_says(&generate(2), "1.mlir holds something else");
    assert_eq!(fs::read_to_string(out.path().join("1.mlir")).unwrap(), "mine");
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        assert_says(&expect(mlirfuzz().args(["completions", shell]), 0), "fail-on-new");
    }
}
