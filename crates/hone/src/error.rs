//! What can go wrong, in words for the user.

use std::fmt;

/// The longest stretch of a source line that an error shows, on either side of its place.
const EXCERPT_BYTES: usize = 100;

/// A message, with its place in the input where there is one.
#[derive(Clone, Debug)]
pub struct Error {
    /// A file name, perhaps with line and column.
    place: Option<String>,
    message: String,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Error { place: None, message: message.into() }
    }

    pub(crate) fn in_file(name: &str, message: String) -> Error {
        Error { place: Some(name.into()), message }
    }

    /// An error at a byte of a text, shown with its line and a caret.
    pub(crate) fn in_text(name: &str, source: &[u8], offset: usize, message: &str) -> Error {
        let (before, after) = source.split_at(offset);
        let mut lines = before.rsplit(|&byte| byte == b'\n');
        let left = lines.next().unwrap_or_default();
        let (left, line) = (left.strip_prefix(b"\xef\xbb\xbf").unwrap_or(left), lines.count() + 1);
        let right = after.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
        let show = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(char::is_control, " ");
        let place = Some(format!("{name}:{line}:{}", show(left).chars().count() + 1));
        let (left, right) =
            (show(&left[left.len().saturating_sub(EXCERPT_BYTES)..]), show(&right[..right.len().min(EXCERPT_BYTES)]));
        Error { place, message: format!("{message}\n{left}{right}\n{}^", " ".repeat(left.chars().count())) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{place}: error: {}", self.message),
            None => write!(f, "error: {}", self.message),
        }
    }
}

impl std::error::Error for Error {}
