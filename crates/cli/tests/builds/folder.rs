//! A temporary folder to run commands in.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

pub struct Folder {
    root: tempfile::TempDir,
    pub path: PathBuf,
}

pub struct Ended {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ended {
    /// The modules that hone has reported on under `-stats`.
    pub fn optimized(&self) -> Vec<&str> {
        let mut names: Vec<_> =
            self.err.lines().filter_map(|it| it.strip_prefix("hone: ")?.strip_suffix(':')).collect();
        names.sort();
        names
    }
}

pub fn tools() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_hone-cc")).parent().unwrap()
}

impl Folder {
    /// Its name, and that of its `TMPDIR`, need quoting.
    pub fn new(files: &[(&str, &str)]) -> Folder {
        Folder::named("a b'c\"d", files)
    }

    pub fn named(name: &str, files: &[(&str, &str)]) -> Folder {
        let root = tempfile::tempdir().unwrap();
        let folder = Folder { path: root.path().join(name), root };
        fs::create_dir(&folder.path).unwrap();
        fs::create_dir(folder.temporary()).unwrap();
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn temporary(&self) -> PathBuf {
        self.root.path().join("tmp dir")
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        if text.starts_with("#!") {
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path.join(name)).unwrap()).into()
    }

    pub fn has(&self, name: &str) -> bool {
        self.path.join(name).exists()
    }

    pub fn shell(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        let inherited = env::var_os("PATH").unwrap();
        let path = env::join_paths([tools().into()].into_iter().chain(env::split_paths(&inherited))).unwrap();
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            let steers = ["CARGO_", "HONE_", "CCACHE_", "MAKE", "MFLAGS", "RUSTFLAGS", "RUSTC_", "RUSTDOCFLAGS"];
            if text != "CARGO_HOME" && steers.iter().any(|start| text.starts_with(start)) {
                command.env_remove(&name);
            }
        }
        command.args(["-ec", script]).current_dir(&self.path).env("PATH", path).env("TMPDIR", self.temporary());
        command.stdin(Stdio::null()).env("XDG_CACHE_HOME", self.root.path().join("cache"));
        command
    }

    pub fn end(&self, command: &mut Command) -> Ended {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert_eq!(fs::read_dir(self.temporary()).unwrap().count(), 0, "{command:?} left temporary files\n{err}");
        Ended { code: output.status.code(), out, err }
    }

    #[track_caller]
    pub fn run(&self, script: &str) -> Ended {
        let ended = self.end(&mut self.shell(script));
        assert_eq!(ended.code, Some(0), "{script}\n{}{}", ended.out, ended.err);
        ended
    }

    #[track_caller]
    pub fn fails(&self, script: &str, code: i32, message: &str) {
        let ended = self.end(&mut self.shell(script));
        assert!(ended.code == Some(code) && ended.err.contains(message), "{script}: {:?}\n{}", ended.code, ended.err);
    }

    /// Runs `script` until it reads from the pipe `stall`, and then sends SIGTERM: to all that it started if `to_group`.
    pub fn interrupt(&self, script: &str, to_group: bool) {
        self.run("mkfifo stall");
        // rustc gives its linker another standard error, but passes on this copy.
        let script = format!("exec 9>&2; {script}");
        let child = self.shell(&script).process_group(0).stderr(Stdio::piped()).spawn().unwrap();
        let (stall, (sender, opened)) = (self.path.join("stall"), mpsc::channel());
        thread::spawn(move || sender.send(File::options().write(true).open(stall).unwrap()));
        let stall = opened.recv_timeout(Duration::from_secs(300)).expect("the back end never started");
        let target = format!("{}{}", if to_group { "-" } else { "" }, child.id());
        assert!(self.shell(&format!("kill -s TERM -- {target}")).status().unwrap().success());
        // Standard error ends when the last process that shares it does.
        assert_eq!(child.wait_with_output().unwrap().status.signal(), Some(15));
        drop(stall);
    }

    /// Copies the commands to `bin`, as an installation does.
    pub fn install(&self) {
        let mut copy =
            self.shell(r#"mkdir -p bin; for it in hone hone-cc hone-cxx cargo-hone; do cp "$FROM/$it" bin; done"#);
        assert!(copy.env("FROM", tools()).status().unwrap().success());
    }
}
