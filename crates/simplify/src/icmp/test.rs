//! A condition as "this integer lies in that set", and the same condition on the integer's operands.
//!
//! ```text
//! icmp ult (add (lshr %x, 4), -1), 2     the sum lies in [0, 2)
//!                                        the shift lies in [1, 3)
//!                                        %x lies in [16, 48)
//! ```
//!
//! A fold takes such steps back from a comparison, and builds the [`Form`] of the set that it stops at.

use hone_analysis::pattern::{as_checked, as_field, as_icmp, as_not};
use hone_edit::{Builder, Function, require};
use hone_ir::{ApInt, BinaryOp, CastOp, Flags, IntPredicate, Intrinsic, Op, Type, Value};
use hone_num::{BitTest, ConstantRange, WrappingOp};

use crate::integer::wrapping;

/// Wider integers are not searched.
const MAX_SEARCH_WIDTH: u32 = 256;

#[derive(Clone, Debug, PartialEq)]
pub enum Set {
    Range(ConstantRange),
    Bits(BitTest),
}

/// How a set is tested.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Constant(bool),
    /// A comparison with a bound, after an `and` or `add` with a constant if need be.
    Compare(Option<(BinaryOp, ApInt)>, IntPredicate, ApInt),
}

/// The condition that a value lies in a set.
#[derive(Clone, Debug)]
pub struct Test {
    pub value: Value,
    pub set: Set,
}

impl Set {
    pub fn range(&self) -> Option<ConstantRange> {
        match self {
            Set::Range(range) => Some(range.clone()),
            Set::Bits(bits) => bits.as_range(),
        }
    }

    pub fn bits(&self) -> Option<BitTest> {
        match self {
            Set::Range(range) => BitTest::from_range(range),
            Set::Bits(bits) => Some(bits.clone()),
        }
    }

    pub fn inverse_if(self, invert: bool) -> Set {
        match self {
            Set::Range(range) => Set::Range(if invert { range.inverse() } else { range }),
            Set::Bits(bits) => Set::Bits(bits.inverse_if(invert)),
        }
    }

    /// The canonical way to test for the set, which is also the cheapest.
    pub fn form(&self) -> Form {
        let range = self.range();
        if let Some(range) = range.as_ref().filter(|range| range.is_full() || range.is_empty()) {
            return Form::Constant(range.is_full());
        }
        if let Some((predicate, bound)) = range.as_ref().and_then(ConstantRange::as_comparison) {
            return Form::Compare(None, predicate, bound);
        }
        match (self.bits(), self) {
            (Some(bits), _) => {
                let equal = bits.equal == bits.value.is_zero();
                let bits = bits.preferring(equal);
                Form::Compare(Some((BinaryOp::And, bits.mask)), IntPredicate::Eq.inverse_if(!bits.equal), bits.value)
            }
            (None, Set::Range(range)) => {
                let (predicate, bound, offset) = range.as_offset_comparison();
                Form::Compare(Some((BinaryOp::Add, offset)), predicate, bound)
            }
            (None, Set::Bits(_)) => unreachable!("a test of bits has bits"),
        }
    }
}

impl Form {
    /// How many instructions it takes.
    pub fn cost(&self) -> u32 {
        match self {
            Form::Constant(_) => 0,
            Form::Compare(step, ..) => 1 + u32::from(step.is_some()),
        }
    }

    pub fn build(&self, builder: &mut Builder, value: Value) -> Value {
        let (ctx, ty) = (builder.function.ctx, builder.ty(value));
        match self {
            Form::Constant(outcome) => ctx.bool(ctx.with_scalar(ty, Type::I1), *outcome).into(),
            Form::Compare(step, predicate, bound) => {
                let subject = match step {
                    Some((op, constant)) => builder.binary(*op, Flags::NONE, value, ctx.int(ty, constant)),
                    None => value,
                };
                builder.icmp(*predicate, subject, ctx.int(ty, bound))
            }
        }
    }
}

impl Test {
    /// An `icmp` with a constant, a `trunc` to `i1`, an overflow with a constant, or the negation of one. Flags play no
    /// part.
    pub fn of(f: &Function, condition: Value) -> Option<Test> {
        let (inner, negated) = as_not(f.body, condition).map_or((condition, false), |inner| (inner, true));
        let (value, set) = match f.body.matches(inner, Op::Cast(CastOp::Trunc)) {
            Some([source]) => {
                let one = ApInt::one(f.ctx.int_width(f.body.ty(source))?);
                (source, Set::Bits(BitTest::new(one.clone(), one, true)))
            }
            None if let Some(call) = as_field(f.body, inner, 1) => {
                let (op, signed, x, constant) = as_checked(f.body, call)?;
                let fitting = ConstantRange::exact_no_wrap_region(wrapping(op)?, &f.ctx.as_int(constant)?, signed);
                (x, Set::Range(fitting.inverse()))
            }
            None => {
                let (predicate, value, bound) = as_icmp(f.body, inner)?;
                (value, Set::Range(ConstantRange::exact_region(predicate, &f.ctx.as_int_or_poison(bound)?)))
            }
        };
        Some(Test { value, set: set.inverse_if(negated) })
    }

