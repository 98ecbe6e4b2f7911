//! Math functions, whether called in the library, where they may set `errno`, or as intrinsics.

use hone_edit::{Builder, Function, Keep, require};
use hone_ir::{
    AttrKind, BinaryOp, CastOp, Flags, Float, FloatFormat, FloatPredicate, Inst, Intrinsic, Op, Type, Value,
};
use hone_num::FpClass;
use smallvec::SmallVec;

use super::{call_library, replace_call};
use crate::float::regrouped;

/// Functions whose result is exact and that never fail.
const EXACT: [&str; 11] =
    ["ceil", "copysign", "fabs", "floor", "fmax", "fmin", "nearbyint", "rint", "round", "roundeven", "trunc"];
/// Functions that ignore the sign of their argument, and those that pass it on.
const EVEN: [&str; 2] = ["cos", "cosh"];
const ODD: [&str; 9] = ["asin", "asinh", "atan", "atanh", "cbrt", "erf", "sin", "sinh", "tan"];
/// Functions whose result may be too large or too small for a `float`, but not for a `double`.
const STEEP: [&str; 9] = ["cosh", "exp", "exp10", "exp2", "expm1", "fdim", "fma", "pow", "sinh"];
/// A function, and one that it undoes.
const INVERSES: [(&str, &str); 5] =
    [("tan", "atan"), ("atanh", "tanh"), ("sinh", "asinh"), ("asinh", "sinh"), ("cosh", "acosh")];
/// An exponential, its logarithm and their base.
const EXPONENTIALS: [(&str, &str, f64); 3] =
    [("exp", "log", std::f64::consts::E), ("exp2", "log2", 2.0), ("exp10", "log10", 10.0)];

/// The greatest power for `powi`, whose `int` may have 16 bits.
const MAX_POWER: f64 = 32767.0;
/// The most squares in a sum that is seen not to be negative.
const MAX_TERMS: usize = 8;

/// The name of the math function that a value calls.
fn name_of(f: &Function, value: Value) -> Option<&'static str> {
    use Intrinsic::*;
    match f.body.intrinsic(value) {
        Some(
            called @ (Pow | Powi | Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Sqrt | Sin | Cos | Tan | Sinh | Cosh),
        ) => Some(called.name()),
        Some(_) => None,
        None => f.memory().library_call(value).filter(|_| matches!(f.body.op(value), Op::Call(_))),
    }
}

fn intrinsic_named(name: &str) -> Option<Intrinsic> {
    match name {
        "fmin" => Some(Intrinsic::Minnum),
        "fmax" => Some(Intrinsic::Maxnum),
        _ => Intrinsic::from_name(name.as_bytes()),
    }
}

/// A call that is being replaced.
struct Math<'f, 'a> {
    b: Builder<'f, 'a>,
    inst: Inst,
    ty: Type,
    flags: Flags,
    may_set_errno: bool,
}

pub(crate) fn combine(f: &mut Function, inst: Inst) -> Option<Value> {
    let name = name_of(f, inst.into())?;
    require(!f.attrs().has(AttrKind::StrictFp) && !f.module.call_has(f.body, inst, AttrKind::StrictFp))?;
    let args = SmallVec::<[Value; 2]>::from_slice(f.body.call_args(inst));
    let (ty, flags) = (f.body.ty(inst), f.body.flags(inst));
    let may_set_errno = f.module.may_write(f.body, inst);
    let folded = f.folder().instruction(f.body, inst).filter(|_| f.body.intrinsic(inst).is_none());
    let mut math = Math { inst, ty, flags, may_set_errno, b: f.before(inst) };
    let result = folded
        .map(Value::from)
        .or_else(|| math.fold_pair(name, &args))
        .or_else(|| math.fold(name, &args))
        .or_else(|| math.as_intrinsic(name, &args))
        .or_else(|| math.root_of_squares(name, &args))
        .or_else(|| math.in_single_precision(name, &args))?;
    Some(replace_call(f, inst, result))
}

