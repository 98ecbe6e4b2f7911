//! Whether an instruction may run where the program did not ask for it.

use hone_ir::{Align, ApInt, AttrKind, BinaryOp, Inst, Op, Type, Value};

use super::Memory;

/// How far back to look for an access that shows a pointer to be valid.
const MAX_SCAN: usize = 12;

impl Memory<'_> {
    /// Whether a sanitizer would report, or be misled by, a load that the program does not make.
    fn watches_loads(&self) -> bool {
        use AttrKind::{SanitizeAddress, SanitizeHwAddress, SanitizeMemTag, SanitizeThread};
        [SanitizeAddress, SanitizeHwAddress, SanitizeMemTag, SanitizeThread]
            .into_iter()
            .any(|kind| self.function_has(kind))
    }

    /// Whether a load can be made anywhere that the pointer is known.
    pub fn can_load(&self, pointer: Value, ty: Type, align: Align) -> bool {
        self.layout.store_size(ty).is_some_and(|size| self.is_dereferenceable(pointer, size))
            && self.alignment(pointer) >= align
            && !self.watches_loads()
    }

    /// Whether a load can be made just before `place`.
    pub fn can_load_before(&self, place: Inst, pointer: Value, ty: Type, align: Align) -> bool {
        let shows_validity = |inst: Inst| {
            let is_as_strict =
                self.body.op(inst).access().is_some_and(|access| !access.volatile && access.align >= align);
            let sizes = self.place(inst).filter(|place| place.pointer == pointer).and_then(|place| place.size);
            is_as_strict && sizes.zip(self.layout.store_size(ty)).is_some_and(|(known, wanted)| known >= wanted)
        };
        let may_free = |inst: Inst| {
            self.body.op(inst).call_site().is_some()
                && self.body.intrinsic(inst) != Some(hone_ir::Intrinsic::LifetimeStart)
                && self.module.may_write(self.body, inst)
        };
        let earlier = std::iter::successors(self.body.prev(place), |&inst| self.body.prev(inst));
        self.can_load(pointer, ty, align)
            || !self.watches_loads() && earlier.take(MAX_SCAN).take_while(|&inst| !may_free(inst)).any(shows_validity)
    }

    /// Whether an operation has neither effects nor undefined behaviour on these operands, whatever their values.
    pub fn is_total(&self, op: Op, operands: &[Value]) -> bool {
        let every_lane = |value: Value, test: fn(&ApInt) -> bool| match self.ctx.as_int(value) {
            Some(value) => test(&value),
            None => value.as_const().zip(self.ctx.fixed_lanes(self.body.ty(value))).is_some_and(|(vector, lanes)| {
                let lane = |lane: u32| self.ctx.as_int(self.ctx.member(vector, lane.into())?);
                (0..lanes).all(|index| lane(index).is_some_and(|lane| test(&lane)))
            }),
        };
        match op {
            Op::Binary(BinaryOp::UDiv | BinaryOp::URem) => every_lane(operands[1], |lane| !lane.is_zero()),
            Op::Binary(BinaryOp::SDiv | BinaryOp::SRem) => {
                every_lane(operands[1], |lane| !lane.is_zero() && !lane.is_all_ones())
            }
            Op::Binary(_)
            | Op::FNeg
            | Op::Cast(_)
            | Op::ICmp(_)
            | Op::FCmp(_)
            | Op::Select
            | Op::Freeze
            | Op::Gep(_) => true,
            Op::ShuffleVector(_)
            | Op::ExtractElement
            | Op::InsertElement
            | Op::ExtractValue(_)
            | Op::InsertValue(_) => true,
            _ => false,
        }
    }

    /// Whether the instruction can run anywhere that its operands are known, once it has lost the attributes and
    /// metadata that promise something on pain of undefined behaviour.
    pub fn is_safe_to_speculate(&self, inst: Inst) -> bool {
        match self.body.def(inst) {
            (Op::Load(access), &[pointer]) => {
                access.is_unordered() && self.can_load(pointer, self.body.ty(inst), access.align)
            }
            (Op::Call(_), _) => {
                let callee = self.ctx.function_attrs(self.module.callee_attrs(self.body, inst));
                callee.has(AttrKind::Speculatable)
                    && !self.body.has_bundles(inst)
                    && !self.module.call_has(self.body, inst, AttrKind::Convergent)
                    && !self.module.has_side_effects(self.body, inst)
            }
            (op, operands) => self.is_total(op, operands),
        }
    }
}
