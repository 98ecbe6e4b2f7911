//! `hone-cc`, `hone-cxx` and `cargo hone`: ordinary builds with hone as their middle end. This is no stable API.
//!
//! One executable, `hone`, holds the optimizer. The three commands only [`launch`] it under their own name, and it
//! then [`serve`]s as what its name says.

use std::num::NonZeroUsize;

#[cfg(unix)]
mod archive;
#[cfg(unix)]
mod cache;
#[cfg(unix)]
mod cargo;
#[cfg(unix)]
mod cc;
#[cfg(unix)]
mod clang;
#[cfg(unix)]
mod flags;
#[cfg(unix)]
mod parts;
#[cfg(unix)]
mod process;
#[cfg(unix)]
mod roles;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
mod threads;
#[cfg(unix)]
mod times;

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

    /// Likewise, in parts that the back end can compile apart. `tag` differs between the modules of one link.
    fn optimize_in_parts(&self, unit: &Unit, tag: &str) -> anyhow::Result<Parts>;

    /// The module as one that the linker merges with the others, if it is marked for ThinLTO.
    fn without_summary(&self, bitcode: &[u8], name: &str) -> anyhow::Result<Option<Vec<u8>>>;

    /// The module as one in which no call of the C library is known, or made up.
    fn without_builtins(&self, bitcode: &[u8], name: &str) -> anyhow::Result<Vec<u8>>;
}

/// An optimized module, and what must be known to compile it.
pub struct Parts {
    pub bitcode: Vec<Vec<u8>>,
    /// Whether assembly includes files, so that the bitcode alone does not decide the objects.
    pub includes_files: bool,
    /// A module flag that `llc` takes only as an option.
    pub large_data_threshold: Option<u64>,
}

/// Where in a build a module is optimized.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// Without LTO.
    Alone,
    BeforeLink,
    /// For both: the result is ready for the back end, and holds its own bitcode for the link.
    Fat,
    Link,
}

/// One module as a front end wrote it.
pub struct Unit<'a> {
    pub bitcode: &'a [u8],
    /// Stands in messages.
    pub name: &'a str,
    /// What follows `-O`: `0` to `3`, `s` or `z`.
    pub level: &'a str,
    pub phase: Phase,
    /// Whether the compiler's own options leave each vectorizer on.
    pub vectorizes_loops: bool,
    pub vectorizes_slp: bool,
    pub threads: NonZeroUsize,
}
