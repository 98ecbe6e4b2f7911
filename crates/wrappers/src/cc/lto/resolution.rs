//! What lld has taken in its first run, and how the second is brought to take the same machine code.
//!
//! The objects of all the bitcode stand where the first bitcode stood, so that their definitions come in time. Their
//! references would then come too early, and extract from archives what a later file defines.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol, ReadCache};

use super::references;
use crate::archive::{Input, Member};

/// Where a fat object has its bitcode.
const FAT_SECTION: &str = ".llvm.lto";

#[derive(Default)]
pub struct Resolution {
    /// The files with bitcode in them.
    pub inputs: Vec<Input>,
    /// The files that were loaded before any bitcode.
    early: Vec<PathBuf>,
    /// lld's names for what it has loaded that is not bitcode.
    native: HashSet<Vec<u8>>,
    /// What the objects among those define.
    native_symbols: HashSet<Vec<u8>>,
    /// The shared libraries that were loaded before some bitcode.
    early_libraries: Vec<PathBuf>,
    /// The output of `--why-extract`.
    reasons: Vec<u8>,
}

/// A member of an archive that is in the link.
struct Extraction<'a> {
    user: &'a [u8],
    member: &'a [u8],
    symbol: &'a [u8],
}

impl Resolution {
    /// From the output of `--trace` and of `--why-extract`.
    pub fn read(trace: &[u8], reasons: &[u8], takes_fat_objects: bool) -> Result<Resolution> {
        let mut resolution = Resolution { reasons: reasons.into(), ..Resolution::default() };
        // lld tells two spellings of a path apart.
        let (mut files, mut numbers) = (Vec::new(), HashMap::<&OsStr, usize>::new());
        let (mut libraries, mut has_seen_bitcode) = (Vec::new(), false);
        for (line, (path, name)) in lines(trace).filter_map(|line| Some((line, split_name(line)?))) {
            let mut members = Vec::new();
            if name.is_none() && is_shared_library(path) {
                libraries.push(path.to_owned());
            } else {
                let number = *numbers.entry(path.as_os_str()).or_insert(files.len());
                if number == files.len() {
                    files.push(read_input(path, takes_fat_objects)?);
                }
                let is_named = |member: &&Member| name.is_none_or(|name| name == member.name.as_bytes());
                members.extend(files[number].members.iter().filter(is_named));
            }
            if members.iter().any(|member| member.is_bitcode()) {
                has_seen_bitcode = true;
                resolution.early_libraries.append(&mut libraries);
                continue;
            }
            resolution.early.extend((!has_seen_bitcode).then(|| path.to_owned()));
            resolution.native.insert(line.into());
            // Of two members with one name, it is not known which was loaded.
            if let [member] = members[..]
                && let Ok(object) = object::File::parse(&*member.bytes)
            {
                resolution.native_symbols.extend(definitions(object.symbols()).map(Vec::from));
            }
        }
        resolution.inputs = files.into_iter().filter(Input::has_bitcode).collect();
        Ok(resolution)
    }

    /// Lets the objects extract what the bitcode has extracted, even if they no longer use it: it may have constructors.
    /// Their other references to machine code find it without extracting anything.
    pub fn impose_on(&self, objects: &mut [Vec<u8>]) -> Result<()> {
        let by_bitcode = self.native_extractions().filter(|it| !self.native.contains(it.user));
        let mut extracting: Vec<&[u8]> = by_bitcode.map(|it| without_default_version(it.symbol)).collect();
        for object in objects {
            *object = references::edit(object, &self.native_symbols, &std::mem::take(&mut extracting))?;
        }
        Ok(())
    }

    /// A member of which the second run, with these `reasons`, has wrongly judged otherwise than the first. It may
    /// rightly extract more, for the calls that optimizing and the back end have brought in.
    pub fn changed_member(&self, reasons: &[u8]) -> Option<String> {
        let extracted: HashSet<&[u8]> = extractions(reasons).map(|it| it.member).collect();
        let lost = self.native_extractions().find(|it| !extracted.contains(it.member));
        let mut further = extractions(reasons).filter(|it| !self.native.contains(it.member));
        let is_shared = |symbol: &[u8]| self.early_libraries.iter().any(|library| exports(library, symbol));
        lost.or_else(|| further.find(|it| is_shared(it.symbol))).map(|it| String::from_utf8_lossy(it.member).into())
    }

