//! `grammar import`, with a real llvm-tblgen.

use std::path::Path;
use std::process::{Command, Output};

use mlirfuzz::grammar::Grammar;

use crate::common::needed;

pub fn import(file: &Path, out: &Path) -> Output {
    let prefix = needed("MLIRFUZZ_TEST_LLVM");
    let mut command = Command::new(env!("CARGO_BIN_EXE_mlirfuzz"));
    command.args(["grammar", "import"]).arg(file).arg("--out").arg(out);
    command.arg("-I").arg(prefix.join("include")).arg("--tblgen").arg(prefix.join("bin/llvm-tblgen"));
    command.output().unwrap()
}

const HEADER: &str = r#"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
def D : Dialect { let name = "d"; let cppNamespace = "::d"; }
"#;

/// Imports the definitions, checks that the table loads, and gives its text.
fn table_of(definitions: &str) -> String {
    table_of_file(&format!("{HEADER}{definitions}"))
}

fn table_of_file(text: &str) -> String {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("D.td"), text).unwrap();
    let output = import(&dir.path().join("D.td"), dir.path());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Grammar::load(&[dir.path().into()]).unwrap();
    std::fs::read_to_string(dir.path().join("d.ops")).unwrap()
}

#[track_caller]
fn assert_lines(table: &str, wanted: &[&str]) {
    for line in wanted {
        assert!(table.lines().any(|found| found.trim() == *line), "no `{line}` in:\n{table}");
    }
}

#[test]
#[cfg_attr(not(feature = "with-debian-packages"), ignore = "needs Debian's packages")]
fn predicates_become_patterns_that_are_never_too_narrow() {
    let table = table_of(
        r#"
        def D_Box : TypeDef<D, "Box"> { let mnemonic = "box"; }
        def Lucky : Type<CPred<"isLucky($_self)">>;
        def UnluckyFloat : Type<And<[AnyFloat.predicate, Neg<Lucky.predicate>, Neg<F16.predicate>]>>;
        def D_AOp : Op<D, "a"> {
          let arguments = (ins Lucky:$a, UnluckyFloat:$b, Optional<D_Box>:$c,
                               Variadic<FixedVectorOfLengthAndType<[2, 4], [SI8]>>:$d);
          let results = (outs Index, Index);
        }"#,
    );
    assert_lines(
        &table,
        &[
            "def Lucky = Any",
            "def UnluckyFloat = Float & ~f16",
            "type !d.box = `!d.box`",
            "in c?: !d.box",
            "in d*: Vector & ~Scalable & Of(si8) & Count(2, 4)",
            "out result1: index",
        ],
    );
}

#[test]
#[cfg_attr(not(feature = "with-debian-packages"), ignore = "needs Debian's packages")]
fn enums_bounds_and_formats_become_attribute_kinds() {
    let table = table_of(
        r#"
        def Side : I32EnumAttr<"Side", "", [I32EnumAttrCase<"left", 1>, I32EnumAttrCase<"flat", 5, "2d">]>;
        def Marks : I32BitEnumAttr<"Marks", "", [I32BitEnumAttrCaseBit<"hot", 0>, I32BitEnumAttrCaseNone<"none">]>;
        def SideAttr : EnumAttr<D, Side, "side">;
        def MarksAttr : EnumAttr<D, Marks, "marks"> { let assemblyFormat = "`<` $value `>`"; }
        def Pair : AttrDef<D, "Pair"> {
          let mnemonic = "pair";
          let parameters = (ins OptionalParameter<"StringAttr">:$label, "bool":$on);
          let assemblyFormat = "`<` struct(params) `>`";
        }
        def Secret : AttrDef<D, "Secret"> { let mnemonic = "secret"; let hasCustomAssemblyFormat = 1; }
        def D_AOp : Op<D, "a"> {
          let arguments = (ins OptionalAttr<ConfinedAttr<I16Attr, [IntMinValue<2>, IntMaxValue<5>]>>:$n,
                               ConfinedAttr<DenseI64ArrayAttr, [DenseArrayCount<2>]>:$sizes,
                               Side:$side, EnumProp<Marks>:$marks, TypeAttrOf<AnyComplex>:$held);
        }"#,
    );
    assert_lines(
        &table,
        &[
            "enum Side `% : i32` left=1 `\"2d\"`=5",
            "enum SideAttr `#d<side %>` left `\"2d\"`",
            "flags MarksAttr `#d.marks<%>` `|` none hot",
            "flags Marks `% : i32` `|` none=0 hot=1",
            "def Pair = `#d.pair<on = ${attr(Boolean)}${Pair_Part1}>`",
            "def Pair_Part1 = pick(``, `, label = ${attr(String)}`)",
            "def Secret = unknown()",
            "attr n?: Integer(i16, 2, 5)",
            "attr sizes: DenseArray(i64, 2, 2)",
            "attr held: TypeOf(Complex)",
        ],
    );
}

#[test]
#[cfg_attr(not(feature = "with-debian-packages"), ignore = "needs Debian's packages")]
fn traits_are_found_through_lists_and_base_interfaces() {
    let table = table_of(
        r#"
        def D_FuncOp : Op<D, "func", [FunctionOpInterface, SingleBlockImplicitTerminator<"EndOp">]> {
          let regions = (region AnyRegion:$body);
        }
        def D_EndOp : Op<D, "end", [Pure, Terminator, HasParent<"FuncOp">]>;
        def D_PeekOp : Op<D, "peek", [TypesMatchWith<"", "from", "to", "getElementTypeOrSelf($_self)">,
                                      AllShapesMatch<["from", "mask"]>]> {
          let arguments = (ins AnyTensor:$from, AnyTensor:$mask);
          let results = (outs AnyType:$to);
        }"#,
    );
    let wanted =
        ["traits symbol function single_block", "ends d.end", "traits pure terminator", "parent d.func"];
    assert_lines(&table, &wanted);
    assert_lines(&table, &["to = element(from)", "same shape from mask"]);
}

#[test]
#[cfg_attr(not(feature = "with-debian-packages"), ignore = "needs Debian's packages")]
fn a_file_saved_on_windows_gives_the_same_table() {
    let clean = format!("{HEADER}def D_AOp : Op<D, \"a\">;\n");
    let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n").replace("def ", "def\u{a0}"));
    assert_eq!(table_of_file(&saved), table_of_file(&clean));
}

#[test]
#[cfg_attr(not(feature = "with-debian-packages"), ignore = "needs Debian's packages")]
fn bad_files_get_one_message_and_leave_the_tables_alone() {
    let dir = tempfile::tempdir().unwrap();
    let escaping = r#"def E : Dialect { let name = "../e"; } def E_AOp : Op<E, "a">;"#;
    for (text, cause) in [("def X : Missing;", "Missing"), ("", "no ops"), (escaping, "not a dialect name")] {
        std::fs::write(dir.path().join("D.td"), format!("{HEADER}{text}")).unwrap();
        let output = import(&dir.path().join("D.td"), &dir.path().join("out"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2));
        assert!(message.contains(cause) && message.lines().count() == 1, "{message}");
        assert!(!dir.path().join("out").exists());
    }
}
