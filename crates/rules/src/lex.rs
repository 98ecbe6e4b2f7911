//! Text to tokens.

use crate::error::{Error, Span};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Word,
    /// `%name`
    Value,
    Number,
    Quoted,
    Symbol,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
    pub line: usize,
    /// No space precedes it. That tells the call `smax(C1, C2)` from the instruction `smax (not %x), %y`.
    pub glued: bool,
}

/// Longer symbols come before their prefixes.
const SYMBOLS: &[&str] = &[
    "u>>", "s>>", "u<=", "s<=", "u>=", "s>=", "u<", "s<", "u>", "s>", "u/", "s/", "u%", "s%", "=>", "==", "!=", "<=",
    ">=", "<<", "&&", "||", "<", ">", "=", "+", "-", "*", "/", "%", "&", "|", "^", "~", "!", "?", ":", ",", ".", "(",
    ")",
];

pub(crate) const CALLS: &str = "an intrinsic is written as an instruction, such as `umin %x, %y`";

pub(crate) const STRIDES: &str = "a `getelementptr` starts with `i8`, or with a constant that is its stride in bytes";

/// Some operations that rules lack bring characters that they lack too, which are met before any parsing.
fn foreign_character(before: &[Token<'_>], span: Span, line: usize) -> Error {
    let operations = ["call", "phi", "load", "store", "getelementptr", "alloca", "extractvalue", "insertvalue"];
    let mut on_line = before.iter().rev().take_while(|token| token.line == line);
    let Some(word) = on_line.find(|token| operations.contains(&token.text)) else {
        return Error::new(span, "this character has no meaning in a rule");
    };
    if word.text == "getelementptr" {
        return Error::new(word.span, STRIDES);
    }
    let advice = if word.text == "call" { format!("; {CALLS}") } else { String::new() };
    Error::new(word.span, format!("rules have no operation `{}`{advice}", word.text))
}

pub(crate) fn tokens(text: &str) -> Result<Vec<Token<'_>>, Error> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_line_end = |c: char| c == '\n' || c == '\r';
    let run = |rest: &str, part: &dyn Fn(char) -> bool| rest.find(|c| !part(c)).unwrap_or(rest.len());
    let mut tokens: Vec<Token<'_>> = Vec::new();
    let mut at = 0;
    let mut line = 1;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let here = Span { start: at, end: at + first.len_utf8() };
        let (kind, length) = if first.is_whitespace() || first == '\u{feff}' {
            line += usize::from(is_line_end(first) && !rest.starts_with("\r\n"));
            at = here.end;
            continue;
        } else if first == ';' {
            at += run(rest, &|c| !is_line_end(c));
            continue;
        } else if first == '"' {
            let length = run(&rest[1..], &|c| c != '"' && !is_line_end(c));
            if !rest[1 + length..].starts_with('"') {
                return Err(Error::new(here, "this string does not end on its line"));
            }
            (TokenKind::Quoted, length + 2)
        } else if first == '%' && rest[1..].starts_with(is_name) {
            (TokenKind::Value, 1 + run(&rest[1..], &is_name))
        } else if let Some(symbol) = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
            (TokenKind::Symbol, symbol.len())
        } else if is_name(first) {
            let kind = if first.is_ascii_digit() { TokenKind::Number } else { TokenKind::Word };
            (kind, run(rest, &|c| is_name(c) || c == '.'))
        } else {
            return Err(foreign_character(&tokens, here, line));
        };
        let glued = tokens.last().is_some_and(|last| last.span.end == at);
        tokens.push(Token { kind, text: &rest[..length], span: Span { start: at, end: at + length }, line, glued });
        at += length;
    }
    Ok(tokens)
}
