//! Instructions as rules see them.

use std::ops::Range;

use hone_ir::{BinaryOp, Body, CastOp, Flags, FloatPredicate, IntPredicate, Intrinsic, Value};
use hone_rules::{Kind, Op, Predicate, flag};

use crate::Expr;

/// The flags that the IR keeps at the same bits.
pub(super) const SHARED_FLAGS: u16 = !(flag::ZERO_POISON | flag::MIN_POISON);
const _: () = assert!(flag::SAMESIGN == Flags::SAMESIGN.bits() && flag::REASSOC == Flags::REASSOC.bits());
const _: () = assert!(flag::NSW == Flags::NSW.bits() && flag::NSZ == Flags::NSZ.bits());

/// The index sorts operands by their head: one of the operations, or one of these.
const ZERO: usize = Op::ALL.len();
const ALL_ONES: usize = ZERO + 1;
const CONSTANT: usize = ZERO + 2;
const OTHER: usize = ZERO + 3;
pub(super) const HEADS: usize = ZERO + 4;

/// The heads of the values that a source node may match.
pub(super) fn heads_of(kind: Kind) -> Range<usize> {
    match kind {
        Kind::Instruction(operation) => operation.op as usize..operation.op as usize + 1,
        Kind::Literal(0) => ZERO..ALL_ONES,
        Kind::Literal(-1) => ALL_ONES..CONSTANT,
        Kind::Literal(_) => ALL_ONES..OTHER,
        Kind::AnyConstant => ZERO..OTHER,
        _ => 0..HEADS,
    }
}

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
    cast Trunc ZExt SExt FpExt FpTrunc UiToFp SiToFp FpToUi FpToSi;
    call
        SMin Smin  SMax Smax  UMin Umin  UMax Umax  Abs Abs  Ctpop Ctpop  Ctlz Ctlz  Cttz Cttz  Bswap Bswap
        Bitreverse Bitreverse  Fshl Fshl  Fshr Fshr  UAddSat UaddSat  SAddSat SaddSat  USubSat UsubSat  SSubSat SsubSat
        UShlSat UshlSat  SShlSat SshlSat  UCmp Ucmp  SCmp Scmp  FAbs Fabs  CopySign Copysign  Sqrt Sqrt  Fma Fma
        Floor Floor  Ceil Ceil  FTrunc Trunc  Round Round  RoundEven Roundeven  Rint Rint  NearbyInt Nearbyint
        Minimum Minimum  Maximum Maximum;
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
fn operation(body: &Body, expr: &Expr<'_>) -> Option<Op> {
    use hone_ir::Op::*;
    match expr.op {
        Binary(op) => spelled(Spelling::Binary(op)),
        Cast(CastOp::BitCast) => {
            let from = body.ty(expr.operands[0]);
            let op = if body.ctx().int_width(from).is_some() { Op::FromBits } else { Op::ToBits };
            let (int, float) = if op == Op::FromBits { (from, expr.ty) } else { (expr.ty, from) };
            (body.ctx().int_width(int).is_some()
                && body.ctx().float_format(float).is_some()
                && body.ctx().lanes(int) == body.ctx().lanes(float))
            .then_some(op)
        }
        Cast(op) => spelled(Spelling::Cast(op)),
        ICmp(_) => (!body.ty(expr.operands[0]).is_pointer()).then_some(Op::ICmp),
        FCmp(_) => Some(Op::FCmp),
        Select => Some(Op::Select),
        Freeze => Some(Op::Freeze),
        FNeg => Some(Op::FNeg),
        Call(site) => spelled(Spelling::Call(expr.intrinsic?)).filter(|_| body.ctx()[site].bundles.is_empty()),
        ExtractValue(path) => spelled(Spelling::Field(body.intrinsic(expr.operands[0])?, body.ctx()[path][0])),
        _ => None,
    }
}

impl Shape {
    #[inline]
    pub fn of(body: &Body, expr: &Expr<'_>) -> Option<Shape> {
        let op = operation(body, expr)?;
        let (mut operands, mut flags, mut predicate) = (expr.operands, expr.flags.bits(), Predicate(0));
        match expr.op {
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
    pub fn heads(&self, body: &Body) -> [usize; 3] {
        let head = |value: Value| match value.as_inst() {
            Some(inst) => operation(body, &Expr::of(body, inst)).map_or(OTHER, |op| op as usize),
            None if !value.is_const() => OTHER,
            None => match body.ctx().as_int_or_poison(value) {
                Some(int) if int.is_zero() => ZERO,
                Some(int) if int.is_all_ones() => ALL_ONES,
                _ => CONSTANT,
            },
        };
        let arity = self.op.arity();
        std::array::from_fn(|place| if place < arity { head(self.operands[place]) } else { OTHER })
    }

    /// The set of operations among the operands of the operands.
    pub fn deep_heads(&self, body: &Body) -> u128 {
        let operands = self.operands.iter().filter_map(|operand| Shape::of(body, &Expr::of(body, operand.as_inst()?)));
        let deep = operands
            .flat_map(|shape| shape.operands)
            .filter_map(|deep| operation(body, &Expr::of(body, deep.as_inst()?)));
        deep.fold(0, |set, op| set | 1 << op as u32)
    }
}
