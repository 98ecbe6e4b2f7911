//! What the arm of a select is where its condition says that a float equals a constant.

use hone_edit::require;
use hone_ir::{CastOp, Flags, Float, FloatFormat, FloatPredicate, Inst, Intrinsic, Op, Value};
use smallvec::SmallVec;

use crate::{Expr, Simplifier};

/// How far below an arm the subject is looked for.
const MAX_DEPTH: u32 = 3;

pub struct Equality {
    pub subject: Value,
    /// A zero stands for both zeros.
    pub constant: Float,
    /// The operand of the select that is chosen where the two are equal.
    pub arm: usize,
}

impl Equality {
    pub fn of(s: &Simplifier, condition: Value) -> Option<Equality> {
        use FloatPredicate::*;
        let (Op::FCmp(predicate), &[subject, constant]) = s.body.def(condition) else { return None };
        let has_no_nans = s.body.flags(condition).contains(Flags::NNAN);
        let arm = match predicate {
            Oeq | Ueq if predicate == Oeq || has_no_nans => 1,
            Une | One if predicate == Une || has_no_nans => 2,
            _ => return None,
        };
        // A pair of doubles has several ways to write one number.
        let constant = s.ctx.as_float_or_poison(constant).filter(|number| number.format() != FloatFormat::PpcFp128)?;
        require(!constant.is_nan() && !s.body.has_one_use(subject) && !subject.is_const())?;
        (!s.f.env.strict && s.facts.denormals(subject).is_ieee()).then_some(Equality { subject, constant, arm })
    }

    /// The instruction that a value is, if each of its lanes depends on that lane of its operands alone.
    pub fn computation(s: &Simplifier, value: Value) -> Option<Inst> {
        let is_lanewise = match s.body.op(value) {
            Op::Binary(op) => op.is_float(),
            Op::Cast(op) => op != CastOp::BitCast,
            op => op == Op::FNeg || s.body.intrinsic(value).is_some_and(Intrinsic::is_lanewise),
        };
        value.as_inst().filter(|_| is_lanewise)
    }

    /// A simpler value that may replace a computation there.
    pub fn refined(&self, s: &Simplifier, value: Value) -> Option<Value> {
        require(Equality::computation(s, value).is_some() && value != self.subject)?;
        let result = self.with(s, value, self.constant, 0)?;
        (!self.constant.is_zero() || self.with(s, value, -self.constant, 0) == Some(result)).then_some(result)
    }

    /// What a value simplifies to with the constant in place of the subject.
    fn with(&self, s: &Simplifier, value: Value, constant: Float, depth: u32) -> Option<Value> {
        if value == self.subject {
            return Some(s.ctx.float(s.body.ty(value), constant).into());
        }
        let inst = Equality::computation(s, value).filter(|_| depth < MAX_DEPTH)?;
        let old = s.body.operands(inst);
        let new: SmallVec<[Value; 4]> =
            old.iter().map(|&operand| self.with(s, operand, constant, depth + 1).unwrap_or(operand)).collect();
        require(new[..] != *old)?;
        s.deeper()?.with_operands(inst, &new)
    }
}

/// ```llvm
/// select (fcmp oeq %x, 2.0), (fmul %x, 3.0), 6.0  =>  6.0
/// ```
pub(crate) fn simplify_select(s: &Simplifier, e: &Expr) -> Option<Value> {
    let equality = Equality::of(s, e.operands[0])?;
    let (taken, other) = (e.operands[equality.arm], e.operands[3 - equality.arm]);
    (equality.refined(s, taken)? == other).then_some(other)
}
