//! What a value is where two others are known to be equal.

use hone_analysis::pattern::{as_icmp, as_logic};
use hone_edit::require;
use hone_ir::{AttrList, BinaryOp, CastOp, Const, Flags, Inst, IntPredicate, Intrinsic, Op, Value};
use smallvec::SmallVec;

use crate::{Expr, Simplifier};

/// How far below a value one of two equal values is looked for.
const MAX_DEPTH: u32 = 4;

/// `from` may be read as `to`. Neither is poison.
#[derive(Clone, Copy)]
pub struct Equality {
    pub from: Value,
    pub to: Value,
}

/// The equalities that hold where a condition has an outcome. Equal pointers may differ in provenance, so only null
/// replaces a pointer.
pub fn equalities(s: &Simplifier<'_>, condition: Value, outcome: bool) -> SmallVec<[Equality; 4]> {
    let mut found = SmallVec::<[Equality; 4]>::new();
    let parts =
        as_logic(s.body, condition).filter(|logic| logic.is_and == outcome).map(|logic| [logic.first, logic.second]);
    let conditions = [condition].into_iter().chain(parts.into_iter().flatten());
    for condition in conditions.filter(|condition| !condition.is_const()) {
        found.push(Equality { from: condition, to: s.ctx.bool(s.body.ty(condition), outcome).into() });
        if let Some([from]) = s.body.matches(condition, Op::Cast(CastOp::Trunc))
            && s.body.flags(condition).intersects(Flags::NO_WRAP)
            && !from.is_const()
        {
            let one = if s.body.flags(condition).contains(Flags::NUW) { 1 } else { -1 };
            let to = s.ctx.sint(s.body.ty(from), if outcome { one } else { 0 }).into();
            found.push(Equality { from, to });
        }
        let Some((predicate, a, b)) = as_icmp(s.body, condition) else { continue };
        let usable = |&(from, to): &(Value, Value)| {
            let has_gaps = to.as_const().is_some_and(|constant| s.ctx.contains_undef(constant));
            !from.is_const() && !has_gaps && (s.ctx.int_width(s.body.ty(to)).is_some() || s.ctx.is_zero(to))
        };
        if predicate.inverse_if(!outcome) == IntPredicate::Eq {
            found.extend([(a, b), (b, a)].into_iter().filter(usable).map(|(from, to)| Equality { from, to }));
            let settles_both = match s.body.op(a) {
                Op::Binary(BinaryOp::Or) => s.ctx.is_zero(b),
                Op::Binary(BinaryOp::And) => s.ctx.is_all_ones(b),
                _ => false,
            };
            let parts = s.body.operands(a).iter().filter(|part| settles_both && !part.is_const());
            found.extend(parts.map(|&from| Equality { from, to: b }));
        }
    }
    // A value whose one use is the test cannot be found under anything else.
    found.retain(|equality| !s.body.has_one_use(equality.from));
    found
}

/// Whether an instruction depends on its operands alone, and each lane on the same lane of theirs.
pub fn is_lane_wise(s: &Simplifier<'_>, inst: Inst, is_vector: bool) -> bool {
    use Intrinsic::*;
    match s.body.op(inst) {
        Op::Cast(CastOp::BitCast) | Op::ExtractValue(_) | Op::ExtractElement | Op::InsertElement => !is_vector,
        Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::Select | Op::Gep(_) => true,
        Op::Call(_) => s.body.intrinsic(inst).is_some_and(|called| {
            matches!(called, Abs | Ctlz | Cttz | Ctpop | Bswap | Bitreverse | Fshl | Fshr)
                || matches!(called, Smin | Smax | Umin | Umax | Ucmp | Scmp | UaddSat | SaddSat | UsubSat | SsubSat)
                || matches!(called, UaddWithOverflow | UsubWithOverflow | UmulWithOverflow)
                || matches!(called, SaddWithOverflow | SsubWithOverflow | SmulWithOverflow)
        }),
        _ => false,
    }
}

impl Equality {
    /// The operands of `value` after `replace`, if any of them changes.
    fn operands(
        self,
        s: &Simplifier<'_>,
        value: Value,
        mut replace: impl FnMut(Value) -> Option<Value>,
    ) -> Option<(Inst, SmallVec<[Value; 4]>)> {
        let inst = value.as_inst().filter(|&inst| is_lane_wise(s, inst, s.body.ty(self.from).is_vector()))?;
        let old = s.body.operands(inst);
        let mut new: Option<SmallVec<[Value; 4]>> = None;
        for (index, &operand) in old.iter().enumerate().filter(|(_, operand)| !operand.is_const()) {
            if let Some(equal) = replace(operand).filter(|&equal| equal != operand) {
                new.get_or_insert_with(|| SmallVec::from_slice(old))[index] = equal;
            }
        }
        let new = new?;
        require(!new.iter().any(|&operand| s.ctx.is_undef(operand)))?;
        Some((inst, new))
    }

    /// Something that may replace `value` there: it may be more defined.
    pub fn refined(self, s: &Simplifier<'_>, value: Value, depth: u32) -> Option<Value> {
        if value == self.from || depth == MAX_DEPTH {
            return (value == self.from).then_some(self.to);
        }
        let (inst, operands) = self.operands(s, value, |operand| self.refined(s, operand, depth + 1))?;
        s.deeper()?.with_operands(inst, &operands)
    }

