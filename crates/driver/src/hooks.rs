//! How the caller takes part in a run.

use hone_edit::{Function, Watcher};
use hone_ir::{GlobalId, Module, Origins};

use crate::{ModuleStep, Printer, Step};

/// The function passes that are not in the table.
pub trait ExternalPasses: Sync {
    /// Runs the one that was [added](crate::Pipeline::add_external) with this number.
    fn run(&self, number: usize, f: &mut Function<'_>) -> Result<(), String>;
}

/// Records or checks what passes do. Its `&mut` methods are called in an order that depends only on the module.
pub trait Observer: Sync {
    /// What a [`Watch`] has to tell.
    type Findings: Send;

    /// Whether it may leave passes out.
    fn is_bisecting(&self) -> bool;

    /// Sets numbers aside for `count` runs of passes, and says how many came before.
    fn number_runs(&mut self, count: u64) -> u64;

    /// Starts to watch a function go through the passes between two barriers.
    fn watch(&self, module: &Module, id: GlobalId, runs_before: u64) -> impl Watch<Findings = Self::Findings>;

    /// Takes the findings on a function, and where its values came from if it was compacted.
    fn absorb(&mut self, id: GlobalId, findings: Self::Findings, origins: Option<&Origins>);

    /// Is called when every function is through these steps.
    fn after_steps(&self, steps: &[Step], module: &Module) -> Result<(), String>;

    /// Shows the module as it is at a barrier.
    fn print(&mut self, printer: Printer, module: &Module);

    /// Runs a module pass, or leaves it out.
    fn run_module_pass(&mut self, step: &ModuleStep, module: &mut Module) -> Result<(), String>;
}

/// Follows one function on one worker.
pub trait Watch {
    type Findings;

    /// Who is told of each peephole rewrite.
    fn watcher(&self) -> Option<&dyn Watcher>;

    /// Whether a step may run. It is asked once of each step, also of one that will be skipped anyway.
    fn admits(&self, step: &Step) -> bool;

    /// Calls `run`, which runs the step.
    fn around(
        &self,
        step: &Step,
        f: &mut Function<'_>,
        run: impl FnOnce(&mut Function<'_>) -> Result<(), String>,
    ) -> Result<(), String>;

    fn finish(self) -> Self::Findings;
}
