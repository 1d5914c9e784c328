//! What a backtrace says: whose code crashed, and at which stage of the run.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use rustc_hash::FxHashMap;

use super::symbol::bare_name;
use crate::tool::Frame;

/// No stack of a healthy run is this deep with the same call on it again and again.
const OVERFLOW_DEPTH: usize = 120;
const OVERFLOW_REPEATS: usize = 5;
/// One address alone is often a shared accessor; more would split a bug by its callers.
const UNNAMED_FRAMES: usize = 2;
const SYSTEM_LIBRARIES: [&str; 9] =
    ["libc.", "libc-", "libpthread", "libstdc++", "libc++", "libgcc_s", "libasan", "libubsan", "linux-vdso"];

/// A section of `plumbing.txt`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    Driver,
    Own,
    Plumbing,
}

static SECTIONS: LazyLock<Vec<(Role, Regex)>> = LazyLock::new(|| {
    let section = |text: &str| {
        let mut lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let role = match lines.next() {
            Some("driver]") => Role::Driver,
            Some("own]") => Role::Own,
            _ => Role::Plumbing,
        };
        let pattern = format!("^(?:{})$", lines.collect::<Vec<_>>().join("|")).replace(r"\w", "[0-9A-Za-z_]");
        (role, Regex::new(&pattern).expect("plumbing.txt holds regular expressions"))
    };
    include_str!("plumbing.txt").split("\n[").skip(1).map(section).collect()
});

pub fn role_of(name: &str) -> Role {
    SECTIONS.iter().find(|(_, pattern)| pattern.is_match(name)).map_or(Role::Own, |(role, _)| *role)
}

struct Function {
    name: String,
    role: Role,
    /// For the hook through which MLIR calls one op's code, that op and the hook.
    op_hook: Option<String>,
}

fn function_of(frame: &Frame) -> Option<Rc<Function>> {
    thread_local!(static SEEN: RefCell<FxHashMap<Arc<str>, Rc<Function>>> = RefCell::default());
    let symbol = frame.function.as_ref()?;
    Some(SEEN.with_borrow_mut(|seen| {
        let describe = || {
            let name = bare_name(symbol);
            Rc::new(Function { role: role_of(&name), op_hook: op_hook(symbol, &name), name })
        };
        seen.entry(symbol.clone()).or_insert_with(describe).clone()
    }))
}

/// Code that was inlined into one of MLIR's templates goes by the class that the template was made for.
fn op_hook(symbol: &str, name: &str) -> Option<String> {
    static TEMPLATE: LazyLock<Regex> = LazyLock::new(|| {
        let models = "RegisteredOperationName::Model|.+::detail::[A-Za-z0-9]+Traits::(?:Fallback)?Model";
        let patterns = "detail::OpOrInterfaceRewritePatternBase|OpConversionPattern|ConvertOpToLLVMPattern";
        Regex::new(&format!("^mlir::(?:{models}|(?<pattern>{patterns}))::(?<hook>[A-Za-z0-9_]+)$"))
            .expect("a valid pattern")
    });
    let parts = TEMPLATE.captures(name)?;
    let template = name.rsplit("::").nth(1)?;
    let class = bare_name(symbol.split_once(&format!("::{template}<"))?.1.split([',', '>']).next()?);
    match (parts.name("pattern"), &parts["hook"]) {
        (None, hook) => Some(format!("{class}::{hook}")),
        (Some(_), "matchAndRewrite") => Some(format!("{class} pattern")),
        _ => None,
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn is_system(frame: &Frame) -> bool {
    let module = file_name(&frame.module);
    SYSTEM_LIBRARIES.iter().any(|library| module.starts_with(library))
}

pub fn address(frame: &Frame) -> String {
    format!("{}+{:#x}", file_name(&frame.module), frame.offset)
}

/// Whether a place is made of what [`address`] gives.
pub fn is_address(place: &str) -> bool {
    place.contains("+0x")
}

/// The first function that is not plumbing. When the stack reaches a driver without one, the code at
/// fault was inlined into an op's hook or has lost its name, and goes by that hook or by its address.
pub fn place(frames: &[Frame]) -> String {
    let mut unnamed = Vec::new();
    let mut hook = None;
    let mut driver = None;
    for frame in frames.iter().filter(|frame| !is_system(frame)) {
        let Some(function) = function_of(frame) else {
            unnamed.push(frame);
            continue;
        };
        match function.role {
            Role::Own => {
                return hook.or_else(|| function.op_hook.clone()).unwrap_or_else(|| function.name.clone());
            }
            Role::Plumbing => hook = hook.or_else(|| function.op_hook.clone()),
            Role::Driver => {
                driver = Some(function.name.clone());
                break;
            }
        }
    }
    let addresses = || {
        let addresses: Vec<_> = unnamed.iter().take(UNNAMED_FRAMES).map(|frame| address(frame)).collect();
        (!addresses.is_empty()).then(|| addresses.join(" from "))
    };
    hook.or_else(addresses).or(driver).unwrap_or_default()
}

/// If the stack overflowed, a name for the recursion that does not depend on where in it the stack ended.
pub fn recursion(frames: &[Frame]) -> Option<String> {
    if frames.len() < OVERFLOW_DEPTH {
        return None;
    }
    let mut calls: FxHashMap<_, (usize, &Frame)> = FxHashMap::default();
    for frame in frames {
        calls.entry((frame.offset, &frame.module)).or_insert((0, frame)).0 += 1;
    }
    let cycle = calls.values().filter(|(count, _)| *count >= OVERFLOW_REPEATS);
    let ranked = cycle.map(|(_, frame)| match function_of(frame) {
        Some(function) => {
            let rank = [Role::Own, Role::Driver].iter().position(|role| *role == function.role);
            (rank.unwrap_or(3), function.name.clone())
        }
        None => (2, address(frame)),
    });
    ranked.min().map(|(_, name)| name)
}

/// Whether the input had verified when the tool crashed, if the backtrace shows it.
pub fn input_verified(frames: &[Frame]) -> Option<bool> {
    frames.iter().rev().filter_map(function_of).find_map(|function| match function.name.as_str() {
        "mlir::PassManager::run" | "mlir::detail::OpToOpPassAdaptor::run" => Some(true),
        "mlir::parseSourceFile" | "mlir::parseAsmSourceFile" => Some(false),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inlined_code_goes_by_its_op() {
        let place_of = |symbol: &str| {
            let frame = |name: &str| Frame { function: Some(name.into()), module: "opt".into(), offset: 0 };
            place(&[symbol, "mlir::PatternApplicator::matchAndRewrite(int)"].map(frame))
        };
        let pattern =
            "mlir::ConvertOpToLLVMPattern<mlir::a::BOp, false>::matchAndRewrite(mlir::Operation*) const";
        assert_eq!(place_of(pattern), "mlir::a::BOp pattern");
        let model =
            "mlir::a::detail::XInterfaceTraits::FallbackModel<mlir::b::(anonymous namespace)::Y>::run(int)";
        assert_eq!(place_of(model), "mlir::b::Y::run");
        assert_eq!(place_of("mlir::a::WithType::matchAndRewrite(int)"), "mlir::a::WithType::matchAndRewrite");
    }
}
