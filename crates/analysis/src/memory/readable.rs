//! Whether memory can be read at a place where the program does not read it.
//!
//! `dereferenceable` speaks of the moment at which the pointer is made or passed. It holds from there until something
//! may free the object.

use hone_ir::{Align, AttrKind, Block, Inst, Intrinsic, Linkage, MdKind, Op, Ordering, Type, Value, ValueKind};
use smallvec::SmallVec;

use super::Memory;

/// How far back to look for an access that shows a pointer to be valid.
const MAX_SCAN: usize = 12;
/// How many instructions, and blocks, may lie between a promise and its use.
const MAX_PASSED_INSTS: usize = 1024;
const MAX_PASSED_BLOCKS: usize = 64;

impl Memory<'_> {
    /// Whether a sanitizer would report, or be misled by, a load that the program does not make.
    pub fn watches_loads(&self) -> bool {
        use AttrKind::{SanitizeAddress, SanitizeHwAddress, SanitizeMemTag, SanitizeThread};
        [SanitizeAddress, SanitizeHwAddress, SanitizeMemTag, SanitizeThread]
            .into_iter()
            .any(|kind| self.function_has(kind))
    }

    /// Whether a load can be made just before `point`, going by what is declared of its object.
    pub fn can_load(&self, pointer: Value, ty: Type, align: Align, point: Inst) -> bool {
        !self.watches_loads()
            && self.alignment(pointer) >= align
            && self.layout.store_size(ty).is_some_and(|size| self.is_dereferenceable(pointer, size, point))
    }

    /// Like [`can_load`](Self::can_load), or else going by an access shortly before `point`.
    pub fn can_load_before(&self, point: Inst, pointer: Value, ty: Type, align: Align) -> bool {
        let shows_validity = |inst: Inst| {
            let is_as_strict =
                self.body.op(inst).access().is_some_and(|access| !access.volatile && access.align >= align);
            let sizes = self.place(inst).filter(|place| place.pointer == pointer).and_then(|place| place.size);
            is_as_strict && sizes.zip(self.layout.store_size(ty)).is_some_and(|(known, wanted)| known >= wanted)
        };
        let earlier = std::iter::successors(self.body.prev(point), |&inst| self.body.prev(inst));
        self.can_load(pointer, ty, align, point)
            || !self.watches_loads()
                && earlier.take(MAX_SCAN).take_while(|&inst| !self.may_free(inst)).any(shows_validity)
    }

    /// Whether `size` bytes can be read at the pointer just before `point` without undefined behaviour.
    pub fn is_dereferenceable(&self, pointer: Value, size: u64, point: Inst) -> bool {
        self.span_from_base(pointer, size).is_some_and(|(base, span)| {
            self.readable_bytes(base).is_some_and(|readable| span <= readable) && self.lasts_until(base, point)
        })
    }

    /// How many bytes from the start of an object on can be read just before `point`.
    pub fn readable_at(&self, base: Value, point: Inst) -> Option<u64> {
        self.readable_bytes(base).filter(|_| self.lasts_until(base, point))
    }

    /// How many bytes from `base` on can be read when `base` is made.
    fn readable_bytes(&self, base: Value) -> Option<u64> {
        if let Some(id) = self.ctx.as_global(base) {
            let global = &self.module[id];
            global.as_variable().filter(|_| global.linkage != Linkage::ExternWeak)?;
            return self.layout.alloc_size(global.value_type);
        }
        let promised = self.attributes(base).into_iter().flat_map(|attrs| {
            let copied =
                [AttrKind::ByVal, AttrKind::StructRet, AttrKind::ByRef].into_iter().find_map(|kind| attrs.ty(kind));
            let is_not_null = attrs.has(AttrKind::NonNull) && attrs.has(AttrKind::NoUndef);
            let unless_null = attrs.int(AttrKind::DereferenceableOrNull).filter(|_| is_not_null);
            [attrs.int(AttrKind::Dereferenceable), unless_null, copied.and_then(|ty| self.layout.store_size(ty))]
        });
        let allocated = base.as_inst().and_then(|inst| self.alloca_size(inst));
        promised.chain([allocated, self.metadata_number(base, MdKind::DEREFERENCEABLE)]).flatten().max()
    }

    /// Whether nothing can free the object of `base` between the making of `base` and `point`.
    pub fn lasts_until(&self, base: Value, point: Inst) -> bool {
        let body = self.body;
        if self.cannot_be_freed(base) {
            return true;
        }
        let is_slot = matches!(body.op(base), Op::Alloca { .. });
        let ends_it = |inst: Inst| match is_slot {
            true => body.intrinsic(inst) == Some(Intrinsic::Stackrestore),
            false => self.may_free(inst),
        };
        let mut pending = SmallVec::<[(Block, Option<Inst>); 8]>::new();
        pending.push((body.block_of(point), body.prev(point)));
        let mut seen = SmallVec::<[Block; 16]>::new();
        let mut passed = 0;
        // Every path is walked backward, until it meets the making of `base` or the entry.
        'paths: while let Some((block, last)) = pending.pop() {
            for inst in std::iter::successors(last, |&inst| body.prev(inst)) {
                if base == inst {
                    continue 'paths;
                }
                passed += 1;
                if passed > MAX_PASSED_INSTS || ends_it(inst) {
                    return false;
                }
            }
            for from in body.predecessors(block) {
                passed += 1;
                if seen.len() == MAX_PASSED_BLOCKS || passed > MAX_PASSED_INSTS {
                    return false;
                }
                if !seen.contains(&from) {
                    seen.push(from);
                    pending.push((from, body.last(from)));
                }
            }
        }
        true
    }

    /// Whether the object of `base` lasts as long as the function runs.
    fn cannot_be_freed(&self, base: Value) -> bool {
        let has = |kind: AttrKind| self.has_attribute(base, kind);
        match base.kind() {
            // A caller's place for the result must still be there on return. To free memory is to write it.
            ValueKind::Arg(_) => {
                has(AttrKind::ByVal)
                    || has(AttrKind::StructRet)
                    || has(AttrKind::NoAlias) && (has(AttrKind::ReadOnly) || has(AttrKind::NoFree))
                    || self.function_has(AttrKind::NoFree) && self.function_has(AttrKind::NoSync)
            }
            ValueKind::Inst(inst) => self.is_static_slot(inst) || self.body.metadata(inst, MdKind::NOFREE).is_some(),
            _ => true,
        }
    }

    /// Whether the instruction may free an object, or tell another thread that it can.
    pub fn may_free(&self, inst: Inst) -> bool {
        match self.body.op(inst) {
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => {
                let frees = !self.module.call_has(self.body, inst, AttrKind::NoFree)
                    || self.body.intrinsic(inst) == Some(Intrinsic::Stackrestore);
                frees && self.module.may_write(self.body, inst) || self.may_synchronize(inst)
            }
            Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => {
                !matches!(access.ordering, Ordering::NotAtomic | Ordering::Unordered)
            }
            // Leaving a handler destroys its exception.
            Op::Fence(..) | Op::CatchPad | Op::CatchRet => true,
            _ => false,
        }
    }
}