impl Math<'_, '_> {
    fn f(&self) -> &Function<'_> {
        self.b.function
    }

    fn number(&self, value: f64) -> Value {
        let format = self.f().ctx.float_format(self.ty).expect("math gives floats");
        self.f().ctx.float(self.ty, Float::from_f64(format, value)).into()
    }

    fn constant(&self, value: Value) -> Option<f64> {
        self.f().ctx.as_float_or_poison(value).filter(|float| float.is_exactly(float.to_f64())).map(Float::to_f64)
    }

    fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.b.binary(op, self.flags, a, b)
    }

    fn may_call(&self, name: &str) -> bool {
        self.f().memory().library().may_call_math(name, self.ty)
    }

    /// Whether a replacement need not report overflows and poles. `ninf` promises that there are none, and C lets an
    /// underflow go unreported.
    fn may_ignore_range_errors(&self) -> bool {
        !self.may_set_errno || self.flags.contains(Flags::NINF)
    }

    /// Calls another function in the way that this one is called.
    fn call(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        let ty = self.b.ty(args[0]);
        let library = self.f().memory().library();
        let full_name = library.math_name(name, ty);
        require(library.may_call(&full_name))?;
        match intrinsic_named(name).filter(|_| !self.may_set_errno) {
            Some(intrinsic) => Some(self.b.intrinsic(intrinsic, ty, self.flags, args)),
            None => call_library(&mut self.b, &full_name, ty, self.flags, args),
        }
    }

    /// The name and arguments of a call that only feeds this one, where both may be rewritten freely.
    fn fused(&self, value: Value) -> Option<(&'static str, SmallVec<[Value; 2]>)> {
        let body = &*self.f().body;
        let inner = name_of(self.f(), value)?;
        let common = body.flags(value) & self.flags;
        // The root of an exponential has no domain error to hide.
        let is_root_of_power = || {
            let is_exponential = EXPONENTIALS.iter().any(|row| row.0 == inner) && body.intrinsic(value).is_some();
            is_exponential && body.intrinsic(self.inst) == Some(Intrinsic::Sqrt) && common.contains(Flags::REASSOC)
        };
        require(body.has_one_use(value) && (common.contains(Flags::FAST_MATH) || is_root_of_power()))?;
        Some((inner, body.call_args(value).into()))
    }

    /// The `int` that a float was converted from.
    fn as_int(&mut self, value: Value) -> Option<Value> {
        let (f, int) = (self.f(), self.f().memory().library().int());
        let (Op::Cast(cast @ (CastOp::SiToFp | CastOp::UiToFp)), &[source]) = f.body.def(value) else { return None };
        let is_signed = cast == CastOp::SiToFp;
        let needs_sign_bit = !is_signed && !f.body.flags(value).contains(Flags::NNEG);
        require(f.ctx.int_width(f.body.ty(source))? + u32::from(needs_sign_bit) <= int.int_width()?)?;
        let wide = f.ctx.with_scalar(self.ty, int);
        Some(self.b.resize(source, wide, is_signed))
    }

    /// A function of another function, under fast-math.
    ///
    /// ```llvm
    /// log(exp(%x))      =>  %x
    /// log(pow(%x, %y))  =>  fmul %y, log(fabs(%x))
    /// sqrt(exp(%x))     =>  exp(fmul %x, 0.5)
    /// ```
    fn fold_pair(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        require(self.flags.contains(Flags::REASSOC))?;
        let (inner, inner_args) = self.fused(args[0])?;
        let exponential = EXPONENTIALS.iter().find(|row| row.0 == inner);
        let is_logarithm = EXPONENTIALS.iter().any(|row| row.1 == name) && self.may_call(name);
        let Math { inst, ty, may_set_errno, .. } = *self;
        let flags = regrouped(self.flags);
        let mut new = Math { inst, ty, flags, may_set_errno, b: self.b.function.before(inst) };
        let result = match (name, inner, &inner_args[..]) {
            _ if INVERSES.contains(&(name, inner)) || exponential.is_some_and(|row| row.1 == name) => inner_args[0],
            (_, "pow" | "powi", &[base, power]) if is_logarithm && (inner == "pow" || !ty.is_vector()) => {
                // An even power of a negative number has a logarithm.
                let magnitude = new.b.intrinsic(Intrinsic::Fabs, ty, flags, &[base]);
                let logarithm = new.call(name, &[magnitude])?;
                let power = new.b.cast(CastOp::SiToFp, Flags::NONE, power, ty);
                new.binary(BinaryOp::FMul, power, logarithm)
            }
            (_, _, &[power]) if is_logarithm && let Some(row) = exponential => {
                let scale = new.call(name, &[new.number(row.2)])?;
                new.binary(BinaryOp::FMul, power, scale)
            }
            ("pow" | "sqrt", _, &[power]) if exponential.is_some() && new.may_call(inner) => {
                let product = new.binary(BinaryOp::FMul, power, args.get(1).copied().unwrap_or(new.number(0.5)));
                new.call(inner, &[product])?
            }
            _ => return None,
        };
        // The inner call might otherwise be kept for `errno`.
        let f = &mut *self.b.function;
        f.body.replace(args[0].as_inst()?, f.ctx.poison(ty));
        Some(result)
    }

    /// ```llvm
    /// exp2(sitofp %n)  =>  ldexp(1.0, %n)
    /// cos(fneg %x)     =>  cos(%x)
    /// sin(fneg %x)     =>  fneg sin(%x)
    /// fmod(%x, %y)     =>  frem %x, %y  ; it cannot set errno
    /// ```
    fn fold(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        let x = args[0];
        match (name, self.f().body.def(x), self.f().body.intrinsic(x)) {
            ("pow", ..) => self.power(x, args[1]),
            ("exp2", ..) if self.may_call("ldexp") => {
                self.as_int(x).and_then(|power| self.call("ldexp", &[self.number(1.0), power]))
            }
            (_, (Op::FNeg, &[y]), _) | (_, (_, &[y, ..]), Some(Intrinsic::Fabs | Intrinsic::Copysign))
                if EVEN.contains(&name) =>
            {
                Some(self.again(y))
            }
            (_, (Op::FNeg, &[y]), _) if ODD.contains(&name) && self.f().body.has_one_use(x) => {
                let positive = self.again(y);
                Some(self.b.fneg(self.flags, positive))
            }
            ("sqrt", (Op::Binary(BinaryOp::FMul), &[a, b]), _)
                if a == b && (self.flags & self.f().body.flags(x)).contains(Flags::FAST_MATH) =>
            {
                Some(self.b.intrinsic(Intrinsic::Fabs, self.ty, self.flags, &[a]))
            }
            ("cabs", ..) if let Some(other) = (0..2).find(|&part| self.constant(args[1 - part]) == Some(0.0)) => {
                Some(self.b.intrinsic(Intrinsic::Fabs, self.ty, self.flags, &[args[other]]))
            }
            ("fmod", ..) if !self.may_set_errno || self.flags.contains(Flags::NNAN) => {
                Some(self.binary(BinaryOp::FRem, x, args[1]))
            }
            ("fmod", ..) => {
                let facts = self.f().facts_at(self.inst);
                let divisors = facts.float_classes(args[1]).flushed(facts.denormals(x).inputs);
                require(facts.float_classes(x).never(FpClass::INF) && divisors.never(FpClass::ZERO))?;
                Some(self.binary(BinaryOp::FRem, x, args[1]))
            }
            _ => None,
        }
    }

    /// The same call with another argument, to which the classes that were promised of the old one do not apply.
    fn again(&mut self, arg: Value) -> Value {
        let (position, f) = (self.b.position(), &mut *self.b.function);
        let copy =
            f.clone_mapped(self.inst, position, Keep::SAME_ACCESS, |index, old| if index == 0 { arg } else { old });
        f.body.set_flags(copy, self.flags);
        copy.into()
    }

    /// ```llvm
    /// pow(%x, 2.0)              =>  fmul %x, %x
    /// pow(2.0, %y)              =>  exp2(%y)
    /// afn pow(%x, 5.0)          =>  powi(%x, 5)
    /// afn pow(%x, (sitofp %n))  =>  powi(%x, %n)
    /// ```
    fn power(&mut self, base: Value, power: Value) -> Option<Value> {
        let (approximates, is_silent) = (self.flags.contains(Flags::AFN), self.may_ignore_range_errors());
        match (self.constant(base), self.constant(power)) {
            (Some(1.0), _) | (_, Some(0.0)) => return Some(self.number(1.0)),
            (_, Some(1.0)) => return Some(base),
            (_, Some(2.0)) if is_silent => return Some(self.binary(BinaryOp::FMul, base, base)),
            (_, Some(-1.0)) if is_silent => return Some(self.binary(BinaryOp::FDiv, self.number(1.0), base)),
            (_, Some(0.5)) => return self.root(base),
            (_, Some(-0.5)) if is_silent && self.flags.intersects(Flags::AFN | Flags::REASSOC) => {
                return self.root(base).map(|root| self.binary(BinaryOp::FDiv, self.number(1.0), root));
            }
            (_, Some(whole)) if approximates && is_silent && whole.fract() == 0.0 && whole.abs() <= MAX_POWER => {
                let power = self.f().ctx.sint(self.f().memory().library().int(), whole as i64).into();
                return Some(self.b.intrinsic(Intrinsic::Powi, self.ty, self.flags, &[base, power]));
            }
            (_, Some(half)) if self.flags.contains(Flags::FAST_MATH) && half.fract() == 0.5 && half < MAX_POWER => {
                let whole = self.f().ctx.sint(self.f().memory().library().int(), half as i64).into();
                let root = self.call("sqrt", &[base])?;
                let power = self.b.intrinsic(Intrinsic::Powi, self.ty, self.flags, &[base, whole]);
                return Some(self.binary(BinaryOp::FMul, power, root));
            }
            // `exp10` need not be exact where `pow` is, as for whole powers.
            (Some(10.0), _) if approximates && self.may_call("exp10") => return self.call("exp10", &[power]),
            (Some(2.0), _) if self.may_call("exp2") => return self.call("exp2", &[power]),
            _ => {}
        }
        if approximates
            && is_silent
            && !self.ty.is_vector()
            && let Some(power) = self.as_int(power)
        {
            return Some(self.b.intrinsic(Intrinsic::Powi, self.ty, self.flags, &[base, power]));
        }
        self.power_of_constant(self.f().ctx.as_float(base)?, power)
    }

    /// ```llvm
    /// pow(4.0, %y)  =>  exp2(fmul %y, 2.0)
    /// ```
    fn power_of_constant(&mut self, base: Float, power: Value) -> Option<Value> {
        require(!base.is_negative() && base.exponent().is_some() && self.may_call("exp2"))?;
        let approximates = self.flags.contains(Flags::AFN);
        // The scaled power may overflow, and `exp2` of an infinity is no error.
        require(self.may_ignore_range_errors() || base.is_exactly(0.5))?;
        // Scaling the power is exact only by a power of two.
        let is_exact = |logarithm: i32| logarithm.unsigned_abs().is_power_of_two() || approximates;
        let scale = match base.exact_inverse().and(base.exponent()) {
            Some(logarithm) if is_exact(logarithm) => self.number(logarithm.into()),
            None if approximates && self.flags.contains(Flags::NNAN) => {
                let base = self.f().ctx.float(self.ty, base);
                self.f().folder().intrinsic(Intrinsic::Log2, self.ty, Flags::NONE, &[base])?.into()
            }
            _ => return None,
        };
        // The product may overflow where the result only underflows.
        self.flags -= Flags::NINF;
        let scaled = self.binary(BinaryOp::FMul, power, scale);
        self.call("exp2", &[scaled])
    }

    /// `pow(x, 0.5)`, which differs from `sqrt(x)` at minus zero and minus infinity.
    fn root(&mut self, x: Value) -> Option<Value> {
        let may_be_infinite = !self.flags.contains(Flags::NINF)
            && self.f().facts_at(self.inst).float_classes(x).intersects(FpClass::NEG_INF);
        require(!may_be_infinite || !self.may_set_errno)?;
        let mut root = self.call("sqrt", &[x])?;
        if !self.flags.contains(Flags::NSZ) {
            root = self.b.intrinsic(Intrinsic::Fabs, self.ty, self.flags, &[root]);
        }
        if may_be_infinite {
            let is_infinite = self.b.fcmp(FloatPredicate::Oeq, self.flags, x, self.number(f64::NEG_INFINITY));
            root = self.b.value(Op::Select, self.ty, self.flags, &[is_infinite, self.number(f64::INFINITY), root]);
        }
        Some(root)
    }

    /// A library call that cannot set `errno` is better known as an intrinsic.
    ///
    /// ```llvm
    /// call @floor(%x)  =>  llvm.floor(%x)
    /// ```
    fn as_intrinsic(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        let intrinsic = intrinsic_named(name).filter(|_| self.f().body.intrinsic(self.inst).is_none())?;
        let classes = || self.f().facts_at(self.inst).float_classes(args[0]);
        let cannot_fail = match name {
            "log" | "log2" | "log10" => {
                let seen = || classes().flushed(self.f().facts().denormals(args[0]).inputs);
                let is_promised = self.flags.contains(Flags::NNAN | Flags::NINF);
                is_promised || !self.may_set_errno || seen().never(FpClass::NEGATIVE | FpClass::ZERO)
            }
            "sqrt" => !self.may_set_errno || classes().never(FpClass::NEGATIVE - FpClass::NEG_ZERO),
            "sin" | "cos" | "exp" | "exp2" | "pow" => !self.may_set_errno,
            _ => EXACT.contains(&name),
        };
        // The intrinsic becomes a call of the usual name, which this one may not have.
        let is_same_function = || {
            let f = self.f();
            let usual = f.memory().library().math_name(name, self.ty);
            f.module.callee(f.body, self.inst).is_some_and(|callee| f.module.name(callee) == usual.as_bytes())
        };
        require(cannot_fail && (is_same_function() || self.may_call(name)))?;
        let flags = if matches!(name, "fmin" | "fmax") { self.flags | Flags::NSZ } else { self.flags };
        Some(self.b.intrinsic(intrinsic, self.ty, flags, args))
    }

    /// A sum of squares is not negative, so its root sets no `errno`, once no factor can be two values.
    ///
    /// ```llvm
    /// call @sqrt(fadd (fmul %x, %x), (fmul %y, %y))  =>  llvm.sqrt of the same, with (freeze %x) and (freeze %y)
    /// ```
    fn root_of_squares(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        require(name == "sqrt" && self.may_set_errno && self.may_call(name))?;
        let body = &*self.f().body;
        let mut pending = vec![args[0]];
        let mut squares = Vec::new();
        for _ in 0..2 * MAX_TERMS {
            let Some(term) = pending.pop() else { break };
            match (body.op(term), body.intrinsic(term), body.operands(term)) {
                (Op::Binary(BinaryOp::FAdd), _, terms) => pending.extend_from_slice(terms),
                (Op::Binary(BinaryOp::FMul), _, &[a, b]) if a == b => squares.push(term.as_inst()?),
                (_, Some(Intrinsic::Fmuladd), &[a, b, rest, _]) if a == b => {
                    squares.push(term.as_inst()?);
                    pending.push(rest);
                }
                _ => return None,
            }
        }
        require(pending.is_empty())?;
        for square in squares {
            let f = &mut *self.b.function;
            let factor = f.body.operand(square, 0);
            if !f.facts().is_not_undef(factor) {
                let frozen = f.before(square).freeze(factor);
                (0..2).for_each(|index| f.body.replace_operand(square, index, frozen));
            }
        }
        Some(self.b.intrinsic(Intrinsic::Sqrt, self.ty, self.flags, args))
    }

    /// Where floats are widened for a call and the result is narrowed again, the function for floats will do. Only
    /// `sqrt` gives the very same, so the others need `afn`.
    ///
    /// ```llvm
    /// fptrunc sqrt(fpext float %x)  =>  sqrtf(%x)
    /// ```
    fn in_single_precision(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        let body = &*self.f().body;
        require(self.ty == Type::DOUBLE && !matches!(name, "powi" | "ldexp"))?;
        require(name == "sqrt" || self.flags.contains(Flags::AFN))?;
        let narrows = |user: Inst| body.op(user) == Op::Cast(CastOp::FpTrunc) && body.ty(user) == Type::FLOAT;
        require(body.has_uses(self.inst) && body.users(self.inst).all(narrows))?;
        let narrow = |&arg: &Value| match body.matches(arg, Op::Cast(CastOp::FpExt)) {
            Some([source]) => (body.ty(source) == Type::FLOAT).then_some(source),
            None => {
                let single = self.constant(arg).filter(|&value| f64::from(value as f32) == value)?;
                Some(self.f().ctx.float(Type::FLOAT, Float::from_f64(FloatFormat::Single, single)).into())
            }
        };
        let args: SmallVec<[Value; 2]> = args.iter().map(narrow).collect::<Option<_>>()?;
        let is_never_infinite = body.users(self.inst).all(|user| body.flags(user).contains(Flags::NINF));
        if STEEP.contains(&name) && !is_never_infinite {
            require(!self.may_set_errno)?;
            self.flags -= Flags::NINF;
        }
        let single = self.call(name, &args)?;
        Some(self.b.cast(CastOp::FpExt, Flags::NONE, single, Type::DOUBLE))
    }
}

