//! The files of a link that have bitcode in them, as lld reports them.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol, ReadCache};

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

/// Where a fat object has its bitcode.
const FAT_SECTION: &str = ".llvm.lto";

pub struct Member {
    pub name: String,
    /// Of a fat object, only the bitcode.
    pub bytes: Vec<u8>,
}

impl Member {
    fn new(name: &[u8], bytes: &[u8], takes_fat_objects: bool) -> Member {
        let embedded = || object::File::parse(bytes).ok()?.section_by_name(FAT_SECTION)?.data().ok();
        let bytes = takes_fat_objects.then(embedded).flatten().unwrap_or(bytes);
        Member { name: String::from_utf8_lossy(name).into(), bytes: bytes.into() }
    }

    pub fn is_bitcode(&self) -> bool {
        self.bytes.starts_with(BITCODE_MAGIC)
    }
}

/// An archive, or a loose object as its own only member.
pub struct Input {
    pub path: PathBuf,
    pub is_archive: bool,
    pub members: Vec<Member>,
}

impl Input {
    fn read(path: &Path, takes_fat_objects: bool) -> Result<Input> {
        let bytes = fs::read(path)?;
        let Ok(archive) = ArchiveFile::parse(&*bytes) else {
            let members = vec![Member::new(path.as_os_str().as_bytes(), &bytes, takes_fat_objects)];
            return Ok(Input { path: path.into(), is_archive: false, members });
        };
        let mut members = Vec::new();
        for member in archive.members() {
            let member = member?;
            // A thin archive has only the names of its members.
            let outside = member.is_thin().then(|| fs::read(path.with_file_name(OsStr::from_bytes(member.name()))));
            let outside = outside.transpose()?;
            let contents = outside.as_deref().map_or_else(|| member.data(&*bytes), Ok)?;
            members.push(Member::new(member.name(), contents, takes_fat_objects));
        }
        Ok(Input { path: path.into(), is_archive: true, members })
    }

    /// Writes a file that the linker can take in place of this one.
    pub fn write(&self, path: &Path) -> Result<()> {
        if let (false, [object]) = (self.is_archive, &self.members[..]) {
            return Ok(fs::write(path, &object.bytes)?);
        }
        let members: Vec<NewArchiveMember> = (self.members.iter())
            .map(|member| NewArchiveMember::new(&member.bytes, &DEFAULT_OBJECT_READER, member.name.clone()))
            .collect();
        let mut file = BufWriter::new(File::create(path)?);
        write_archive_to_stream(&mut file, &members, ArchiveKind::Gnu, false, None)?;
        Ok(file.flush()?)
    }
}

/// The file and the member in a name of lld's, which is `FILE` or `ARCHIVE(MEMBER)`.
fn split_name(name: &[u8]) -> Option<(&Path, &[u8])> {
    let path = |end: usize| Path::new(OsStr::from_bytes(&name[..end]));
    let mut starts = memchr::memchr_iter(b'(', name).filter(|_| name.ends_with(b")"));
    match starts.find(|&start| path(start).is_file()) {
        Some(start) => Some((path(start), &name[start + 1..name.len() - 1])),
        None => Some((path(name.len()), &[][..])).filter(|(file, _)| file.is_file()),
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n')
}

/// Reads the files in the output of `--trace`, and keeps those with bitcode.
pub fn with_bitcode(trace: &[u8], takes_fat_objects: bool) -> Result<Vec<Input>> {
    let (mut seen, mut inputs) = (HashSet::new(), Vec::new());
    for (path, _) in lines(trace).filter_map(split_name) {
        // lld tells two spellings of a path apart.
        if seen.insert(path.as_os_str()) && !is_shared_library(path) {
            let input =
                Input::read(path, takes_fat_objects).with_context(|| format!("cannot read {}", path.display()))?;
            inputs.extend(input.members.iter().any(Member::is_bitcode).then_some(input));
        }
    }
    Ok(inputs)
}

fn is_shared_library(path: &Path) -> bool {
    let Ok(file) = File::open(path).map(ReadCache::new) else { return false };
    object::File::parse(&file).is_ok_and(|file| file.kind() == ObjectKind::Dynamic)
}

/// The symbols that have drawn machine code out of archives, from the output of `--why-extract`, and that `objects` no
/// longer name. That code may have constructors, so it must be linked all the same.
pub fn forgotten_symbols(reasons: &[u8], inputs: &[Input], objects: &[&[u8]]) -> Result<Vec<OsString>> {
    let mut bitcode = HashSet::new();
    for input in inputs {
        let members = input.members.iter().filter(|member| member.is_bitcode());
        bitcode
            .extend(members.map(|member| (&*input.path, if input.is_archive { member.name.as_bytes() } else { &[] })));
    }
    let mut named = HashSet::new();
    for &object in objects {
        named.extend(object::File::parse(object)?.symbols().filter_map(|symbol| symbol.name_bytes().ok()));
    }
    let is_bitcode = |name| split_name(name).is_some_and(|member| bitcode.contains(&member));
    let forgotten = |line| {
        let [user, drawn, symbol] = <[u8]>::split(line, |&byte| byte == b'\t').collect::<Vec<_>>()[..] else {
            return None;
        };
        (is_bitcode(user) && !is_bitcode(drawn) && !named.contains(symbol)).then(|| OsString::from_vec(symbol.into()))
    };
    Ok(lines(reasons).filter_map(forgotten).collect())
}
