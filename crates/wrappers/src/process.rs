//! Child processes and temporary files that an interruption does not leave behind.

use std::ffi::{OsString, c_int};
use std::io::Write;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Output, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs, io, ptr, thread};

use anyhow::{Context, Result};

const INTERRUPTIONS: [c_int; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];

/// What must be undone if a signal ends the process.
pub struct Held {
    /// Each with the file that it is writing.
    children: Vec<(u32, Option<PathBuf>)>,
    folders: Vec<PathBuf>,
    /// One for each further thread, with what the job server gave for it.
    pub tokens: Vec<Option<jobserver::Acquired>>,
}

/// Once a signal has come, this blocks until the process ends, so nothing new starts.
pub fn held() -> MutexGuard<'static, Held> {
    static HELD: Mutex<Held> = Mutex::new(Held { children: Vec::new(), folders: Vec::new(), tokens: Vec::new() });
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn clean_up_on_signals() -> Result<()> {
    let mut signals = signal_hook::iterator::Signals::new(INTERRUPTIONS.into_iter().filter(|&it| !is_ignored(it)))?;
    thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        let mut held = held();
        for (child, output) in &held.children {
            stop(*child, signal);
            output.as_deref().map(remove_output);
        }
        held.folders.iter().for_each(|folder| _ = fs::remove_dir_all(folder));
        held.tokens.clear();
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    });
    Ok(())
}

/// As under `nohup`.
#[allow(unsafe_code)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only reads the present one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

#[allow(unsafe_code)]
fn stop(child: u32, signal: c_int) {
    // SAFETY: neither call is given memory to write.
    unsafe {
        libc::kill(child.cast_signed(), signal);
        libc::waitpid(child.cast_signed(), ptr::null_mut(), 0);
    }
}

/// Sends the standard error of the whole process to `file` while `work` runs.
#[allow(unsafe_code)]
pub fn with_stderr_in<T>(file: &fs::File, work: impl FnOnce() -> T) -> Result<T> {
    let redirect = |to: BorrowedFd| {
        // SAFETY: `to` is open, and standard error stays open.
        if unsafe { libc::dup2(to.as_raw_fd(), libc::STDERR_FILENO) } < 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(())
    };
    let original = io::stderr().as_fd().try_clone_to_owned()?;
    redirect(file.as_fd())?;
    let result = work();
    redirect(original.as_fd())?;
    Ok(result)
}

/// A private temporary folder.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    /// In the system's folder for such files.
    pub fn temporary(prefix: &str) -> Result<Scratch> {
        Scratch::new(&env::temp_dir(), prefix).with_context(about_tmpdir)
    }

    pub fn new(parent: &Path, prefix: &str) -> Result<Scratch> {
        let mut held = held();
        let folder = tempfile::Builder::new().prefix(prefix).tempdir_in(parent);
        let folder = folder.context("cannot make a temporary folder")?;
        held.folders.push(folder.path().into());
        Ok(Scratch(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn file(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path().join(name)
    }
}

pub fn about_tmpdir() -> String {
    format!("cannot keep temporary files in {} (TMPDIR names another folder)", env::temp_dir().display())
}

/// Runs a command to its end. If it fails or is interrupted, `output` is removed.
pub fn run(command: &mut Command, output: Option<&Path>) -> Result<ExitStatus> {
    Ok(finish(command, &[], output)?.status)
}

/// Likewise, and keeps what it prints. That goes through pipes, so it can also tell of a full disk.
pub fn capture(command: &mut Command, output: Option<&Path>) -> Result<Output> {
    finish(command.stdout(Stdio::piped()).stderr(Stdio::piped()), &[], output)
}

/// Likewise for a command that reads all of `input` before it prints much.
pub fn filter(command: &mut Command, input: &[u8], output: Option<&Path>) -> Result<Output> {
    finish(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()), input, output)
}

fn finish(command: &mut Command, input: &[u8], output: Option<&Path>) -> Result<Output> {
    let mut child = {
        let mut held = held();
        let child = command.spawn().with_context(|| cannot_run(command))?;
        held.children.push((child.id(), output.map(Path::to_owned)));
        child
    };
    // A command that stops reading has failed, and its status says so.
    let _ = child.stdin.take().map(|mut pipe| pipe.write_all(input));
    let (id, ended) = (child.id(), child.wait_with_output());
    held().children.retain(|&(other, _)| other != id);
    let ended = ended?;
    output.filter(|_| !ended.status.success()).map(remove_output);
    Ok(ended)
}

/// Writes a result as clang does: a file is replaced at once or not at all. `None` is standard output.
pub fn write_output(path: Option<&Path>, bytes: &[u8]) -> io::Result<()> {
    let Some(path) = path else { return io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) };
    // A link to a file is replaced, unless it stands for an open handle as `/dev/stdout` does.
    let is_handle = path.is_symlink() && (path.starts_with("/dev") || path.starts_with("/proc"));
    if is_handle || fs::metadata(path).is_ok_and(|file| !file.is_file()) {
        return fs::write(path, bytes);
    }
    // A signal waits for this lock, so it cannot leave the draft behind.
    let _held = held();
    let folder = path.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."));
    let mut draft = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder)?;
    draft.write_all(bytes)?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Writes `arguments` to `file` in the quoting that clang and the GNU tools share, and returns what stands for them.
pub fn response_file(file: &Path, arguments: &[OsString]) -> Result<OsString> {
    let mut text = Vec::new();
    for argument in arguments {
        text.push(b'"');
        for &byte in argument.as_encoded_bytes() {
            text.extend(b"\"\\".contains(&byte).then_some(b'\\').into_iter().chain([byte]));
        }
        text.extend(b"\"\n");
    }
    fs::write(file, text).with_context(about_tmpdir)?;
    Ok(["@".as_ref(), file.as_os_str()].into_iter().collect())
}

/// Becomes `command`, so it returns only with an error.
pub fn replace_with(command: &mut Command) -> Result<u8> {
    Err(command.exec()).with_context(|| cannot_run(command))
}

pub fn cannot_run(command: &Command) -> String {
    format!("cannot run {}", command.get_program().display())
}

/// Leaves devices such as `/dev/null`, and links such as `/dev/stdout`.
pub fn remove_output(path: &Path) {
    if fs::symlink_metadata(path).is_ok_and(|file| file.is_file()) {
        let _ = fs::remove_file(path);
    }
}

pub fn was_interrupted(status: ExitStatus) -> bool {
    status.signal().is_some_and(|signal| INTERRUPTIONS.contains(&signal))
}

/// The status as a shell gives it.
pub fn exit_code(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).map_or(1, |code| code as u8)
}
