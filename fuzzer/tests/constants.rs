//! Typed constants: on their own, and against what a real mlir-opt reads.

use mlirfuzz::fit::{Verdict, Verifier};
use mlirfuzz::ir::{
    Attr, Constant, Contents, Float, FloatFormat, Int, IntFormat, Program, Scalar, Type, TypeKind,
};
use num_bigint::BigInt;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::common::target;

const WIDTHS: [u32; 12] = [0, 1, 2, 7, 8, 17, 32, 63, 64, 65, 128, 512];

fn ty(text: &str) -> Type {
    Type::parse(text).unwrap()
}

fn constant(text: &str) -> Constant {
    Constant::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn scalar_types() -> Vec<Type> {
    let ints =
        WIDTHS.iter().flat_map(|width| ["i", "si", "ui"].map(|prefix| ty(&format!("{prefix}{width}"))));
    let floats = FloatFormat::all().iter().map(|format| ty(format.name()));
    ints.chain(floats).chain(["index", "complex<f32>", "complex<i8>", "complex<i1>"].map(ty)).collect()
}

fn pick<'a, T>(items: &'a [T], rng: &mut ChaCha8Rng) -> &'a T {
    &items[rng.next_u32() as usize % items.len()]
}

/// Any bit pattern of the type, with the edges likelier.
fn random_scalar(ty: &Type, rng: &mut ChaCha8Rng) -> Scalar {
    if let TypeKind::Complex(part) = ty.kind() {
        return Scalar::Complex(Box::new([random_scalar(part, rng), random_scalar(part, rng)]));
    }
    let mut bytes = [0; 64];
    rng.fill_bytes(&mut bytes);
    if let Some(format) = FloatFormat::of(ty) {
        let bits = u128::from_le_bytes(bytes[..16].try_into().unwrap()) >> (128 - format.width());
        let edge = *pick(&[0.0, -0.0, 0.1, 1e38, 5e-324, f64::INFINITY, f64::NEG_INFINITY, f64::NAN], rng);
        return Scalar::Float(*pick(
            &[Float::from_bits(bits, format).unwrap(), Float::nearest(edge, format)],
            rng,
        ));
    }
    let format = IntFormat::of(ty).unwrap();
    let high_bit = BigInt::from(1) << format.width.saturating_sub(1);
    let numbers = [BigInt::from_signed_bytes_le(&bytes), 0.into(), (-1).into(), &high_bit - 1, high_bit];
    Scalar::Int(Int::wrapping(pick(&numbers, rng).clone(), format))
}

fn random_constant(element: &Type, rng: &mut ChaCha8Rng) -> Constant {
    let shape = pick(&["", "1x", "3x", "2x0x", "2x3x", "2x1x2x"], rng);
    let tensor = ty(&format!("tensor<{shape}{element}>"));
    match rng.next_u32() % 3 {
        0 => Constant::filled(&random_scalar(element, rng), element),
        1 => Constant::filled(&random_scalar(element, rng), &tensor),
        _ => {
            let values = (0..tensor.element_count().unwrap()).map(|_| random_scalar(element, rng));
            Constant::from_elements(values, &tensor)
        }
    }
    .unwrap()
}

/// Asserts that mlir-opt reads both texts of each pair, and as the same attribute. It demands that of two uses
/// of one `distinct` number.
fn assert_same_to_mlir(pairs: &[(String, String)]) {
    let program = |(number, (left, right)): (usize, &(String, String))| {
        let mut program = Program::default();
        let both = format!("[distinct[{number}]<{left}>, distinct[{number}]<{right}>]");
        program.root.set_attribute("test.both".into(), both.into());
        program
    };
    let differing = ("1.0 : f16".into(), "1.5 : f16".into());
    let programs: Vec<Program> = pairs.iter().chain([&differing]).enumerate().map(program).collect();
    let mut verdicts = Verifier::new(target()).unwrap().verdicts(&programs).unwrap();
    assert_ne!(verdicts.pop(), Some(Verdict::Accepted));
    let wrong: Vec<_> =
        pairs.iter().zip(verdicts).filter(|(_, verdict)| *verdict != Verdict::Accepted).collect();
    assert!(wrong.is_empty(), "{} differ: {:#?}", wrong.len(), &wrong[..wrong.len().min(10)]);
}

