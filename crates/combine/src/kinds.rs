//! Which instructions a fold looks at.

#![allow(dead_code, reason = "every kind has a name, whether or not a fold asks for it alone")]

use hone_ir::BinaryOp::{self, *};
use hone_ir::CastOp::{self, *};
use hone_ir::{Body, Intrinsic, Op};

use crate::Expr;

/// An instruction with more operands is taken to have some of every kind.
const MAX_OPERANDS: usize = 8;

/// A set of kinds of instruction, and the kinds of which such an instruction must have an operand.
#[derive(Clone, Copy)]
pub(crate) struct Kinds {
    roots: u64,
    operands: u64,
}

const fn binary(op: BinaryOp) -> Kinds {
    Kinds::new(1 << op as u32)
}

const fn cast(op: CastOp) -> Kinds {
    Kinds::new(1 << (18 + op as u32))
}

pub const ADD: Kinds = binary(Add);
pub const SUB: Kinds = binary(Sub);
pub const MUL: Kinds = binary(Mul);
pub const DIV: Kinds = binary(UDiv).or(binary(SDiv));
pub const REM: Kinds = binary(URem).or(binary(SRem));
pub const SHL: Kinds = binary(Shl);
pub const SHIFT: Kinds = SHL.or(binary(LShr)).or(binary(AShr));
pub const AND: Kinds = binary(And);
pub const OR: Kinds = binary(Or);
pub const XOR: Kinds = binary(Xor);
pub const BITWISE: Kinds = AND.or(OR).or(XOR);
pub const INT_BINARY: Kinds = Kinds::new(binary(FAdd).roots - 1);
pub const BINARY: Kinds = Kinds::new(cast(Trunc).roots - 1);
pub const FLOAT_BINARY: Kinds = Kinds::new(BINARY.roots & !INT_BINARY.roots);
pub const TRUNC: Kinds = cast(Trunc);
pub const EXT: Kinds = cast(ZExt).or(cast(SExt));
pub const BITCAST: Kinds = cast(BitCast);
pub const CAST: Kinds = Kinds::new(FNEG.roots - cast(Trunc).roots);
pub const FNEG: Kinds = Kinds::new(1 << 32);
pub const ICMP: Kinds = Kinds::new(1 << 33);
pub const FCMP: Kinds = Kinds::new(1 << 34);
pub const COMPARE: Kinds = ICMP.or(FCMP);
pub const SELECT: Kinds = Kinds::new(1 << 35);
pub const FREEZE: Kinds = Kinds::new(1 << 36);
pub const PHI: Kinds = Kinds::new(1 << 37);
pub const ALLOCA: Kinds = Kinds::new(1 << 38);
pub const LOAD: Kinds = Kinds::new(1 << 39);
pub const STORE: Kinds = Kinds::new(1 << 40);
/// `cmpxchg`, `atomicrmw` and `fence`.
pub const ATOMIC: Kinds = Kinds::new(1 << 41);
pub const GEP: Kinds = Kinds::new(1 << 42);
/// A `call` of an intrinsic.
pub const INTRINSIC: Kinds = Kinds::new(1 << 43);
/// Any other `call`, an `invoke` or a `callbr`.
pub const CALL: Kinds = Kinds::new(1 << 44);
pub const SHUFFLE: Kinds = Kinds::new(1 << 45);
pub const EXTRACT_ELEMENT: Kinds = Kinds::new(1 << 46);
pub const INSERT_ELEMENT: Kinds = Kinds::new(1 << 47);
pub const EXTRACT_VALUE: Kinds = Kinds::new(1 << 48);
pub const INSERT_VALUE: Kinds = Kinds::new(1 << 49);
pub const RET: Kinds = Kinds::new(1 << 50);
pub const BR: Kinds = Kinds::new(1 << 51);
pub const COND_BR: Kinds = Kinds::new(1 << 52);
pub const SWITCH: Kinds = Kinds::new(1 << 53);
pub const UNREACHABLE: Kinds = Kinds::new(1 << 54);
pub const OTHER: Kinds = Kinds::new(1 << 55);
pub const COMPUTATION: Kinds = BINARY.or(CAST).or(FNEG).or(COMPARE).or(INTRINSIC);
pub const ANY: Kinds = Kinds::new(!0);
/// What may have a result.
pub const VALUE: Kinds = Kinds::new(!STORE.or(RET).or(BR).or(COND_BR).or(SWITCH).or(UNREACHABLE).roots);

// These describe only operands.
pub const CONSTANT: Kinds = Kinds::new(1 << 56);
/// A constant other than a small integer or a global.
pub const INTERNED: Kinds = Kinds::new(1 << 57);
/// The result or the first operand is a vector.
pub const VECTOR: Kinds = Kinds::new(1 << 58);

impl Kinds {
    const fn new(roots: u64) -> Kinds {
        Kinds { roots, operands: !0 }
    }

    pub const fn or(self, other: Kinds) -> Kinds {
        Kinds::new(self.roots | other.roots)
    }

    /// Only those that have an operand of these kinds.
    pub const fn over(self, operands: Kinds) -> Kinds {
        Kinds { operands: operands.roots, ..self }
    }

    /// The number of a single kind.
    #[inline]
    pub fn index(self) -> u32 {
        self.roots.trailing_zeros()
    }

    pub fn has_root(self, index: u32) -> bool {
        self.roots >> index & 1 != 0
    }

    #[inline]
    pub fn accepts_operands(self, operands: Kinds) -> bool {
        self.operands & operands.roots != 0
    }

    #[inline]
    pub fn of_operands(body: &Body, expr: &Expr<'_>) -> Kinds {
        let Some(&first) = expr.operands.first().filter(|_| expr.operands.len() <= MAX_OPERANDS) else { return ANY };
        let start = if expr.ty.is_vector() || body.ty(first).is_vector() { VECTOR } else { OTHER };
        expr.operands.iter().fold(start, |kinds, &operand| match operand.as_const() {
            Some(constant) if constant.is_inline() => kinds.or(CONSTANT),
            Some(_) => kinds.or(CONSTANT).or(INTERNED),
            None => kinds.or(Kinds::of(body.op(operand), body.intrinsic(operand))),
        })
    }

    #[inline]
    pub fn of(op: Op, intrinsic: Option<Intrinsic>) -> Kinds {
        match op {
            Op::Binary(op) => binary(op),
            Op::Cast(op) => cast(op),
            Op::FNeg => FNEG,
            Op::ICmp(_) => ICMP,
            Op::FCmp(_) => FCMP,
            Op::Select => SELECT,
            Op::Freeze => FREEZE,
            Op::Phi => PHI,
            Op::Alloca { .. } => ALLOCA,
            Op::Load(_) => LOAD,
            Op::Store(_) => STORE,
            Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::Fence(..) => ATOMIC,
            Op::Gep(_) => GEP,
            Op::Call(_) if intrinsic.is_some() => INTRINSIC,
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => CALL,
            Op::ShuffleVector(_) => SHUFFLE,
            Op::ExtractElement => EXTRACT_ELEMENT,
            Op::InsertElement => INSERT_ELEMENT,
            Op::ExtractValue(_) => EXTRACT_VALUE,
            Op::InsertValue(_) => INSERT_VALUE,
            Op::Ret => RET,
            Op::Br => BR,
            Op::CondBr => COND_BR,
            Op::Switch => SWITCH,
            Op::Unreachable => UNREACHABLE,
            _ => OTHER,
        }
    }
}
