//! Builds a C or C++ project file by file, with clang and with hone's wrappers, and runs its tests.

use super::projects::Project;
use super::spent::Spent;
use super::{LEAST_PROGRAM_RUNS, Outcome, Settings, fresh_folder};
use crate::corpus::Language;
use crate::measure::{best_of, measure};
use crate::process::capture;
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Those of a distribution.
pub const FLAGS: &str = "-g -O2 -fstack-protector-strong -D_FORTIFY_SOURCE=3";

/// One side's build of a project.
struct Build<'a> {
    project: &'a Project,
    /// None for clang.
    tools: Option<&'a Path>,
    has_lto: bool,
    folder: PathBuf,
}

pub(super) fn compare(project: &Project, has_lto: bool, settings: &Settings) -> Result<Outcome> {
    let build = |tools, name| fresh_folder(name).map(|folder| Build { project, tools, has_lto, folder });
    let builds = [build(Some(settings.tools), "ours")?, build(None, "theirs")?];
    let (library, program) = (project.files(project.library)?, project.files(project.program)?);
    let mut compile = [Spent::default(); 2];
    for file in library.iter().chain(&program) {
        let spent = Spent::on_each(builds.each_ref().map(|build| build.compile(file)), settings.runs)?;
        compile = [0, 1].map(|side| compile[side].plus(spent[side]));
    }
    builds.iter().try_for_each(|build| build.archive("library.a", &library))?;
    let link = Spent::on_each(builds.each_ref().map(|build| build.link(&program, None, "program")), settings.runs)?;

    let printed = builds.each_ref().map(|build| build.folder.join("printed"));
    let run: [_; 2] = best_of(settings.runs.max(LEAST_PROGRAM_RUNS), |side| {
        let mut command = builds[side].run("program")?;
        command.args(project.arguments.split_whitespace().map(Project::resolve));
        measure(command.stdout(File::create(&printed[side])?))
    })?;
    let is_same = project.prints_times || fs::read(&printed[0])? == fs::read(&printed[1])?;
    ensure!(is_same, "{} and {} differ", printed[0].display(), printed[1].display());
    let tests = builds[0].test(settings.runs_all_tests)?;
    Ok(Outcome { project: *project, has_lto, compile, link, run: run.map(|cost| cost.cpu), tests })
}

impl Build<'_> {
    fn compiler(&self, is_cxx: bool) -> Command {
        let (usual, wrapper) = if is_cxx { ("clang++-22", "hone-cxx") } else { ("clang-22", "hone-cc") };
        let mut command = Command::new(self.tools.map_or(usual.into(), |tools| tools.join(wrapper)));
        command.current_dir(self.project.top()).args(FLAGS.split(' ')).args(self.has_lto.then_some("-flto"));
        command
    }

    /// Folders have files of the same name.
    fn object(&self, file: &Path) -> PathBuf {
        let names = [file.parent().and_then(Path::file_name), file.file_stem()].map(Option::unwrap_or_default);
        self.folder.join(format!("{}-{}.o", names[0].display(), names[1].display()))
    }

    fn compile(&self, file: &Path) -> Command {
        let mut command = self.compiler(file.extension() == Some("cc".as_ref()));
        command.args(self.project.flags.split_whitespace()).arg("-c").arg(file).arg("-o").arg(self.object(file));
        command
    }

    fn archive(&self, name: &str, files: &[PathBuf]) -> Result<()> {
        let objects = files.iter().map(|file| self.object(file));
        capture(Command::new("llvm-ar-22").arg("qcs").arg(self.folder.join(name)).args(objects)).map(drop)
    }

    fn link(&self, files: &[PathBuf], archive: Option<&str>, name: &str) -> Command {
        let mut command = self.compiler(self.project.language == Language::Cxx);
        command.args(self.has_lto.then_some("-fuse-ld=lld")).args(files.iter().map(|file| self.object(file)));
        command.args(archive.into_iter().chain(["library.a"]).map(|archive| self.folder.join(archive)));
        command.args(["-lm", "-o"]).arg(self.folder.join(name));
        command
    }

    fn run(&self, name: &str) -> Result<Command> {
        let (mut command, files) = (Command::new(self.folder.join(name)), self.folder.join(format!("{name}.files")));
        fs::create_dir_all(&files)?;
        // LevelDB keeps its databases in the first, and Opus would take a seed from the clock.
        command.current_dir(self.project.top()).env("TEST_TMPDIR", files).env("SEED", "1");
        Ok(command)
    }

    /// Returns how many have passed, which is all or an error.
    fn test(&self, includes_slow: bool) -> Result<usize> {
        let project = self.project;
        let (mut tests, support) = (project.files(project.tests)?, project.files(project.test_support)?);
        if includes_slow {
            tests.extend(project.files(project.slow_tests)?);
        }
        support.iter().chain(&tests).par_bridge().try_for_each(|file| capture(&mut self.compile(file)).map(drop))?;
        self.archive("support.a", &support)?;
        tests.par_iter().try_for_each(|file| {
            let name = file.file_stem().unwrap_or_default().display().to_string();
            let mut link = self.link(std::slice::from_ref(file), Some("support.a"), &name);
            capture(link.args(project.test_libraries.split_whitespace()))?;
            capture(&mut self.run(&name)?).map(drop).with_context(|| format!("{name} of {} fails", project.name))
        })?;
        Ok(tests.len())
    }
}
