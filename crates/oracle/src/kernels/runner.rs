//! Compiles kernels and makes their calls on a processor, or under `qemu-aarch64`.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::{ARRAYS, KERNELS, Target, Trial, name_of};
use crate::interpret::Call;
use crate::tool::{limited, pipe};

const CALLER: &str = include_str!("caller.c");

pub struct Runner {
    /// Holds the compiled caller of each architecture.
    folder: Mutex<TempDir>,
}

fn clang(target: Target) -> Command {
    let mut clang = Command::new("clang-22");
    clang.arg(format!("--target={}", target.triple()));
    clang
}

/// As `caller.c` reads it.
fn encode(kernel: usize, call: &Call, input: &mut Vec<u8>) {
    let mut words = vec![kernel as u64, call.buffers.len() as u64];
    words.extend(call.numbers.map(|number| number as u64));
    for index in 0..ARRAYS {
        let (buffer, offset) = call.pointers.get(index).copied().unwrap_or_default();
        words.extend([buffer as u64, offset as u64]);
    }
    for index in 0..ARRAYS {
        words.extend(call.buffers.get(index).map_or([0; 3], |it| [it.bytes.len() as u64, it.align, it.address]));
    }
    input.extend(words.into_iter().flat_map(u64::to_le_bytes));
    input.extend(call.buffers.iter().flat_map(|buffer| &buffer.bytes));
}

/// What the caller printed for one run: the result, unless the kernel halted, and the buffers.
fn decode<'a>(call: &Call, output: &mut &'a [u8]) -> Option<(Option<u64>, Vec<&'a [u8]>)> {
    let mut word = || Some(u64::from_le_bytes(output.split_off(..8)?.try_into().ok()?));
    let (has_returned, result) = (word()? != 0, word()?);
    let buffers = call.buffers.iter().map(|buffer| output.split_off(..buffer.bytes.len())).collect::<Option<_>>()?;
    Some((has_returned.then_some(result), buffers))
}

impl Runner {
    pub fn new() -> Result<Runner> {
        Ok(Runner { folder: Mutex::new(tempfile::tempdir()?) })
    }

    pub(super) fn can_run(target: Target) -> bool {
        match target {
            Target::Aarch64 => true,
            #[cfg(target_arch = "x86_64")]
            Target::X86_64 => true,
            #[cfg(target_arch = "x86_64")]
            Target::X86_64V3 => is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"),
            #[cfg(target_arch = "x86_64")]
            Target::X86_64V4 => is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl"),
            #[cfg(not(target_arch = "x86_64"))]
            _ => false,
        }
    }

    fn caller(&self, target: Target) -> Result<PathBuf> {
        let folder = self.folder.lock().expect("compiling does not panic");
        let object = folder.path().join(format!("{}.o", target.triple()));
        if !object.exists() {
            let names: Vec<String> = (0..KERNELS).map(name_of).collect();
            let mut clang = clang(target);
            clang.arg(format!("-DKERNELS={}", names.join(","))).args(["-O1", "-c", "-xc", "-", "-o"]).arg(&object);
            pipe(&mut clang, CALLER.as_bytes()).context("clang-22")?;
        }
        Ok(object)
    }

    /// Requires of a module, compiled at this level of `llc-22`, what the interpreter saw the trial's source do.
    pub fn run(&self, trial: &Trial, module: &[u8], level: &str) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let [object, program, input] = ["kernels.o", "program", "calls"].map(|name| folder.path().join(name));
        let mut llc = limited(120, "llc-22");
        pipe(llc.args([level, "-relocation-model=pic", "-filetype=obj", "-o"]).arg(&object), module)
            .context("llc-22")?;
        let mut link = clang(trial.target);
        link.args(["-static", "-fuse-ld=lld"]).arg(self.caller(trial.target)?).arg(&object);
        pipe(link.args(["-lm", "-o"]).arg(&program), &[]).context("clang-22")?;

        let calls = || trial.calls.iter().enumerate().flat_map(|(kernel, all)| all.iter().map(move |it| (kernel, it)));
        let mut bytes = Vec::new();
        calls().for_each(|(kernel, (call, _))| encode(kernel, call, &mut bytes));
        fs::write(&input, bytes)?;
        let is_emulated = trial.target == Target::Aarch64;
        let mut command = limited(60, if is_emulated { "qemu-aarch64".as_ref() } else { program.as_os_str() });
        command.args(is_emulated.then_some(&program));
        // A core file would be left where it runs.
        let output = command.current_dir(&folder).stdin(File::open(&input)?).output()?;

        let (mut printed, complaint) = (&output.stdout[..], String::from_utf8_lossy(&output.stderr));
        for (kernel, (call, expected)) in calls() {
            for side in ["before", "after"] {
                let departure = match decode(call, &mut printed) {
                    Some((result, buffers)) => expected.departure_of(result, &buffers),
                    None => Some(format!("it ends with {} {}", output.status, complaint.trim())),
                };
                if let Some(how) = departure {
                    bail!("@{} on ({call}), with buffers {side} inaccessible pages: {how}", name_of(kernel));
                }
            }
        }
        ensure!(output.status.success(), "it ends with {} {}", output.status, complaint.trim());
        Ok(())
    }
}
