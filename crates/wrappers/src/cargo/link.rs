//! Stands before the linker, and gives it objects in place of rustc's bitcode. It does the same to a static library.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result};

use super::objects::Compiler;
use super::{no_builtins, setting, variable};
use crate::archive::{Input, Member};
use crate::flags::Flags;
use crate::process::{self, Scratch};
use crate::threads::JobServer;
use crate::{Hone, Optimizer};

/// The wrapper has the name of the real linker, and is known by its folder. That also holds the two files below.
pub const FOLDER_PREFIX: &str = "hone-link-";
const SETTINGS: &str = ".settings";
/// rustc hides what a linker prints unless it fails, so hone's reports take this way round.
const MESSAGES: &str = ".messages";

/// Asks the wrapper to link nothing, but to replace the bitcode in the archive that follows.
pub const STATIC_LIBRARY: &str = "--hone-static-library";

pub fn folder_of(program: &Path) -> Option<&Path> {
    let folder = program.parent()?;
    (folder.file_name()?.to_str()?.starts_with(FOLDER_PREFIX) && folder.join(SETTINGS).exists()).then_some(folder)
}

/// What the linker must know of rustc's command line.
pub struct Settings {
    pub linker: String,
    pub level: String,
    /// Loops, and straight code.
    pub vectorizes: [bool; 2],
    /// Arguments for clang.
    pub back_end: Vec<String>,
}

impl Settings {
    pub fn write(&self, folder: &Path) -> Result<()> {
        File::create(folder.join(MESSAGES))?;
        Ok(fs::write(
            folder.join(SETTINGS),
            serde_json::to_vec(&(&self.linker, &self.level, self.vectorizes, &self.back_end))?,
        )?)
    }

    fn read(folder: &Path) -> Result<Settings> {
        let (linker, level, vectorizes, back_end) = serde_json::from_slice(&fs::read(folder.join(SETTINGS))?)?;
        Ok(Settings { linker, level, vectorizes, back_end })
    }
}

pub fn show_messages(folder: &Path) -> io::Result<()> {
    io::copy(&mut File::open(folder.join(MESSAGES))?, &mut io::stderr()).map(drop)
}

pub fn link(hone: &Hone, folder: &Path, arguments: &[OsString]) -> Result<u8> {
    let job_server = JobServer::from_environment();
    process::clean_up_on_signals()?;
    let (settings, scratch, rustc_folder) = (Settings::read(folder)?, Scratch::new(folder, "")?, env::current_dir()?);
    // Paths in `HONE_FLAGS` are relative to where cargo was started.
    env::set_current_dir(setting(variable::START)?)?;
    let optimizer = &*Flags::from_environment()?.optimizer(hone)?;
    let compile = |inputs: &mut [Input]| -> Result<()> {
        let compiler = Compiler { optimizer, job_server: &job_server, settings: &settings };
        let messages = File::options().append(true).open(folder.join(MESSAGES))?;
        process::with_stderr_in(&messages, || compiler.compile(inputs))??;
        inputs.iter_mut().for_each(Input::make_names_unique);
        Ok(())
    };
    if let [option, library] = arguments
        && option == STATIC_LIBRARY
    {
        let mut inputs = Vec::from_iter(read(&rustc_folder.join(library), optimizer)?);
        compile(&mut inputs)?;
        inputs.iter().try_for_each(|input| write(input, &input.path).map(drop))?;
        return Ok(0);
    }

    let (arguments, in_file) = expand_response_file(arguments, &rustc_folder)?;
    let (words, mut inputs) = find_bitcode(arguments.iter().chain(&in_file).cloned(), &rustc_folder, optimizer)?;
    compile(&mut inputs)?;
    let mut replacements = HashMap::new();
    for (number, (word, input)) in words.into_iter().zip(inputs).enumerate() {
        // The linker's messages name these files.
        let path = scratch.file(format!("{number}-{}", input.path.file_name().unwrap_or_default().display()));
        replacements.insert(word, write(&input, &path)?);
    }
    let rewritten = |words: &[OsString]| -> Vec<OsString> {
        let kept = words.iter().filter(|word| !is_for_lto_plugin(word.as_bytes()));
        let files = kept.flat_map(|word| replacements.get(word).cloned().unwrap_or_else(|| vec![word.into()]));
        files.map(OsString::from).collect()
    };
    env::set_current_dir(rustc_folder)?;
    let mut linker = Command::new(&settings.linker);
    linker.args(rewritten(arguments));
    if !in_file.is_empty() {
        linker.arg(process::response_file(&scratch.file("arguments"), &rewritten(&in_file))?);
    }
    Ok(process::exit_code(process::run(&mut linker, None)?))
}

/// `None` for what the linker takes as it is, such as the rlibs of the standard library.
fn read(path: &Path, optimizer: &dyn Optimizer) -> Result<Option<Input>> {
    let mut input = Input::read(path)?;
    input.members.retain(|member| member.name != "lib.rmeta");
    no_builtins::restore_bitcode(&mut input, optimizer)?;
    Ok(input.has_bitcode().then_some(input))
}

/// Returns the files. The parts of a loose object must stay loose, or the linker might leave them out.
fn write(input: &Input, path: &Path) -> Result<Vec<PathBuf>> {
    let failure = || format!("cannot write {}", path.display());
    if input.is_archive {
        input.write(path).with_context(failure)?;
        return Ok(vec![path.into()]);
    }
    fs::create_dir(path).with_context(failure)?;
    let write_member = |member: &Member| {
        let file = path.join(&member.name);
        fs::write(&file, &member.bytes).with_context(failure)?;
        Ok(file)
    };
    input.members.iter().map(write_member).collect()
}

/// The words that name files with bitcode in them, and those files.
fn find_bitcode(
    words: impl Iterator<Item = OsString>,
    folder: &Path,
    optimizer: &dyn Optimizer,
) -> Result<(Vec<OsString>, Vec<Input>)> {
    let (mut found, mut inputs) = (Vec::new(), Vec::new());
    for word in words {
        let path = folder.join(&word);
        if path.extension().is_some_and(|extension| extension == "o" || extension == "rlib")
            && path.is_file()
            && !found.contains(&word)
            && let Some(input) = read(&path, optimizer)?
        {
            found.push(word);
            inputs.push(input);
        }
    }
    Ok((found, inputs))
}

/// If a command line is too long, rustc moves its end to a file, one word a line. Returns the two parts.
fn expand_response_file<'a>(arguments: &'a [OsString], folder: &Path) -> Result<(&'a [OsString], Vec<OsString>)> {
    if let Some((last, others)) = arguments.split_last()
        && let Some(file) = last.as_bytes().strip_prefix(b"@").filter(|file| file.ends_with(b"/linker-arguments"))
    {
        let text = fs::read(folder.join(OsStr::from_bytes(file)))
            .with_context(|| format!("cannot read {}", last.display()))?;
        let lines = text.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        return Ok((others, lines.map(unescape).collect()));
    }
    Ok((arguments, Vec::new()))
}

/// GNU ld refuses these when it has no plugin.
fn is_for_lto_plugin(word: &[u8]) -> bool {
    word.strip_prefix(b"-Wl,").unwrap_or(word).starts_with(b"-plugin-opt=")
}

fn unescape(line: &[u8]) -> OsString {
    let mut bytes = line.iter().copied();
    let next = || bytes.next().and_then(|byte| if byte == b'\\' { bytes.next() } else { Some(byte) });
    OsString::from_vec(std::iter::from_fn(next).collect())
}
