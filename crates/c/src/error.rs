//! Errors as C gets them, and the guard that turns a panic into one.

use std::ffi::{CString, c_char, c_uint};
use std::panic::{AssertUnwindSafe, catch_unwind};

use hone::ErrorKind;

/// `HoneErrorKind`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Usage = 1,
    Parse,
    Verify,
    Link,
    Pass,
    System,
    Internal,
}

#[derive(Debug)]
pub struct Error {
    kind: Kind,
    message: CString,
}

impl Error {
    pub fn new(kind: Kind, message: &str) -> Error {
        Error { kind, message: CString::new(message.replace('\0', " ")).unwrap_or_default() }
    }

    pub fn usage(message: &str) -> Error {
        Error::new(Kind::Usage, &format!("error: {message}"))
    }
}

impl From<hone::Error> for Error {
    fn from(error: hone::Error) -> Error {
        let kind = match error.kind() {
            ErrorKind::Parse => Kind::Parse,
            ErrorKind::Verify => Kind::Verify,
            ErrorKind::Link => Kind::Link,
            ErrorKind::Pass => Kind::Pass,
            ErrorKind::Tool | ErrorKind::System => Kind::System,
            _ => Kind::Usage,
        };
        Error::new(kind, &error.to_string())
    }
}

/// The body of each call that can fail.
pub fn guarded(work: impl FnOnce() -> Result<(), Error>) -> Option<Box<Error>> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let words = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::new(Kind::Internal, &format!("error: a fault in hone: {}", words.unwrap_or("unknown"))))
    });
    outcome.err().map(Box::new)
}

#[unsafe(no_mangle)]
extern "C" fn hone_error_kind(error: Option<&Error>) -> c_uint {
    error.map_or(0, |error| error.kind as c_uint)
}

#[unsafe(no_mangle)]
extern "C" fn hone_error_message(error: Option<&Error>) -> *const c_char {
    error.map_or(c"", |error| &error.message).as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn hone_free_error(_: Option<Box<Error>>) {}
