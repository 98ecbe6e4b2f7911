//! The arguments that clang's driver reads from `@file`.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use anyhow::{Context, Result};

use super::is_pipe;
use crate::process::{self, Scratch};

fn named_file(argument: &OsStr) -> Option<&OsStr> {
    argument.as_bytes().strip_prefix(b"@").map(OsStr::from_bytes)
}

/// clang reads its arguments twice, and a pipe can be read only once.
pub fn keep_piped(arguments: &[OsString], scratch: &Scratch) -> Result<Vec<OsString>> {
    let mut arguments = arguments.to_vec();
    for (number, argument) in arguments.iter_mut().enumerate() {
        if let Some(file) = named_file(argument).filter(|file| is_pipe(file)) {
            let copy = scratch.file(format!("arguments-{number}"));
            let text = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
            fs::write(&copy, text).with_context(process::about_tmpdir)?;
            *argument = ["@".as_ref(), copy.as_os_str()].into_iter().collect();
        }
    }
    Ok(arguments)
}

/// Puts the words of each regular file in its place. One that cannot be read, or that names itself, is left to clang.
pub fn expand(arguments: &[OsString]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut pending: Vec<(usize, OsString)> = arguments.iter().rev().map(|word| (0, word.clone())).collect();
    let mut open_files = Vec::new();
    while let Some((depth, word)) = pending.pop() {
        open_files.truncate(depth);
        let is_regular = |path: &&OsStr| fs::metadata(path).is_ok_and(|file| file.is_file());
        let file = named_file(&word).filter(is_regular).filter(|_| !open_files.contains(&word));
        match file.and_then(|file| fs::read(file).ok()) {
            Some(text) => {
                pending.extend(split(&text).into_iter().rev().map(|inner| (depth + 1, inner)));
                open_files.push(word);
            }
            None => words.push(word),
        }
    }
    words
}

/// Unlike in a shell, a backslash escapes any byte within either kind of quotes, `\r` is a blank, and `#` is plain.
fn split(text: &[u8]) -> Vec<OsString> {
    let mut bytes = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).iter().copied();
    let (mut words, mut word, mut quote) = (Vec::new(), Vec::new(), None);
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => word.push(bytes.next().unwrap_or(byte)),
            (b'"' | b'\'', None) => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            (b' ' | b'\t' | b'\r' | b'\n', None) => words.push(std::mem::take(&mut word)),
            _ => word.push(byte),
        }
    }
    words.push(word);
    words.into_iter().filter(|word| !word.is_empty()).map(OsString::from_vec).collect()
}
