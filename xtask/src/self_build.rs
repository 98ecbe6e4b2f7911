//! hone built by itself.

use crate::builds::cargo::{cargo_hone, results_of_hone};
use crate::corpus;
use crate::process::{Tools, capture, root, run, target_dir};
use anyhow::{Result, ensure};
use std::path::Path;
use std::process::Command;

#[derive(clap::Args)]
pub struct Options {
    /// Programs to compare the two binaries on (default: all)
    programs: Vec<String>,
    /// The profile that hone builds itself with
    #[arg(long, default_value = "release")]
    profile: String,
    #[command(flatten)]
    tools: Tools,
}

/// hone builds itself, and that binary must write the same bytes.
pub fn self_build(options: &Options) -> Result<()> {
    let (programs, tools) = (corpus::select(&options.programs)?, options.tools.folder()?);
    corpus::build(&programs)?;
    let mut build = cargo_hone(&tools);
    build.current_dir(root()).args(["build", "--locked", "--package=hone-cli", "--bin=hone", "--target-dir"]);
    run(build.arg(target_dir()).args(["--profile", &options.profile]))?;
    let profile_folder = if options.profile == "dev" { "debug" } else { &options.profile };
    let rebuilt = results_of_hone(&target_dir())?.join(profile_folder).join("hone");

    let mut differences = 0;
    for program in &programs {
        for flags in [&["-O2"][..], &["-O3", "-S"]] {
            let output = |hone: &Path| capture(Command::new(hone).args(flags).arg(program.module()));
            let is_same = output(&tools.join("hone"))? == output(&rebuilt)?;
            println!("self-build {} {} ... {}", program.name, flags.join(" "), if is_same { "ok" } else { "DIFFERS" });
            differences += usize::from(!is_same);
        }
    }
    ensure!(differences == 0, "{differences} outputs of {} differ", rebuilt.display());
    Ok(())
}
