//! Float operations that give an operand or a constant, where the rule language has no word for them.

pub mod equality;

use hone_analysis::forbidden_classes;
use hone_analysis::pattern::as_field;
use hone_edit::require;
use hone_ir::{BinaryOp, CastOp, Const, Flags, Float, FloatPredicate, Intrinsic, Op, Type, Value};
use hone_num::{FpClass, NanPolicy};

use crate::{Expr, Simplifier};

/// Whether it picks the greater operand, and what it does with a NaN.
pub fn as_extremum(intrinsic: Intrinsic) -> Option<(bool, NanPolicy)> {
    use Intrinsic::*;
    let policy = match intrinsic {
        Minnum | Maxnum => NanPolicy::IgnoreQuiet,
        Minimum | Maximum => NanPolicy::Propagate,
        Minimumnum | Maximumnum => NanPolicy::Ignore,
        _ => return None,
    };
    Some((matches!(intrinsic, Maxnum | Maximum | Maximumnum), policy))
}

pub fn is_rounding(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(intrinsic, Floor | Ceil | Trunc | Round | Roundeven | Rint | Nearbyint)
}

/// ```llvm
/// fadd %x, NaN       =>  NaN
/// fmul nnan %x, NaN  =>  poison
/// frem nnan 0.0, %x  =>  0.0
/// fmul %x, 0.0       =>  -0.0  ; %x is finite and negative
/// ```
pub(crate) fn operator(s: &Simplifier, expr: &Expr) -> Option<Value> {
    with_special_operand(s, expr, expr.operands, true).or_else(|| match (expr.op, expr.operands) {
        (Op::Binary(BinaryOp::FRem), &[zero, _]) if expr.flags.contains(Flags::NNAN) => {
            Some(s.ctx.float(expr.ty, s.ctx.as_float_or_poison(zero).filter(|zero| zero.is_zero())?).into())
        }
        (Op::Binary(BinaryOp::FMul), &[x, zero]) if zero.is_const() && !s.f.env.strict => {
            require(s.facts.float_classes(zero).always(FpClass::ZERO) && s.facts.denormals(x).is_ieee())?;
            require(s.facts.float_classes(x).always(FpClass::NEGATIVE - FpClass::NEG_INF))?;
            s.folder.fneg(Flags::NONE, zero.as_const()?).map(Value::from)
        }
        _ => None,
    })
}

/// Arithmetic on poison, on a NaN, or on what the flags forbid. An undef may be taken as any of those.
fn with_special_operand(s: &Simplifier, expr: &Expr, operands: &[Value], ignores_exceptions: bool) -> Option<Value> {
    let (ctx, forbidden) = (s.ctx, forbidden_classes(expr.flags));
    let mut nan = None;
    for &operand in operands.iter().filter(|operand| operand.is_const()) {
        let number = ctx.as_float_or_poison(operand);
        let is_forbidden = number.is_some_and(|number| FpClass::of(number).always(forbidden));
        if ctx.is_poison(operand) || is_forbidden || ctx.is_undef(operand) && !forbidden.is_empty() {
            return Some(ctx.poison(expr.ty).into());
        }
        let undefined = ctx.float_format(expr.ty).filter(|_| ctx.is_undef(operand)).map(Float::nan);
        nan = nan.or(number.filter(|number| number.is_nan())).or(undefined);
        if number.is_none() && ignores_exceptions && s.facts.float_classes(operand).always(FpClass::NAN) {
            return quieted_lanes(s, operand.as_const()?, expr.ty).map(Value::from);
        }
    }
    Some(ctx.float(expr.ty, nan.filter(|_| ignores_exceptions)?.quieted()).into())
}

