//! The machine that this process runs on, in LLVM's words.

use std::process::Command;

use super::CodeOptions;
use super::back_end::{BackEnd, run};
use crate::{Error, ErrorKind, Result};

/// What code may use if it runs on this machine only.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Host {
    /// For [`Context::new_module`](crate::Context::new_module), such as `x86_64-pc-linux-gnu`.
    pub triple: String,
    /// For [`Module::set_processor`](crate::Module::set_processor), such as `znver3`.
    pub cpu: String,
    /// Likewise, such as `+avx2,-avx512f`. A virtual machine may lack some that its processor has.
    pub features: String,
}

impl Host {
    /// Asks the back end that `options` choose, which takes some tens of milliseconds.
    pub fn detect(options: &CodeOptions) -> Result<Host> {
        let back_end = BackEnd::find(options)?;
        let ask = |arguments: &[&str], input: &str| {
            let ended = run(Command::new(&back_end.path).args(arguments), input.as_bytes())?;
            Ok::<_, Error>(String::from_utf8_lossy(&ended.stdout).into_owned())
        };
        // Both tools write the processor into the attributes of a function.
        let function = if back_end.is_clang {
            let native = if cfg!(any(target_arch = "x86", target_arch = "x86_64")) { "-march" } else { "-mcpu" };
            ask(&[&format!("{native}=native"), "-S", "-emit-llvm", "-xc", "-o-", "-"], "void f(void) {}")?
        } else {
            ask(&["-mcpu=native", "-stop-after=pre-isel-intrinsic-lowering"], "define void @f() { ret void }")?
        };
        let version = ask(&["--version"], "")?;
        let between = |text: &str, start: &str, end: char| {
            let found = text.split_once(start).and_then(|(_, rest)| rest.split(end).next());
            found.map(|found| found.trim().to_owned())
        };
        let triple = between(&version, if back_end.is_clang { "Target:" } else { "Default target:" }, '\n');
        let Some((triple, cpu)) = triple.zip(between(&function, "\"target-cpu\"=\"", '"')) else {
            return Err(ErrorKind::Tool.error(format!("{} does not name this machine", back_end.path.display())));
        };
        Ok(Host { triple, cpu, features: between(&function, "\"target-features\"=\"", '"').unwrap_or_default() })
    }
}
