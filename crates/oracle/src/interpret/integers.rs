//! Integer operations on one lane.

use hone_ir::{ApInt, BinaryOp, CastOp, Flags, IntPredicate, Intrinsic};

use super::datum::{Grade, Scalar};
use super::{Machine, Step, require};

/// A result, which is poison if there are no bits.
pub(super) fn outcome(bits: Option<ApInt>, width: u32, operands: &[&Scalar], may_create_poison: bool) -> Scalar {
    let worst = operands.iter().map(|operand| operand.grade).max().unwrap_or(Grade::Exact);
    bits.map_or(Scalar::poison(width), |bits| Scalar::graded(bits, worst.computed(may_create_poison)))
}

fn keeps_no_wrap(flags: Flags, fits: impl Fn(bool) -> bool) -> bool {
    (!flags.contains(Flags::NUW) || fits(false)) && (!flags.contains(Flags::NSW) || fits(true))
}

impl Machine<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp, flags: Flags, left: &Scalar, right: &Scalar) -> Step<Scalar> {
        use BinaryOp::*;
        let (a, b, is_exact) = (&left.bits, &right.bits, flags.contains(Flags::EXACT));
        if op.is_division() {
            self.require_defined(right.grade, "a division by poison or undef")?;
            require(!b.is_zero(), "a division by zero")?;
            if matches!(op, SDiv | SRem) && b.is_all_ones() {
                self.require_defined(left.grade, "a division that may overflow")?;
                require(!a.is_signed_min(), "a division that overflows")?;
            }
        }
        let loses_nothing = |&amount: &u32| !is_exact || a.trailing_zeros() >= amount;
        let bits = match op {
            Add => keeps_no_wrap(flags, |signed| a.checked_add(b, signed).is_some()).then(|| a + b),
            Sub => keeps_no_wrap(flags, |signed| a.checked_sub(b, signed).is_some()).then(|| a - b),
            Mul => keeps_no_wrap(flags, |signed| a.checked_mul(b, signed).is_some()).then(|| a * b),
            UDiv => (!is_exact || a.urem(b).is_zero()).then(|| a.udiv(b)),
            SDiv => (!is_exact || a.srem(b).is_zero()).then(|| a.sdiv(b)),
            URem => Some(a.urem(b)),
            SRem => Some(a.srem(b)),
            Shl => b
                .shift_amount()
                .filter(|&amount| keeps_no_wrap(flags, |signed| a.checked_shl(amount, signed).is_some()))
                .map(|amount| a.shl(amount)),
            LShr => b.shift_amount().filter(loses_nothing).map(|amount| a.lshr(amount)),
            AShr => b.shift_amount().filter(loses_nothing).map(|amount| a.ashr(amount)),
            And => Some(a & b),
            Or => (!flags.contains(Flags::DISJOINT) || !a.intersects(b)).then(|| a | b),
            Xor => Some(a ^ b),
            FAdd | FSub | FMul | FDiv | FRem => unreachable!("these are float operations"),
        };
        Ok(outcome(bits, a.width(), &[left, right], !flags.is_empty() || op.is_shift() && right.grade != Grade::Exact))
    }

    pub(super) fn icmp(&self, predicate: IntPredicate, flags: Flags, a: &Scalar, b: &Scalar) -> Scalar {
        let is_valid = !flags.contains(Flags::SAMESIGN) || a.bits.is_negative() == b.bits.is_negative();
        let bits = is_valid.then(|| ApInt::from_bool(predicate.evaluate(&a.bits, &b.bits)));
        let mut result = outcome(bits, 1, &[a, b], !flags.is_empty());
        if !self.is_layout_irrelevant(predicate, a, b) {
            result.grade = result.grade.max(Grade::Chosen.computed(!flags.is_empty()));
        }
        result
    }
}

pub(super) fn resize(op: CastOp, flags: Flags, value: &Scalar, width: u32) -> Scalar {
    let is_valid = keeps_no_wrap(flags, |signed| value.bits.fits(width, signed))
        && !(flags.contains(Flags::NNEG) && value.bits.is_negative());
    outcome(is_valid.then(|| value.bits.resize(width, op == CastOp::SExt)), width, &[value], !flags.is_empty())
}

/// `None` if it is no intrinsic on integer lanes.
pub(super) fn intrinsic(intrinsic: Intrinsic, width: u32, operands: &[&Scalar]) -> Option<Scalar> {
    use Intrinsic::*;
    let (a, b) = (&operands.first()?.bits, &operands[operands.len().min(2) - 1].bits);
    let count = |count: u32| ApInt::from_u64(width, count.into());
    let signed = matches!(intrinsic, SaddSat | SsubSat | SshlSat | Scmp);
    let bits = match intrinsic {
        Abs => (b.is_zero() || !a.is_signed_min()).then(|| a.abs()),
        Ctlz => (b.is_zero() || !a.is_zero()).then(|| count(a.leading_zeros())),
        Cttz => (b.is_zero() || !a.is_zero()).then(|| count(a.trailing_zeros())),
        Ctpop => Some(count(a.count_ones())),
        Smax => Some(a.smax(b)),
        Smin => Some(a.smin(b)),
        Umax => Some(a.umax(b)),
        Umin => Some(a.umin(b)),
        Bswap => Some(a.swap_bytes()),
        Bitreverse => Some(a.reverse_bits()),
        Fshl => Some(a.funnel_shl(b, operands[2].bits.urem_u32(width))),
        Fshr => Some(a.funnel_shr(b, operands[2].bits.urem_u32(width))),
        SaddSat | UaddSat => Some(a.saturating_add(b, signed)),
        SsubSat | UsubSat => Some(a.saturating_sub(b, signed)),
        SshlSat | UshlSat => b.shift_amount().map(|amount| a.saturating_shl(amount, signed)),
        Scmp | Ucmp => Some(ApInt::from_i64(width, a.compare(b, signed) as i64)),
        _ => return None,
    };
    Some(outcome(bits, width, operands, matches!(intrinsic, Abs | Ctlz | Cttz | SshlSat | UshlSat)))
}

/// The operation of an `llvm.*.with.overflow`.
pub(super) fn checked(intrinsic: Intrinsic) -> Option<impl Fn(&ApInt, &ApInt) -> (ApInt, bool)> {
    use Intrinsic::*;
    let operation = match intrinsic {
        SaddWithOverflow | UaddWithOverflow => ApInt::overflowing_add,
        SsubWithOverflow | UsubWithOverflow => ApInt::overflowing_sub,
        SmulWithOverflow | UmulWithOverflow => ApInt::overflowing_mul,
        _ => return None,
    };
    let signed = matches!(intrinsic, SaddWithOverflow | SsubWithOverflow | SmulWithOverflow);
    Some(move |a: &ApInt, b: &ApInt| operation(a, b, signed))
}
