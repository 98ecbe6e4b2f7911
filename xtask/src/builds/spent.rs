//! What the commands of a build cost, and in which steps.

use crate::measure::{measure_with_messages, scratch_dir};
use anyhow::{Context, Result};
use std::fs;
use std::process::Command;

/// As the wrappers name them in the file of `HONE_TIMES`.
pub const STEPS: [&str; 4] = ["front-end", "hone", "back-end", "link"];

/// In seconds.
#[derive(Clone, Copy, Default)]
pub struct Spent {
    pub cpu: f64,
    pub wall: f64,
    pub steps: [f64; STEPS.len()],
    /// How often a wrapper said that it left hone out.
    pub left_out: usize,
}

impl Spent {
    pub fn on(command: &mut Command) -> Result<Spent> {
        let times = scratch_dir().join("times");
        fs::write(&times, "")?;
        let (cost, messages) = measure_with_messages(command.env("HONE_TIMES", &times))?;
        let steps = sum_steps(&fs::read_to_string(times)?)?;
        Ok(Spent { cpu: cost.cpu, wall: cost.wall, steps, left_out: messages.matches("without hone").count() })
    }

    /// The best run of each command. They take turns, so that a busy moment does not favor one.
    pub fn on_each(mut commands: [Command; 2], runs: u32) -> Result<[Spent; 2]> {
        let mut best = [Spent { cpu: f64::INFINITY, wall: f64::INFINITY, ..Spent::default() }; 2];
        for _ in 0..runs {
            for (command, best) in commands.iter_mut().zip(&mut best) {
                let spent = Spent::on(command)?;
                *best = Spent { wall: best.wall.min(spent.wall), ..if spent.cpu < best.cpu { spent } else { *best } };
            }
        }
        Ok(best)
    }

    pub fn plus(self, other: Spent) -> Spent {
        Spent {
            cpu: self.cpu + other.cpu,
            wall: self.wall + other.wall,
            steps: std::array::from_fn(|step| self.steps[step] + other.steps[step]),
            left_out: self.left_out + other.left_out,
        }
    }

    /// The CPU that is in no step.
    pub fn rest(&self) -> f64 {
        self.cpu - self.steps.iter().sum::<f64>()
    }
}

fn sum_steps(lines: &str) -> Result<[f64; STEPS.len()]> {
    let read = |line: &str| {
        let (name, seconds) = line.split_once(' ')?;
        Some((STEPS.iter().position(|&step| step == name)?, seconds.parse::<f64>().ok()?))
    };
    let mut sums = [0.0; STEPS.len()];
    for line in lines.lines() {
        let (step, seconds) = read(line).with_context(|| format!("`{line}` is no step with its time"))?;
        sums[step] += seconds;
    }
    Ok(sums)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_add_up_by_step() {
        assert_eq!(sum_steps("hone 0.5\nlink 2\nhone 0.25\n").unwrap(), [0.0, 0.75, 0.0, 2.0]);
        assert!(sum_steps("middle 1\n").is_err());
    }
}
