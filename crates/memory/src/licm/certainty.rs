//! Which instructions are sure to run in the first round of a loop.

use hone_ir::{AttrKind, Block, Op, Set, Value};
use hone_simplify::Simplifier;

use super::Mover;

/// Follows the blocks of a loop in reverse post-order.
pub struct FirstRound {
    /// The blocks to which the ones so far may lead.
    ahead: Set<Block>,
    /// Whether a path through the blocks so far may leave the loop, start another round or stop.
    pub may_have_ended: bool,
}

impl FirstRound {
    pub fn new(header: Block) -> FirstRound {
        FirstRound { ahead: Set::from_iter([header]), may_have_ended: false }
    }

    /// Says whether every path comes to the block.
    pub fn enter(&mut self, block: Block) -> bool {
        !self.may_have_ended && self.ahead.remove(&block) && self.ahead.is_empty()
    }
}

impl Mover<'_, '_> {
    pub(super) fn leave(&self, round: &mut FirstRound, block: Block) {
        if round.may_have_ended {
            return;
        }
        let (body, order) = (&*self.f.body, &self.aliases.order);
        let inner_loops_end = self.f.attrs().has(AttrKind::WillReturn)
            || self.f.attrs().has(AttrKind::MustProgress)
                && !self.effects.is_observable
                && !self.loops.has_irreducible_cycle();
        for next in body.successors(block) {
            if !self.loops.contains(self.of, next) {
                round.may_have_ended |= self.first_target(block).is_none_or(|first| first == next);
            } else if order.rank(next) > order.rank(block) {
                round.ahead.insert(next);
            } else {
                round.may_have_ended |=
                    next == self.blocks[0] || !inner_loops_end || self.loops.has_irreducible_cycle();
            }
        }
    }

    /// Where a block's branch goes in the first round, if the start values of the header's phis decide that.
    fn first_target(&self, block: Block) -> Option<Block> {
        let body = &*self.f.body;
        let (mut condition, if_true, if_false) = body.as_cond_br(body.terminator(block)?)?;
        let at_start = |value: Value| match value.as_inst() {
            Some(phi) if body.op(phi) == Op::Phi && body.block_of(phi) == self.blocks[0] => {
                body.incoming_value(phi, body.block_of(self.entry))
            }
            _ => self.is_invariant(value).then_some(value),
        };
        if let (Op::ICmp(_) | Op::FCmp(_), &[a, b]) = body.def(condition) {
            let operands = [at_start(a)?, at_start(b)?];
            condition = Simplifier::new(self.f, self.entry).with_operands(condition.as_inst()?, &operands)?;
        }
        match condition {
            Value::TRUE => Some(if_true),
            Value::FALSE => Some(if_false),
            _ => None,
        }
    }
}
