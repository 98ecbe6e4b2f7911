//! From a module to machine code, through the `llc` or clang that is installed.

mod back_end;
mod host;
#[cfg(target_os = "linux")]
mod loaded;

use std::path::PathBuf;

use back_end::{BackEnd, Output};
pub use host::Host;
#[cfg(target_os = "linux")]
pub use loaded::{LoadOptions, Loaded, Symbol};

use crate::{Module, Result};

/// Options of [`Module::to_object`] and its kin. The processor is each function's own: see [`Module::set_processor`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CodeOptions {
    /// The back end's level, from 0 to 3; 2 by default. It runs no passes of `opt`'s at any level.
    pub level: u8,
    /// Whether the code runs at any address, as shared libraries and most executables must. True by default.
    pub is_position_independent: bool,
    /// An `llc` or a clang of LLVM 22, which is known by "clang" in its name. By default, the first of `llc-22`,
    /// `clang-22`, `llc` and `clang` on the `PATH`.
    pub tool: Option<PathBuf>,
    /// More arguments for that tool.
    pub arguments: Vec<String>,
}

impl Default for CodeOptions {
    fn default() -> CodeOptions {
        CodeOptions { level: 2, is_position_independent: true, tool: None, arguments: Vec::new() }
    }
}

/// Machine code.
impl Module {
    /// An object file for the module's triple, or for the host if it names none. The back end's warnings go to
    /// [`take_warnings`](Self::take_warnings).
    pub fn to_object(&mut self, options: &CodeOptions) -> Result<Vec<u8>> {
        self.compile(Output::Object, options)
    }

    /// The same as assembly.
    pub fn to_assembly(&mut self, options: &CodeOptions) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.compile(Output::Assembly, options)?).into_owned())
    }

    fn compile(&mut self, output: Output, options: &CodeOptions) -> Result<Vec<u8>> {
        let bitcode = self.to_bitcode()?;
        let ended = BackEnd::find(options)?.compile(&bitcode, &self.triple(), output, options)?;
        self.warnings.extend(String::from_utf8_lossy(&ended.stderr).lines().map(String::from));
        Ok(ended.stdout)
    }
}
