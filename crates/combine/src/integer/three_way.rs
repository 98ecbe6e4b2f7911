//! Trees that depend only on how two values compare: they are evaluated for less, equal and greater.

use std::cmp::Ordering;

use hone_analysis::pattern::as_icmp;
use hone_edit::Function;
use hone_ir::{ApInt, BinaryOp, CastOp, Const, Flags, Inst, IntPredicate, Intrinsic, Op, Value};
use hone_simplify::{Expr, Simplifier};
use smallvec::SmallVec;

const MAX_DEPTH: u32 = 4;
const ORDERINGS: [Ordering; 3] = [Ordering::Less, Ordering::Equal, Ordering::Greater];

struct Order<'s> {
    s: Simplifier<'s>,
    left: Value,
    right: Value,
    signed: Option<bool>,
    comparisons: u32,
}

/// The operands of the comparisons that a tree of selects, extensions and sums starts from.
fn compared(s: &Simplifier<'_>, value: Value, depth: u32, found: &mut SmallVec<[(Value, Value); 4]>) -> Option<()> {
    match s.body.def(value) {
        _ if value.is_const() => {}
        (Op::ICmp(_), &[a, b]) if depth > 0 => found.push((a, b)),
        (Op::Call(_), &[a, b, _]) if matches!(s.body.intrinsic(value)?, Intrinsic::Scmp | Intrinsic::Ucmp) => {
            found.push((a, b))
        }
        (
            Op::Select
            | Op::ICmp(_)
            | Op::Cast(CastOp::ZExt | CastOp::SExt)
            | Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Or),
            operands,
        ) if depth < MAX_DEPTH => {
            operands.iter().try_for_each(|&operand| compared(s, operand, depth + 1, found))?;
        }
        _ => return None,
    }
    Some(())
}

impl Order<'_> {
    /// The predicate that a comparison applies to `left` and `right`. A bound may be off by one.
    fn predicate(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Option<IntPredicate> {
        self.comparisons += 1;
        if !predicate.is_equality() && *self.signed.get_or_insert(predicate.is_signed()) != predicate.is_signed() {
            return None;
        }
        if (a, b) == (self.left, self.right) || (b, a) == (self.left, self.right) {
            return Some(if a == self.left { predicate } else { predicate.swapped() });
        }
        let (bound, right) = (self.s.ctx.as_int(b)?, self.s.ctx.as_int(self.right)?);
        let next = if predicate.is_less() { right.plus_one() } else { right.minus_one() };
        (a == self.left && predicate.is_strict() && next == bound && predicate.evaluate(&right, &bound))
            .then(|| predicate.non_strict())
    }

    fn outcomes(&mut self, value: Value, depth: u32) -> Option<[Const; 3]> {
        let (s, ty) = (self.s, self.s.body.ty(value));
        if let Some(constant) = value.as_const() {
            return Some([constant; 3]);
        }
        if let Some((predicate, a, b)) = as_icmp(s.body, value).filter(|_| depth > 0) {
            let predicate = self.predicate(predicate, a, b)?;
            return Some(ORDERINGS.map(|ordering| s.ctx.bool(ty, predicate.holds_for(ordering))));
        }
        let e = Expr::of(s.body, value.as_inst()?);
        if let Some(intrinsic) = e.intrinsic {
            let less = self.predicate(
                IntPredicate::Ult.with_signedness(intrinsic == Intrinsic::Scmp),
                e.operands[0],
                e.operands[1],
            )?;
            let sign = if less.is_less() { 1 } else { -1 };
            return less.is_strict().then(|| ORDERINGS.map(|ordering| s.ctx.sint(ty, sign * ordering as i64)));
        }
        let operands: SmallVec<[[Const; 3]; 3]> =
            e.operands.iter().map(|&operand| self.outcomes(operand, depth + 1)).collect::<Option<_>>()?;
        let at = |case: usize| {
            s.folder.fold(
                e.op,
                ty,
                Flags::NONE,
                &operands.iter().map(|cases| cases[case]).collect::<SmallVec<[Const; 3]>>(),
            )
        };
        Some([at(0)?, at(1)?, at(2)?])
    }
}

pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (s, ty, ctx) = (Simplifier::new(f, inst), f.body.ty(inst), f.ctx);
    let mut pairs = SmallVec::new();
    compared(&s, inst.into(), 0, &mut pairs).and(ctx.int_width(ty))?;
    let (left, right, signed, outcomes) = pairs.into_iter().find_map(|(left, right)| {
        let mut order = Order { s, left, right, signed: None, comparisons: 0 };
        let outcomes = order.outcomes(inst.into(), 0)?.map(|constant| ctx.as_int_or_poison(constant));
        let fits = order.comparisons > 1 && s.body.ty(left).is_vector() == ty.is_vector();
        Some((left, right, order.signed?, outcomes.into_iter().collect::<Option<SmallVec<[ApInt; 3]>>>()?))
            .filter(|_| fits)
    })?;
    if outcomes[0].width() == 1 {
        let set = [4, 1, 2].into_iter().zip(&outcomes).map(|(bit, holds)| if holds.is_one() { bit } else { 0 }).sum();
        return Some(match IntPredicate::from_outcomes(set, signed) {
            Some(predicate) => f.before(inst).icmp(predicate, left, right),
            None => ctx.bool(ty, set != 0).into(),
        });
    }
    ctx.int_width(f.body.ty(left))?;
    let operands = match [0, 1, 2].map(|case| outcomes[case].to_i64()) {
        [Some(-1), Some(0), Some(1)] => [left, right],
        [Some(1), Some(0), Some(-1)] => [right, left],
        _ => return None,
    };
    Some(f.before(inst).intrinsic(if signed { Intrinsic::Scmp } else { Intrinsic::Ucmp }, ty, Flags::NONE, &operands))
}
