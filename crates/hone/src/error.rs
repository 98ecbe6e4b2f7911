//! What can go wrong, in words for the user.

use std::fmt;
use std::sync::Arc;

use crate::Report;

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns an error with a formatted message unless the condition holds. Its kind is `Misuse` unless one is named.
macro_rules! require {
    ($kind:ident: $condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::ErrorKind::$kind.error(format!($($message)+)));
        }
    };
    ($condition:expr, $($message:tt)+) => {
        $crate::error::require!(Misuse: $condition, $($message)+)
    };
}
pub(crate) use require;

/// The longest stretch of a source line that an error shows, on either side of its place.
const EXCERPT_BYTES: usize = 100;

/// What went wrong, for a program to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Text or bitcode cannot be read: a module, a pipeline, an attribute or a rule.
    Parse,
    /// The verifier refuses the IR.
    Verify,
    /// A handle belongs to another context, module or function, or what it stood for is gone.
    Handle,
    /// Any other argument that the call does not take, such as a value of the wrong type.
    Misuse,
    /// Modules conflict.
    Link,
    /// A pass failed, which may be one's own, or a transform is not possible.
    Pass,
    /// Another program is missing or failed.
    Tool,
    /// The operating system refused something, such as a thread or a file.
    System,
    /// An error from [`Error::new`].
    Other,
}

impl ErrorKind {
    /// An error of this kind.
    pub fn error(self, message: impl Into<String>) -> Error {
        Error { kind: self, place: None, message: message.into(), report: None }
    }
}

/// A message for people, with its place in the input where there is one. The wording may change in any release.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    /// A file name, perhaps with line and column.
    place: Option<String>,
    message: String,
    report: Option<Arc<Report>>,
}

impl Error {
    /// An error of one's own, such as a pass or a closure that builds a function may return.
    pub fn new(message: impl Into<String>) -> Error {
        ErrorKind::Other.error(message)
    }

    pub(crate) fn misuse(message: impl Into<String>) -> Error {
        ErrorKind::Misuse.error(message)
    }

    /// What went wrong. Unlike the wording, this stays as it is in later releases.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The message without its place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What a run of passes recorded before it failed.
    pub fn report(&self) -> Option<&Report> {
        self.report.as_deref()
    }

    pub(crate) fn with_report(self, report: Report) -> Error {
        Error { report: Some(Arc::new(report)), ..self }
    }

    pub(crate) fn at(self, place: &str) -> Error {
        Error { place: Some(place.into()), ..self }
    }

    /// A file that cannot be read.
    pub(crate) fn in_file(name: &str, message: String) -> Error {
        ErrorKind::Parse.error(message).at(name)
    }

    /// An error that is laid out as these are already.
    pub(crate) fn rendered(text: String) -> Error {
        match text.split_once(": error: ") {
            Some((place, why)) => Error::in_file(place, why.into()),
            None => ErrorKind::Parse.error(text),
        }
    }

    /// An error at a byte of a text, shown with its line and a caret.
    pub(crate) fn in_text(name: &str, source: &[u8], offset: usize, message: &str) -> Error {
        let (before, after) = source.split_at(offset);
        let mut lines = before.rsplit(|&byte| byte == b'\n');
        let left = lines.next().unwrap_or_default();
        let (left, line) = (left.strip_prefix(b"\xef\xbb\xbf").unwrap_or(left), lines.count() + 1);
        let right = after.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
        let show = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(char::is_control, " ");
        let place = format!("{name}:{line}:{}", show(left).chars().count() + 1);
        let (left, right) =
            (show(&left[left.len().saturating_sub(EXCERPT_BYTES)..]), show(&right[..right.len().min(EXCERPT_BYTES)]));
        Error::in_file(&place, format!("{message}\n{left}{right}\n{}^", " ".repeat(left.chars().count())))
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

/// The same as `Display`, so that `unwrap` and a failing `main` can be read.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
