//! The type of a function, in the builtin spelling or in that of the llvm dialect.

use crate::ir::{Attr, Type, TypeKind, split_top_level};

#[derive(Clone, Debug, PartialEq)]
pub struct FunctionType {
    pub inputs: Vec<Type>,
    /// Empty for `void`.
    pub results: Vec<Type>,
    spelling: Spelling,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Spelling {
    Builtin,
    Llvm { is_variadic: bool },
}

impl FunctionType {
    pub fn builtin(inputs: Vec<Type>, results: Vec<Type>) -> Self {
        Self { inputs, results, spelling: Spelling::Builtin }
    }

    pub fn from_attr(attr: &Attr) -> Option<Self> {
        if let Some(inside) = attr.as_str().strip_prefix("!llvm.func<") {
            return Self::from_llvm(inside.strip_suffix('>')?.trim());
        }
        match attr.as_type()?.kind() {
            TypeKind::Function { inputs, results } => Some(Self::builtin(inputs.clone(), results.clone())),
            _ => None,
        }
    }

    /// From text such as `void (ptr, i32, ...)`.
    fn from_llvm(text: &str) -> Option<Self> {
        let result = *split_top_level(text, b'(').first()?;
        let list = text.strip_prefix(result)?.trim_start().strip_prefix('(')?.strip_suffix(')')?;
        let mut inputs = split_top_level(list, b',');
        let is_variadic = inputs.pop_if(|last| *last == "...").is_some();
        // The dialect's own types may go without their prefix here.
        let read = |text: &str| Type::spelled(text).or_else(|| Type::spelled(&format!("!llvm.{text}")));
        let results = if matches!(result, "void" | "!llvm.void") { Vec::new() } else { vec![read(result)?] };
        let inputs = inputs.into_iter().map(read).collect::<Option<_>>()?;
        Some(Self { inputs, results, spelling: Spelling::Llvm { is_variadic } })
    }

    /// Whether an input or a result may be of that type.
    pub fn admits(&self, ty: &Type) -> bool {
        self.spelling == Spelling::Builtin || is_llvm_type(ty)
    }

    /// `None` if its spelling cannot hold its types.
    pub fn to_attr(&self) -> Option<Attr> {
        let Spelling::Llvm { is_variadic } = self.spelling else {
            let kind = TypeKind::Function { inputs: self.inputs.clone(), results: self.results.clone() };
            return Some(Attr::from(&Type::new(kind)));
        };
        let result = match &self.results[..] {
            [] => "void".into(),
            [only] => only.to_string(),
            _ => return None,
        };
        let mut inputs: Vec<String> = self.inputs.iter().map(Type::to_string).collect();
        if is_variadic {
            inputs.push("...".into());
        }
        Some(format!("!llvm.func<{result} ({})>", inputs.join(", ")).into())
    }
}

fn is_llvm_type(ty: &Type) -> bool {
    match ty.kind() {
        TypeKind::Vector { dims, element, .. } => dims.len() == 1 && is_llvm_type(element),
        TypeKind::Dialect(text) => text.starts_with("!llvm."),
        kind => matches!(kind, TypeKind::Int { .. } | TypeKind::Float(_)),
    }
}