    /// The same condition on the one operand of the value that is not a constant, whatever flags the value has.
    pub fn step(&self, f: &Function) -> Option<Test> {
        let by_range = || {
            let (value, set, domain) = range_step(f, self.value, &self.set.range()?, Flags::NONE)?;
            domain.is_full().then_some(Test { value, set: Set::Range(set) })
        };
        let by_bits =
            || bits_step(f, self.value, self.set.bits()?).map(|(value, bits)| Test { value, set: Set::Bits(bits) });
        by_range().or_else(|| self.step_through_cttz(f)).or_else(by_bits)
    }

    /// A bound on the number of trailing zeros is a test of the low bits.
    fn step_through_cttz(&self, f: &Function) -> Option<Test> {
        let [x, _] = f.body.matches_intrinsic(self.value, Intrinsic::Cttz)?;
        let range = self.set.range().filter(|range| !range.is_full() && !range.is_empty())?;
        let is_at_least = range.upper().is_zero();
        require(is_at_least || range.lower().is_zero())?;
        let bound = if is_at_least { range.lower() } else { range.upper() };
        let (width, count) = (range.width(), bound.limited(u32::MAX));
        require(count <= width)?;
        let bits = BitTest::new(ApInt::low_bits(width, count), ApInt::zero(width), is_at_least);
        Some(Test { value: x, set: Set::Bits(bits) })
    }
}

/// The operand of `value`, the set that it must lie in for `value` to lie in `region`, and the domain outside which
/// that set is arbitrary because `value` is poison there, by `flags` or by an oversized shift.
pub fn range_step(
    f: &Function,
    value: Value,
    region: &ConstantRange,
    flags: Flags,
) -> Option<(Value, ConstantRange, ConstantRange)> {
    use BinaryOp::*;
    let (ctx, width) = (f.ctx, region.width());
    let full = ConstantRange::full(width);
    let signed = flags.contains(Flags::NSW);
    let no_wrap = flags.intersects(Flags::NO_WRAP);
    // For a function that keeps or reverses the order, a search finds where it enters and leaves the region.
    let monotone = |x: Value, domain: ConstantRange, signed: bool, function: &dyn Fn(&ApInt) -> ApInt| {
        require(domain.width() <= MAX_SEARCH_WIDTH && !domain.is_empty())?;
        let ends = (&domain.min(signed), &domain.max(signed));
        Some((x, ConstantRange::monotone_preimage(ends, function, signed, region), domain))
    };
    match f.body.def(value) {
        (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[x]) => {
            let domain = ConstantRange::full(ctx.int_width(f.body.ty(x))?);
            let image = domain.resize(width, op == CastOp::SExt);
            if let Some(met) = region.exact_intersect(&image) {
                return Some((x, met.trunc(domain.width()), domain));
            }
            let missed = region.inverse().exact_intersect(&image)?;
            Some((x, missed.trunc(domain.width()).inverse(), domain))
        }
        (Op::Cast(CastOp::Trunc), &[x]) if no_wrap => {
            monotone(x, full.resize(ctx.int_width(f.body.ty(x))?, signed), signed, &|x| x.trunc(width))
        }
        (Op::Binary(op), &[x, constant]) if let Some(c) = ctx.as_int_or_poison(constant) => {
            let unwrapped =
                |op| if no_wrap { ConstantRange::exact_no_wrap_region(op, &c, signed) } else { full.clone() };
            let amount = c.shift_amount();
            match op {
                Add => Some((x, region.offset(&-&c), unwrapped(WrappingOp::Add))),
                Xor if c.is_signed_min() => Some((x, region.offset(&c), full)),
                Xor if c.is_all_ones() || c.is_signed_max() => Some((x, region.not().offset(&!c), full)),
                Mul if no_wrap => monotone(x, unwrapped(WrappingOp::Mul), signed, &|x| x * &c),
                Shl if no_wrap && let Some(amount) = amount => {
                    monotone(x, unwrapped(WrappingOp::Shl), signed, &|x| x.shl(amount))
                }
                LShr if let Some(amount) = amount => monotone(x, full, false, &|x| x.lshr(amount)),
                AShr if let Some(amount) = amount => monotone(x, full, true, &|x| x.ashr(amount)),
                UDiv if !c.is_zero() => monotone(x, full, false, &|x| x.udiv(&c)),
                SDiv if !c.is_zero() && !c.is_all_ones() => monotone(x, full, true, &|x| x.sdiv(&c)),
                // Both keep the order, signed or not.
                And if c.is_negated_power_of_two() => monotone(x, full, region.wraps(false), &|x| x & &c),
                Or if c.is_mask() && !c.is_all_ones() => monotone(x, full, region.wraps(false), &|x| x | &c),
                _ => None,
            }
        }
        (Op::Binary(op), &[constant, x]) if let Some(c) = ctx.as_int_or_poison(constant) => match op {
            Sub => {
                let farthest = |limit: ApInt| c.saturating_sub(&limit, signed);
                let domain = ConstantRange::inclusive(
                    farthest(ApInt::max_value(width, signed)),
                    farthest(ApInt::min_value(width, signed)),
                );
                Some((x, region.neg().offset(&c), if no_wrap { domain } else { full }))
            }
            UDiv => monotone(x, ConstantRange::single(&ApInt::zero(width)).inverse(), false, &|x| c.udiv(x)),
            Shl | LShr | AShr => amount_step(f, value, &|result| region.contains(result), flags),
            _ => None,
        },
        (Op::ExtractValue(_), _) => {
            let (Add, _, x, constant) = as_checked(f.body, as_field(f.body, value, 0)?)? else { return None };
            Some((x, region.offset(&-ctx.as_int(constant)?), full))
        }
        (Op::Call(_), &[x, second, _]) => {
            use Intrinsic::*;
            let (intrinsic, c) = (f.body.intrinsic(value)?, ctx.as_int_or_poison(second)?);
            let signed = matches!(intrinsic, Smin | Smax | SaddSat | SsubSat);
            match intrinsic {
                Smin => monotone(x, full, true, &|x| x.smin(&c)),
                Smax => monotone(x, full, true, &|x| x.smax(&c)),
                Umin => monotone(x, full, false, &|x| x.umin(&c)),
                Umax => monotone(x, full, false, &|x| x.umax(&c)),
                UaddSat | SaddSat => monotone(x, full, signed, &|x| x.saturating_add(&c, signed)),
                UsubSat | SsubSat => monotone(x, full, signed, &|x| x.saturating_sub(&c, signed)),
                Ctlz => monotone(x, full, false, &|x| ApInt::from_u64(width, x.leading_zeros().into())),
                Abs => Some((x, before_abs(region)?, full)),
                _ => None,
            }
        }
        _ => None,
    }
}