    /// After the machine code that was loaded before any bitcode, whose constructors come first.
    pub fn place_of_objects(&self, arguments: &[OsString]) -> usize {
        // What follows the options is lazy, or is not read as an object.
        let is_too_far = |word: &OsString| {
            let option = word.to_str().filter(|word| word.starts_with('-')).unwrap_or_default();
            let option = option.trim_start_matches('-').split('=').next().unwrap_or_default();
            ["start-lib", "b", "format"].contains(&option) || self.inputs.iter().any(|it| names(word, &it.path))
        };
        let before = &arguments[..arguments.iter().position(is_too_far).unwrap_or(arguments.len())];
        let places = self.early.iter().filter_map(|file| before.iter().position(|word| names(word, file)));
        places.max().map_or(0, |last| last + 1)
    }

    fn native_extractions(&self) -> impl Iterator<Item = Extraction<'_>> {
        extractions(&self.reasons).filter(|it| self.native.contains(it.member))
    }
}

/// Of a fat object, only the bitcode is kept.
fn read_input(path: &Path, takes_fat_objects: bool) -> Result<Input> {
    let mut input = Input::read(path)?;
    for member in input.members.iter_mut().filter(|_| takes_fat_objects) {
        let embedded = || object::File::parse(&*member.bytes).ok()?.section_by_name(FAT_SECTION)?.data().ok();
        if let Some(bitcode) = embedded() {
            member.bytes = bitcode.into();
        }
    }
    Ok(input)
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n')
}

fn extractions(reasons: &[u8]) -> impl Iterator<Item = Extraction<'_>> {
    lines(reasons).skip(1).filter_map(|line| {
        let mut fields = line.split(|&byte| byte == b'\t');
        Some(Extraction { user: fields.next()?, member: fields.next()?, symbol: fields.next()? })
    })
}

/// The file and the member in a name of lld's, which is `FILE` or `ARCHIVE(MEMBER)`.
fn split_name(name: &[u8]) -> Option<(&Path, Option<&[u8]>)> {
    let path = |end: usize| Path::new(OsStr::from_bytes(&name[..end]));
    let mut starts = memchr::memchr_iter(b'(', name).filter(|_| name.ends_with(b")"));
    match starts.find(|&start| path(start).is_file()) {
        Some(start) => Some((path(start), Some(&name[start + 1..name.len() - 1]))),
        None => Some((path(name.len()), None)).filter(|(file, _)| file.is_file()),
    }
}

/// Whether a word of the command line is the file, or an `-l` that may find it.
fn names(word: &OsStr, file: &Path) -> bool {
    let Some(library) = word.as_bytes().strip_prefix(b"-l") else { return word == file.as_os_str() };
    match library.strip_prefix(b":") {
        Some(name) => file.ends_with(OsStr::from_bytes(name)),
        None => file.file_stem().is_some_and(|stem| stem.as_bytes().strip_prefix(b"lib") == Some(library)),
    }
}

fn without_default_version(symbol: &[u8]) -> &[u8] {
    &symbol[..memchr::memmem::find(symbol, b"@@").unwrap_or(symbol.len())]
}

fn definitions<'a>(symbols: impl Iterator<Item = impl ObjectSymbol<'a>>) -> impl Iterator<Item = &'a [u8]> {
    symbols.filter(|symbol| symbol.is_global() && !symbol.is_undefined()).filter_map(|symbol| symbol.name_bytes().ok())
}

fn is_shared_library(path: &Path) -> bool {
    let Ok(file) = File::open(path).map(ReadCache::new) else { return false };
    object::File::parse(&file).is_ok_and(|file| file.kind() == ObjectKind::Dynamic)
}

fn exports(library: &Path, symbol: &[u8]) -> bool {
    let Ok(file) = File::open(library).map(ReadCache::new) else { return false };
    object::File::parse(&file).is_ok_and(|file| definitions(file.dynamic_symbols()).any(|name| name == symbol))
}
