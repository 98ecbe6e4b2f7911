//! Files that lld reads in place of its inputs, wherever it finds those: by `-l`, in a script or in a response file.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use memchr::memmem;

use crate::archive::Input;
use crate::process;

pub struct StandIns {
    folder: PathBuf,
    /// Each input with its stand-in.
    pairs: Vec<(PathBuf, PathBuf)>,
}

impl StandIns {
    pub fn write(inputs: &[Input], folder: &Path) -> Result<StandIns> {
        let mut pairs = Vec::new();
        fs::create_dir_all(folder).with_context(process::about_tmpdir)?;
        for (number, input) in inputs.iter().enumerate() {
            // The linker's messages and its map name these files. An `=` would end the name in its option.
            let name = input.path.file_name().unwrap_or_default().to_string_lossy().replace('=', "_");
            let stand_in = folder.join(format!("{number}-{name}"));
            input.write(&stand_in).with_context(process::about_tmpdir)?;
            pairs.push((input.path.clone(), stand_in));
        }
        Ok(StandIns { folder: folder.into(), pairs })
    }

    /// Writes the objects that have been made of all the bitcode for `output`, and returns their files.
    pub fn write_objects(&self, objects: &[Vec<u8>], output: &Path) -> Result<Vec<OsString>> {
        let name = output.file_name().unwrap_or_default().display();
        let write = |(number, object): (usize, &Vec<u8>)| {
            let file = self.folder.join(format!("{name}.lto.{number}.o"));
            fs::write(&file, object).with_context(process::about_tmpdir)?;
            Ok(file.into())
        };
        objects.iter().enumerate().map(write).collect()
    }

    pub fn options(&self) -> Vec<OsString> {
        let option = |(input, stand_in): &(PathBuf, PathBuf)| {
            OsString::from_vec(
                [b"--remap-inputs=", &as_glob(input)[..], b"=", stand_in.as_os_str().as_bytes()].concat(),
            )
        };
        self.pairs.iter().map(option).collect()
    }

    /// Makes the rule of `--dependency-file` name the inputs, since the files in the folder are about to go.
    pub fn restore_names(&self, rule: &Path) -> io::Result<()> {
        let folder = for_make(&self.folder);
        let pairs: Vec<[Vec<u8>; 2]> = self.pairs.iter().map(|(input, own)| [for_make(input), for_make(own)]).collect();
        let mut restored = Vec::new();
        for line in fs::read(rule)?.split_inclusive(|&byte| byte == b'\n') {
            let Some(start) = memmem::find(line, &folder) else {
                restored.extend(line);
                continue;
            };
            let end = [&b" \\\n"[..], b":\n", b"\n"].into_iter().find(|end| line.ends_with(end)).unwrap_or_default();
            let name = &line[start..line.len() - end.len()];
            // An object stands for all the inputs, of which any will do.
            let [input, _] = pairs.iter().find(|[_, own]| own == name).unwrap_or(&pairs[0]);
            restored.extend([&line[..start], input, end].concat());
        }
        fs::write(rule, restored)
    }
}

/// lld takes a name without `?`, `*` and `[` as it is, and none with `=`.
fn as_glob(path: &Path) -> Vec<u8> {
    let name = path.as_os_str().as_bytes();
    if !name.iter().any(|byte| b"?*[=".contains(byte)) {
        return name.into();
    }
    let quoted = |&byte: &u8| match byte {
        b'=' => b"[<->]".to_vec(),
        b'?' | b'*' | b'[' | b'{' | b'\\' => vec![b'\\', byte],
        _ => vec![byte],
    };
    name.iter().flat_map(quoted).collect()
}

/// As lld writes a name in a rule.
fn for_make(path: &Path) -> Vec<u8> {
    let path: PathBuf = path.components().filter(|&part| part != Component::CurDir).collect();
    let quoted = |&byte: &u8| match byte {
        b' ' | b'#' => vec![b'\\', byte],
        b'$' => b"$$".to_vec(),
        _ => vec![byte],
    };
    path.as_os_str().as_bytes().iter().flat_map(quoted).collect()
}
