//! Mistakes in a rules file.

/// A range of bytes in the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

/// A mistake and its place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub(crate) span: Span,
    pub message: String,
}

impl Error {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }

    pub(crate) fn in_variant(self, label: &str) -> Self {
        if label.is_empty() { self } else { Self::new(self.span, format!("{} (for {label})", self.message)) }
    }

    /// The message with file, line and column, over the line of `text` and a caret.
    pub fn render(&self, file: &str, text: &str) -> String {
        let before = &text[..self.span.start];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let line = text[line_start..].lines().next().unwrap_or("");
        let indent: String = before[line_start..].chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        let marked = text[self.span.start..self.span.end].lines().next().unwrap_or("").chars().count();
        format!(
            "{file}:{}:{}: error: {}\n{line}\n{indent}^{}",
            before.matches('\n').count() + 1,
            indent.len() + 1,
            self.message,
            "~".repeat(marked.saturating_sub(1))
        )
    }
}
