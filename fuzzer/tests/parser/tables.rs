//! What a table's author is told about a mistake.

use std::fs;

use mlirfuzz::grammar::Grammar;

use super::load_table;

#[test]
fn a_broken_table_names_file_line_and_cause() {
    let declared = "// A comment.\ndeclare d.op\n  in input: Any\n\n";
    for (item, line, cause) in [
        ("idoim x\n  d.op()", 5, "unknown item `idoim`; did you mean `idiom`?"),
        ("format 99", 5, "not format 99"),
        ("op d.po\n  weight 1", 5, "unknown op `d.po`; did you mean `d.op`?"),
        ("op d.op\n  // why\n  input = Flaot", 7, "unknown name `Flaot`"),
        ("op d.op\n  weight lots", 6, "expected a number"),
        ("idiom x\n  d.op(inptu = i1)", 6, "`inptu`; did you mean `input`?"),
        ("def f(a) = a\ndef g = f(1, 2)", 6, "`f` takes 1 arguments, not 2"),
        ("def f = [1,\n  2 3]", 6, "expected `]`"),
        ("declare d.b\n  traits prue", 6, "did you mean `pure`?"),
        ("def f = len(3)", 5, "type error: `len` takes a list, not a number"),
        ("idiom x\n  let name = \"x\"\n  pick(99: 0, rank(name))", 7, "`rank` takes a type or a pattern"),
        ("def f = g + 1\ndef g = pick(i1, f32)", 5, "`+` takes a number or a list, not a type"),
        ("op d.op\n  input = 3", 6, "`input` takes a type or"),
        ("idiom x\n  d.op(input = \"x\")", 6, "not text"),
        ("def f = [1].size", 5, "`.size` takes an op, not a list"),
        ("declare d.b\n  in input: 3", 5, "type error: `input` takes"),
        ("fields a b\nfields b", 6, "`b` already names item 1"),
        ("dialect d\n  passes `a{`", 6, "closing `}`"),
        ("example d.x\n  vary i1 4", 6, "`vary` takes types, or sizes"),
        ("example d.x\n  weight 1\n  \"d.x\"(%0) : (i1) -> ()", 7, "%0 is used but not defined"),
    ] {
        let message = load_table(&format!("{declared}{item}\n")).err().unwrap_or_default();
        assert!(
            message.starts_with(&format!("d.rules:{line}: ")) && message.contains(cause),
            "{item}: {message}"
        );
    }
}

#[test]
fn any_shipped_dialect_can_be_taken_away_but_a_users_mistake_is_still_told() {
    let shipped = Grammar::load(&[]).unwrap();
    for dialect in ["builtin", "func", "arith", "memref", "llvm", "gpu"] {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join(format!("{dialect}.ops")), "").unwrap();
        let grammar = Grammar::load(&[dir.path().into()]).unwrap();
        assert!(grammar.declarations.len() < shipped.declarations.len());
        assert!(grammar.rules().len() > shipped.rules().len() / 2);
        fs::write(dir.path().join("mine.rules"), format!("idiom x\n  {dialect}.gone()\n")).unwrap();
        let message = Grammar::load(&[dir.path().into()]).unwrap_err().to_string();
        assert!(message.contains("mine.rules:2: unknown op"), "{message}");
    }
}
