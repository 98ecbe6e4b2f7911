//! The files that a linker is given: objects, and archives of them such as rlibs.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream};
use object::read::archive::ArchiveFile;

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

/// An archive, or a loose object as its own only member.
pub struct Input {
    pub path: PathBuf,
    pub is_archive: bool,
    pub members: Vec<Member>,
}

impl Input {
    pub fn read(path: &Path) -> Result<Input> {
        let read = || -> Result<Input> {
            let bytes = fs::read(path)?;
            let Ok(archive) = ArchiveFile::parse(&*bytes) else {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into();
                return Ok(Input { path: path.into(), is_archive: false, members: vec![Member { name, bytes }] });
            };
            let mut members = Vec::new();
            for member in archive.members() {
                let member = member?;
                let bytes = match member.is_thin() {
                    true => fs::read(path.with_file_name(OsStr::from_bytes(member.name())))?,
                    false => member.data(&*bytes)?.into(),
                };
                members.push(Member { name: String::from_utf8_lossy(member.name()).into(), bytes });
            }
            Ok(Input { path: path.into(), is_archive: true, members })
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn has_bitcode(&self) -> bool {
        self.members.iter().any(Member::is_bitcode)
    }

    /// Writes a file that the linker can take in place of this one. Anything but one loose object becomes an archive.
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

    /// Members of one name would overwrite each other in `ar x`.
    pub fn make_names_unique(&mut self) {
        let mut taken = HashSet::new();
        for member in &mut self.members {
            let mut names = (0..).map(|number| numbered(member.name.as_ref(), number).display().to_string());
            member.name = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
        }
    }
}

/// `a.o`, `a.1.o`, `a.2.o` and so on.
fn numbered(object: &Path, number: usize) -> PathBuf {
    if number == 0 { object.into() } else { object.with_extension(format!("{number}.o")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_of_one_name_stay_apart() {
        let folder = tempfile::tempdir().unwrap();
        let members = ["a.o", "a.1.o", "a.o"].into_iter().zip(1..);
        let members = members.map(|(name, byte)| Member { name: name.into(), bytes: vec![byte] }).collect();
        let mut input = Input { path: folder.path().join("a.rlib"), is_archive: true, members };
        input.make_names_unique();
        input.write(&input.path).unwrap();
        let members = Input::read(&input.path).unwrap().members;
        let members: Vec<_> = members.iter().map(|member| (&*member.name, member.bytes[0])).collect();
        assert_eq!(members, [("a.o", 1), ("a.1.o", 2), ("a.2.o", 3)]);
    }
}