/// `sin(x) / cos(x)` is `tan(x)`, and `tan(x) * cos(x)` is `sin(x)`, where rounding may differ.
pub(crate) fn quotient(f: &mut Function, inst: Inst) -> Option<Value> {
    use Intrinsic::{Cos, Sin, Tan};
    let (Op::Binary(op), &[a, b]) = f.body.def(inst) else { return None };
    let (first, second) = (f.body.intrinsic(a)?, f.body.intrinsic(b)?);
    let flags = regrouped(f.body.flags(inst) & f.body.flags(a) & f.body.flags(b));
    let result = match (op, first, second) {
        (BinaryOp::FDiv, Sin, Cos) | (BinaryOp::FDiv, Cos, Sin) if flags.contains(Flags::REASSOC) => Tan,
        (BinaryOp::FMul, Tan, Cos) | (BinaryOp::FMul, Cos, Tan) if flags.contains(Flags::CONTRACT) => Sin,
        _ => return None,
    };
    let x = f.body.operand(a, 0);
    let is_inverse = result == Tan && first == Cos;
    require(x == f.body.operand(b, 0) && f.body.has_one_use(a) && f.body.has_one_use(b))?;
    let mut math = Math { inst, ty: f.body.ty(inst), flags, may_set_errno: false, b: f.before(inst) };
    let value = math.call(result.name(), &[x])?;
    Some(if is_inverse { math.binary(BinaryOp::FDiv, math.number(1.0), value) } else { value })
}
