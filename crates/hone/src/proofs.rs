//! Proofs that one module's functions refine another's.

use std::sync::atomic::{AtomicUsize, Ordering};

use hone_ir::parallel;
use hone_prove::{Side, Solvers};

use crate::error::require;
use crate::{ErrorKind, Module, ProofOptions, Result, Validation};

/// Whether `target` refines `source`. An error means that the solver failed.
pub(crate) fn judge(
    solvers: &Solvers,
    source: Side<'_>,
    target: Side<'_>,
    options: &ProofOptions,
) -> Result<Validation, String> {
    let verdict = solvers.with(|solver| hone_prove::validate(solver, source, target, options.limits()));
    verdict.map(Validation::of).map_err(|error| error.to_string())
}

impl Module {
    /// Judges each function that both modules define under one name, which the result has without `@`. The modules
    /// must be of one context. Needs `z3` on the `PATH`.
    pub fn prove_refines(&mut self, source: &mut Module, options: &ProofOptions) -> Result<Vec<(String, Validation)>> {
        require!(Handle: self.context.stamp == source.context.stamp, "the two modules belong to different contexts");
        source.verify()?;
        self.verify()?;
        let (before, after, solvers) = (&source.ir, &self.ir, Solvers::default());
        let side = |module, id| Some(Side { module, id, body: hone_ir::Module::body(module, id)? });
        let pair = |id| side(before, id).zip(side(after, after.lookup(before[id].name())?));
        let pairs: Vec<(Side<'_>, Side<'_>)> = before.definitions().filter_map(pair).collect();
        let done = AtomicUsize::new(0);
        let judge_pair = |&(source, target): &(Side<'_>, Side<'_>)| {
            let verdict = judge(&solvers, source, target, options).map_err(|why| ErrorKind::Tool.error(why))?;
            let share = (done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / pairs.len() as f64;
            options.progress.iter().for_each(|progress| progress.tell(share));
            Ok((before.name(source.id).escape_ascii().to_string(), verdict))
        };
        // One proof may take as long as all the others, so no thread reserves more than one.
        let mut verdicts = vec![None; pairs.len()];
        let jobs = Vec::from_iter(pairs.iter().zip(&mut verdicts));
        self.context.workers.install(|| parallel::queue(jobs, |(pair, verdict)| *verdict = Some(judge_pair(pair))));
        verdicts.into_iter().flatten().collect()
    }
}
