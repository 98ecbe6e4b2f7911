//! Whether two accesses overlap, and whether an instruction can touch a piece of memory.

use hone_ir::{AttrKind, Captures, Inst, Intrinsic, Md, MdKind, MemoryLocation, ModRef, Op, Value};
use smallvec::SmallVec;

use super::Memory;

/// How many uses a search for captures visits.
const MAX_USES: usize = 32;

/// `size` bytes from a pointer on. Without a size, any part of its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub pointer: Value,
    pub size: Option<u64>,
    /// The `!tbaa` tag of the access.
    pub tag: Option<Md>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alias {
    No,
    May,
    /// Both start at the same address.
    Must,
}

impl Memory<'_> {
    /// What a load, store or atomic update accesses.
    pub fn place(&self, inst: Inst) -> Option<Place> {
        let (pointer, ty) = match self.body.def(inst) {
            (Op::Load(_), &[pointer]) => (pointer, self.body.ty(inst)),
            (Op::Store(_), &[value, pointer]) | (Op::AtomicRmw(..) | Op::CmpXchg { .. }, &[pointer, value, ..]) => {
                (pointer, self.body.ty(value))
            }
            _ => return None,
        };
        Some(Place { pointer, size: self.layout.store_size(ty), tag: self.body.metadata(inst, MdKind::TBAA) })
    }

    /// Whether the function gets this object from an allocation, or has it to itself.
    pub fn is_local_object(&self, object: Value) -> bool {
        matches!(self.body.op(object), Op::Alloca { .. })
            || self.has_attribute(object, AttrKind::NoAlias)
            || self.has_attribute(object, AttrKind::ByVal)
    }

    fn is_identified_object(&self, object: Value) -> bool {
        self.is_local_object(object)
            || self.ctx.as_global(object).is_some_and(|id| self.module[id].as_variable().is_some())
    }

    /// Compares two places whose pointers are evaluated at one moment.
    pub fn alias(&self, a: Place, b: Place) -> Alias {
        let ((a_base, a_offset), (b_base, b_offset)) = (self.strip_offset(a.pointer), self.strip_offset(b.pointer));
        if a_base == b_base || self.is_same_computation(a_base, b_base) {
            let spare_bits = 64u32.saturating_sub(self.layout.index_bits(self.body.ty(a_base)));
            let gap = |from: i64, to: i64| (to.wrapping_sub(from) as u64) << spare_bits >> spare_bits;
            return match a.size.zip(b.size) {
                _ if a_offset == b_offset => Alias::Must,
                Some((a, b)) if a <= gap(a_offset, b_offset) && b <= gap(b_offset, a_offset) => Alias::No,
                _ => Alias::May,
            };
        }
        if a.tag.zip(b.tag).is_some_and(|(a, b)| !self.types_may_alias(a, b)) {
            return Alias::No;
        }
        let (a, b) = (self.underlying_object(a_base), self.underlying_object(b_base));
        let is_apart = |own: Value, other: Value| self.is_local_object(own) && other.as_arg().is_some();
        let differ = self.is_identified_object(a) && self.is_identified_object(b) || is_apart(a, b) || is_apart(b, a);
        if a != b && differ { Alias::No } else { Alias::May }
    }

    /// Whether two values are the same address computation, written twice.
    pub fn is_same_computation(&self, a: Value, b: Value) -> bool {
        matches!(self.body.op(a), Op::Gep(_) | Op::Cast(_))
            && self.body.def(a) == self.body.def(b)
            && self.body.ty(a) == self.body.ty(b)
    }

    /// Whether the instruction may change or free what the place holds, or order another thread's change.
    pub fn may_clobber(&self, inst: Inst, place: Place) -> bool {
        if !self.module.may_write(self.body, inst) {
            return false;
        }
        let overlaps = |other: Place| self.alias(place, other) != Alias::No;
        let args = self.body.call_args(inst);
        match (self.body.op(inst), self.body.intrinsic(inst)) {
            (Op::Store(access), _) if access.is_unordered() => self.place(inst).is_none_or(overlaps),
            (_, Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset)) if args[3] == Value::FALSE => {
                overlaps(Place { pointer: args[0], size: self.ctx.as_u64(args[2]), tag: None })
            }
            (_, Some(Intrinsic::Assume | Intrinsic::NoaliasScopeDecl)) => false,
            (Op::Call(_), _) if self.module.call_has(self.body, inst, AttrKind::NoSync) => {
                let effects =
                    self.module.call_effects(self.body, inst).with(MemoryLocation::Inaccessible, ModRef::empty());
                let may_reach = |&pointer: &Value| {
                    self.ctx.scalar(self.body.ty(pointer)).is_pointer()
                        && overlaps(Place { pointer, size: None, tag: None })
                };
                effects.with(MemoryLocation::Arguments, ModRef::empty()).may_write()
                    || effects.may_write() && args.iter().any(may_reach)
            }
            _ => true,
        }
    }

    /// What a call may keep of an argument, through its result or otherwise.
    pub fn argument_captures(&self, call: Inst, index: usize) -> Captures {
        if index >= self.body.call_args(call).len() {
            return Captures::all();
        }
        let attrs = self.module.call_param_attrs(self.body, call, index);
        if attrs.iter().any(|attrs| attrs.has(AttrKind::ByVal)) {
            return Captures::empty();
        }
        let [own, callee] = attrs.map(|attrs| attrs.captures()).map(|(result, otherwise)| result | otherwise);
        own & callee
    }

    /// Whether a call does not write through an argument. It may still reach that memory in another way.
    pub fn only_reads_argument(&self, call: Inst, index: usize) -> bool {
        let kinds = [AttrKind::ReadOnly, AttrKind::ReadNone, AttrKind::ByVal];
        index < self.body.call_args(call).len()
            && (self
                .module
                .call_param_attrs(self.body, call, index)
                .iter()
                .any(|attrs| kinds.iter().any(|&kind| attrs.has(kind)))
                || !self.module.call_effects(self.body, call).at(MemoryLocation::Arguments).contains(ModRef::WRITE))
    }

    /// Whether anything can learn or keep the address of an object. `is_harmless` may excuse a user that would.
    pub fn is_captured(&self, object: Value, mut is_harmless: impl FnMut(Inst) -> bool) -> bool {
        let (mut derived, mut next, mut visited) = (SmallVec::<[Value; 8]>::from_slice(&[object]), 0, 0);
        while let Some(&pointer) = derived.get(next) {
            next += 1;
            for used in self.body.uses(pointer) {
                let (user, index) = (self.body.user(used), self.body.operand_index(used));
                let captures = match self.body.op(user) {
                    Op::Load(access) => access.volatile,
                    Op::Store(access) => access.volatile || index == 0,
                    Op::Gep(_) | Op::Phi | Op::Select | Op::Cast(hone_ir::CastOp::AddrSpaceCast) => {
                        if !derived.contains(&user.into()) {
                            derived.push(user.into());
                        }
                        false
                    }
                    Op::Call(_) | Op::Invoke(_) => !self.argument_captures(user, index).is_empty(),
                    _ => true,
                };
                visited += 1;
                if visited > MAX_USES || captures && !is_harmless(user) {
                    return true;
                }
            }
        }
        false
    }
}
