//! Merges two comparisons that are joined by `and`, `or`, their `select` forms, or `xor`.

use hone_analysis::pattern::{Logic, as_logic};
use hone_edit::{Builder, Function, require};
use hone_ir::{BinaryOp, Flags, Inst, Op, Value};

use crate::{float, icmp};

/// Two conditions to be merged just before `at`. Joined as a `select`, the second may be poison where the first decides.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub at: Inst,
    pub is_and: bool,
    pub is_select: bool,
    /// A third condition stands between the two and may decide too.
    pub is_apart: bool,
    pub first: Value,
    pub second: Value,
}

impl Pair {
    /// How many of the two conditions and their join die.
    pub fn freed(&self, f: &Function) -> u32 {
        1 + u32::from(f.body.has_one_use(self.first)) + u32::from(f.body.has_one_use(self.second))
    }

    /// Whether a value that only the second condition reads may be read whatever the first says.
    pub fn may_hoist(&self, f: &Function, value: Value) -> bool {
        !self.is_select || f.facts_at(self.at).implies_poison(value, self.first)
    }

    pub fn both_orders(&self) -> [(Value, Value); 2] {
        [(self.first, self.second), (self.second, self.first)]
    }

    pub fn join(&self, builder: &mut Builder, first: Value, second: Value) -> Value {
        let decisive = builder.function.ctx.bool(builder.ty(first), !self.is_and);
        match (self.is_select, self.is_and) {
            (true, true) => builder.select(first, second, decisive),
            (true, false) => builder.select(first, decisive, second),
            (false, is_and) => {
                builder.binary(if is_and { BinaryOp::And } else { BinaryOp::Or }, Flags::NONE, first, second)
            }
        }
    }

    fn merge(&self, f: &mut Function) -> Option<Value> {
        let is_test = |value| !matches!(f.body.op(value), Op::Leaf | Op::Phi | Op::Load(_) | Op::Select);
        require(is_test(self.first) && is_test(self.second))?;
        icmp::logic::merge(f, self).or_else(|| float::logic::merge(f, self))
    }
}

pub(crate) fn combine(f: &mut Function, inst: Inst) -> Option<Value> {
    if let Some([a, b]) = f.body.matches(inst, Op::Binary(BinaryOp::Xor)) {
        require(f.ctx.int_width(f.body.ty(inst)) == Some(1))?;
        return icmp::logic::merge_xor(f, inst, a, b).or_else(|| float::logic::merge_xor(f, inst, a, b));
    }
    let Logic { is_and, is_select, first, second } = as_logic(f.body, inst.into())?;
    let pair = Pair { at: inst, is_and, is_select, is_apart: false, first, second };
    pair.merge(f).or_else(|| merge_in_chain(f, pair, true)).or_else(|| merge_in_chain(f, pair, false))
}

/// Merges one side with a part of the other side, which is a join of the same kind.
///
/// ```llvm
/// and (and (icmp ugt %x, 3), %c), (icmp ult %x, 10)  =>  and (icmp ult (add %x, -4), 6), %c
/// ```
fn merge_in_chain(f: &mut Function, outer: Pair, chain_is_first: bool) -> Option<Value> {
    let chain = if chain_is_first { outer.first } else { outer.second };
    let inner = as_logic(f.body, chain).filter(|inner| inner.is_and == outer.is_and && f.body.has_one_use(chain))?;
    // No select shields the lone operand of a plain `and` or `or`, nor the first condition of its chain.
    let plain = outer;
    let outer = Pair { is_select: outer.is_select || inner.is_select, ..outer };
    let apart = if chain_is_first { plain } else { outer };
    let [a, b, c] = if chain_is_first {
        [inner.first, inner.second, outer.second]
    } else {
        [outer.first, inner.first, inner.second]
    };
    let (first, second) = if let Some(merged) = (Pair { first: a, second: c, is_apart: true, ..apart }).merge(f) {
        (merged, b)
    } else if chain_is_first {
        (a, Pair { first: b, second: c, ..plain }.merge(f)?)
    } else {
        (Pair { first: a, second: b, ..plain }.merge(f)?, c)
    };
    Some(outer.join(&mut f.before(outer.at), first, second))
}
