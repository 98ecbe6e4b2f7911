//! Proofs that one module's functions refine another's.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use hone_prove::{ProofLimits, Side, Solver, Validation};
use rayon::prelude::*;

use crate::{Error, Module, ProofOptions};

/// z3 processes, started as threads need them.
#[derive(Default)]
pub(crate) struct Solvers(Mutex<Vec<Solver>>);

impl Solvers {
    pub fn validate(&self, source: Side<'_>, target: Side<'_>, limits: ProofLimits) -> Result<Validation, String> {
        let idle = self.0.lock().expect("no holder panics").pop();
        let mut solver = idle.map_or_else(Solver::start, Ok).map_err(|error| error.to_string())?;
        let verdict = hone_prove::validate(&mut solver, source, target, limits).map_err(|error| error.to_string())?;
        self.0.lock().expect("no holder panics").push(solver);
        Ok(verdict)
    }
}

impl Module {
    /// Judges each function that both modules define, which must be of one context. Needs `z3` on the `PATH`.
    pub fn prove_refines(
        &mut self,
        source: &mut Module,
        options: &ProofOptions,
    ) -> Result<Vec<(String, crate::Validation)>, Error> {
        if !std::sync::Arc::ptr_eq(&self.context.workers, &source.context.workers) {
            return Err(Error::new("the two modules belong to different contexts"));
        }
        source.verify()?;
        self.verify()?;
        let (before, after, solvers) = (&source.ir, &self.ir, Solvers::default());
        let side = |module, id| Some(Side { module, id, body: hone_ir::Module::body(module, id)? });
        let pair = |id| side(before, id).zip(side(after, after.lookup(before[id].name())?));
        let pairs: Vec<(Side<'_>, Side<'_>)> = before.definitions().filter_map(pair).collect();
        let done = AtomicUsize::new(0);
        let judge = |&(source, target): &(Side<'_>, Side<'_>)| {
            let verdict = solvers.validate(source, target, options.limits()).map_err(Error::new)?;
            let share = (done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / pairs.len() as f64;
            options.progress.iter().for_each(|progress| progress.tell(share));
            Ok((before.name(source.id).escape_ascii().to_string(), crate::Validation::of(verdict)))
        };
        self.context.workers.install(|| pairs.par_iter().with_max_len(1).map(judge).collect())
    }
}
