//! How small things are numbered in bitcode, in both directions.

use hone_ir::{Align, ApInt, BinaryOp, Flags, FloatPredicate, IntPredicate, Linkage, Op};

/// The sign goes in the lowest bit.
#[inline]
pub fn encode_signed(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

#[inline]
pub fn decode_signed(field: u64) -> i64 {
    match (field >> 1, field & 1) {
        (0, 1) => i64::MIN,
        (magnitude, 1) => -(magnitude as i64),
        (magnitude, _) => magnitude as i64,
    }
}

/// The words up to the highest that is not zero, at least one.
pub fn encode_wide(value: &ApInt) -> impl ExactSizeIterator<Item = u64> {
    value.words()[..value.active_bits().div_ceil(64).max(1) as usize].iter().map(|&word| encode_signed(word as i64))
}

pub fn decode_wide(width: u64, fields: &[u64]) -> Option<ApInt> {
    let width = u32::try_from(width).ok().filter(|width| (1..=ApInt::MAX_WIDTH).contains(width))?;
    Some(ApInt::from_words(width, &fields.iter().map(|&field| decode_signed(field) as u64).collect::<Vec<_>>()))
}

pub fn encode_align(align: Option<Align>) -> u64 {
    align.map_or(0, |align| u64::from(align.log2()) + 1)
}

// The bits of an alloca's last field, around its alignment.
pub const ALLOCA_INALLOCA: u64 = 1 << 5;
pub const ALLOCA_EXPLICIT_TYPE: u64 = 1 << 6;
pub const ALLOCA_SWIFTERROR: u64 = 1 << 7;

/// Five bits of the alignment lie below the flags, and three above.
#[inline]
pub fn encode_alloca_align(align: Align) -> u64 {
    let field = encode_align(Some(align));
    field & 31 | (field >> 5) << 8
}

/// The alignment, as any other record holds it.
#[inline]
pub fn alloca_align_field(packed: u64) -> u64 {
    packed & 31 | (packed >> 8 & 7) << 5
}

/// In the record of a variable, says that the type is that of its contents.
pub const VARIABLE_EXPLICIT_TYPE: u64 = 1 << 1;

pub const LINKAGES: [(u64, Linkage); 11] = {
    use Linkage::*;
    [
        (0, External),
        (2, Appending),
        (3, Internal),
        (7, ExternWeak),
        (8, Common),
        (9, Private),
        (12, AvailableExternally),
        (16, Weak),
        (17, WeakOdr),
        (18, LinkOnce),
        (19, LinkOnceOdr),
    ]
};

/// By code. The float operations share the codes of `add`, `sub`, `mul`, `sdiv` and `srem`.
const FLOAT_OPS: [(u64, BinaryOp); 5] =
    [(0, BinaryOp::FAdd), (1, BinaryOp::FSub), (2, BinaryOp::FMul), (4, BinaryOp::FDiv), (6, BinaryOp::FRem)];

pub fn encode_binary(op: BinaryOp) -> u64 {
    if op.is_float() { FLOAT_OPS[op as usize - BinaryOp::FAdd as usize].0 } else { op as u64 }
}

pub fn decode_binary(code: u64, is_float: bool) -> Option<BinaryOp> {
    match is_float {
        true => FLOAT_OPS.iter().find(|entry| entry.0 == code).map(|entry| entry.1),
        false => BinaryOp::ALL.get(code as usize).copied().filter(|op| !op.is_float()),
    }
}

const INT_PREDICATES: [IntPredicate; 10] = {
    use IntPredicate::*;
    [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]
};
const FIRST_INT_PREDICATE: u64 = 32;

pub fn encode_predicate(op: Op) -> u64 {
    match op {
        Op::ICmp(predicate) => {
            FIRST_INT_PREDICATE + INT_PREDICATES.iter().take_while(|&&other| other != predicate).count() as u64
        }
        _ => FloatPredicate::ALL.iter().take_while(|&&other| Op::FCmp(other) != op).count() as u64,
    }
}

pub fn decode_predicate(code: u64) -> Option<Op> {
    match code.checked_sub(FIRST_INT_PREDICATE) {
        Some(index) => INT_PREDICATES.get(index as usize).copied().map(Op::ICmp),
        None => FloatPredicate::ALL.get(code as usize).copied().map(Op::FCmp),
    }
}

/// The flag that each bit stands for in this operation.
fn flag_bits(op: Op) -> &'static [Flags] {
    match op.allowed_flags() {
        Flags::NONE => &[],
        Flags::NO_WRAP => &[Flags::NUW, Flags::NSW],
        Flags::EXACT => &[Flags::EXACT],
        Flags::DISJOINT => &[Flags::DISJOINT],
        Flags::NNEG => &[Flags::NNEG],
        Flags::SAMESIGN => &[Flags::SAMESIGN],
        Flags::FAST_MATH => &[
            Flags::NONE,
            Flags::NNAN,
            Flags::NINF,
            Flags::NSZ,
            Flags::ARCP,
            Flags::CONTRACT,
            Flags::AFN,
            Flags::REASSOC,
        ],
        _ => &[Flags::GEP_INBOUNDS, Flags::NUSW, Flags::NUW],
    }
}

#[inline]
pub fn encode_flags(op: Op, flags: Flags) -> u64 {
    if flags.is_empty() {
        return 0;
    }
    flag_bits(op)
        .iter()
        .enumerate()
        .map(|(bit, &flag)| u64::from(!flag.is_empty() && flags.contains(flag)) << bit)
        .sum()
}

#[inline]
pub fn decode_flags(op: Op, field: u64) -> Flags {
    if field == 0 {
        return Flags::NONE;
    }
    flag_bits(op).iter().enumerate().filter(|(bit, _)| field >> bit & 1 != 0).map(|(_, &flag)| flag).collect()
}

// The bits of a call's second field, around its calling convention.
pub const CALL_TAIL: u64 = 1;
pub const CALL_MUST_TAIL: u64 = 1 << 14;
pub const CALL_EXPLICIT_TYPE: u64 = 1 << 15;
pub const CALL_NO_TAIL: u64 = 1 << 16;
pub const CALL_HAS_FLAGS: u64 = 1 << 17;
pub const INVOKE_EXPLICIT_TYPE: u64 = 1 << 13;
/// In an operand bundle, says that a metadata number follows.
pub const BUNDLE_METADATA: u64 = 1 << 31;
/// The `memory` attribute keeps the version of its encoding in its top byte.
pub const MEMORY_VERSION_SHIFT: u32 = 56;

/// What starts an attribute in a group, and says which fields follow.
pub mod form {
    pub const FLAG: u64 = 0;
    pub const INT: u64 = 1;
    pub const KEY: u64 = 3;
    pub const KEY_AND_VALUE: u64 = 4;
    pub const TYPE: u64 = 6;
    pub const RANGE: u64 = 7;
    pub const RANGES: u64 = 8;
}
