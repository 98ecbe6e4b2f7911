//! Checks that a module is well formed, function bodies in parallel.

mod flow;

use hone_ir::{Body, GlobalId, Inst, Md, Module};
use rayon::prelude::*;

/// A broken rule, and where it is broken.
#[derive(Debug)]
pub struct Failure {
    pub rule: String,
    pub global: Option<GlobalId>,
    pub inst: Option<Inst>,
    /// Null if the rule is not about a node.
    pub node: Md,
}

type Checked<T = ()> = Result<T, Box<Failure>>;

#[cold]
fn fail<T>(rule: impl Into<String>) -> Checked<T> {
    Err(Box::new(Failure { rule: rule.into(), global: None, inst: None, node: Md::NULL }))
}

#[inline]
fn require(holds: bool, rule: &str) -> Checked {
    if holds { Ok(()) } else { fail(rule) }
}

/// Adds a place to a failure that has none of that kind yet.
trait Locate {
    fn at(self, inst: Inst) -> Self;
    fn within(self, global: GlobalId) -> Self;
}

impl<T> Locate for Checked<T> {
    #[inline]
    fn at(mut self, inst: Inst) -> Self {
        if let Err(failure) = &mut self {
            failure.inst.get_or_insert(inst);
        }
        self
    }

    fn within(mut self, global: GlobalId) -> Self {
        if let Err(failure) = &mut self {
            failure.global.get_or_insert(global);
        }
        self
    }
}

/// Reports the first failure in module order.
pub fn verify(module: &Module) -> Result<(), Box<Failure>> {
    let bodies: Vec<(GlobalId, &Body)> =
        module.globals().iter().filter_map(|&id| Some((id, module.body(id)?))).collect();
    bodies.par_iter().find_map_first(|&(id, body)| flow::check(module, id, body).within(id).err()).map_or(Ok(()), Err)
}
