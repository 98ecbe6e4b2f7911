//! Finding and running LLVM's back end.

use std::io::Write;
use std::path::PathBuf;
use std::process::{self, Command, Stdio};

use super::CodeOptions;
use crate::error::require;
use crate::{ErrorKind, Result};

/// Those that are sure to read LLVM 22 come first, and `llc` starts sooner than clang.
const TOOLS: [&str; 4] = ["llc-22", "clang-22", "llc", "clang"];

pub enum Output {
    Object,
    Assembly,
}

pub struct BackEnd {
    pub path: PathBuf,
    pub is_clang: bool,
}

impl BackEnd {
    pub fn find(options: &CodeOptions) -> Result<BackEnd> {
        let Some(path) = options.tool.clone().or_else(|| first_on_path(&TOOLS)) else {
            let message = format!("machine code needs LLVM 22's llc or clang, and none of {TOOLS:?} is on the PATH");
            return Err(ErrorKind::Tool.error(message));
        };
        let is_clang = path.file_name().is_some_and(|name| name.to_string_lossy().contains("clang"));
        Ok(BackEnd { path, is_clang })
    }

    pub fn compile(
        &self,
        bitcode: &[u8],
        triple: &str,
        output: Output,
        options: &CodeOptions,
    ) -> Result<process::Output> {
        require!(options.level <= 3, "the back end has no level {}", options.level);
        let mut command = Command::new(&self.path);
        let (form, relocation) = match (self.is_clang, output) {
            (true, Output::Object) => ("-c", ["-fno-pic", "-fPIC"]),
            (true, Output::Assembly) => ("-S", ["-fno-pic", "-fPIC"]),
            (false, Output::Object) => ("-filetype=obj", ["-relocation-model=static", "-relocation-model=pic"]),
            (false, Output::Assembly) => ("-filetype=asm", ["-relocation-model=static", "-relocation-model=pic"]),
        };
        command.args([form, &format!("-O{}", options.level)]);
        // clang refuses the flags for Windows, whose code is the same either way.
        if !triple.contains("windows") {
            command.arg(relocation[usize::from(options.is_position_independent)]);
        }
        if self.is_clang {
            command.args(["-Xclang", "-disable-llvm-passes", "-Wno-override-module", "-x", "ir"]);
            command.args((!triple.is_empty()).then(|| format!("--target={triple}")));
        }
        run(command.args(&options.arguments).args(["-o", "-", "-"]), bitcode)
    }
}

pub fn first_on_path(names: &[&str]) -> Option<PathBuf> {
    let folders: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
    let find = |name: &&str| {
        let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        folders.iter().map(|folder| folder.join(&file)).find(|path| path.is_file())
    };
    names.iter().find_map(find)
}

/// A failure is an error with the tool's own words.
pub fn run(command: &mut Command, input: &[u8]) -> Result<process::Output> {
    let name = command.get_program().display().to_string();
    let failure = |why| ErrorKind::Tool.error(format!("cannot run {name}: {why}"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(failure)?;
    let mut stdin = child.stdin.take().expect("it is piped");
    // These tools read all their input before they say much. One that stops early explains itself by its status.
    let _ = stdin.write_all(input);
    drop(stdin);
    let ended = child.wait_with_output().map_err(failure)?;
    if !ended.status.success() {
        let words = String::from_utf8_lossy(&ended.stderr);
        return Err(ErrorKind::Tool.error(format!("{name} failed ({}):\n{}", ended.status, words.trim_end())));
    }
    Ok(ended)
}
