//! The files that a linker is given: objects, and archives of them such as rlibs.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream};
use object::read::archive::ArchiveFile;
use object::{ReadCache, ReadRef};

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

pub struct Member {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Member {
    pub fn is_bitcode(&self) -> bool {
        self.bytes.starts_with(BITCODE_MAGIC)
    }
}

/// A file that has bitcode in it. A loose object is its own only member.
pub struct Input {
    pub path: PathBuf,
    pub is_archive: bool,
    pub members: Vec<Member>,
}

impl Input {
    /// `None` for what the linker takes as it is, such as the rlibs of the standard library.
    pub fn read(path: &Path) -> Result<Option<Input>> {
        let file = ReadCache::new(File::open(path)?);
        let is_bitcode_at = |offset| file.read_bytes_at(offset, BITCODE_MAGIC.len() as u64) == Ok(BITCODE_MAGIC);
        if is_bitcode_at(0) {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into();
            let members = vec![Member { name, bytes: fs::read(path)? }];
            return Ok(Some(Input { path: path.into(), is_archive: false, members }));
        }
        let Some(archive) = ArchiveFile::parse(&file).ok().filter(|archive| !archive.is_thin()) else {
            return Ok(None);
        };
        let listed = archive.members().collect::<Result<Vec<_>, _>>()?;
        if !listed.iter().any(|member| is_bitcode_at(member.file_range().0)) {
            return Ok(None);
        }
        let mut members = Vec::new();
        for member in listed.iter().filter(|member| member.name() != b"lib.rmeta") {
            let name = String::from_utf8_lossy(member.name()).into();
            members.push(Member { name, bytes: member.data(&file)?.into() });
        }
        Ok(Some(Input { path: path.into(), is_archive: true, members }))
    }

    /// Writes a file of the same kind, with a new index of symbols.
    pub fn write(&self, path: &Path) -> Result<()> {
        if !self.is_archive {
            return Ok(fs::write(path, &self.members[0].bytes)?);
        }
        let members: Vec<NewArchiveMember> = (self.members.iter())
            .map(|member| NewArchiveMember::new(&member.bytes, &DEFAULT_OBJECT_READER, member.name.clone()))
            .collect();
        let mut file = BufWriter::new(File::create(path)?);
        write_archive_to_stream(&mut file, &members, ArchiveKind::Gnu, false, None)?;
        Ok(file.flush()?)
    }
}