/// The numbers whose magnitude lies in a region that holds the magnitudes up to a bound, or all the others.
fn before_abs(region: &ConstantRange) -> Option<ConstantRange> {
    let width = region.width();
    let is_outside = !region.contains_zero();
    let near = if is_outside { region.inverse() } else { region.clone() };
    let near = near.exact_intersect(&ConstantRange::inclusive(ApInt::zero(width), ApInt::signed_min(width)))?;
    let bound = near.last();
    require(near.lower().is_zero() && !bound.is_negative())?;
    let set = ConstantRange::inclusive(-&bound, bound);
    Some(if is_outside { set.inverse() } else { set })
}

/// Like [`range_step`], for a constant that is shifted by a variable and any test of the result.
pub fn amount_step(
    f: &Function,
    shift: Value,
    passes: &dyn Fn(&ApInt) -> bool,
    flags: Flags,
) -> Option<(Value, ConstantRange, ConstantRange)> {
    let (Op::Binary(op), &[shifted, amount]) = f.body.def(shift) else { return None };
    let shifted =
        f.ctx.as_int_or_poison(shifted).filter(|int| op.is_shift() && (2..=MAX_SEARCH_WIDTH).contains(&int.width()))?;
    let width = shifted.width();
    let results =
        (0..width.into()).map(|amount| hone_fold::evaluate(op, flags, &shifted, &ApInt::from_u64(width, amount)));
    let outcomes: Vec<bool> = results.map_while(|result| Some(passes(&result?))).collect();
    let domain = ConstantRange::non_empty(ApInt::zero(width), ApInt::from_u64(width, outcomes.len() as u64));
    Some((amount, run_of(&outcomes, width)?, domain))
}

/// The range of the indices that hold `true`, if these or the others are consecutive.
fn run_of(outcomes: &[bool], width: u32) -> Option<ConstantRange> {
    let index = |index: usize| ApInt::from_u64(width, index as u64);
    let changes: Vec<usize> = (1..outcomes.len()).filter(|&at| outcomes[at] != outcomes[at - 1]).collect();
    let changed = match changes[..] {
        [] => ConstantRange::empty(width),
        [start] => ConstantRange::non_full(index(start), index(outcomes.len())),
        [start, end] => ConstantRange::non_full(index(start), index(end)),
        _ => return None,
    };
    Some(if *outcomes.first()? { changed.inverse() } else { changed })
}