/// What arithmetic makes of a vector of different NaNs.
fn quieted_lanes(s: &Simplifier, nans: Const, ty: Type) -> Option<Const> {
    let ctx = s.ctx;
    let quiet = |lane: u32| {
        let nan = ctx.as_float(ctx.member(nans, lane.into())?)?;
        Some(ctx.float(ctx.scalar(ty), nan.quieted()))
    };
    match (0..ctx.fixed_lanes(ty)?).map(quiet).collect::<Option<Vec<Const>>>() {
        Some(lanes) => Some(ctx.vector(&lanes)),
        // The folder knows what to make of lanes that are poison or undef.
        None => s.folder.binary(BinaryOp::FAdd, Flags::NONE, nans, ctx.zero(ty)),
    }
}

/// A call that repeats or undoes the one in its argument, or whose constant argument leaves it nothing to do.
///
/// ```llvm
/// floor(ceil(%x))               =>  ceil(%x)
/// reassoc exp(reassoc log(%x))  =>  %x
/// ldexp(%x, 0)                  =>  %x
/// ```
pub(crate) fn intrinsic(s: &Simplifier, expr: &Expr) -> Option<Value> {
    use Intrinsic::*;
    let ctx = s.ctx;
    let intrinsic = expr.intrinsic?;
    let (_callee, args) = expr.operands.split_last()?;
    let x = *args.first()?;
    let format = ctx.float_format(s.body.ty(x))?;
    let inner = s.body.intrinsic(x);
    let may_regroup = (expr.flags & s.body.flags(x)).contains(Flags::REASSOC);
    let undoes = |inverse| (inner == Some(inverse) && may_regroup).then(|| s.body.operand(x, 0));
    let exponent_of = |base: f64| {
        let [found, exponent] = s.body.matches_intrinsic(x, Pow).filter(|_| may_regroup)?;
        ctx.as_float(found)?.is_exactly(base).then_some(exponent)
    };
    match intrinsic {
        _ if let Some((greater, policy)) = as_extremum(intrinsic) => {
            extremum(s, expr, greater, policy, x, args[1]).or_else(|| extremum(s, expr, greater, policy, args[1], x))
        }
        _ if is_rounding(intrinsic) => {
            let was_integer = matches!(s.body.op(x), Op::Cast(CastOp::SiToFp | CastOp::UiToFp));
            (inner.is_some_and(is_rounding) || was_integer).then_some(x)
        }
        Fma | Fmuladd => with_special_operand(s, &Expr { flags: Flags::NONE, ..*expr }, args, true),
        Canonicalize | ArithmeticFence => (inner == Some(intrinsic)).then_some(x),
        Exp => undoes(Log),
        Exp2 => undoes(Log2),
        Exp10 => undoes(Log10),
        Log => undoes(Exp),
        Log2 => undoes(Exp2).or_else(|| exponent_of(2.0)),
        Log10 => undoes(Exp10).or_else(|| exponent_of(10.0)),
        Powi if ctx.is_zero(args[1]) => Some(ctx.float(expr.ty, Float::one(format)).into()),
        Powi => ctx.is_one(args[1]).then_some(x),
        Ldexp | ConstrainedLdexp => {
            let is_plain = intrinsic == Ldexp;
            let is_fixed = ctx.as_float(x).is_some_and(|x| x.is_zero() || x.is_infinite());
            let is_idle =
                is_plain && (s.int(args[1]).is_some_and(|exponent| exponent.is_zero()) || ctx.is_undef(args[1]));
            let exceptions = args.last().and_then(|&word| ctx.md_as_bytes(ctx.as_metadata(word)?));
            let ignores_exceptions = is_plain || exceptions.is_some_and(|word| word != b"fpexcept.strict");
            with_special_operand(s, expr, &args[..1], ignores_exceptions)
                .or((is_fixed || is_idle || ctx.is_poison(args[1])).then_some(x))
        }
        Frexp => {
            let fraction = as_field(s.body, x, 0).filter(|&call| s.body.intrinsic(call) == Some(Frexp));
            // The fraction of a fraction is itself, but its exponent is zero.
            let reads_fraction_only = s.body.users(expr.inst?).all(|user| as_field(s.body, user.into(), 0).is_some());
            fraction.filter(|&call| reads_fraction_only && s.body.ty(call) == expr.ty)
        }
        IsFpclass => {
            let tested = FpClass::from_bits_truncate(ctx.as_u64(args[1])? as u16);
            // What fast-math has made poison is taken for a finite number.
            let possible = Some(s.facts.float_classes(x)).filter(|known| !known.is_empty()).unwrap_or(FpClass::FINITE);
            require(possible.never(tested) || possible.always(tested))?;
            Some(ctx.bool(expr.ty, possible.intersects(tested)).into())
        }
        ConstrainedFadd | ConstrainedFsub | ConstrainedFmul | ConstrainedFdiv | ConstrainedFrem | ConstrainedFma => {
            constrained(s, expr, args)
        }
        _ => None,
    }
}

