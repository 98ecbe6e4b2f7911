//! The objects and archives of a link.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};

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
    pub fn read(path: &Path, takes_fat_objects: bool) -> Result<Input> {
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