/// The operand of `subject`, and the test of its bits that passes just if this one does.
fn bits_step(f: &Function, subject: Value, test: BitTest) -> Option<(Value, BitTest)> {
    use BinaryOp::*;
    let BitTest { mask, value, equal } = test;
    let width = mask.width();
    let moved = |rearrange: &dyn Fn(&ApInt) -> ApInt| BitTest::new(rearrange(&mask), rearrange(&value), equal);
    // The test is decided if it asks for bits that the operation cannot give.
    let unless = |contradicts: bool, test: BitTest| {
        if contradicts { BitTest::constant(test.mask.width(), !equal) } else { test }
    };
    // The `copies` highest bits all stand for the operand's sign.
    let with_sign = |copies: u32, mut rest: BitTest| {
        let asked = ApInt::high_bits(width, copies) & &mask;
        if !asked.is_zero() {
            rest.mask.set_bit(rest.mask.width() - 1, true);
            rest.value.set_bit(rest.mask.width() - 1, value.intersects(&asked));
        }
        unless(value.intersects(&asked) && !asked.is_subset_of(&value), rest)
    };
    let (op, operands) = f.body.def(subject);
    let x = *operands.first()?;
    let constant = |index: usize| f.ctx.as_int_or_poison(operands[index]);
    let test = match op {
        Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) => {
            let from = f.ctx.int_width(f.body.ty(x))?;
            let resized = moved(&|bits| bits.zext_or_trunc(from));
            if op == CastOp::SExt {
                with_sign(width - from + 1, resized)
            } else {
                unless(value.active_bits() > from, resized)
            }
        }
        Op::Binary(Sub) if mask.is_mask() => {
            return Some((operands[1], BitTest::new(mask.clone(), (constant(0)? - value) & mask, equal)));
        }
        Op::Binary(op) => {
            let c = constant(1)?;
            match (op, c.shift_amount()) {
                (And, _) => BitTest::new(mask & c, value, equal),
                (Or, _) => unless(!(&c & &mask).is_subset_of(&value), moved(&|bits| bits & !&c)),
                (Xor, _) => BitTest::new(mask.clone(), value ^ (c & mask), equal),
                (Shl, Some(amount)) => unless(value.trailing_zeros() < amount, moved(&|bits| bits.lshr(amount))),
                (LShr, Some(amount)) => unless(value.leading_zeros() < amount, moved(&|bits| bits.shl(amount))),
                (AShr, Some(amount)) => with_sign(amount + 1, moved(&|bits| bits.shl(amount))),
                // No carry enters the field from below.
                (Add, _) if mask.is_shifted_mask() && c.trailing_zeros() >= mask.trailing_zeros() => {
                    BitTest::new(mask.clone(), (value - c) & mask, equal)
                }
                (Mul, _) if mask.is_mask() && c.trailing_zeros() < mask.active_bits() => {
                    let zeros = c.trailing_zeros();
                    let quotient = value.lshr(zeros) * c.lshr(zeros).multiplicative_inverse()?;
                    let of_factor = BitTest::new(mask.lshr(zeros), quotient & mask.lshr(zeros), equal);
                    unless(value.trailing_zeros() < zeros, of_factor)
                }
                (SRem, _) if c.is_power_of_two() && !c.is_negative() && mask.is_all_ones() => {
                    let sign = if value.is_zero() { value.clone() } else { ApInt::signed_min(width) };
                    let kept = c.minus_one() | sign;
                    unless(value.abs().uge(&c), BitTest::new(kept.clone(), &value & kept, equal))
                }
                _ => return None,
            }
        }
        Op::Call(_) => match f.body.intrinsic(subject)? {
            Intrinsic::Bswap => moved(&ApInt::swap_bytes),
            Intrinsic::Bitreverse => moved(&ApInt::reverse_bits),
            Intrinsic::Fshl | Intrinsic::Fshr
                if operands[1] == x && mask.is_all_ones() && (value.is_zero() || value.is_all_ones()) =>
            {
                moved(&ApInt::clone)
            }
            Intrinsic::Fshl if operands[1] == x => {
                let amount = constant(2)?.urem_u32(width);
                moved(&|bits| bits.rotate_right(amount))
            }
            Intrinsic::Ctpop if mask.is_all_ones() && value.is_zero() => moved(&ApInt::clone),
            Intrinsic::Ctpop if mask.is_all_ones() && value.to_u64() == Some(width.into()) => {
                BitTest::new(mask.clone(), mask, equal)
            }
            Intrinsic::Cttz if mask.is_all_ones() => {
                let count = value.limited(width + 1);
                let through = |count: u32| ApInt::low_bits(width, count.min(width));
                unless(count > width, BitTest::new(through(count + 1), through(count + 1) ^ through(count), equal))
            }
            _ => return None,
        },
        _ => return None,
    };
    Some((x, test))
}
