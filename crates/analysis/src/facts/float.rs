//! Float classes and signs, and deciding float comparisons.

use hone_ir::{BinaryOp, CastOp, Flags, Float, FloatFormat, FloatPredicate, Inst, Intrinsic, Op, Value};
use hone_num::{ClassSplit, ConstantRange, DenormalMode, FpClass};

use super::{Facts, MAX_DEPTH};
use crate::pattern::{as_field, as_icmp};

impl Facts<'_> {
    /// The classes that a float, or a lane of a vector of floats, may have.
    pub fn float_classes(&self, value: Value) -> FpClass {
        self.classes(value, 0)
    }

    /// Whether the sign bit is set, even if the value is a NaN.
    pub fn float_sign(&self, value: Value) -> Option<bool> {
        self.sign_of_float(value, 0)
    }

    /// How the function treats subnormals of this value's type.
    pub fn denormals(&self, value: Value) -> DenormalMode {
        self.ctx.float_format(self.body.ty(value)).map(|format| self.env.denormals(format)).unwrap_or_default()
    }

    pub(super) fn sign_of_float(&self, value: Value, depth: u32) -> Option<bool> {
        if let Some(constant) = self.ctx.as_float_or_poison(value) {
            return Some(constant.is_negative());
        }
        let of = |operand| (depth < MAX_DEPTH).then(|| self.sign_of_float(operand, depth + 1))?;
        let exact = match (self.body.def(value), self.body.intrinsic(value)) {
            _ if self.has(value, Flags::NSZ) => None,
            ((Op::FNeg, &[x]), _) => of(x).map(|negative| !negative),
            ((Op::Select, &[_, a, b]), _) => of(a).filter(|&sign| of(b) == Some(sign)),
            ((Op::Cast(CastOp::BitCast), &[bits]), _) if self.has_plain_bits(value, bits) => {
                self.bits(bits, depth + 1).sign()
            }
            (_, Some(Intrinsic::Fabs)) => Some(false),
            ((_, &[_, sign, _]), Some(Intrinsic::Copysign)) => of(sign),
            _ => None,
        };
        exact.or_else(|| {
            let classes = self.classes(value, depth);
            [false, true].into_iter().find(|&negative| classes.always(FpClass::of_sign(negative)))
        })
    }

    /// Whether each lane of `float` has an IEEE format and the bits of that lane of the integer `bits`.
    fn has_plain_bits(&self, float: Value, bits: Value) -> bool {
        self.ctx.float_format(self.body.ty(float)).is_some_and(|format| {
            !matches!(format, FloatFormat::X86Fp80 | FloatFormat::PpcFp128)
                && self.body.ty(bits)
                    == self.ctx.with_scalar(self.body.ty(float), hone_ir::Type::int(format.bit_width()))
        })
    }

    pub(super) fn classes(&self, value: Value, depth: u32) -> FpClass {
        if let Some(lanes) = self.constant_lanes(value) {
            return lanes.iter().map(|&lane| self.ctx.as_float(lane).map_or(FpClass::all(), FpClass::of)).collect();
        }
        let format = self.ctx.float_format(self.body.ty(value)).filter(|_| depth < MAX_DEPTH);
        let mut classes =
            format.and_then(|format| self.defined_classes(value, format, depth)).unwrap_or(FpClass::all());
        if self.has(value, Flags::NSZ)
            && classes.intersects(FpClass::ZERO)
            && self.body.intrinsic(value) != Some(Intrinsic::Fabs)
        {
            classes |= FpClass::ZERO;
        }
        classes -= self.declared_absent_classes(value) | forbidden_classes(self.body.flags(value));
        self.each_condition(value, |test, outcome| {
            classes &= self.classes_from_test(value, test, outcome).unwrap_or(FpClass::all());
        });
        classes
    }

    fn defined_classes(&self, value: Value, format: FloatFormat, depth: u32) -> Option<FpClass> {
        let raw = |operand| self.classes(operand, depth + 1) - forbidden_classes(self.body.flags(value));
        let of = |operand| raw(operand).flushed(self.denormals(operand).inputs);
        let computed = match self.body.def(value) {
            (Op::Leaf | Op::Load(_), _) => return None,
            (Op::FNeg, &[x]) => return Some(raw(x).negated()),
            (Op::Binary(op), &[a, b]) => match op {
                _ if self.env.strict => return None,
                BinaryOp::FAdd => of(a).fadd(of(b)),
                BinaryOp::FSub => of(a).fadd(of(b).negated()),
                BinaryOp::FMul if self.same(a, b) => of(a).square(),
                BinaryOp::FMul => of(a).fmul(of(b)),
                BinaryOp::FDiv if self.same(a, b) => FpClass::POS_NORMAL | of(a).fdiv(of(a)) & FpClass::NAN,
                BinaryOp::FDiv => of(a).fdiv(of(b)),
                _ => of(a).frem(of(b)),
            },
            (Op::Cast(CastOp::FpExt | CastOp::FpTrunc), &[x]) => {
                of(x).converted(self.ctx.float_format(self.body.ty(x))?, format)
            }
            (Op::Cast(op @ (CastOp::SiToFp | CastOp::UiToFp)), &[x]) => {
                self.integer_classes(x, op == CastOp::SiToFp, format, depth)
            }
            (Op::Cast(CastOp::BitCast), &[bits]) if self.has_plain_bits(value, bits) => {
                let known = self.bits(bits, depth + 1);
                let fraction = hone_ir::ApInt::low_bits(known.width(), format.precision() - 1);
                let exponent = hone_ir::ApInt::signed_max(known.width()) ^ &fraction;
                let ruled_out = (FpClass::INF | FpClass::NAN).only_if(known.zero.intersects(&exponent))
                    | (FpClass::ZERO | FpClass::SUBNORMAL).only_if(known.one.intersects(&exponent))
                    | FpClass::NORMAL.only_if(exponent.is_subset_of(&known.one) || exponent.is_subset_of(&known.zero))
                    | (FpClass::ZERO | FpClass::INF).only_if(known.one.intersects(&fraction))
                    | known.sign().map_or(FpClass::empty(), |negative| FpClass::of_sign(!negative));
                return Some(!ruled_out);
            }
            (Op::ExtractValue(_), _) => {
                let [x] = self.body.matches_intrinsic(as_field(self.body, value, 0)?, Intrinsic::Frexp)?;
                of(x).rescaled(FpClass::NORMAL)
            }
            (Op::Call(_), &[x, ref rest @ ..]) if let Some(intrinsic) = self.body.intrinsic(value) => match intrinsic {
                Intrinsic::Fabs => return Some(raw(x).abs()),
                Intrinsic::Copysign => {
                    let signs = self.sign_of_float(rest[0], depth + 1).map_or(FpClass::all(), FpClass::of_sign);
                    return Some(raw(x).either_sign() & (signs | FpClass::NAN));
                }
                Intrinsic::ArithmeticFence | Intrinsic::VectorReverse => return Some(raw(x)),
                Intrinsic::ConstrainedSitofp | Intrinsic::ConstrainedUitofp => {
                    self.integer_classes(x, intrinsic == Intrinsic::ConstrainedSitofp, format, depth)
                }
                _ => self.intrinsic_classes(intrinsic, x, rest, &of, depth)?,
            },
            _ => {
                let of_choice = |choice: &super::Choice<'_>| {
                    let learnt = choice.guard.and_then(|guard| self.classes_given(choice.value, guard));
                    let learnt = learnt.filter(|_| choice.trusts_guard(value)).unwrap_or(FpClass::all());
                    choice.facts.classes(choice.value, choice.depth) & learnt
                };
                return Some(self.choices(value, depth)?.iter().map(of_choice).collect());
            }
        };
        Some(computed.flushed(self.env.denormals(format).results))
    }

    fn integer_classes(&self, integer: Value, signed: bool, format: FloatFormat, depth: u32) -> FpClass {
        let known = self.bits(integer, depth + 1);
        let magnitude_bits = if signed { known.width() - known.min_sign_bits() } else { known.max_active_bits() };
        let magnitudes = FpClass::POS_NORMAL | FpClass::POS_INF.only_if(magnitude_bits as i32 > format.max_exponent());
        magnitudes
            | FpClass::POS_ZERO.only_if(!known.is_non_zero())
            | magnitudes.negated().only_if(signed && !known.is_non_negative())
    }

    fn intrinsic_classes(
        &self,
        intrinsic: Intrinsic,
        x: Value,
        rest: &[Value],
        of: &dyn Fn(Value) -> FpClass,
        depth: u32,
    ) -> Option<FpClass> {
        use Intrinsic::*;
        let nan_if = |classes: FpClass, invalid| FpClass::NAN.only_if(classes.intersects(FpClass::NAN | invalid));
        Some(match intrinsic {
            Sqrt | ConstrainedSqrt => of(x).sqrt(),
            Floor | Ceil | Trunc | Round | Roundeven | Rint | Nearbyint => {
                let can_overflow =
                    self.ctx.float_format(self.body.ty(x))? == FloatFormat::PpcFp128 && intrinsic != Trunc;
                of(x).rounded() | FpClass::INF.only_if(can_overflow)
            }
            Canonicalize => {
                (of(x) - FpClass::SIGNALING_NAN) | FpClass::QUIET_NAN.only_if(of(x).intersects(FpClass::NAN))
            }
            FptruncRound => of(x).rescaled(FpClass::all()),
            Fma | Fmuladd if !self.env.strict => {
                let product = if self.same(x, rest[0]) { of(x).square() } else { of(x).fmul(of(rest[0])) };
                // The product may not be rounded, so the sum can underflow to either zero.
                let sum = product.fadd(of(rest[1]));
                sum | sum.rescaled(FpClass::all())
            }
            Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum => {
                let is_min = matches!(intrinsic, Minnum | Minimum | Minimumnum);
                let turned = |classes: FpClass| if is_min { classes.negated() } else { classes };
                let propagates = matches!(intrinsic, Minimum | Maximum);
                let (a, b) = (turned(of(x)), turned(of(rest[0])));
                // These may give a NaN for a signalling one, as AArch64's instructions do.
                let may_signal = matches!(intrinsic, Minnum | Maxnum) && (a | b).contains(FpClass::SIGNALING_NAN);
                turned(a.greater_of(b, propagates || may_signal, !propagates))
            }
            VectorReduceFmin | VectorReduceFmax | VectorReduceFminimum | VectorReduceFmaximum => {
                of(x) | of(x).propagated_nan()
            }
            Exp | Exp2 | Exp10 => {
                let classes = of(x);
                nan_if(classes, FpClass::empty())
                    | FpClass::POS_FINITE
                    | FpClass::POS_INF.only_if(classes.intersects(FpClass::POS_NORMAL | FpClass::POS_INF))
            }
            Log | Log2 | Log10 => {
                let classes = of(x);
                let infinities =
                    FpClass::NEG_INF.only_if(classes.intersects(FpClass::ZERO)) | classes & FpClass::POS_INF;
                nan_if(classes, FpClass::BELOW_ZERO)
                    | FpClass::NORMAL
                    | FpClass::SUBNORMAL
                    | FpClass::POS_ZERO
                    | infinities
            }
            Sin | Cos => nan_if(of(x), FpClass::INF) | FpClass::FINITE,
            Ldexp => {
                let exponent = self.bits(rest[0], depth + 1).sign();
                let lost =
                    FpClass::INF.only_if(exponent == Some(true)) | FpClass::ZERO.only_if(exponent == Some(false));
                of(x).rescaled(!lost)
            }
            Powi => {
                let is_even = self.bits(rest[0], depth + 1).bit(0) == Some(false);
                FpClass::NAN
                    | FpClass::POSITIVE
                    | FpClass::NEGATIVE.only_if(!is_even && of(x).intersects(FpClass::NEGATIVE))
            }
            Pow if of(x).never(FpClass::NEGATIVE) => FpClass::NAN | FpClass::POSITIVE,
            _ => return None,
        })
    }

    /// The value whose class a condition tests, with the classes for which the condition can be true and false.
    pub fn class_test(&self, test: Value) -> Option<(Value, ClassSplit)> {
        let (x, split) = self.direct_class_test(test)?;
        Some(self.through_sign_change(x, split).unwrap_or((x, split)))
    }

    fn through_sign_change(&self, value: Value, split: ClassSplit) -> Option<(Value, ClassSplit)> {
        match self.body.matches(value, Op::FNeg) {
            Some([x]) => Some((x, split.map(FpClass::negated))),
            None => self.body.matches_intrinsic(value, Intrinsic::Fabs).map(|[x]| (x, split.map(FpClass::before_abs))),
        }
    }

    fn direct_class_test(&self, test: Value) -> Option<(Value, ClassSplit)> {
        if let Some([x, classes]) = self.body.matches_intrinsic(test, Intrinsic::IsFpclass) {
            return Some((x, ClassSplit::of_test(FpClass::from_bits_truncate(self.ctx.as_u64(classes)? as u16))));
        }
        let (Op::FCmp(predicate), &[a, b]) = self.body.def(test) else { return None };
        let (predicate, a, b) = if a.is_const() { (predicate.swapped(), b, a) } else { (predicate, a, b) };
        if a == b {
            let holding = FpClass::NAN.only_if(predicate.is_true_when_nan())
                | (!FpClass::NAN).only_if(predicate.is_true_when_equal());
            return Some((a, ClassSplit::of_test(holding)));
        }
        let bound = self
            .ctx
            .as_float_or_poison(b)
            .filter(|bound| bound.format() != FloatFormat::PpcFp128 || !bound.is_normal())?;
        Some((a, FpClass::split_by_comparison(predicate, bound, self.denormals(a).inputs)))
    }

    fn classes_given(&self, value: Value, guard: (Value, bool)) -> Option<FpClass> {
        let combine = |a: FpClass, b: FpClass, both| if both { a & b } else { a | b };
        self.learn(guard, &mut |test, outcome| self.classes_from_test(value, test, outcome), &combine)
    }

    pub(super) fn classes_from_test(&self, value: Value, test: Value, outcome: bool) -> Option<FpClass> {
        if let Some((predicate, bits, bound)) = as_icmp(self.body, test) {
            self.body
                .matches(bits, Op::Cast(CastOp::BitCast))
                .filter(|&[x]| x == value && self.has_plain_bits(x, bits))?;
            let region = ConstantRange::exact_region(predicate.inverse_if(!outcome), &self.int(bound)?);
            return Some(FpClass::of_sign(region.known_bits().sign()?) | FpClass::NAN);
        }
        let is_nan_with_value = |&side: &Value| {
            let changes_sign = self.body.op(side) == Op::FNeg || self.body.intrinsic(side) == Some(Intrinsic::Fabs);
            side == value || changes_sign && self.body.operand(side, 0) == value
        };
        match (self.direct_class_test(test), self.body.def(test)) {
            (Some((x, split)), _) if x == value => Some(split.when(outcome)),
            (Some((x, split)), _) => {
                Some(self.through_sign_change(x, split).filter(|inner| inner.0 == value)?.1.when(outcome))
            }
            (None, (Op::FCmp(predicate), operands)) if operands.iter().any(is_nan_with_value) => {
                (!predicate.inverse_if(!outcome).is_true_when_nan()).then_some(!FpClass::NAN)
            }
            _ => None,
        }
    }

    /// What `x known first` says of `x asked second`.
    pub(super) fn implied_by_bound(
        &self,
        known: FloatPredicate,
        first: Float,
        asked: FloatPredicate,
        second: Float,
    ) -> Option<bool> {
        let order = first.compare(second).filter(|_| !first.is_subnormal() && !second.is_subnormal())?;
        let toward = if order.is_lt() { FloatPredicate::Olt } else { FloatPredicate::Ogt };
        // Any value on the side of `first` that faces `second` may lie on either side of that.
        let possible = match known.ordered() {
            _ if order.is_eq() => known,
            FloatPredicate::False => known,
            ordered if ordered.outcomes() & toward.swapped().outcomes() != 0 => FloatPredicate::Ord,
            _ => toward,
        };
        if known.is_true_when_nan() { possible.unordered() } else { possible }.implies(asked)
    }

    /// The outcome that an `fcmp` with these flags has in every lane.
    pub fn fold_fcmp(&self, predicate: FloatPredicate, flags: Flags, a: Value, b: Value) -> Option<bool> {
        if a.is_const() && !b.is_const() {
            return self.fold_fcmp(predicate.swapped(), flags, b, a);
        }
        let (facts, inputs) = (Facts { picks_undef: true, ..*self }, self.denormals(a).inputs);
        // Where the flags make it poison, any outcome would do. But programs under fast-math do test for infinities
        // and NaNs, and need the answer that a finite value gives: so a constant keeps its class.
        let classes = |value: Value| {
            let known = facts.classes(value, 0);
            let allowed = if value.is_const() { known } else { known - forbidden_classes(flags) };
            [allowed, known].into_iter().find(|classes| !classes.is_empty()).unwrap_or(FpClass::FINITE)
        };
        let left = classes(a);
        let possible = match self.ctx.as_float_or_poison(b) {
            _ if a == b && left.always(FpClass::NAN) => FloatPredicate::Uno.outcomes(),
            _ if a == b => {
                FloatPredicate::Oeq.outcomes()
                    | left.possible_outcomes(left).outcomes() & FloatPredicate::Uno.outcomes()
            }
            Some(bound) if bound.is_nan() => FloatPredicate::Uno.outcomes(),
            _ => left.flushed(inputs).possible_outcomes(classes(b).flushed(inputs)).outcomes(),
        };
        if let (Some(bound), &[_, limit, _]) = (self.ctx.as_float_or_poison(b), self.body.operands(a))
            && let Some(limit) = self.ctx.as_float_or_poison(limit).filter(|limit| !limit.is_nan())
        {
            // For a signalling NaN, `minnum` gives a NaN or the limit. Only its one user may choose which, and not
            // for one input of a phi alone, since its other runs would see the other result.
            let is_sole_test = |user: Inst| {
                let (op, compared) = self.body.def(user);
                self.at == Some(user) && matches!(op, Op::FCmp(_)) && compared.contains(&b)
            };
            let may_choose = || !self.env.strict && self.body.only_user(a).is_some_and(is_sole_test);
            let is_number = || left.never(FpClass::NAN) || may_choose();
            let known = match self.body.intrinsic(a) {
                Some(Intrinsic::Minnum) if is_number() => FloatPredicate::Ole,
                Some(Intrinsic::Maxnum) if is_number() => FloatPredicate::Oge,
                Some(Intrinsic::Minimumnum) => FloatPredicate::Ole,
                Some(Intrinsic::Maximumnum) => FloatPredicate::Oge,
                Some(Intrinsic::Minimum | Intrinsic::Minnum) => FloatPredicate::Ule,
                Some(Intrinsic::Maximum | Intrinsic::Maxnum) => FloatPredicate::Uge,
                _ => FloatPredicate::True,
            };
            if let Some(outcome) = self.implied_by_bound(known, limit, predicate, bound) {
                return Some(outcome);
            }
        }
        FloatPredicate::from_outcomes(possible).implies(predicate)
    }
}

/// The classes that make an operand or the result poison.
pub fn forbidden_classes(flags: Flags) -> FpClass {
    FpClass::NAN.only_if(flags.contains(Flags::NNAN)) | FpClass::INF.only_if(flags.contains(Flags::NINF))
}
