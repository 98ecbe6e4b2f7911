//! Addresses in a form that shows which lie a constant distance apart.

use hone_analysis::pattern::with_constant;
use hone_edit::{Function, require};
use hone_ir::{BinaryOp, Body, CastOp, Flags, Op, Type, Value};
use smallvec::SmallVec;

use crate::operation::is_lane;

/// How many `getelementptr`s of an address, and how many operations of an index, are looked through.
const MAX_STEPS: usize = 6;
/// An index that is shifted by so many bits is left as it is.
const SHIFT_LIMIT: i64 = 32;

/// How an index gets the width of an offset.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Extension {
    None,
    Signed,
    Unsigned,
}

/// All of an address but its constant offset, with the type that is accessed there.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Origin {
    base: Value,
    indices: SmallVec<[(Value, Extension, i64); 2]>,
    pub ty: Type,
}

#[derive(Clone)]
pub struct Address {
    pub origin: Origin,
    /// In bytes.
    pub offset: i64,
    pub size: i64,
}

impl Address {
    /// Of a simple load or store of a scalar that has no padding.
    pub fn of(f: &Function<'_>, access: Value) -> Option<Address> {
        let (memory, body) = (f.memory(), &*f.body);
        let access = access.as_inst()?;
        let (pointer, ty) = memory.accessed(access)?;
        require(body.op(access).access()?.is_simple())?;
        require(is_lane(ty) && memory.is_densely_packed(ty) && !memory.is_swift_error(pointer))?;
        let size = f.layout.store_size(ty)? as i64;
        let index_bits = f.layout.index_bits(body.ty(pointer));
        let mut address = Address { origin: Origin { base: pointer, indices: SmallVec::new(), ty }, offset: 0, size };
        for _ in 0..MAX_STEPS {
            let Some(terms) = memory.gep_terms(address.origin.base) else { break };
            address.origin.base = terms.base;
            address.offset = address.offset.wrapping_add(terms.offset);
            for &(index, stride) in &terms.scaled {
                address.add_index(body, index, stride as i64, index_bits);
            }
        }
        Some(address)
    }

    /// Takes constants out of an index, as far as no wrap can lie between.
    fn add_index(&mut self, body: &Body, mut index: Value, mut scale: i64, index_bits: u32) {
        let is_narrow = body.ty(index).int_width().is_some_and(|width| width < index_bits);
        let mut extension = if is_narrow { Extension::Signed } else { Extension::None };
        for _ in 0..MAX_STEPS {
            let (op, flags) = (body.op(index), body.flags(index));
            let is_exact = match extension {
                Extension::None => true,
                Extension::Signed => flags.intersects(Flags::NSW | Flags::DISJOINT),
                Extension::Unsigned => flags.intersects(Flags::NUW | Flags::DISJOINT),
            };
            let constant_of = |op: BinaryOp| {
                require(is_exact)?;
                let (_, constant) = with_constant(body, index, op)?;
                Some(constant.resize(64, extension != Extension::Unsigned).low_u64() as i64)
            };
            match op {
                Op::Cast(CastOp::SExt) if extension != Extension::Unsigned => extension = Extension::Signed,
                Op::Cast(CastOp::ZExt) => extension = Extension::Unsigned,
                Op::Binary(BinaryOp::Or) if !flags.contains(Flags::DISJOINT) => break,
                Op::Binary(op @ (BinaryOp::Add | BinaryOp::Or)) if let Some(amount) = constant_of(op) => {
                    self.offset = self.offset.wrapping_add(amount.wrapping_mul(scale));
                }
                Op::Binary(op @ BinaryOp::Mul) if let Some(factor) = constant_of(op) => {
                    scale = scale.wrapping_mul(factor);
                }
                Op::Binary(op @ BinaryOp::Shl) if let Some(amount @ 0..SHIFT_LIMIT) = constant_of(op) => {
                    scale <<= amount;
                }
                _ => break,
            }
            index = body.operand(index, 0);
        }
        self.origin.indices.push((index, extension, scale));
    }

    /// How many elements further on the other lies.
    pub fn elements_to(&self, other: &Address) -> Option<i64> {
        require(self.origin == other.origin)?;
        let bytes = other.offset.checked_sub(self.offset)?;
        (bytes % self.size == 0).then(|| bytes / self.size)
    }
}
