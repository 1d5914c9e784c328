//! C++ function names, as demanglers and `__PRETTY_FUNCTION__` spell them, cut down to what every
//! compiler agrees on.

const ANONYMOUS: [&str; 2] = ["(anonymous namespace)::", "{anonymous}::"];

/// The qualified name alone: no return type, template arguments, parameters or clone suffix.
/// A lambda goes by the function around it.
pub fn bare_name(symbol: &str) -> String {
    let mut name = String::new();
    let mut rest = symbol;
    while let Some(first) = rest.chars().next() {
        if let Some(after) = ANONYMOUS.iter().find_map(|prefix| rest.strip_prefix(prefix)) {
            rest = after;
            continue;
        }
        if name == "operator" || name.ends_with("::operator") {
            let length = if rest.starts_with("()") { 2 } else { operator_length(rest) };
            if length > 0 {
                return name + rest[..length].trim_end();
            }
        }
        match first {
            '<' => rest = after_brackets(rest, b'<', b'>'),
            '[' => rest = after_brackets(rest, b'[', b']'),
            '(' if name.ends_with("decltype") || name.is_empty() => rest = after_brackets(rest, b'(', b')'),
            '(' => break,
            ' ' | '*' | '&' => {
                rest = &rest[1..];
                // What came before was a return type, unless nothing but a note in brackets follows.
                if !rest.is_empty() && !rest.starts_with('[') {
                    name.clear();
                }
            }
            _ => {
                name.push(first);
                rest = &rest[first.len_utf8()..];
            }
        }
    }
    name.truncate(name.find('.').unwrap_or(name.len()));
    name
}

/// The length of the `<<`, `[]` or ` bool` that follows the word `operator`.
fn operator_length(text: &str) -> usize {
    if text.starts_with(' ') {
        return text.find(['(', '<']).unwrap_or(text.len());
    }
    text.find(|c| !"+-*/%^&|~!=<>[],".contains(c)).unwrap_or(text.len())
}

fn after_brackets(text: &str, open: u8, close: u8) -> &str {
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate() {
        if byte == open {
            depth += 1;
        } else if byte == close && !text[..at].ends_with("operator-") {
            depth -= 1;
            if depth == 0 {
                return &text[at + 1..];
            }
        }
    }
    ""
}

/// The name for people: without the namespace that nearly everything is in.
pub fn short_name(name: &str) -> &str {
    name.strip_prefix("mlir::").unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_function_agree() {
        let spellings = [
            "(anonymous namespace)::Fold<mlir::a::BOp>::run(mlir::a::BOp) const",
            "virtual llvm::LogicalResult {anonymous}::Fold<T>::run(T) const [with T = mlir::a::BOp]",
            "const std::vector<int> &(anonymous namespace)::Fold<int>::run(T) [T = int]",
            "auto Fold<int>::run(int)::(anonymous class)::operator()(int) const",
            "decltype(auto) Fold<int>::run<char>(int)::{lambda(int)#1}::operator()(int) [clone .isra.0]",
            "decltype (foo(1)) Fold::run[abi:cxx11](int) (.cold)",
            "Fold::run [clone .part.0]",
        ];
        for spelling in spellings {
            assert_eq!(bare_name(spelling), "Fold::run", "{spelling}");
        }
    }

    #[test]
    fn operators_keep_their_symbol() {
        assert_eq!(
            bare_name("const T& llvm::ArrayRef<T>::operator[](size_t) const"),
            "llvm::ArrayRef::operator[]"
        );
        assert_eq!(bare_name("llvm::APInt::operator<<=(unsigned int)"), "llvm::APInt::operator<<=");
        assert_eq!(bare_name("Folder::operator()(int)"), "Folder::operator()");
        assert_eq!(bare_name("operator delete(void*)"), "operator delete");
        assert_eq!(bare_name("a::operatorName(int)"), "a::operatorName");
    }

    proptest::proptest! {
        #[test]
        fn any_text_gives_a_name_no_longer(text in "(operator|decltype|[<>()\\[\\] :*é.-]|a){0,20}") {
            assert!(bare_name(&text).len() <= text.len());
        }
    }
}
