//! Instructions as rules see them.

use hone_ir::{BinaryOp, Body, CastOp, DataLayout, Flags, FloatPredicate, IntPredicate, Intrinsic, Value};
use hone_rules::{Op, Predicate, flag};

use super::addresses::step_operands;
use super::vectors::splatted;
use crate::Expr;

/// The flags that the IR keeps at the same bits.
pub(super) const SHARED_FLAGS: u16 = !(flag::ZERO_POISON | flag::MIN_POISON);
const _: () = assert!(flag::SAMESIGN == Flags::SAMESIGN.bits() && flag::REASSOC == Flags::REASSOC.bits());
const _: () = assert!(flag::NSW == Flags::NSW.bits() && flag::NSZ == Flags::NSZ.bits());
const _: () = assert!(flag::INBOUNDS == Flags::INBOUNDS.bits() && flag::NUSW == Flags::NUSW.bits());

/// How the IR spells an operation.
#[derive(Clone, Copy)]
pub(super) enum Spelling {
    Binary(BinaryOp),
    Cast(CastOp),
    Call(Intrinsic),
    /// A field of the result of an `llvm.*.with.overflow`.
    Field(Intrinsic, u32),
    Other,
}

macro_rules! spellings {
    (binary $($binary:ident)*; cast $($cast:ident)*; call $($call:ident $intrinsic:ident)*; field $($value:ident $overflow:ident $checked:ident)*) => {
        pub(super) fn spelling(op: Op) -> Spelling {
            match op {
                $(Op::$binary => Spelling::Binary(BinaryOp::$binary),)*
                $(Op::$cast => Spelling::Cast(CastOp::$cast),)*
                Op::ToBits | Op::FromBits => Spelling::Cast(CastOp::BitCast),
                $(Op::$call => Spelling::Call(Intrinsic::$intrinsic),)*
                $(Op::$value => Spelling::Field(Intrinsic::$checked, 0), Op::$overflow => Spelling::Field(Intrinsic::$checked, 1),)*
                Op::ICmp | Op::FCmp | Op::Select | Op::Freeze | Op::FNeg => Spelling::Other,
                Op::Gep | Op::PtrCmp | Op::Splat | Op::Extract | Op::Insert => Spelling::Other,
            }
        }

        #[inline]
        fn spelled(spelling: Spelling) -> Option<Op> {
            match spelling {
                $(Spelling::Binary(BinaryOp::$binary) => Some(Op::$binary),)*
                $(Spelling::Cast(CastOp::$cast) => Some(Op::$cast),)*
                $(Spelling::Call(Intrinsic::$intrinsic) => Some(Op::$call),)*
                $(Spelling::Field(Intrinsic::$checked, field) => Some(if field == 0 { Op::$value } else { Op::$overflow }),)*
                _ => None,
            }
        }
    };
}

spellings! {
    binary Add Sub Mul UDiv SDiv URem SRem Shl LShr AShr And Or Xor FAdd FSub FMul FDiv;
    cast Trunc ZExt SExt FpExt FpTrunc UiToFp SiToFp FpToUi FpToSi PtrToInt IntToPtr;
    call
        SMin Smin  SMax Smax  UMin Umin  UMax Umax  Abs Abs  Ctpop Ctpop  Ctlz Ctlz  Cttz Cttz  Bswap Bswap
        Bitreverse Bitreverse  Fshl Fshl  Fshr Fshr  UAddSat UaddSat  SAddSat SaddSat  USubSat UsubSat  SSubSat SsubSat
        UShlSat UshlSat  SShlSat SshlSat  UCmp Ucmp  SCmp Scmp  FAbs Fabs  CopySign Copysign  Sqrt Sqrt  Fma Fma
        Floor Floor  Ceil Ceil  FTrunc Trunc  Round Round  RoundEven Roundeven  Rint Rint  NearbyInt Nearbyint
        Minimum Minimum  Maximum Maximum  Reverse VectorReverse  ReduceAdd VectorReduceAdd  ReduceMul VectorReduceMul
        ReduceAnd VectorReduceAnd  ReduceOr VectorReduceOr  ReduceXor VectorReduceXor  ReduceSMin VectorReduceSmin
        ReduceSMax VectorReduceSmax  ReduceUMin VectorReduceUmin  ReduceUMax VectorReduceUmax;
    field
        UAddValue UAddOverflow UaddWithOverflow  SAddValue SAddOverflow SaddWithOverflow
        USubValue USubOverflow UsubWithOverflow  SSubValue SSubOverflow SsubWithOverflow
        UMulValue UMulOverflow UmulWithOverflow  SMulValue SMulOverflow SmulWithOverflow
}

