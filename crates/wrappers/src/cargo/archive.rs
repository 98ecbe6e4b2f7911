//! The files that a linker is given: objects, and archives of them such as rlibs.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream};
use object::read::archive::ArchiveFile;
use object::{ReadCache, ReadRef};

use super::no_builtins;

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

/// A file that has bitcode in it or beside it. A loose object is read as its own only member.
pub struct Input {
    pub path: PathBuf,
    pub is_archive: bool,
    pub members: Vec<Member>,
}

impl Input {
    /// `None` for what the linker takes as it is, such as the rlibs of the standard library.
    pub fn read(path: &Path) -> Result<Option<Input>> {
        let file = ReadCache::new(File::open(path)?);
        let has_bitcode = |name: &str, offset| {
            file.read_bytes_at(offset, BITCODE_MAGIC.len() as u64) == Ok(BITCODE_MAGIC)
                || name.ends_with(".rcgu.o") && no_builtins::bitcode_file(path, name).exists()
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if has_bitcode(&name, 0) {
            let members = vec![Member { name: name.into(), bytes: fs::read(path)? }];
            return Ok(Some(Input { path: path.into(), is_archive: false, members }));
        }
        let Some(archive) = ArchiveFile::parse(&file).ok().filter(|archive| !archive.is_thin()) else {
            return Ok(None);
        };
        let listed = archive.members().collect::<Result<Vec<_>, _>>()?;
        if !listed.iter().any(|member| has_bitcode(&String::from_utf8_lossy(member.name()), member.file_range().0)) {
            return Ok(None);
        }
        let mut members = Vec::new();
        for member in listed.iter().filter(|member| member.name() != b"lib.rmeta") {
            let name = String::from_utf8_lossy(member.name()).into();
            members.push(Member { name, bytes: member.data(&file)?.into() });
        }
        Ok(Some(Input { path: path.into(), is_archive: true, members }))
    }

    /// Writes an archive with a new index of symbols, or else a file for each member. Returns the files.
    pub fn write(&self, path: &Path) -> Result<Vec<PathBuf>> {
        if !self.is_archive {
            let write = |(number, member): (usize, &Member)| {
                let file = numbered(path, number);
                fs::write(&file, &member.bytes)?;
                Ok(file)
            };
            return self.members.iter().enumerate().map(write).collect();
        }
        // Members of one name would overwrite each other in `ar x`.
        let (mut taken, mut members) = (HashSet::new(), Vec::new());
        for member in &self.members {
            let mut names = (0..).map(|number| numbered(member.name.as_ref(), number).display().to_string());
            let name = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
            members.push(NewArchiveMember::new(&member.bytes, &DEFAULT_OBJECT_READER, name));
        }
        let mut file = BufWriter::new(File::create(path)?);
        write_archive_to_stream(&mut file, &members, ArchiveKind::Gnu, false, None)?;
        file.flush()?;
        Ok(vec![path.into()])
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
        let mut input = Input { path: "a.o".into(), is_archive: false, members };
        let files = input.write(&folder.path().join("a.o")).unwrap();
        assert_eq!(files.iter().map(|file| fs::read(file).unwrap()).collect::<Vec<_>>(), [[1], [2], [3]]);

        input.is_archive = true;
        let bytes = fs::read(&input.write(&folder.path().join("a.rlib")).unwrap()[0]).unwrap();
        let names: Vec<_> = ArchiveFile::parse(&*bytes).unwrap().members().map(|it| it.unwrap().name()).collect();
        assert_eq!(names, ["a.o", "a.1.o", "a.2.o"].map(str::as_bytes));
    }
}
