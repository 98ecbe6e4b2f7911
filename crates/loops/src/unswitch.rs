//! `simple-loop-unswitch`: decides before a loop what does not change in it.
//!
//! ```text
//! trivial:     loop { if %c { break }; work }    =>    if !%c { loop { work } }
//! nontrivial:  loop { a; if %c { b } }           =>    if freeze %c { loop { a; b } } else { loop { a } }
//! ```
//!
//! The condition has one value in all iterations. It is frozen where the loop might not have branched on it, since a
//! branch on poison is undefined. [`hoist`] does the first kind and [`split`] the second.

mod hoist;
mod split;

use hone_analysis::conditions::conjuncts;
use hone_analysis::{LoopInfo, LoopShape};
use hone_edit::{Function, Parameter, Parameters, Run};
use hone_ir::{BinaryOp, Block, Flags, Inst, Value};
use smallvec::SmallVec;

use crate::rounds;
use crate::truth;

/// How much code may be copied to unswitch one branch, beyond what either loop then does without.
const MAX_DUPLICATED: u64 = 50;
/// How many times in all the loops of a function are gone through for branches to unswitch by copying.
const MAX_SWEEPS: u64 = 3;

#[derive(Clone, Copy)]
pub struct Options {
    trivial: bool,
    nontrivial: bool,
}

pub const PARAMETERS: Parameters<Options> = Parameters {
    defaults: || Options { trivial: true, nontrivial: false },
    list: &[
        Parameter::Switch("trivial", |options| &mut options.trivial),
        Parameter::Switch("nontrivial", |options| &mut options.nontrivial),
    ],
    build: |options| Run::function(move |f| loop_unswitch(f, &options)),
};

pub fn loop_unswitch(f: &mut Function<'_>, options: &Options) {
    if options.trivial {
        rounds::inside_out(f, |f, shapes| {
            let loops = f.loops();
            shapes.iter().for_each(|&shape| hoist::hoist_exits(f, &loops, shape));
        });
    }
    if !options.nontrivial || f.wants_small_code() {
        return;
    }
    for sweep in 0..MAX_SWEEPS {
        if !hone_edit::loops::prepare(f) || !split::split_loops(f, MAX_DUPLICATED >> sweep) {
            return;
        }
    }
}

/// The invariant parts of a condition that has `outcome` only if they all have theirs, and whether that is all of it.
fn invariant_parts(
    f: &Function<'_>,
    loops: &LoopInfo,
    shape: LoopShape,
    condition: Value,
    outcome: bool,
) -> (SmallVec<[(Value, bool); 4]>, bool) {
    let is_invariant = |value: Value| !value.is_const() && loops.is_invariant(f.body, shape.id, value);
    if is_invariant(condition) {
        return (SmallVec::from_slice(&[(condition, outcome)]), true);
    }
    let mut parts = conjuncts(f.body, condition, outcome);
    parts.retain(|part| is_invariant(part.0));
    (parts, false)
}

/// Whether all the parts have their outcomes, computed before `at`. It is never poison.
fn all_hold(f: &mut Function<'_>, at: Inst, parts: &[(Value, bool)]) -> Value {
    let tests = parts.iter().map(|&(part, outcome)| {
        let part = if f.facts_at(at).is_well_defined(part) { part } else { f.before(at).freeze(part) };
        if outcome { part } else { f.before(at).not(part) }
    });
    let tests: SmallVec<[Value; 4]> = tests.collect();
    tests.into_iter().reduce(|a, b| f.before(at).binary(BinaryOp::And, Flags::NONE, a, b)).unwrap_or(Value::TRUE)
}

/// Replaces conditions by their outcomes in some blocks. Their use lists may be much longer than the blocks.
fn assume_in(f: &mut Function<'_>, blocks: impl Iterator<Item = Block>, parts: &[(Value, bool)]) {
    for inst in blocks.flat_map(|block| f.body.insts(block)).collect::<Vec<_>>() {
        for index in 0..f.body.operands(inst).len() {
            if let Some(part) = parts.iter().find(|part| part.0 == f.body.operand(inst, index)) {
                f.body.replace_operand(inst, index, truth(part.1));
            }
        }
    }
}