    /// Something that `value` may replace there. That may need some instructions to lose their flags: `stripped`
    /// collects them.
    pub(super) fn exact(
        self,
        s: &Simplifier<'_>,
        value: Value,
        depth: u32,
        stripped: &mut SmallVec<[Inst; 4]>,
    ) -> Option<Value> {
        use BinaryOp::*;
        if value == self.from || depth == MAX_DEPTH {
            return (value == self.from).then_some(self.to);
        }
        let (inst, operands) = self.operands(s, value, |operand| self.exact(s, operand, depth + 1, stripped))?;
        let (ctx, e) = (s.ctx, Expr::of(s.body, inst));
        let constants: Option<SmallVec<[Const; 4]>> = operands.iter().map(|operand| operand.as_const()).collect();
        if let Some(constants) = constants {
            return fold_exactly(s, inst, &constants, stripped).map(Value::from);
        }
        // The simplifier may give what is more defined, so only these few laws are used.
        let is_sound = || s.facts.implies_poison(value, self.from);
        match (e.op, &operands[..]) {
            (Op::Gep(_), &[base, index]) if ctx.is_zero(index) && s.body.ty(base) == e.ty => Some(base),
            (Op::Binary(Add | Or | Xor), &[zero, x])
            | (Op::Binary(Add | Or | Xor | Sub | Shl | LShr | AShr), &[x, zero])
                if ctx.is_zero(zero) =>
            {
                Some(x)
            }
            (Op::Binary(Mul), &[one, x]) | (Op::Binary(Mul | UDiv), &[x, one])
                if ctx.is_one(one) && ctx.int_width(e.ty) != Some(1) =>
            {
                Some(x)
            }
            (Op::Binary(And), &[ones, x] | &[x, ones]) if ctx.is_all_ones(ones) => Some(x),
            (Op::Binary(And | Or), &[x, y]) if x == y => {
                if !e.flags.is_empty() {
                    stripped.push(inst);
                }
                Some(x)
            }
            (Op::Binary(Sub | Xor), &[x, y]) if x == y && x == self.to => Some(ctx.zero(e.ty).into()),
            (Op::Binary(And | Mul), &[zero, _] | &[_, zero]) if ctx.is_zero(zero) && is_sound() => Some(zero),
            (Op::Binary(Or), &[ones, _] | &[_, ones]) if ctx.is_all_ones(ones) && is_sound() => Some(ones),
            (Op::Call(_), &[x, y, amount, _])
                if x == y && ctx.is_zero(amount) && !s.facts.can_create_poison(inst, true) =>
            {
                Some(x)
            }
            (Op::Call(_), &[x, y, _]) if x == y && !s.facts.can_create_poison(inst, true) => match e.intrinsic? {
                Intrinsic::Smin | Intrinsic::Smax | Intrinsic::Umin | Intrinsic::Umax => Some(x),
                Intrinsic::Ucmp | Intrinsic::Scmp | Intrinsic::UsubSat if x == self.to => Some(ctx.zero(e.ty).into()),
                _ => None,
            },
            _ => None,
        }
    }
}

/// What an instruction gives for these constants. If its promises might make that poison, it is added to `stripped`.
fn fold_exactly(
    s: &Simplifier<'_>,
    inst: Inst,
    constants: &[Const],
    stripped: &mut SmallVec<[Inst; 4]>,
) -> Option<Const> {
    require(!constants.iter().any(|&constant| s.ctx.contains_undef_or_poison(constant)))?;
    let e = Expr::of(s.body, inst);
    let fold = |flags| {
        let folded = match e.intrinsic {
            Some(intrinsic) => s.folder.exact().intrinsic(intrinsic, e.ty, flags, &constants[..constants.len() - 1]),
            None => s.folder.exact().fold(e.op, e.ty, flags, constants),
        };
        folded.filter(|&constant| s.folder.is_well_defined(constant))
    };
    let has_attributes =
        e.intrinsic.is_some() && (s.body.call_attrs(inst) != AttrList::EMPTY || !s.body.attachments(inst).is_empty());
    if !has_attributes && let Some(constant) = fold(e.flags) {
        return Some(constant);
    }
    stripped.push(inst);
    fold(Flags::NONE)
}

/// `and` and `or` of conditions: one side matters only where the other does not decide.
///
/// ```llvm
/// and (icmp eq %x, 0), (icmp ule %x, %y)  =>  icmp eq %x, 0
/// ```
pub(crate) fn simplify_logic(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    let (Op::Binary(op), &[a, b]) = (e.op, e.operands) else { return None };
    if s.ctx.int_width(e.ty) != Some(1) || !s.is_outermost() {
        return None;
    }
    let is_and = op == BinaryOp::And;
    [(a, b), (b, a)].into_iter().find_map(|(side, other)| {
        let under = |outcome| {
            equalities(s, side, outcome).into_iter().find_map(|equality| s.ctx.as_int(equality.refined(s, other, 0)?))
        };
        match under(is_and) {
            Some(result) => Some(if result.is_one() == is_and { side } else { s.ctx.bool(e.ty, !is_and).into() }),
            None => under(!is_and).filter(|result| result.is_one() != is_and).map(|_| other),
        }
    })
}