/// The flag that an intrinsic takes as its second argument, or 0.
pub(super) fn argument_flag(op: Op) -> u16 {
    op.flags() & !SHARED_FLAGS
}

pub(super) fn int_predicate(predicate: Predicate) -> Option<IntPredicate> {
    IntPredicate::from_outcomes(predicate.0 & 7, predicate.has(Predicate::SIGNED_OR_UNORDERED))
}

pub(super) fn float_predicate(predicate: Predicate) -> FloatPredicate {
    FloatPredicate::from_outcomes(predicate.0 & 15)
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub op: Op,
    /// The first `op.arity()` count.
    pub operands: [Value; 3],
    pub flags: u16,
    pub predicate: Predicate,
}

#[inline]
pub(super) fn operation_of(body: &Body, value: Value) -> Option<Op> {
    let inst = value.as_inst()?;
    plain_operation(body.op(inst)).unwrap_or_else(|| other_operation(body, &Expr::of(body, inst)))
}

/// The answer for the commonest instructions, which need no look at their operands.
#[inline(always)]
fn plain_operation(op: hone_ir::Op) -> Option<Option<Op>> {
    use hone_ir::Op::*;
    match op {
        Binary(op) => Some(spelled(Spelling::Binary(op))),
        Cast(op) if op != CastOp::BitCast => Some(spelled(Spelling::Cast(op))),
        Gep(_) => Some(Some(Op::Gep)),
        Select => Some(Some(Op::Select)),
        Load(_) | Store(_) | Phi | Alloca { .. } | Invoke(_) | Br | CondBr => Some(None),
        _ => None,
    }
}

fn other_operation(body: &Body, expr: &Expr<'_>) -> Option<Op> {
    use hone_ir::Op::*;
    match expr.op {
        Cast(CastOp::BitCast) => {
            let from = body.ty(expr.operands[0]);
            let op = if body.ctx().int_width(from).is_some() { Op::FromBits } else { Op::ToBits };
            let (int, float) = if op == Op::FromBits { (from, expr.ty) } else { (expr.ty, from) };
            (body.ctx().int_width(int).is_some()
                && body.ctx().float_format(float).is_some()
                && body.ctx().lanes(int) == body.ctx().lanes(float))
            .then_some(op)
        }
        ICmp(_) => {
            let ty = body.ty(expr.operands[0]);
            Some(if ty.is_int() || !body.ctx().scalar(ty).is_pointer() { Op::ICmp } else { Op::PtrCmp })
        }
        ExtractElement => Some(Op::Extract),
        InsertElement => Some(Op::Insert),
        ShuffleVector(_) => splatted(body, expr).map(|_| Op::Splat),
        FCmp(_) => Some(Op::FCmp),
        Freeze => Some(Op::Freeze),
        FNeg => Some(Op::FNeg),
        Call(site) => spelled(Spelling::Call(expr.intrinsic?)).filter(|_| body.ctx()[site].bundles.is_empty()),
        ExtractValue(path) => spelled(Spelling::Field(body.intrinsic(expr.operands[0])?, body.ctx()[path][0])),
        _ => None,
    }
}

impl Shape {
    #[inline]
    pub fn operands(&self) -> &[Value] {
        &self.operands[..self.op.arity()]
    }

    #[inline]
    pub fn of(body: &Body, layout: &DataLayout, expr: &Expr<'_>) -> Option<Shape> {
        let op = plain_operation(expr.op).unwrap_or_else(|| other_operation(body, expr))?;
        let (mut operands, mut flags, mut predicate) = (expr.operands, expr.flags.bits(), Predicate(0));
        match expr.op {
            hone_ir::Op::Gep(_) => {
                return Some(Shape { op, operands: step_operands(body, layout, expr)?, flags, predicate });
            }
            hone_ir::Op::ShuffleVector(_) => operands = &body.operands(operands[0])[1..],
            hone_ir::Op::ExtractValue(_) => operands = body.operands(operands[0]),
            hone_ir::Op::Call(_) if argument_flag(op) != 0 && operands[1] == Value::TRUE => flags |= argument_flag(op),
            hone_ir::Op::ICmp(int) => {
                predicate =
                    Predicate(int.outcomes() | if int.is_signed() { Predicate::SIGNED_OR_UNORDERED } else { 0 });
            }
            hone_ir::Op::FCmp(float) => predicate = Predicate(float.outcomes() | Predicate::FLOAT),
            _ => {}
        }
        let last = op.arity() - 1;
        Some(Shape { op, operands: [operands[0], operands[last.min(1)], operands[last]], flags, predicate })
    }

    #[inline]
    pub fn of_value(body: &Body, layout: &DataLayout, value: Value) -> Option<Shape> {
        Shape::of(body, layout, &Expr::of(body, value.as_inst()?))
    }
}
