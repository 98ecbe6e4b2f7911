//! Writes a finished result through its path, so that every name and open handle of the file sees it. A failure leaves
//! an existing file as it was.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, anyhow};

/// Opening one of these anew would lose the position in a file that standard output goes to.
const STANDARD_OUTPUT: [&str; 3] = ["-", "/dev/stdout", "/dev/fd/1"];

pub fn write(path: &Path, pieces: &[Vec<u8>]) -> Result<()> {
    write_through(path, pieces).map_err(|error| anyhow!("{}: error: cannot write: {error}", path.display()))
}

fn write_through(path: &Path, pieces: &[Vec<u8>]) -> io::Result<()> {
    if STANDARD_OUTPUT.iter().any(|name| path == Path::new(name)) {
        return to_stdout(|out| write_all(out, pieces));
    }
    match fs::metadata(path) {
        // A device or a pipe has no contents to lose, and may keep a writer waiting.
        Ok(existing) if !existing.is_file() => write_all(&mut File::create(path)?, pieces),
        // The system would let root write.
        Ok(existing) if existing.permissions().readonly() => Err(io::Error::other("the file is read-only")),
        Ok(existing) => hone_wrappers::uninterrupted(|| overwrite(path, &existing, pieces)),
        Err(_) => hone_wrappers::uninterrupted(|| {
            let written = write_all(&mut File::create(path)?, pieces);
            // The path may be a link, which was there before.
            written.inspect_err(|_| _ = fs::canonicalize(path).and_then(fs::remove_file))
        }),
    }
}

fn write_all(out: &mut dyn Write, pieces: &[Vec<u8>]) -> io::Result<()> {
    pieces.iter().try_for_each(|piece| out.write_all(piece))
}

fn overwrite(path: &Path, existing: &Metadata, pieces: &[Vec<u8>]) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    let len: u64 = pieces.iter().map(|piece| piece.len() as u64).sum();
    let shared = len.min(existing.len());
    let mut backup = Vec::new();
    // A file may be writable and not readable.
    if let Ok(old) = File::open(path) {
        old.take(shared).read_to_end(&mut backup)?;
    }
    // What needs more room goes first, so a full disk nearly always shows before an old byte is touched.
    let written = write_part(&mut file, pieces, shared..len)
        .and_then(|()| write_part(&mut file, pieces, 0..shared))
        .and_then(|()| file.set_len(len));
    if written.is_err() {
        // The first error is the one to report. Writing back gets as far as the failed write did.
        let _ = file.set_len(existing.len());
        let _ = file.rewind().and_then(|()| file.write_all(&backup));
        let _ = existing.modified().and_then(|time| file.set_modified(time));
    }
    written
}

/// Writes these bytes of the whole to their place in the file.
fn write_part(file: &mut File, pieces: &[Vec<u8>], part: Range<u64>) -> io::Result<()> {
    file.seek(SeekFrom::Start(part.start))?;
    let mut start = 0;
    for piece in pieces {
        let end = start + piece.len() as u64;
        let [from, to] = [part.start, part.end].map(|offset| (offset.clamp(start, end) - start) as usize);
        file.write_all(&piece[from..to])?;
        start = end;
    }
    Ok(())
}

/// A reader that stops early, such as `head`, is no error.
pub fn to_stdout(produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = io::stdout().lock();
    match produce(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
