//! Which instructions a fold looks at.

use hone_ir::BinaryOp::{self, *};
use hone_ir::CastOp::{self, *};
use hone_ir::{Body, Intrinsic, Op, Type, Value};

use crate::Expr;

/// An instruction with more operands is taken to have some of every kind.
pub(crate) const MAX_OPERANDS: usize = 8;

/// A set of kinds of instruction, the kinds of which such an instruction must have an operand, and the traits that it
/// must have.
#[derive(Clone, Copy)]
pub struct Kinds {
    roots: u64,
    operands: u64,
    traits: Traits,
}

bitflags::bitflags! {
    /// What is quick to see of an instruction, and rules many folds out. On vectors the first four all hold.
    #[derive(Clone, Copy)]
    pub struct Traits: u8 {
        /// The first operand, or a result that is not that of a comparison, is of this class.
        const INTEGERS = 1;
        const POINTERS = 2;
        const FLOATS = 4;
        /// The result is an `i1`.
        const BOOLEAN = 8;
        const RESULT = 16;
        const CONSTANT_FIRST = 32;
        const NO_CONSTANT = 64;
        /// Its first use is in another block.
        const USED_ELSEWHERE = 128;
    }
}

pub const INTEGERS: Traits = Traits::INTEGERS;
pub const POINTERS: Traits = Traits::POINTERS;
pub const FLOATS: Traits = Traits::FLOATS;
pub const BOOLEAN: Traits = Traits::BOOLEAN;
pub const RESULT: Traits = Traits::RESULT;
pub const CONSTANT_FIRST: Traits = Traits::CONSTANT_FIRST;
pub const NO_CONSTANT: Traits = Traits::NO_CONSTANT;
pub const USED_ELSEWHERE: Traits = Traits::USED_ELSEWHERE;

impl Traits {
    #[inline]
    fn of_type(ty: Type) -> Traits {
        let mut traits = Traits::empty();
        traits.set(INTEGERS, ty.is_int());
        traits.set(POINTERS, ty.is_pointer());
        traits.set(FLOATS, ty.is_float());
        if ty.is_vector() { INTEGERS | POINTERS | FLOATS | BOOLEAN } else { traits }
    }

    /// All but the last two, which take a look at each operand and at the uses.
    #[inline]
    pub(crate) fn of(expr: &Expr<'_>, first: Value, first_type: Type) -> Traits {
        let mut traits = Traits::of_type(first_type);
        if !matches!(expr.op, Op::ICmp(_) | Op::FCmp(_)) {
            traits |= Traits::of_type(expr.ty);
        }
        let mut own = Traits::empty();
        own.set(BOOLEAN, expr.ty == Type::I1);
        own.set(RESULT, expr.ty != Type::VOID);
        own.set(CONSTANT_FIRST, first.is_const());
        traits | own
    }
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
/// A `call` of an intrinsic that is no lifetime marker.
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
pub const LIFETIME_MARKER: Kinds = Kinds::new(1 << 59);
pub const COMPUTATION: Kinds = BINARY.or(CAST).or(FNEG).or(COMPARE).or(INTRINSIC);
/// What a rule can have as its root.
pub const RULE_ROOT: Kinds =
    COMPUTATION.or(SELECT).or(FREEZE).or(EXTRACT_VALUE).or(GEP).or(SHUFFLE).or(EXTRACT_ELEMENT).or(INSERT_ELEMENT);
pub const ANY: Kinds = Kinds::new(!0);
/// What may have a result.
pub const VALUE: Kinds = Kinds::new(!STORE.or(RET).or(BR).or(COND_BR).or(SWITCH).or(UNREACHABLE).roots);

// These describe only operands.
pub const CONSTANT: Kinds = Kinds::new(1 << 56);
/// A constant other than a small integer or a global.
pub const INTERNED: Kinds = Kinds::new(1 << 57);
/// The result or the first operand is a vector.
pub const VECTOR: Kinds = Kinds::new(1 << 58);
pub(crate) const KIND_COUNT: usize = 64;

impl Kinds {
    const fn new(roots: u64) -> Kinds {
        Kinds { roots, operands: !0, traits: Traits::empty() }
    }

    pub const fn or(self, other: Kinds) -> Kinds {
        Kinds::new(self.roots | other.roots)
    }

    /// Only those that have an operand of these kinds.
    pub const fn over(self, operands: Kinds) -> Kinds {
        Kinds { operands: operands.roots, ..self }
    }

    /// Only those that have all these traits.
    pub const fn with(self, traits: Traits) -> Kinds {
        Kinds { traits: self.traits.union(traits), ..self }
    }

    /// The number of a single kind.
    #[inline]
    pub(crate) const fn index(self) -> usize {
        self.roots.trailing_zeros() as usize
    }

    pub(crate) fn has_root(self, index: usize) -> bool {
        self.roots >> index & 1 != 0
    }

    pub(crate) fn accepts_operand(self, index: usize) -> bool {
        self.operands >> index & 1 != 0
    }

    pub(crate) fn accepts_traits(self, traits: Traits) -> bool {
        traits.contains(self.traits)
    }

    /// The number of the kind of an operand that is no constant.
    #[inline]
    pub(crate) fn index_of_variable(body: &Body, value: Value) -> usize {
        Kinds::index_of(body.op(value), || body.intrinsic(value))
    }

    #[inline(always)]
    pub(crate) fn index_of(op: Op, intrinsic: impl FnOnce() -> Option<Intrinsic>) -> usize {
        match op {
            Op::Binary(op) => op as usize,
            Op::Cast(op) => cast(op).index(),
            Op::FNeg => FNEG.index(),
            Op::ICmp(_) => ICMP.index(),
            Op::FCmp(_) => FCMP.index(),
            Op::Select => SELECT.index(),
            Op::Freeze => FREEZE.index(),
            Op::Phi => PHI.index(),
            Op::Alloca { .. } => ALLOCA.index(),
            Op::Load(_) => LOAD.index(),
            Op::Store(_) => STORE.index(),
            Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::Fence(..) => ATOMIC.index(),
            Op::Gep(_) => GEP.index(),
            Op::Call(_) => match intrinsic() {
                None => CALL.index(),
                Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => LIFETIME_MARKER.index(),
                Some(_) => INTRINSIC.index(),
            },
            Op::Invoke(_) | Op::CallBr(_) => CALL.index(),
            Op::ShuffleVector(_) => SHUFFLE.index(),
            Op::ExtractElement => EXTRACT_ELEMENT.index(),
            Op::InsertElement => INSERT_ELEMENT.index(),
            Op::ExtractValue(_) => EXTRACT_VALUE.index(),
            Op::InsertValue(_) => INSERT_VALUE.index(),
            Op::Ret => RET.index(),
            Op::Br => BR.index(),
            Op::CondBr => COND_BR.index(),
            Op::Switch => SWITCH.index(),
            Op::Unreachable => UNREACHABLE.index(),
            _ => OTHER.index(),
        }
    }
}
