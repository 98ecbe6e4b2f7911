//! How many of a run's peephole rewrites a solver vouches for.

use std::collections::HashMap;

use crate::Report;

/// Counts of rewrites by `instcombine` and `instsimplify`.
#[derive(Default)]
pub struct Shares {
    /// By any rule or fold.
    pub all: u64,
    /// By built-in rules that are proved.
    pub by_proved_rules: u64,
    /// By folds in code, each weighted with the part of its rewrites on the corpus whose shape the solver proved. To
    /// look up the very shapes would take a copy of the function for each rewrite.
    pub in_proved_shapes: f64,
}

fn proved_parts() -> HashMap<&'static str, f64> {
    let part = |line: &'static str| {
        let [fold, all, proved] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
        Some((fold, proved.parse::<f64>().ok()? / all.parse::<f64>().ok()?))
    };
    let rows = hone_combine::CENSUS.lines().filter(|line| !line.starts_with(';'));
    rows.map(|line| part(line).expect("xtask wrote it")).collect()
}

impl Shares {
    /// From the statistics of a run.
    pub fn of(report: &Report) -> Shares {
        let (mut shares, parts) = (Shares::default(), proved_parts());
        for (pass, event, count) in report.statistics() {
            if matches!(pass, "instcombine" | "instsimplify") && !event.starts_with("over budget: ") {
                shares.all += count;
                shares.by_proved_rules += if hone_simplify::is_proved_rule(event) { count } else { 0 };
                shares.in_proved_shapes += parts.get(event).map_or(0.0, |part| part * count as f64);
            }
        }
        shares
    }
}
