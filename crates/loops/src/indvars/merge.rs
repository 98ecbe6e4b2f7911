//! Merges induction variables that hold the same values.
//!
//! ```text
//! %i = phi i64 [0, ..], [%i + 1, ..]          %i = phi i64 [0, ..], [%i + 1, ..]
//! %j = phi i32 [0, ..], [%j + 1, ..]    =>    %j = trunc i64 %i to i32
//! ```
//!
//! Equal terms are equal values unless one is poison, so the one that stays keeps only the flags that both had.

use hone_analysis::LoopShape;
use hone_analysis::scev::InductionVariable;
use hone_edit::{Keep, Limit, require};
use hone_ir::{CastOp, Flags, Op, Position};

use super::{Simplifier, no_wrap_flag};

/// How many induction variables each one is compared with.
const MAX_KEPT: usize = 16;

impl Simplifier<'_, '_> {
    /// Keeps one of each set of induction variables that are equal, or equal in their low bits.
    pub(super) fn merge_ivs(&mut self, shape: &LoopShape) {
        let mut ivs = self.scev().induction_variables(shape.id);
        ivs.retain(|iv| self.f.body.has_uses(iv.phi));
        if ivs.len() < 2 {
            return;
        }
        ivs.sort_by_key(|iv| std::cmp::Reverse(self.f.body.ty(iv.phi).int_width()));
        let mut kept: Vec<InductionVariable> = Vec::new();
        for iv in ivs {
            if !kept.iter().take(MAX_KEPT).any(|&other| self.merge_iv(shape, iv, other).is_some()) {
                kept.push(iv);
            }
        }
        if kept.len() > MAX_KEPT + 1 {
            self.f.reach(Limit::InductionVariables);
        }
    }

    fn merge_iv(&mut self, shape: &LoopShape, old: InductionVariable, kept: InductionVariable) -> Option<()> {
        let (term, kept_term) = (self.scev().term(old.phi.into())?, self.scev().term(kept.phi.into())?);
        let (body, width) = (&*self.f.body, self.scev().width(term));
        let ty = body.ty(old.phi);
        let kept_type = body.ty(kept.phi);
        let kept_next = kept.next.as_inst()?;
        let is_narrower = ty.is_int() && kept_type.int_width().is_some_and(|wide| self.f.layout.is_legal_int(wide));
        let is_step =
            matches!(body.op(kept_next), Op::Binary(_) | Op::Gep(_)) && body.operand(kept_next, 0) == kept.phi;
        // The induction variable that stays must be poison only if the other is.
        let facts = self.f.facts();
        // An induction variable that trails another forgets the poison and the provenance of its start.
        let keeps_start = old.next == kept.next || self.scev().is_sum_with(old.next, old.phi, 0);
        let has_plain_inputs = match keeps_start {
            true => old.start == kept.start || ty.is_int() && facts.implies_poison(kept.start, old.start),
            false => ty.is_int() && facts.is_not_poison(kept.start),
        };
        let has_plain_step = is_step
            && body.operands(kept_next)[1..]
                .iter()
                .all(|&amount| amount.is_const() || body.operands(old.next).contains(&amount));
        require((ty == kept_type || is_narrower) && has_plain_inputs && has_plain_step && self.scev().evolves(term))?;
        require(self.scev().resize(kept_term, width, false) == term)?;

        let body = &mut *self.f.body;
        let is_twin = ty == kept_type
            && body.op(old.next) == body.op(kept_next)
            && body.operand(old.next, 0) == old.phi
            && body.operands(old.next)[1..] == body.operands(kept_next)[1..];
        let (own, shared) = (body.flags(kept_next), if is_twin { body.flags(old.next) } else { Flags::NONE });
        require(!own.contains(Flags::DISJOINT))?;
        let lost =
            [true, false].map(|signed| own.contains(no_wrap_flag(signed)) && !shared.contains(no_wrap_flag(signed)));
        body.set_flags(kept_next, own & shared);
        let first = self.f.body.first_insertion(shape.header)?;
        let new = self.f.at(first).cast(CastOp::Trunc, Flags::NONE, kept.phi.into(), ty);
        if let Some(old_next) = old.next.as_inst().filter(|&next| self.f.body.op(next) != Op::Phi) {
            let body = &*self.f.body;
            let is_movable = self.f.legality().can_speculate(kept_next, old_next)
                && body.operands(kept_next)[1..]
                    .iter()
                    .all(|&input| self.dominators.available_at(body, input, old_next));
            if is_movable && self.dominators.available_at(body, old.next, kept_next) {
                self.f.hoist(kept_next, Position::Before(old_next), Keep::SAME_RESULT);
            }
            if self.dominators.available_at(self.f.body, kept.next, old_next) {
                let next = self.f.before(old_next).cast(CastOp::Trunc, Flags::NONE, kept.next, ty);
                self.replace(old_next, next, "steps merged");
            }
        }
        self.replace(old.phi, new, "induction variables merged");
        self.orphans.extend(new.as_inst());
        for (signed, was_flagged) in [true, false].into_iter().zip(lost) {
            if was_flagged {
                self.strengthen(kept.next, signed);
            }
        }
        Some(())
    }
}
