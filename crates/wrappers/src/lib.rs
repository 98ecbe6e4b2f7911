//! `hone-cc`, `hone-cxx` and `cargo hone`: ordinary builds with hone as their middle end. This is no stable API.
//!
//! One executable, `hone`, holds the optimizer. The three commands only [`launch`] it under their own name, and it
//! then [`serve`]s as what its name says.

use std::num::NonZeroUsize;

#[cfg(unix)]
mod cargo;
#[cfg(unix)]
mod cc;
#[cfg(unix)]
mod clang;
#[cfg(unix)]
mod flags;
#[cfg(unix)]
mod process;
#[cfg(unix)]
mod roles;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
mod threads;

#[cfg(unix)]
pub use roles::{launch, serve};
#[cfg(unix)]
pub use signals::uninterrupted;

#[cfg(not(unix))]
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(not(unix))]
pub fn launch(name: &str, _build: &str) -> std::process::ExitCode {
    eprintln!("{name}: error: this command needs a Unix system");
    std::process::ExitCode::FAILURE
}

#[cfg(not(unix))]
pub fn serve(_hone: &Hone) -> Option<std::process::ExitCode> {
    None
}

/// What the wrappers need of the optimizer.
pub struct Hone {
    /// Differs between any two builds that may optimize differently.
    pub build: &'static str,
    /// Makes an optimizer from the words of `HONE_FLAGS`.
    pub configure: fn(&[String]) -> anyhow::Result<Box<dyn Optimizer>>,
}

pub trait Optimizer: Sync {
    /// Returns optimized bitcode. Reports go to standard error.
    fn optimize(&self, unit: &Unit) -> anyhow::Result<Vec<u8>>;
}

/// One module as a front end wrote it.
pub struct Unit<'a> {
    pub bitcode: &'a [u8],
    /// Stands in messages.
    pub name: &'a str,
    /// What follows `-O`: `0` to `3`, `s` or `z`.
    pub level: &'a str,
    /// Whether the compiler's own options leave each vectorizer on.
    pub vectorizes_loops: bool,
    pub vectorizes_slp: bool,
    pub threads: NonZeroUsize,
}
