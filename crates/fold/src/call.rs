//! Calls of intrinsics and of C's math library.

mod vector;

use hone_ir::{AttrKind, BinaryOp, Body, CastOp, Const, ConstKind, Flags, FloatPredicate, Inst, Intrinsic, Op, Type};
use hone_num::{ApInt, Float, FloatFormat, FloatStatus, FpClass, Round, Transcendental};
use hone_target::Library;

use crate::lane::math::{Math, NEAREST};
use crate::lane::{Lane, LaneType, integer};
use crate::vendor::Vendor;
use crate::{Folder, require};

impl Folder<'_> {
    pub(crate) fn call(&self, body: &Body, call: Inst, operands: &[Const]) -> Option<Const> {
        let ty = body.ty(call);
        let args = &operands[..body.call_args(call).len()];
        match body.intrinsic(call) {
            _ if body.has_bundles(call) => None,
            Some(intrinsic) => self.intrinsic(intrinsic, ty, body.flags(call), args),
            None if self.module.call_has(body, call, AttrKind::StrictFp) => None,
            None if let Some(vendor) = Vendor::called(self.module, body, call) => self.vendor(&vendor, args),
            None if self.ty(*args.first()?).is_float() => {
                let name = Library::new(self.module, self.caller).callee(body, call)?;
                self.math_call(name, ty, args)
            }
            None => None,
        }
    }

    /// The result, of type `ty`, of an intrinsic.
    pub fn intrinsic(&self, intrinsic: Intrinsic, ty: Type, flags: Flags, args: &[Const]) -> Option<Const> {
        use Intrinsic::*;
        let ctx = self.ctx;
        match (intrinsic, args) {
            (_, &[.., last]) if self.ty(last) == Type::METADATA => self.constrained(intrinsic, ty, args),
            (IsConstant, &[value]) => {
                let is_symbolic = |kind: &ConstKind<'_>| {
                    use ConstKind::*;
                    matches!(kind, Global(_) | BlockAddress { .. } | DsoLocalEquivalent(_) | NoCfi(_) | PtrAuth(_))
                };
                (!ctx.any_part(value, is_symbolic)).then_some(Const::TRUE)
            }
            (LaunderInvariantGroup | StripInvariantGroup, &[pointer]) => {
                ctx.is_undef_or_poison(pointer).then_some(pointer)
            }
            (LoadRelative, &[table, offset]) => self.load_relative(table, offset),
            _ if gives_pair(intrinsic) => self.tabulate(ty, |field| {
                self.by_lane(ctx.member_type(ty, field)?, args, &|ty, scalars| {
                    let lane = self.field_of_pair(intrinsic, field as usize, ty, &self.plain_lanes(scalars)?)?;
                    Some(self.scalar(ty, lane))
                })
            }),
            _ if is_lane_wise(intrinsic) => self.by_lane(ty, args, &|ty, lanes| {
                Some(self.scalar(ty, self.lane_intrinsic(intrinsic, ty, flags, lanes)?))
            }),
            _ => self.vector_intrinsic(intrinsic, ty, args),
        }
    }

    fn lane_intrinsic(&self, intrinsic: Intrinsic, ty: Type, flags: Flags, scalars: &[Const]) -> Option<Lane> {
        use Intrinsic::*;
        if scalars.iter().any(|&scalar| self.ctx.is_poison(scalar)) {
            return Some(Lane::Poison);
        }
        let mut lanes = self.plain_lanes(scalars)?;
        let math = Math::of_intrinsic(intrinsic);
        if let (Some(Math::Extremum { .. }), [Lane::Undef, other] | [other, Lane::Undef]) = (math, &*lanes) {
            return Some(other.clone());
        }
        for (lane, &scalar) in lanes.iter_mut().zip(scalars) {
            if let (Lane::Undef, Some(format)) = (&*lane, self.ty(scalar).float_format()) {
                let is_arithmetic = matches!(math, Some(Math::Fma | Math::Ldexp));
                *lane = Lane::Float(if is_arithmetic { Float::nan(format) } else { Float::zero(format) });
            }
        }
        if let Some(math) = math {
            return self.plain_math(math, flags, ty, &lanes);
        }
        Some(match (intrinsic, &*lanes, LaneType::of(ty)?) {
            (Canonicalize, &[Lane::Float(x)], _) => Lane::Float(self.canonical(x)?),
            (IsFpclass, &[Lane::Float(x), Lane::Int(ref classes)], _) => {
                Lane::Int(ApInt::from_bool(classes.low_u64() & u64::from(FpClass::of(x).bits()) != 0))
            }
            (FptosiSat | FptouiSat, &[Lane::Float(x)], LaneType::Int(width)) => {
                Lane::Int(x.to_int_saturating(width, intrinsic == FptosiSat))
            }
            (ConvertToFp16, &[Lane::Float(x)], _) => Lane::Int(x.convert(FloatFormat::Half).0.to_int_bits()),
            (ConvertFromFp16, [Lane::Int(bits)], LaneType::Float(format)) => {
                Lane::Float(Float::from_bits(FloatFormat::Half, bits.to_u128()?).convert(format).0)
            }
            (_, _, LaneType::Int(width)) => integer::intrinsic(intrinsic, &lanes, width)?,
            _ => return None,
        })
    }

    fn canonical(&self, x: Float) -> Option<Float> {
        if x.is_zero() {
            return Some(Float::zero(x.format()).with_sign(x.is_negative()));
        }
        let mode = self.env.denormals(x.format());
        let has_one_encoding = x.format().is_ieee() && !x.is_nan();
        require(has_one_encoding)?;
        mode.results.flush(mode.inputs.flush(x)?)
    }

    /// One lane of one field, for an intrinsic that returns two.
    fn field_of_pair(&self, intrinsic: Intrinsic, field: usize, ty: Type, lanes: &[Lane]) -> Option<Lane> {
        let is_never_flushed = |x: Float| !x.is_subnormal() || self.env.denormals(x.format()).is_ieee();
        let x = match lanes {
            [Lane::Poison] => return Some(Lane::Poison),
            &[Lane::Float(x)] if !self.env.strict && is_never_flushed(x) => x,
            [a, b] => return Some(integer::with_overflow(intrinsic, a, b, ty.int_width()?)?[field].clone()),
            _ => return None,
        };
        let whole = || x.round_to_integral(Round::TowardZero).value;
        Some(Lane::Float(match (intrinsic, field) {
            (Intrinsic::Frexp, 0) => x.split_exponent().0,
            (Intrinsic::Frexp, _) => {
                return Some(Lane::Int(ApInt::from_i64(ty.int_width()?, x.split_exponent().1.into())));
            }
            (Intrinsic::Modf, 0) if x.is_infinite() => Float::zero(x.format()).with_sign(x.is_negative()),
            (Intrinsic::Modf, 0) => x.sub(whole(), NEAREST).value.with_sign(x.is_negative()),
            (Intrinsic::Modf, _) => whole().quieted(),
            (_, 0) => Transcendental::Sin.evaluate(&[x])?.value,
            _ => Transcendental::Cos.evaluate(&[x])?.value,
        }))
    }

    /// An intrinsic whose last arguments name its predicate, rounding mode and care for exceptions.
    fn constrained(&self, intrinsic: Intrinsic, ty: Type, args: &[Const]) -> Option<Const> {
        let (values, words) = args.split_at(args.iter().position(|&arg| self.ty(arg) == Type::METADATA)?);
        let text = |&word: &Const| str::from_utf8(self.ctx.md_as_bytes(self.ctx.as_metadata(word)?)?).ok();
        let words: Vec<&str> = words.iter().map(text).collect::<Option<_>>()?;
        let round = words.iter().find_map(|&word| match word {
            "round.tonearest" => Some(NEAREST),
            "round.tonearestaway" => Some(Round::NearestTiesToAway),
            "round.downward" => Some(Round::TowardNegative),
            "round.upward" => Some(Round::TowardPositive),
            "round.towardzero" => Some(Round::TowardZero),
            _ => None,
        });
        let may_lose_exceptions = !words.contains(&"fpexcept.strict");
        self.by_lane(ty, values, &|ty, scalars| {
            let lanes = self.plain_lanes(scalars)?;
            if matches!(intrinsic, Intrinsic::ConstrainedFcmp | Intrinsic::ConstrainedFcmps) {
                let signals = |lane: &Lane| match lane {
                    Lane::Float(x) => x.is_signaling() || x.is_nan() && intrinsic == Intrinsic::ConstrainedFcmps,
                    _ => true,
                };
                let predicate = FloatPredicate::from_name(words[0])?;
                require(may_lose_exceptions || !lanes.iter().any(signals))?;
                return self.fcmp(predicate, Flags::NONE, scalars[0], scalars[1]);
            }
            let math =
                if intrinsic == Intrinsic::FptruncRound { Math::Convert } else { Math::of_intrinsic(intrinsic)? };
            let (result, status) = self.math(math, ty, &lanes, round.unwrap_or(NEAREST))?;
            let is_determined = round.is_some() || self.ignores_rounding(math, ty, &lanes);
            (is_determined && (may_lose_exceptions || status == FloatStatus::OK)).then(|| self.scalar(ty, result))
        })
    }

    /// The result of the C function whose `double` form is `name`, if it leaves `errno` alone.
    fn math_call(&self, name: &str, ty: Type, args: &[Const]) -> Option<Const> {
        let math = Math::of_c_function(name)?;
        let mut lanes = self.plain_lanes(args)?;
        for (lane, &arg) in lanes.iter_mut().zip(args) {
            if let (Lane::Undef | Lane::Poison, Some(format)) = (&*lane, self.ty(arg).float_format()) {
                *lane = Lane::Float(Float::zero(format));
            }
        }
        let (result, status) = self.math(math, ty, &lanes, NEAREST)?;
        let is_silent = (status - FloatStatus::INEXACT).is_empty();
        (is_silent && !self.env.strict).then(|| self.scalar(ty, result))
    }

    /// The target of an entry of a table of `target - table` distances.
    fn load_relative(&self, table: Const, offset: Const) -> Option<Const> {
        let slot = self.gep(Type::I8, self.ty(table), Flags::NONE, &[table, offset])?;
        let entry = self.load(Type::I32, slot)?;
        let distance = self.as_expr(self.operand_of(Op::Cast(CastOp::Trunc), entry).unwrap_or(entry))?;
        let pointer = |side: usize| self.operand_of(Op::Cast(CastOp::PtrToInt), *distance.operands.get(side)?);
        let target = pointer(0)?;
        let origin = self.address(pointer(1)?);
        let table = self.address(table);
        let is_relative =
            distance.op == Op::Binary(BinaryOp::Sub) && origin.base == table.base && origin.offset == table.offset;
        (is_relative && self.ty(target) == Type::PTR).then_some(target)
    }
}

/// Whether the result is a struct of two fields, each of which is worked out lane by lane.
fn gives_pair(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(intrinsic, SaddWithOverflow | UaddWithOverflow | SsubWithOverflow | UsubWithOverflow)
        || matches!(intrinsic, SmulWithOverflow | UmulWithOverflow | Frexp | Modf | Sincos)
}

/// Whether each lane of the result depends only on that lane of the operands, and is poison if one of them is.
fn is_lane_wise(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    Math::of_intrinsic(intrinsic).is_some()
        || matches!(intrinsic, Abs | Ctlz | Cttz | Ctpop | Bswap | Bitreverse | Fshl | Fshr | Clmul | Scmp | Ucmp)
        || matches!(intrinsic, Smin | Smax | Umin | Umax | SaddSat | UaddSat | SsubSat | UsubSat | SshlSat | UshlSat)
        || matches!(intrinsic, SmulFix | SmulFixSat | UmulFix | UmulFixSat | Canonicalize | IsFpclass)
        || matches!(intrinsic, FptosiSat | FptouiSat | ConvertToFp16 | ConvertFromFp16)
}
