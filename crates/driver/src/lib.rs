//! Which passes there are, how they are put in a row, and how that runs on all workers.
//!
//! The text of `-passes=` and the default pipelines both become a tree of elements. A [`Pipeline`] cuts that into
//! [`Stage`]s with a barrier between each two, and [`run`] takes a module through them. The caller's own passes come in
//! through [`ExternalPasses`], and whatever records or checks a run through [`Observer`].

mod defaults;
mod element;
mod hooks;
mod inlining;
mod pipeline;
mod printers;
mod scheduler;
mod table;
mod tuning;

pub use hooks::{ExternalPasses, Observer, Watch};
pub use pipeline::{Action, ModuleStep, Pipeline, Stage, Step};
pub use printers::Printer;
pub use scheduler::{Error, Options, pending_attrs, run};
pub use table::pass_list;
pub use tuning::Tuning;
