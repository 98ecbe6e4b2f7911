//! Tells clang of the machine that rustc compiles for.

use std::fs;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::options::Options;
use super::{setting, variable};
use crate::process;

/// For most targets, clang's driver adds features by the conventions of C compilers, and no later argument takes them
/// back. For this one it adds none, so the real target goes past the driver.
const NEUTRAL_DRIVER: &str = "--target=x86_64-unknown-linux-gnu";

/// A crate of one function.
const PROBE: &str = "#![no_std] #[no_mangle] pub fn probe() {}";

/// rustc's specification of a target.
pub struct Target<'a> {
    name: &'a str,
    specification: Value,
}

impl<'a> Target<'a> {
    pub fn ask(name: &'a str) -> Result<Target<'a>> {
        let mut command = rustc(name)?;
        let answer = process::capture(command.arg("--print=target-spec-json"), None)?;
        let messages = String::from_utf8_lossy(&answer.stderr);
        ensure!(answer.status.success(), "rustc does not describe the target {name}\n{messages}");
        Ok(Target { name, specification: serde_json::from_slice(&answer.stdout)? })
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.specification[key].as_str()
    }

    pub fn linker(&self) -> Option<&str> {
        self.get("linker")
    }

    /// The arguments for clang's driver. Functions name their own processor and features; these are for the object's
    /// header, its attributes and global assembly.
    pub fn back_end(&self, options: &Options) -> Result<Vec<String>> {
        let probe = self.probe(options)?;
        let attribute = |key: &str| probe.split_once(&format!("\"{key}\"=\""))?.1.split('"').next();
        let chosen = |key: &str| options.codegen(key).or(self.get(key));

        let triple = self.get("llvm-target").with_context(|| format!("rustc names no triple for {}", self.name))?;
        // LLVM takes no name as `generic`, which clang does not know for every target.
        let cpu = attribute("target-cpu").or(self.get("cpu")).filter(|&cpu| cpu != "generic").unwrap_or_default();
        let features = attribute("target-features").or(self.get("features")).unwrap_or_default();
        let mut words = vec!["-triple", triple, "-target-cpu", cpu, "-tune-cpu", ""];
        words.extend(features.split_terminator(',').flat_map(|feature| ["-target-feature", feature]));
        let relocation = chosen("relocation-model").filter(|model| !["pic", "pie", "default"].contains(model));
        for (option, value) in [
            ("-target-abi", self.get("llvm-abiname")),
            ("-mfloat-abi", self.get("llvm-floatabi")),
            ("-mrelocation-model", relocation),
        ] {
            words.extend(value.into_iter().flat_map(|value| [option, value]));
        }
        let code_model = chosen("code-model").map(|model| format!("-mcmodel={model}"));
        words.extend(code_model.as_deref());
        let emulates_tls = chosen("tls-model") == Some("emulated") || self.specification["force-emulated-tls"] == true;
        words.extend(emulates_tls.then_some("-femulated-tls"));

        let mut arguments = vec![NEUTRAL_DRIVER];
        arguments.extend(words.into_iter().flat_map(|word| ["-Xclang", word]));
        let own = self.specification["llvm-args"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let users = options.codegen_values("llvm-args").flat_map(str::split_whitespace);
        arguments.extend(own.chain(users).flat_map(|argument| ["-mllvm", argument]));
        Ok(arguments.into_iter().map(String::from).collect())
    }

    /// IR that has the user's processor and features under LLVM's names, which only rustc knows. It is empty if the user
    /// chose none, or if the target's `core` is not installed.
    fn probe(&self, options: &Options) -> Result<String> {
        let mut choices = Vec::new();
        for key in ["target-cpu", "target-feature"] {
            choices.extend(options.codegen_values(key).map(|value| format!("-C{key}={value}")));
        }
        if choices.is_empty() {
            return Ok(String::new());
        }
        let scratch = process::Scratch::temporary("hone-probe-")?;
        fs::write(scratch.file("probe.rs"), PROBE).with_context(process::about_tmpdir)?;
        let mut command = rustc(self.name)?;
        command.args(["--crate-type=lib", "--emit=llvm-ir", "--out-dir"]).arg(scratch.path());
        process::capture(command.args(choices).arg(scratch.file("probe.rs")), None)?;
        Ok(fs::read_to_string(scratch.file("probe.ll")).unwrap_or_default())
    }
}

fn rustc(target: &str) -> Result<Command> {
    let mut command = Command::new(setting(variable::RUSTC)?);
    // A stable rustc prints a specification only so. None of the user's code is compiled that way.
    command.env("RUSTC_BOOTSTRAP", "1").args(["-Zunstable-options", "--target", target]).stdin(Stdio::null());
    Ok(command)
}