/// ```llvm
/// maxnum(maxnum(%x, %y), %y)  =>  maxnum(%x, %y)
/// maxnum(%x, +inf)            =>  +inf
/// maximum(%x, -inf)           =>  %x
/// ```
///
/// With an infinite bound, the policy says whether a NaN in `%x` would have come out.
fn extremum(s: &Simplifier, expr: &Expr, greater: bool, policy: NanPolicy, x: Value, y: Value) -> Option<Value> {
    if x == y || s.ctx.is_undef_or_poison(y) {
        return Some(x);
    }
    let (propagates, no_nans) = (policy == NanPolicy::Propagate, expr.flags.contains(Flags::NNAN));
    if let Some(bound) = s.ctx.as_float_or_poison(y) {
        let constant = |value: Float| Some(s.ctx.float(expr.ty, value).into());
        if bound.is_nan() {
            // Targets disagree on what `minnum` makes of a signalling NaN.
            let is_open = policy == NanPolicy::IgnoreQuiet && bound.is_signaling();
            return if propagates { constant(bound.quieted()) } else { (!is_open).then_some(x) };
        }
        let is_extreme =
            bound.is_infinite() || expr.flags.contains(Flags::NINF) && bound.abs() == Float::largest(bound.format());
        require(is_extreme)?;
        let is_bound_picked = bound.is_negative() != greater;
        return match is_bound_picked {
            true if !propagates || no_nans => constant(bound),
            false if propagates || no_nans => Some(x),
            _ => None,
        };
    }
    let is_same = |value| s.body.intrinsic(value) == expr.intrinsic;
    let args = s.body.call_args(x);
    let has_same_operands = s.body.intrinsic(y).and_then(as_extremum).is_some_and(|(_, other)| other == policy)
        && s.body.call_args(y).iter().all(|arg| args.contains(arg));
    (is_same(x) && (args.contains(&y) || has_same_operands)).then_some(x)
}

/// Arithmetic with a stated rounding mode and care for exceptions.
///
/// ```llvm
/// constrained.fmul(%x, 1.0, "round.dynamic", "fpexcept.ignore")  =>  %x
/// ```
fn constrained(s: &Simplifier, expr: &Expr, args: &[Value]) -> Option<Value> {
    use Intrinsic::*;
    let (operands, &[rounding, exceptions]) = args.split_last_chunk()?;
    let word = |value| s.ctx.md_as_bytes(s.ctx.as_metadata(value)?);
    let (rounding, exceptions) = (word(rounding)?, word(exceptions)?);
    if let Some(special) = with_special_operand(s, expr, operands, exceptions != b"fpexcept.strict") {
        return Some(special);
    }
    // An operand is given back only if a signalling NaN need not be noticed.
    require(exceptions == b"fpexcept.ignore" || expr.flags.contains(Flags::NNAN))?;
    if rounding == b"round.tonearest"
        && let Some(value) = by_signs_of_zero(s, expr, operands[0], operands[1])
    {
        return Some(value);
    }
    let may_round_down = matches!(rounding, b"round.downward" | b"round.dynamic");
    let orders = [(operands[0], operands[1]), (operands[1], operands[0])];
    let count = if matches!(expr.intrinsic?, ConstrainedFadd | ConstrainedFmul) { 2 } else { 1 };
    orders[..count].iter().find_map(|&(x, y)| {
        let constant = s.ctx.as_float_or_poison(y).filter(|_| s.facts.denormals(x).is_ieee())?;
        let addend = if expr.intrinsic? == ConstrainedFsub { -constant } else { constant };
        let is_idle = match expr.intrinsic? {
            ConstrainedFadd | ConstrainedFsub if !addend.is_zero() => false,
            ConstrainedFadd | ConstrainedFsub if expr.flags.contains(Flags::NSZ) => true,
            // Two unlike zeros add up to the negative one when rounding down, and otherwise to the positive one.
            ConstrainedFadd | ConstrainedFsub if addend.is_negative() => !may_round_down,
            ConstrainedFadd | ConstrainedFsub => s.facts.float_classes(x).never(FpClass::NEG_ZERO),
            ConstrainedFmul | ConstrainedFdiv => constant.is_exactly(1.0),
            _ => false,
        };
        is_idle.then_some(x)
    })
}

