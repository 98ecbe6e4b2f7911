//! `indvars`: simplifies induction variables (IVs) and what depends on them. It leaves the edges of the CFG as they
//! are.
//!
//! ```text
//! for (i32 i = 0; i < n; i++)           for (i64 i = 0; i != sext n; i++)
//!   a[sext i] = 0                 =>      a[i] = 0
//! last = i                              last = n
//! ```
//!
//! Scalar evolution gives each value as a term of the iteration's number, and each exit its count. A value equals its
//! term unless it is poison, so one that is computed from the term may stand for it. Each step opens with its own case.

mod exit_values;
mod exits;
mod float;
mod merge;
mod test_replacement;
mod users;
mod widen;

use hone_analysis::scev::{ScalarEvolution, ScevCache};
use hone_analysis::{Dominators, LoopInfo, LoopShape};
use hone_edit::{Function, Keep};
use hone_ir::{Flags, Inst, Op, Value};

use crate::{rounds, truth};

/// So many instructions may be spent on a value that the loop then need not compute.
const CHEAP: u32 = 4;

struct Simplifier<'e, 'a> {
    f: &'e mut Function<'a>,
    loops: &'e LoopInfo,
    dominators: &'e Dominators,
    cache: &'e ScevCache,
    /// What may have lost its last use. Terms name instructions, so they are erased only between steps.
    orphans: Vec<Inst>,
}

pub fn indvars(f: &mut Function<'_>) {
    rounds::inside_out(f, |f, shapes| {
        let cache = &f.scev_cache();
        let mut simplifier =
            Simplifier { f, loops: &cache.loops, dominators: &cache.dominators, cache, orphans: Vec::new() };
        let steps = [
            Simplifier::convert_float_ivs,
            Simplifier::simplify_users,
            Simplifier::rewrite_exit_values,
            Simplifier::widen_ivs,
            Simplifier::merge_ivs,
            Simplifier::predicate_exits,
            Simplifier::rewrite_exit_tests,
        ];
        for step in steps {
            for shape in shapes {
                step(&mut simplifier, shape);
            }
            simplifier.sweep();
        }
    });
}

impl Simplifier<'_, '_> {
    #[inline]
    fn scev(&self) -> ScalarEvolution<'_> {
        self.f.scev(self.cache)
    }

    fn replace(&mut self, inst: Inst, new: Value, event: &str) {
        let body = &mut *self.f.body;
        if new.as_inst().is_some_and(|new| new > inst) && body.name(new).is_empty() {
            body.take_name(new, inst);
        }
        body.replace_all_uses(inst, new);
        self.orphans.push(inst);
        self.f.count(event);
    }

    fn set_condition(&mut self, branch: Inst, new: Value) {
        self.orphans.extend(self.f.body.operand(branch, 0).as_inst());
        self.f.change_operand(branch, 0, new, Keep::SAME_RUNS);
    }

    /// The instructions of the loop itself, without those of inner loops.
    fn own_insts(&self, shape: &LoopShape) -> Vec<Inst> {
        let blocks = self.loops.blocks(shape.id).iter().filter(|&&block| self.loops.loop_of(block) == Some(shape.id));
        blocks.flat_map(|&block| self.f.body.insts(block)).collect()
    }

    /// Whether a branch out of the loop has a constant condition that stays in it.
    fn is_never_taken(&self, shape: &LoopShape, branch: Inst) -> bool {
        self.scev().staying_condition(shape.id, branch).is_some_and(|(condition, stays)| condition == truth(stays))
    }

    /// Replaces an instruction by a constant or by one of its operands, if the simplifier finds one.
    fn simplify_locally(&mut self, inst: Inst, event: &str) -> bool {
        let body = &*self.f.body;
        // A phi with one entry keeps a loop in LCSSA form.
        let is_local = |new: &Value| new.is_const() || body.op(inst) != Op::Phi && body.operands(inst).contains(new);
        let simpler = body.has_uses(inst).then(|| hone_simplify::Simplifier::new(self.f, inst).instruction(inst));
        let Some(new) = simpler.flatten().filter(is_local) else { return false };
        self.replace(inst, new, event);
        true
    }

    fn has_side_effects(&self, shape: &LoopShape) -> bool {
        let f = &*self.f;
        self.loops.insts(f.body, shape.id).any(|inst| f.module.has_side_effects(f.body, inst))
    }

    /// Erases the orphans that are unused.
    fn sweep(&mut self) {
        if self.orphans.is_empty() {
            return;
        }
        self.cache.forget();
        let f = &mut *self.f;
        while let Some(inst) = self.orphans.pop() {
            let is_plain = |member| matches!(f.body.op(member), Op::Phi | Op::Binary(_) | Op::Gep(_) | Op::Cast(_));
            let Some(unused) = f.closed_group(inst, |member| is_plain(member) || f.is_dead(member)) else { continue };
            for &inst in unused.iter().rev() {
                self.orphans.extend(f.body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
                hone_edit::cfg::abandon_uses(f.body, inst);
                f.erase(inst);
            }
        }
    }
}

fn no_wrap_flag(signed: bool) -> Flags {
    if signed { Flags::NSW } else { Flags::NUW }
}
