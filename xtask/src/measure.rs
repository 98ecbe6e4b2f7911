//! What a command costs, and tables of such figures.

use crate::process::capture;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    /// In seconds, with all threads and all processes that the command starts.
    pub cpu: f64,
    pub wall: f64,
    /// The largest resident set, in MB.
    pub memory: f64,
}

pub fn scratch_dir() -> PathBuf {
    crate::corpus::built_dir().join("bench")
}

/// Fails if the command does, or if a wrapper says that it left hone out.
pub fn measure(command: &mut Command) -> Result<Cost> {
    let (cost, messages) = measure_with_messages(command)?;
    ensure!(!messages.contains("without hone"), "{command:?} did not use hone\n{messages}");
    Ok(cost)
}

pub fn measure_with_messages(command: &mut Command) -> Result<(Cost, String)> {
    let log = scratch_dir().join("messages");
    command.stderr(File::create(&log)?);
    // A child starts with its parent's peak memory, which this resets.
    fs::write("/proc/self/clear_refs", "5")?;
    let start = Instant::now();
    let ended = command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?.wait4()?;
    let (cpu, wall) = (ended.rusage.utime + ended.rusage.stime, start.elapsed());
    let messages = String::from_utf8_lossy(&fs::read(log)?).into_owned();
    ensure!(ended.status.success(), "{command:?} ended with {}\n{messages}", ended.status);
    Ok((Cost { cpu: cpu.as_secs_f64(), wall: wall.as_secs_f64(), memory: ended.rusage.maxrss as f64 / 1e6 }, messages))
}

/// The machine instructions that a command runs. Without its models of caches and branches, cachegrind gives
/// callgrind's count in a fraction of the time.
pub fn count_instructions(command: &Command) -> Result<f64> {
    let (counts, mut valgrind) = (scratch_dir().join("counts"), Command::new("valgrind"));
    valgrind.args(["--tool=cachegrind", "--cache-sim=no", "--branch-sim=no"]);
    valgrind.arg(format!("--cachegrind-out-file={}", counts.display()));
    valgrind.arg(command.get_program()).args(command.get_args());
    if let Some(folder) = command.get_current_dir() {
        valgrind.current_dir(folder);
    }
    capture(&mut valgrind)?;
    let counts = fs::read_to_string(counts)?;
    let sum = counts.lines().find_map(|line| line.strip_prefix("summary:")).context("cachegrind wrote no sum")?;
    Ok(sum.trim().parse()?)
}

/// The least of each figure. The sides take turns, so that a busy moment does not favor one.
pub fn best_of<const N: usize>(runs: u32, mut measure_side: impl FnMut(usize) -> Result<Cost>) -> Result<[Cost; N]> {
    let mut best = [Cost { cpu: f64::INFINITY, wall: f64::INFINITY, memory: f64::INFINITY }; N];
    for _ in 0..runs {
        for (side, best) in best.iter_mut().enumerate() {
            let Cost { cpu, wall, memory } = measure_side(side)?;
            *best = Cost { cpu: best.cpu.min(cpu), wall: best.wall.min(wall), memory: best.memory.min(memory) };
        }
    }
    Ok(best)
}

/// Prints rows of ratios as they come.
pub struct Table<'a> {
    /// The heading and the printed decimals of each column.
    columns: &'a [(&'a str, usize)],
    ratios: Vec<Vec<f64>>,
}

impl<'a> Table<'a> {
    pub fn new(title: &str, columns: &'a [(&'a str, usize)]) -> Table<'a> {
        println!("\n{title}");
        print_row("", columns.iter().map(|column| column.0.to_owned()));
        Table { columns, ratios: Vec::new() }
    }

    pub fn add(&mut self, name: &str, fractions: &[(f64, f64)]) {
        let cell = |(&(_, decimals), &(above, below)): (&(&str, usize), &(f64, f64))| {
            format!("{above:.decimals$} / {below:.decimals$} = {:.2}", above / below)
        };
        print_row(name, self.columns.iter().zip(fractions).map(cell));
        self.ratios.push(fractions.iter().map(|(above, below)| above / below).collect());
    }

    /// `worse` picks the worse of two ratios.
    pub fn print_summary(&self, worse: fn(f64, f64) -> f64) {
        let mean = |column: usize| format!("{:.2}", geometric_mean(self.ratios.iter().map(|row| row[column])));
        print_row("geomean", (0..self.columns.len()).map(mean));
        let worst = |column: usize| self.ratios.iter().map(|row| row[column]).reduce(worse).unwrap_or(f64::NAN);
        print_row("worst", (0..self.columns.len()).map(|column| format!("{:.2}", worst(column))));
    }
}

pub fn print_row(name: &str, cells: impl Iterator<Item = String>) {
    println!("{name:<18}{}", cells.map(|cell| format!("{cell:>25}")).collect::<String>());
}

pub fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_and_its_inverse_average_to_one() {
        assert!((geometric_mean([4.0, 0.25].into_iter()) - 1.0).abs() < 1e-12);
        assert!((geometric_mean([2.0, 8.0].into_iter()) - 4.0).abs() < 1e-12);
    }
}