/// Every float that is not normal truncates to zero or gives poison.
///
/// ```llvm
/// fptosi %x  =>  0  ; %x is never normal
/// ```
pub(crate) fn to_integer(s: &Simplifier, expr: &Expr) -> Option<Value> {
    let others = match expr.op {
        Op::Cast(CastOp::FpToSi) => FpClass::NORMAL,
        Op::Cast(CastOp::FpToUi) => FpClass::POS_NORMAL,
        _ => return None,
    };
    s.facts.float_classes(expr.operands[0]).never(others).then(|| s.ctx.zero(expr.ty).into())
}

/// Constrained arithmetic that rounds to nearest and has a zero or a negation as an operand.
///
/// ```llvm
/// nnan constrained.fsub(%x, %x, "round.tonearest", ...)  =>  0.0
/// ```
fn by_signs_of_zero(s: &Simplifier, expr: &Expr, a: Value, b: Value) -> Option<Value> {
    use Intrinsic::*;
    let zero = |value| s.ctx.as_float_or_poison(value).filter(|constant| constant.is_zero());
    let negated = |value| s.body.matches(value, Op::FNeg).map(|[x]| x).filter(|&x| s.facts.denormals(x).is_ieee());
    let (no_nans, any_zero) = (expr.flags.contains(Flags::NNAN), expr.flags.contains(Flags::NSZ));
    let is_zero = match expr.intrinsic? {
        ConstrainedFsub if zero(a).is_some_and(|zero| any_zero || zero.is_negative()) => return negated(b),
        ConstrainedFrem => return zero(a).filter(|_| no_nans).map(|zero| s.ctx.float(expr.ty, zero).into()),
        ConstrainedFdiv if a == b && no_nans => {
            return Some(s.ctx.float(expr.ty, Float::one(s.ctx.float_format(expr.ty)?)).into());
        }
        ConstrainedFsub => a == b,
        ConstrainedFadd => negated(a) == Some(b) || negated(b) == Some(a),
        ConstrainedFmul => any_zero && zero(a).or(zero(b)).is_some(),
        ConstrainedFdiv => any_zero && zero(a).is_some(),
        _ => false,
    };
    (is_zero && no_nans).then(|| s.ctx.zero(expr.ty).into())
}

/// A comparison that the facts decide. An undef is taken for a NaN.
///
/// ```llvm
/// fcmp olt fabs(%x), 0.0  =>  false
/// fcmp ult %x, undef      =>  true
/// ```
pub(crate) fn compare(s: &Simplifier, expr: &Expr) -> Option<Value> {
    let (Op::FCmp(predicate), &[a, b]) = (expr.op, expr.operands) else { return None };
    let outcome = match predicate {
        FloatPredicate::True | FloatPredicate::False => predicate == FloatPredicate::True,
        _ if s.ctx.is_poison(b) => return Some(s.ctx.poison(expr.ty).into()),
        _ if s.ctx.is_undef(b) => predicate.is_true_when_nan(),
        _ => s.facts.fold_fcmp(predicate, expr.flags, a, b).or_else(|| s.facts.decided(expr.inst?.into()))?,
    };
    Some(s.ctx.bool(expr.ty, outcome).into())
}
