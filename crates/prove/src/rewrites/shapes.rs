//! The verdict on each distinct cut, so that the solver sees it once.

use std::collections::HashMap;
use std::io;
use std::sync::{Mutex, MutexGuard};

use xxhash_rust::xxh64::xxh64;

use super::cut::Cut;
use crate::ir::can_run;
use crate::{ProofLimits, Side, Solvers, Validation, validate};

/// A cut as a module that defines `@before` and `@after`.
pub struct Shape {
    pub text: String,
    pub hash: u64,
}

pub struct Shapes {
    limits: ProofLimits,
    /// Of the hashes, so that a saved verdict is found only by the same release with the same limits.
    seed: u64,
    solvers: Solvers,
    verdicts: Mutex<HashMap<u64, Validation>>,
}

impl Shapes {
    pub fn new(limits: ProofLimits) -> Shapes {
        let seed = xxh64(format!("{} {limits:?}", env!("CARGO_PKG_VERSION")).as_bytes(), 0);
        Shapes { limits, seed, solvers: Solvers::default(), verdicts: Mutex::default() }
    }

    fn verdicts(&self) -> MutexGuard<'_, HashMap<u64, Validation>> {
        self.verdicts.lock().expect("no holder panics")
    }

    pub(super) fn validate(&self, source: Side<'_>, target: Side<'_>) -> io::Result<Validation> {
        self.solvers.with(|solver| validate(solver, source, target, self.limits))
    }

    /// Facts that contradict each other would prove anything, so a cut that `has_facts` must be able to run.
    pub(super) fn decide(&self, cut: &Cut, has_facts: bool) -> io::Result<(Shape, Validation)> {
        let text = hone_text::print(&cut.module).concat();
        let hash = xxh64(&text, self.seed);
        let shape = Shape { text: String::from_utf8_lossy(&text).into_owned(), hash };
        if let Some(known) = self.verdicts().get(&hash) {
            return Ok((shape, known.clone()));
        }
        let side = |id| Side { module: &cut.module, id, body: cut.module.body(id).expect("it is defined") };
        let [source, target] = cut.functions.map(side);
        let is_valid = |side: &Side<'_>| hone_verify::verify_body(side.module, side.id, side.body).is_ok();
        let mut verdict = Validation::NotProved("the cut is not valid IR".into());
        if is_valid(&source) && is_valid(&target) {
            verdict = self.validate(source, target)?;
        }
        let is_proof = matches!(verdict, Validation::Proved | Validation::ProvedToIterations(_));
        if is_proof && has_facts && !self.solvers.with(|solver| can_run(solver, source, self.limits))? {
            verdict = Validation::NotProved("no run is known that meets the facts".into());
        }
        self.verdicts().insert(hash, verdict.clone());
        Ok((shape, verdict))
    }

    /// A line for each verdict, for [`load`](Self::load).
    pub fn save(&self) -> String {
        let line = |(hash, verdict): (&u64, &Validation)| match verdict {
            Validation::Proved => format!("{hash:016x}\tproved\t\n"),
            Validation::ProvedToIterations(count) => format!("{hash:016x}\tbounded\t{count}\n"),
            Validation::Wrong(words) => format!("{hash:016x}\twrong\t{}\n", words.replace('\n', "\t")),
            Validation::NotProved(reason) => format!("{hash:016x}\topen\t{reason}\n"),
        };
        let mut lines: Vec<String> = self.verdicts().iter().map(line).collect();
        lines.sort();
        lines.concat()
    }

    /// Takes over saved verdicts. An error is the number of the first bad line.
    pub fn load(&self, text: &str) -> Result<(), usize> {
        let entry = |line: &str| {
            let mut fields = line.splitn(3, '\t');
            let hash = u64::from_str_radix(fields.next()?, 16).ok()?;
            let verdict = match (fields.next()?, fields.next()?) {
                ("proved", "") => Validation::Proved,
                ("bounded", count) => Validation::ProvedToIterations(count.parse().ok()?),
                ("wrong", words) => Validation::Wrong(words.replace('\t', "\n")),
                ("open", reason) => Validation::NotProved(reason.to_owned()),
                _ => return None,
            };
            Some((hash, verdict))
        };
        let entries = (1..).zip(text.lines()).map(|(number, line)| entry(line).ok_or(number));
        self.verdicts().extend(entries.collect::<Result<Vec<_>, usize>>()?);
        Ok(())
    }
}
