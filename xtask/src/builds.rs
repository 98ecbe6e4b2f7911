//! Whole projects through `hone-cc`, `hone-cxx` and `cargo hone`, beside the usual tools.

pub mod cargo;
mod clang;
mod projects;
mod spent;

use crate::corpus::{self, Language};
use crate::measure::{Table, print_row, scratch_dir};
use anyhow::Result;
use projects::{PROJECTS, Project};
use spent::{STEPS, Spent};
use std::fs;
use std::path::{Path, PathBuf};

/// A program runs for a much shorter time than its build.
const LEAST_PROGRAM_RUNS: u32 = 3;

pub struct Settings<'a> {
    pub tools: &'a Path,
    pub runs: u32,
    pub runs_all_tests: bool,
}

/// In each pair, hone's side is first.
struct Outcome {
    project: Project,
    has_lto: bool,
    /// For Rust, the whole build.
    compile: [Spent; 2],
    link: [Spent; 2],
    run: [f64; 2],
    tests: usize,
}

impl Outcome {
    fn name(&self) -> String {
        format!("{}{}", self.project.name, if self.has_lto { "-lto" } else { "" })
    }
}

pub fn compare(names: &[String], settings: &Settings) -> Result<()> {
    let mut projects = crate::select(PROJECTS, |project| project.name, names)?;
    projects.retain(|project| !project.is_large || !names.is_empty());
    ["sources", "projects"].into_iter().try_for_each(corpus::unpack)?;
    let mut outcomes = Vec::new();
    for project in &projects {
        let is_rust = project.language == Language::Rust;
        // LTO has nothing to join in one file.
        for has_lto in [false].into_iter().chain((is_rust || !project.library.is_empty()).then_some(true)) {
            let compare = if is_rust { cargo::compare } else { clang::compare };
            let outcome = compare(project, has_lto, settings)?;
            eprintln!("built {}; test programs passed: {}", outcome.name(), outcome.tests);
            outcomes.push(outcome);
        }
    }
    print_ratios(&outcomes);
    print_steps(&outcomes);
    Ok(())
}

fn fresh_folder(name: &str) -> Result<PathBuf> {
    let folder = scratch_dir().join("build").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// A heading, and its two figures in an outcome.
type Column = (&'static str, fn(&Outcome) -> [f64; 2]);

fn print_ratios(outcomes: &[Outcome]) {
    let compile: Column = ("compile CPU, s", |it| it.compile.map(|spent| spent.cpu));
    let link_cpu: Column = ("link CPU, s", |it| it.link.map(|spent| spent.cpu));
    let link_wall: Column = ("link wall, s", |it| it.link.map(|spent| spent.wall));
    let wall: Column = ("build wall, s", |it| it.compile.map(|spent| spent.wall));
    let run: Column = ("run CPU, s", |it| it.run);
    let (rust, others): (Vec<_>, Vec<_>) = outcomes.iter().partition(|it| it.project.language == Language::Rust);
    let (with_lto, without): (Vec<_>, Vec<_>) = others.into_iter().partition(|it| it.has_lto);
    let title =
        |more: &str| format!("builds: `hone-cc` / `clang-22`, with `{}{more}`; C++ is not in the mean", clang::FLAGS);
    print_table(&title(""), &without, &[compile, run]);
    print_table(&title(" -flto -fuse-ld=lld"), &with_lto, &[compile, link_cpu, link_wall, run]);
    let title = "builds: `cargo hone build --release` / `cargo build --release`, with one codegen unit";
    print_table(title, &rust, &[("build CPU, s", compile.1), wall, run]);
}

fn print_table(title: &str, outcomes: &[&Outcome], columns: &[Column]) {
    if outcomes.is_empty() {
        return;
    }
    let headings: Vec<(&str, usize)> = columns.iter().map(|column| (column.0, 2)).collect();
    let mut table = Table::new(title, &headings);
    let add = |table: &mut Table, outcome: &Outcome| {
        table.add(&outcome.name(), &columns.iter().map(|column| column.1(outcome).into()).collect::<Vec<_>>());
    };
    let (in_c, others): (Vec<&Outcome>, Vec<_>) = outcomes.iter().partition(|it| it.project.language == Language::C);
    in_c.iter().for_each(|outcome| add(&mut table, outcome));
    if !in_c.is_empty() {
        table.print_summary(f64::max);
    }
    others.iter().for_each(|outcome| add(&mut table, outcome));
}

fn print_steps(outcomes: &[Outcome]) {
    println!("\nbuilds: CPU seconds on hone's side, compiling and linking");
    print_row("", STEPS.into_iter().chain(["rest"]).map(String::from));
    for outcome in outcomes {
        let spent = outcome.compile[0].plus(outcome.link[0]);
        let cell = |seconds: f64| format!("{seconds:.2} = {:3.0}%", 100.0 * seconds / spent.cpu);
        print_row(&outcome.name(), spent.steps.into_iter().chain([spent.rest().max(0.0)]).map(cell));
        if spent.left_out > 0 {
            println!("  NOTE: hone was left out of {} or more commands of {}", spent.left_out, outcome.name());
        }
    }
}