fn as_bits(float: Float) -> String {
    format!("{:#X} : {}", float.bits(), float.format().name())
}

#[test]
fn what_is_printed_is_read_back_and_converts_to_any_type() {
    let (rng, types) = (&mut ChaCha8Rng::seed_from_u64(1), scalar_types());
    for element in types.iter().cycle().take(10_000) {
        let original = random_constant(element, rng);
        assert_eq!(constant(&original.to_string()), original, "{original}");
        let new = random_constant(pick(&types, rng), rng).ty().clone();
        let converted = original.convert(&new).unwrap();
        assert_eq!(converted.ty(), &new);
        assert_eq!(constant(&converted.to_string()), converted, "{original} as {converted}");
    }
}

#[test]
fn mangled_text_is_read_or_refused() {
    let pieces =
        "[ ] ( ) < > , : - + . e 0x \" é 0 9 F x ? true dense sparse i0 i4294967295 f7 99999999999999999999";
    let pieces: Vec<&str> = pieces.split(' ').chain([""; 8]).collect();
    let (rng, types) = (&mut ChaCha8Rng::seed_from_u64(2), scalar_types());
    let others = [
        r#"dense<"0x0501"> : tensor<9xi1>"#,
        "sparse<[[0]], [1]> : tensor<2xi8>",
        "dense_resource<a> : vector<2xf32>",
    ];
    let mut read = 0;
    for round in 0..30_000 {
        let mut text = match round % 4 {
            0 => pick(&others, rng).to_string(),
            _ => random_constant(pick(&types, rng), rng).to_string(),
        };
        for _ in 0..=round % 3 {
            let start = text.floor_char_boundary(rng.next_u32() as usize % (text.len() + 1));
            let end = text.floor_char_boundary(start + rng.next_u32() as usize % 3);
            text.replace_range(start..end, pick::<&str>(&pieces, rng));
        }
        if let Ok(mangled) = Constant::parse(&text) {
            assert_eq!(constant(&mangled.to_string()), mangled, "{text}");
            assert!(mangled.convert(&ty("tensor<2xf16>")).is_some(), "{text}");
            read += 1;
        }
    }
    assert!((1000..20_000).contains(&read), "{read} were read");
}

#[test]
fn mlir_opt_reads_what_is_printed_for_every_scalar_type() {
    let (rng, types) = (&mut ChaCha8Rng::seed_from_u64(3), scalar_types());
    let texts =
        types.iter().cycle().take(types.len() * 20).map(|element| random_constant(element, rng).to_string());
    assert_same_to_mlir(&texts.map(|text| (text.clone(), text)).collect::<Vec<_>>());
}

#[test]
fn floats_round_and_print_as_mlir_opt_reads_them() {
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    let mut pairs = Vec::new();
    for format in FloatFormat::all() {
        let name = format.name();
        let mut reals = vec![0.0, -0.0, 0.1, 1.5, 5.0, 464.0, 470.0, 65520.0, 1e-40, 5e-324, 1e300, -1e300];
        for _ in 0..24 {
            let Scalar::Float(float) = random_scalar(&ty(name), rng) else { panic!("{name} is a float") };
            pairs.push((format!("{float} : {name}"), as_bits(float)));
            if let Some(next) = Float::from_bits(float.bits().wrapping_add(1), format) {
                let tie = f64::midpoint(float.to_f64(), next.to_f64());
                reals.extend([tie, tie.next_up(), tie.next_down()]);
            }
        }
        reals.retain(|real| real.is_finite() && (format.is_signed() || real.is_sign_positive()));
        pairs.extend(
            reals
                .iter()
                .map(|&real| (format!("{real:.17e} : {name}"), as_bits(Float::nearest(real, format)))),
        );
    }
    assert_same_to_mlir(&pairs);
}

