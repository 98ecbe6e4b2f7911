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
    /// Warns of each added rule that never fires, and says what stood in its way.
    pub warn_of_idle_rules: bool,
    /// Logs the code after each pass.
    pub print_after_all: bool,
    /// Logs the code at other times.
    pub dumps: Dumps,
    /// Records what the inliner, the loop passes and some others say of the code.
    pub remarks: bool,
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
    /// For `hone-prove rewrites`. It is no part of the API.
    #[doc(hidden)]
    #[cfg(feature = "proofs")]
    pub census: Option<Arc<crate::unstable::Census>>,
}

/// When code goes to the [log](crate::Report::log): a function for a function pass, and else the module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Dumps {
    /// Before each pass.
    pub before_all: bool,
    /// Before the passes with these names.
    pub before: Vec<String>,
    /// After the passes with these names.
    pub after: Vec<String>,
    /// After each pass that has changed it.
    pub changes: Option<Changes>,
    /// With `changes`, leaves out the input and the line for each pass that has changed nothing.
    pub quiet: bool,
    /// If there are any, only the functions with these names are shown.
    pub functions: Vec<String>,
}

/// How changed code is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Changes {
    /// As it is now.
    Whole,
    /// With `-` before each line that went and `+` before each that came.
    Difference,
    /// Likewise, in the colours of a terminal.
    ColouredDifference,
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

    #[cfg(feature = "proofs")]
    pub(crate) fn tell(&self, fraction: f64) {
        (self.0)(fraction)
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Progress").finish_non_exhaustive()
    }
}
