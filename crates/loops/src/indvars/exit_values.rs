//! Computes the values that leave a loop without running it.
//!
//! ```text
//! for i in 0..n: %next = add %sum, 3
//! %total = phi [%next, %loop]           =>    %total = %start + 3 * n
//! ```
//!
//! The value is its term in the iteration in which the exit is taken.

use hone_analysis::LoopShape;
use hone_edit::{Limit, cfg, require};
use hone_ir::{Block, Const, Inst, Op, Value};
use smallvec::SmallVec;

use super::{CHEAP, Simplifier};
use crate::rounds::end_of;
use hone_edit::loops::{Based, Expander};

/// What closed forms may cost if the loop is then of no use.
const WORTH_A_LOOP: u32 = 24;
/// A phi with more entries is left as it is.
const MAX_ENTRIES: usize = 64;
/// A value on which more instructions depend counts as needed.
const MAX_USERS: usize = 32;

/// What a phi in an exit gets from one block of the loop, on however many edges.
#[derive(PartialEq)]
struct ExitValue {
    phi: Inst,
    from: Block,
    value: Value,
}

enum ClosedForm {
    Constant(Const),
    Computed(Expander, Based),
}

impl Simplifier<'_, '_> {
    pub(super) fn rewrite_exit_values(&mut self, shape: &LoopShape) {
        let (entries, is_all) = self.exit_values(shape);
        let forms: Vec<_> = entries.iter().map(|entry| self.closed_form(shape, entry)).collect();
        let frees_loop =
            is_all && !forms.is_empty() && forms.iter().all(Option::is_some) && !self.has_side_effects(shape);
        for (entry, form) in entries.into_iter().zip(forms) {
            let new = match form {
                None => continue,
                Some(ClosedForm::Constant(constant)) => constant.into(),
                Some(ClosedForm::Computed(expander, last)) => {
                    let budget = match () {
                        () if frees_loop => WORTH_A_LOOP,
                        () if self.is_needed_inside(shape, entry.value) => 0,
                        () => CHEAP,
                    };
                    if !expander.can_afford(self.scev(), last.offset, budget) {
                        continue;
                    }
                    expander.expand_based(self.f, self.cache, last)
                }
            };
            if self.own_exit(shape, entry.phi).is_some() {
                self.replace(entry.phi, new, "exit values");
            } else {
                self.orphans.extend(entry.value.as_inst());
                cfg::set_incoming(self.f.body, entry.phi, entry.from, new);
                self.f.count("exit values");
            }
        }
    }

    /// The values of the loop that the phis of its exits get, and whether no phi had too many to look at.
    fn exit_values(&self, shape: &LoopShape) -> (Vec<ExitValue>, bool) {
        let (body, loops) = (&*self.f.body, self.loops);
        let (mut found, mut is_all) = (Vec::new(), true);
        for phi in loops.exits(body, shape.id).into_iter().flat_map(|exit| body.phis(exit)) {
            if !self.f.within(Limit::Edges, body.operands(phi).len() <= MAX_ENTRIES) {
                is_all = false;
                continue;
            }
            let first = found.len();
            for (value, from) in body.incoming(phi) {
                let entry = ExitValue { phi, from, value };
                if !loops.is_invariant(body, shape.id, value) && !found[first..].contains(&entry) {
                    found.push(entry);
                }
            }
        }
        (found, is_all)
    }

    /// Whether the loop needs the value for a side effect, and so computes it anyway.
    fn is_needed_inside(&self, shape: &LoopShape, value: Value) -> bool {
        let (f, mut next) = (&*self.f, 0);
        let mut users: SmallVec<[Inst; 16]> = value.as_inst().into_iter().collect();
        while let Some(&inst) = users.get(next) {
            next += 1;
            if f.module.has_side_effects(f.body, inst) || users.len() > MAX_USERS {
                return true;
            }
            for user in f.body.users(inst).take(MAX_USERS) {
                if self.loops.contains(shape.id, f.body.block_of(user)) && !users.contains(&user) {
                    users.push(user);
                }
            }
        }
        false
    }

    /// The first instruction after a phi that has one entry and lies just outside the loop.
    pub(super) fn own_exit(&self, shape: &LoopShape, phi: Inst) -> Option<Inst> {
        let (body, block) = (&*self.f.body, self.f.body.block_of(phi));
        require(body.operands(phi).len() == 1 && self.loops.loop_of(block) == self.loops.parent(shape.id))?;
        body.inst_at(body.first_insertion(block)?)
    }

    fn closed_form(&mut self, shape: &LoopShape, entry: &ExitValue) -> Option<ClosedForm> {
        let (mut value, branch) = (entry.value, end_of(self.f.body, entry.from));
        if self.is_never_taken(shape, branch) {
            return Some(ClosedForm::Constant(self.f.ctx.poison(self.f.body.ty(value))));
        }
        let count =
            self.scev().exit_counts(shape.id).iter().find(|exit| exit.branch == branch).and_then(|exit| exit.exact);

        // From the second iteration on, a phi holds what it gets on the way back.
        if let Some(iv) = self.scev().as_induction_variable(value).filter(|iv| iv.of == shape.id)
            && self.loops.is_invariant(self.f.body, shape.id, iv.next)
            && count.is_some_and(|count| !self.scev().range(count, false).contains_zero())
        {
            value = iv.next;
        }
        let term = self.scev().term(value);
        let last = term.and_then(|term| match count {
            _ if self.scev().is_invariant(term, shape.id) => Some(term),
            Some(count) => self.scev().at_iteration(term, shape.id, count),
            None => {
                require(self.leaves_at_once(shape, branch))?;
                self.scev().at_number(term, shape.id, 0)
            }
        });
        let Some((term, mut last)) = term.zip(last) else {
            let iteration = self.scev().as_constant(count?)?.to_u64()?;
            return self.scev().simulated_value(shape.id, value, iteration).map(ClosedForm::Constant);
        };

        // A step that is poison does no harm until it is taken, and a step of a step none until later still.
        let first = self.scev().at_number(term, shape.id, 0)?;
        let delay = self.scev().highest_order(term, shape.id);
        let risky_count = count.filter(|&count| {
            let may_be_short = self.scev().range(count, false).min(false).limited(delay) < delay;
            may_be_short && self.scev().as_constant(count).is_none() && !self.scev().is_as_defined(term, first)
        });
        if let Some(count) = risky_count {
            let (_, step) = self.scev().as_affine(term, shape.id)?;
            let (step, count) = (self.scev().frozen(step), self.scev().resize(count, self.scev().width(step), false));
            let travelled = self.scev().mul(step, count);
            last = self.scev().add(first, travelled);
        }

        let before_loop = shape.entry(self.f.body);
        let mut expander = Expander::before(before_loop).trusting(self.scev(), value);
        if let Some((condition, _)) = self.scev().staying_condition(shape.id, branch) {
            expander = expander.trusting(self.scev(), condition);
        }
        let at = self.own_exit(shape, entry.phi).unwrap_or(before_loop);
        Some(ClosedForm::Computed(expander.moved_to(at), Based::like(self.scev(), last, value, shape.id)?))
    }

    /// Whether an exit can be taken only in the first iteration.
    fn leaves_at_once(&self, shape: &LoopShape, branch: Inst) -> bool {
        let body = &*self.f.body;
        matches!(body.op(branch), Op::CondBr | Op::Switch)
            && self.loops.is_invariant(body, shape.id, body.operand(branch, 0))
            && self.dominators.dominates(body.block_of(branch), shape.latch)
    }
}