#[test]
fn hex_strings_hold_the_elements_that_mlir_opt_sees() {
    let texts = [
        r#"dense<"0x0501"> : tensor<9xi1>"#,
        r#"dense<"0xFF"> : tensor<9xi1>"#,
        r#"dense<"0xFF01"> : tensor<2xui8>"#,
        r#"dense<"0x010000FEFF01"> : tensor<2xi17>"#,
        r#"dense<"0x00FC01"> : tensor<2xtf32>"#,
        r#"dense<"0x0000803F000080FF"> : tensor<2x1xf32>"#,
        r#"dense<"0x003C00C0"> : tensor<3xcomplex<f16>>"#,
        r#"dense<"0x0000000000000080FF3F"> : tensor<2xf80>"#,
    ];
    let listed = |text: &str| {
        let packed = constant(text);
        assert_eq!(packed.to_string(), text);
        let list = Constant::from_elements((0..).map_while(|index| packed.element(index)), packed.ty());
        (text.to_string(), list.unwrap().to_string())
    };
    assert_same_to_mlir(&texts.map(listed));
}

#[test]
fn conversion_wraps_rounds_and_keeps_what_it_can() {
    for (from, to, expected) in [
        ("3", "i1", Some("true")),
        ("2", "i1", Some("false")),
        ("1", "si1", Some("-1 : si1")),
        ("-1", "ui1", Some("1 : ui1")),
        ("5", "i0", Some("0 : i0")),
        ("-1", "ui128", Some("340282366920938463463374607431768211455 : ui128")),
        ("255 : i8", "i512", Some("-1 : i512")),
        ("true", "f32", Some("1.0 : f32")),
        ("-2.75", "index", Some("-2 : index")),
        ("1.0e10", "f16", Some("0x7C00 : f16")),
        ("0x7FC00000 : f32", "i32", Some("0 : i32")),
        ("0x7FC00000 : f32", "bf16", Some("0x7FC0 : bf16")),
        ("-0.0 : f32", "f64", Some("-0.0 : f64")),
        ("2", "complex<f32>", Some("[2.0 : f32, 2.0 : f32]")),
        (
            "dense<[[1], [300]]> : tensor<2x1xi32>",
            "vector<2x1xi8>",
            Some("dense<[[1], [44]]> : vector<2x1xi8>"),
        ),
        ("dense<[4, 5]> : tensor<2xi32>", "tensor<3xf32>", Some("dense<4.0> : tensor<3xf32>")),
        ("dense<[4, 5]> : vector<2xi32>", "vector<[2]xi32>", Some("dense<4> : vector<[2]xi32>")),
        (r#"dense<"0x0102"> : tensor<2xi8>"#, "tensor<2xf32>", Some("dense<[1.0, 2.0]> : tensor<2xf32>")),
        ("dense_resource<w> : tensor<2xf32>", "tensor<4xi8>", Some("dense_resource<w> : tensor<4xi8>")),
        ("sparse<> : tensor<2xf32>", "i8", Some("0 : i8")),
        ("1", "tensor<?xi8>", None),
        ("1", "memref<2xi8>", None),
        ("1", "!llvm.ptr", None),
    ] {
        let converted = Attr::from(from).retyped(&ty(to));
        assert_eq!(converted.as_ref().map(Attr::as_str), expected, "{from} as {to}");
    }
}

#[test]
fn bad_constants_are_refused() {
    let deep = format!(
        "dense<{}1{}> : tensor<{}i8>",
        "[".repeat(100_000),
        "]".repeat(100_000),
        "1x".repeat(100_000)
    );
    let long = format!("{} : i16000000", "9".repeat(1_000_000));
    for text in [
        "256 : i8",
        "1 : si1",
        "-1 : ui8",
        "1 : i0",
        "1_0",
        "true : i8",
        "1 : f32",
        "0x10000 : f16",
        "-1.0 : f8E8M0FNU",
        "[1, 2]",
        "[1.0 : f32, 1.0 : f64]",
        "dense<[1]> : tensor<2xi8>",
        "dense<[1, 2]> : tensor<2x1xi8>",
        "dense<> : tensor<2xi8>",
        "dense<1> : tensor<?xi8>",
        r#"dense<"0x010203"> : tensor<2xi8>"#,
        &deep,
        &long,
    ] {
        assert!(Constant::parse(text).is_err(), "{text:.80}");
    }
}

#[test]
fn a_splat_stays_one_element() {
    let huge = constant("dense<7> : tensor<9999999999x9999999999xi8>");
    let converted = huge.convert(&ty("tensor<9999999999x9999999999xf32>")).unwrap();
    assert!(matches!(converted.contents(), Contents::Splat(value) if value.to_f64() == 7.0));
    assert_eq!(huge.element(u64::MAX).unwrap().to_string(), "7");
}
