//! Trees that depend only on how two values compare: they are evaluated for less, equal and greater.
//!
//! ```llvm
//! sub (zext (icmp sgt %x, %y)), (zext (icmp slt %x, %y))  =>  scmp(%x, %y)
//! select (icmp eq %x, %y), true, (icmp ult %x, %y)        =>  icmp ule %x, %y
//! ```

use std::cmp::Ordering;

use hone_analysis::pattern::as_icmp;
use hone_edit::{Function, require};
use hone_ir::{ApInt, BinaryOp, CastOp, Const, Flags, Inst, IntPredicate, Intrinsic, Op, Value};
use hone_simplify::{Expr, Simplifier};
use smallvec::SmallVec;

use crate::icmp::logic::build_outcomes;

/// How far below the root the comparisons may be.
const MAX_DEPTH: u32 = 4;
const ORDERINGS: [Ordering; 3] = [Ordering::Less, Ordering::Equal, Ordering::Greater];

struct Order<'s> {
    s: Simplifier<'s>,
    left: Value,
    right: Value,
    /// Unknown while only equalities have been met.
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
        require(a == self.left && predicate.is_strict() && next == bound && predicate.evaluate(&right, &bound))?;
        Some(predicate.non_strict())
    }

    /// What the value is for each of the [`ORDERINGS`].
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
            let less = IntPredicate::Ult.with_signedness(intrinsic == Intrinsic::Scmp);
            let less = self.predicate(less, e.operands[0], e.operands[1])?;
            let sign = if less.is_less() { 1 } else { -1 };
            return less.is_strict().then(|| ORDERINGS.map(|ordering| s.ctx.sint(ty, sign * ordering as i64)));
        }
        let operands: SmallVec<[[Const; 3]; 3]> =
            e.operands.iter().map(|&operand| self.outcomes(operand, depth + 1)).collect::<Option<_>>()?;
        let at = |case: usize| {
            let constants: SmallVec<[Const; 3]> = operands.iter().map(|cases| cases[case]).collect();
            s.folder.fold(e.op, ty, Flags::NONE, &constants)
        };
        Some([at(0)?, at(1)?, at(2)?])
    }
}

pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let s = Simplifier::new(f, inst);
    let (ctx, ty) = (f.ctx, f.body.ty(inst));
    let mut pairs = SmallVec::new();
    compared(&s, inst.into(), 0, &mut pairs)?;
    require(ctx.int_width(ty).is_some())?;
    let (left, right, signed, outcomes) = pairs.into_iter().find_map(|(left, right)| {
        let mut order = Order { s, left, right, signed: None, comparisons: 0 };
        let outcomes = order.outcomes(inst.into(), 0)?.map(|constant| ctx.as_int_or_poison(constant));
        require(order.comparisons > 1 && s.body.ty(left).is_vector() == ty.is_vector())?;
        let outcomes: SmallVec<[ApInt; 3]> = outcomes.into_iter().collect::<Option<_>>()?;
        Some((left, right, order.signed?, outcomes))
    })?;
    if outcomes[0].width() == 1 {
        let cases = [IntPredicate::Ult, IntPredicate::Eq, IntPredicate::Ugt].into_iter().zip(&outcomes);
        let set = cases.filter(|(_, holds)| holds.is_one()).map(|(case, _)| case.outcomes()).sum();
        return Some(build_outcomes(f, inst, set, signed, left, right));
    }
    require(ctx.int_width(f.body.ty(left)).is_some())?;
    let operands = match [0, 1, 2].map(|case| outcomes[case].to_i64()) {
        [Some(-1), Some(0), Some(1)] => [left, right],
        [Some(1), Some(0), Some(-1)] => [right, left],
        _ => return None,
    };
    Some(f.before(inst).intrinsic(if signed { Intrinsic::Scmp } else { Intrinsic::Ucmp }, ty, Flags::NONE, &operands))
}
