//! What a run of a pipeline does beside optimizing.

use std::fmt;
use std::sync::Arc;

use crate::{Global, ProofOptions, Rules, Vectorization};

/// Options of [`Module::optimize`](crate::Module::optimize). What they record goes to the [`Report`](crate::Report).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// The peephole rules to use.
    pub rules: Rules,
    /// What the vectorizers may do.
    pub vectorization: Vectorization,
    /// Records the time in each pass.
    pub time_passes: bool,
    /// Counts what each pass does.
    pub statistics: bool,
    /// Logs each function after each pass.
    pub print_after_all: bool,
    /// Records each rewrite of these functions.
    pub explain: Option<Selection>,
    /// Records all that [`Report::to_html`](crate::Report::to_html) shows, with the history of these functions.
    pub html: Option<Selection>,
    /// Numbers and logs each run of a pass on a function or module, and leaves out those after this number.
    /// `always-inline` and the lowerings that a back end needs have no number and always run.
    pub bisect_limit: Option<u64>,
    /// Verifies the code after each pass. Broken IR is an error that names the pass.
    pub verify_each: bool,
    /// Verifies the code after each pass, and asks `z3` whether a function's change is right. A wrong one is an error.
    pub validate: Option<ProofOptions>,
    /// Is told how far the run is.
    pub progress: Option<Progress>,
}

/// Some of the functions of a module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Selection {
    /// Every function.
    All,
    /// These functions.
    Only(Vec<Global>),
}

/// A listener for how far a long piece of work is.
#[derive(Clone)]
pub struct Progress(Arc<dyn Fn(f64) + Send + Sync>);

impl Progress {
    /// `listen` gets an estimate from 0 to 1. It is called often, from any worker, and not always in order.
    pub fn new(listen: impl Fn(f64) + Send + Sync + 'static) -> Progress {
        Progress(Arc::new(listen))
    }

    pub(crate) fn listener(&self) -> &(dyn Fn(f64) + Sync) {
        &*self.0
    }

    pub(crate) fn tell(&self, fraction: f64) {
        (self.0)(fraction)
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Progress").finish_non_exhaustive()
    }
}
