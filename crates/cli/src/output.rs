//! Writes the result so that a failure leaves an existing file as it was.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, anyhow};

pub fn write(path: &Path, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, produce).map_err(|error| anyhow!("{}: error: cannot write: {error}", path.display()))
}

fn replace(path: &Path, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    if path == Path::new("-") {
        return to_stdout(produce);
    }
    match fs::metadata(path) {
        // A device or a pipe cannot be replaced, and has no contents to lose.
        Ok(existing) if !existing.is_file() => produce(&mut File::create(path)?),
        Ok(existing) => {
            let path = fs::canonicalize(path)?;
            let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
            draft.as_file().set_permissions(existing.permissions())?;
            produce(&mut draft)?;
            draft.persist(path).map(drop).map_err(io::Error::from)
        }
        Err(_) => produce(&mut File::create(path)?).inspect_err(|_| _ = fs::remove_file(path)),
    }
}

/// A reader that stops early, such as `head`, is no error.
pub fn to_stdout(produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = io::stdout().lock();
    match produce(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
