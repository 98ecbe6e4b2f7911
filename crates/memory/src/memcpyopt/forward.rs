//! Lets a copy or a call read the original of a copy.
//!
//! ```llvm
//! memcpy(%tmp, %a, 32)                        memcpy(%tmp, %a, 32)
//! call @f(ptr byval([32 x i8]) %tmp)    =>    call @f(ptr byval([32 x i8]) %a)
//! ```
//!
//! Neither place is written in between, and the reader does not look at the address.

use hone_analysis::memory_ssa::Clobber;
use hone_analysis::{Direction, Extent, Location, Overlap};
use hone_edit::{Keep, require};
use hone_ir::{Align, AttrKind, Inst, Intrinsic, MdKind, ModRef, Op, Value};

use super::Copies;
use crate::bulk::{self, Aligned, Bulk, argument_has};

impl Copies<'_, '_> {
    /// Where a copy's source starts in what `first` wrote, and how much of it is worth copying.
    fn part_read(&self, first: Bulk, second: Bulk) -> Option<(u64, Value)> {
        let memory = self.ssa.memory(self.f.view());
        let (written, read) = (memory.argument_location(first.call, 0), memory.argument_location(second.call, 1));
        let Overlap::At(offset @ 0..) = memory.overlap(&written, &read) else { return None };
        if offset == 0 && first.length == second.length {
            return Some((0, second.length));
        }
        let left = written.extent.exact()?.checked_sub(offset as u64)?;
        if read.extent.exact()? <= left {
            return Some((offset as u64, second.length));
        }
        // What the shorter copy leaves in the target must be no worse than undef.
        let is_rest_undefined = self.is_uninitialized_before(first.call, &read)
            && self.is_uninitialized_before(second.call, &memory.argument_location(second.call, 0));
        is_rest_undefined.then(|| (offset as u64, self.f.ctx.uint(self.f.body.ty(second.length), left).into()))
    }

    /// Rewrites a copy of what `first` wrote. Gives the instruction that replaces it, if it needs one.
    pub(super) fn forward_copy(&mut self, first: Bulk, second: Bulk) -> Option<Option<Inst>> {
        let (offset, length) = self.part_read(first, second)?;
        let (call, target) = (second.call, Aligned::argument(self.f, second.call, 0));
        let must_be_inline = second.intrinsic == Intrinsic::MemcpyInline;
        if first.is_fill() {
            let may_fill = !must_be_inline && self.f.memory().library().may_call("memset");
            let fill = may_fill.then(|| bulk::fill(self.f, call, target, first.source, length))?;
            return Some(Some(self.replace(call, fill, "copies of fills")));
        }
        let memory = self.ssa.memory(self.f.view());
        let extent = self.f.ctx.as_u64(length).map_or(Extent::Onwards, Extent::Exactly);
        let original = memory.argument_location(first.call, 1).part(offset as i64, extent).untyped();
        require(first.source != second.source && self.is_unchanged(first.call, call, &original))?;
        let kind = match memory.overlap(&original, &memory.locate(target.0, extent)) {
            Overlap::At(0) => {
                self.erase(call, "idle copies and fills");
                return Some(None);
            }
            overlap if overlap != Overlap::No && !original.is_constant => {
                (!must_be_inline).then_some(Intrinsic::Memmove)?
            }
            _ if must_be_inline => Intrinsic::MemcpyInline,
            _ => Intrinsic::Memcpy,
        };
        require(kind == second.intrinsic || memory.library().may_call(kind.name()))?;
        let source = Aligned::argument(self.f, first.call, 1).advanced(self.f, call, offset);
        let copy = bulk::copy(self.f, call, kind, [target, source], length);
        self.f.body.set_metadata(copy, MdKind::DI_ASSIGN_ID, self.f.body.metadata(call, MdKind::DI_ASSIGN_ID));
        Some(Some(self.replace(call, copy, "copies of copies")))
    }

    /// Passes the original in place of a copy, if the callee only reads it and cannot tell.
    pub(super) fn forward_argument(&mut self, call: Inst, index: usize) -> Option<()> {
        let (f, pointer) = (&*self.f, self.f.body.operand(call, index));
        require(f.body.ty(pointer).is_pointer() && self.accepts_any_object(call, index))?;
        let (memory, attrs) = (self.ssa.memory(f.view()), f.module.call_param_attrs(f.body, call, index));
        let by_value = attrs.iter().find_map(|attrs| attrs.ty(AttrKind::ByVal));
        let stated = attrs.iter().filter_map(|attrs| attrs.align()).max();
        let (size, align) = match (by_value, f.body.op(pointer)) {
            (Some(ty), _) => (f.layout.alloc_size(ty)?, stated?),
            (None, Op::Alloca { align, inalloca: false, swifterror: false, .. })
                if memory.argument_captures(call, index).is_empty()
                    && memory.only_reads_argument(call, index)
                    && !attrs
                        .iter()
                        .any(|attrs| attrs.has(AttrKind::DeadOnReturn) || attrs.has(AttrKind::DeadOnUnwind)) =>
            {
                (memory.alloca_size(pointer.as_inst()?)?, align)
            }
            _ => return None,
        };
        let read = self.locate(pointer, size);
        let Clobber::Write(write) = self.ssa.clobber(f.view(), call, &read) else { return None };
        let copy =
            Bulk::of(f.body, write).filter(|copy| !copy.is_fill() && f.body.ty(copy.source) == f.body.ty(pointer))?;
        let is_whole = memory.overlap(&read, &memory.argument_location(write, 0)) == Overlap::At(0)
            && f.ctx.as_u64(copy.length)? >= size;
        let original = self.locate(copy.source, size);
        let is_written = |location: &Location| memory.affects(call, location, ModRef::WRITE, Direction::Later);
        let is_safe = by_value.is_some()
            || !is_written(&original) && (argument_has(f, call, index, AttrKind::NoAlias) || !is_written(&read));
        require(is_whole && is_safe && copy.source != pointer)?;
        require(self.is_unchanged(write, call, &original))?;
        require(!memory.may_be_hidden(&original))?;
        self.ensure_alignment(Aligned::argument(self.f, write, 1), align)?;
        self.f.change_operand(call, index, copy.source, Keep::OTHER_PLACE);
        self.f.count("arguments forwarded");
        Some(())
    }

    /// Whether a pointer argument may be any valid address. Where null is one, `nonnull` rules that out.
    pub(super) fn accepts_any_object(&self, call: Inst, index: usize) -> bool {
        let ty = self.f.body.ty(self.f.body.operand(call, index));
        !self.f.memory().null_is_valid(ty) || !argument_has(self.f, call, index, AttrKind::NonNull)
    }

    /// Succeeds if a pointer is as aligned as wanted, or is a stack slot that can be made so.
    pub(super) fn ensure_alignment(&mut self, Aligned(pointer, stated): Aligned, wanted: Align) -> Option<()> {
        if stated.max(self.f.memory().alignment(pointer)) >= wanted {
            return Some(());
        }
        let (Op::Alloca { inalloca: false, swifterror: false, .. }, Some(slot)) =
            (self.f.body.op(pointer), pointer.as_inst())
        else {
            return None;
        };
        self.f.set_alignment(slot, wanted);
        Some(())
    }
}
