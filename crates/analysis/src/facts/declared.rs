//! What attributes and metadata state of a value.

use hone_ir::{AttrKind, AttrSet, AttrSetData, Inst, Intrinsic, MdKind, Op, Use, Value, ValueKind, require};
use hone_num::{ConstantRange, FpClass};

use super::Facts;

/// How many uses of a pointer are searched for one that rules out null.
const MAX_USES: usize = 16;

impl<'a> Facts<'a> {
    /// The attributes of an argument, or of a call's result and its callee's.
    #[inline]
    fn attributes(&self, value: Value) -> Option<[&'a AttrSetData; 2]> {
        match value.kind() {
            ValueKind::Arg(index) => {
                Some([self.ctx.param_attrs(self.function.attrs(), index), &self.ctx[AttrSet::EMPTY]])
            }
            ValueKind::Inst(inst) if self.body.op(inst).call_site().is_some() => {
                Some(self.module.call_result_attrs(self.body, inst))
            }
            _ => None,
        }
    }

    /// The same, if one of them is of this kind.
    #[inline]
    fn attributes_with(&self, value: Value, kind: AttrKind) -> Option<[&'a AttrSetData; 2]> {
        require(self.has_attribute(value, kind))?;
        self.attributes(value)
    }

    #[inline]
    fn has_attribute(&self, value: Value, kind: AttrKind) -> bool {
        self.module.value_has(self.function, self.body, value, kind)
    }

    #[inline]
    fn annotation(&self, value: Value, kind: MdKind) -> Option<hone_ir::Md> {
        require(matches!(self.body.op(value), Op::Load(_) | Op::Call(_) | Op::Invoke(_)))?;
        self.body.metadata(value, kind)
    }

    #[inline]
    pub fn declared_range(&self, value: Value) -> Option<ConstantRange> {
        require(matches!(self.body.op(value), Op::Leaf | Op::Load(_) | Op::Call(_) | Op::Invoke(_)))?;
        self.stated_range(value)
    }

    fn stated_range(&self, value: Value) -> Option<ConstantRange> {
        let listed = self.annotation(value, MdKind::RANGE).and_then(|node| {
            let bound = |md| self.ctx.md_as_int(md);
            self.ctx.md_operands(node).chunks_exact(2).try_fold(ConstantRange::empty(self.width(value)), |all, pair| {
                Some(all.union(&ConstantRange::non_empty(bound(pair[0])?, bound(pair[1])?)))
            })
        });
        let Some(sets) = self.attributes_with(value, AttrKind::Range) else { return listed };
        let stated = sets
            .into_iter()
            .filter_map(|set| set.range())
            .map(|range| ConstantRange::non_empty(range.0.clone(), range.1.clone()));
        stated.chain(listed).reduce(|a, b| a.intersect(&b))
    }

    /// The logarithm of a pointer's alignment.
    pub(super) fn declared_alignment(&self, value: Value) -> u32 {
        if let Op::Alloca { align, .. } = self.body.op(value) {
            return align.log2();
        }
        let listed = self
            .annotation(value, MdKind::ALIGN)
            .and_then(|node| self.ctx.md_as_int(*self.ctx.md_operands(node).first()?));
        let stated =
            self.attributes_with(value, AttrKind::Align).and_then(|[own, callee]| own.align().max(callee.align()));
        stated.map(|align| align.log2()).max(listed.and_then(|bytes| bytes.exact_log2())).unwrap_or(0)
    }

    pub fn declared_non_null(&self, value: Value) -> bool {
        let is_allocated = || {
            matches!(self.body.op(value), Op::Alloca { .. })
                || [AttrKind::Dereferenceable, AttrKind::ByVal, AttrKind::InAlloca]
                    .iter()
                    .any(|&kind| self.has_attribute(value, kind))
                || self.annotation(value, MdKind::DEREFERENCEABLE).is_some()
        };
        self.has_attribute(value, AttrKind::NonNull)
            || self.annotation(value, MdKind::NONNULL).is_some()
            || is_allocated() && !self.null_is_valid(value)
    }

    pub(super) fn declared_absent_classes(&self, value: Value) -> FpClass {
        let masks = self.attributes(value).into_iter().flatten().filter_map(|set| set.int(AttrKind::NoFpClass));
        masks.map(|mask| FpClass::from_bits_truncate(mask as u16)).collect()
    }

    pub(super) fn declared_well_defined(&self, value: Value) -> bool {
        self.attributes(value).is_some_and(|sets| sets.iter().any(|set| demands_definition(set)))
            || self.annotation(value, MdKind::NOUNDEF).is_some()
    }

    pub(super) fn argument_is_noundef(&self, call: Inst, index: usize) -> bool {
        index < self.body.call_args(call).len()
            && self.module.call_param_attrs(self.body, call, index).iter().any(|set| demands_definition(set))
    }

    /// Whether an attribute or metadata makes some results, or some arguments, poison.
    pub(super) fn result_is_constrained(&self, inst: Inst) -> bool {
        let constrains = |set: &AttrSetData| {
            [AttrKind::Range, AttrKind::NonNull, AttrKind::Align, AttrKind::NoFpClass].iter().any(|&kind| set.has(kind))
        };
        self.ctx[self.body.call_attrs(inst)].sets().any(|set| constrains(&self.ctx[set]))
            || [MdKind::RANGE, MdKind::NONNULL, MdKind::ALIGN]
                .iter()
                .any(|&kind| self.annotation(inst.into(), kind).is_some())
    }

    pub(super) fn returned_argument(&self, call: Value) -> Option<Value> {
        let (inst, args) = (call.as_inst()?, self.body.call_args(call));
        require(self.module.call_summary(self.body, inst).some_param_has(AttrKind::Returned))?;
        let is_returned = |&index: &usize| self.module.call_param_has(self.body, inst, index, AttrKind::Returned);
        (0..args.len())
            .filter(|&index| self.body.ty(args[index]) == self.body.ty(call))
            .find(is_returned)
            .map(|index| args[index])
    }

    /// The least `vscale`, and the greatest if there is one.
    pub(super) fn vscale_bounds(&self) -> Option<(u32, Option<u32>)> {
        let packed = self.ctx.function_attrs(self.function.attrs()).int(AttrKind::VScaleRange)?;
        Some(((packed >> 32) as u32, Some(packed as u32).filter(|&most| most != 0)))
    }

    pub(super) fn null_is_valid(&self, pointer: Value) -> bool {
        self.ctx.scalar(self.body.ty(pointer)).address_space() != Some(0)
            || self.ctx.function_attrs(self.function.attrs()).has(AttrKind::NullPointerIsValid)
    }

    /// Whether an access, a call or an assumption that has run would have had undefined behaviour on null.
    pub(super) fn used_as_non_null(&self, pointer: Value) -> bool {
        self.at.is_some() && self.body.uses(pointer).take(MAX_USES).any(|used| self.rules_out_null(pointer, used))
    }

    fn rules_out_null(&self, pointer: Value, used: Use) -> bool {
        let (user, index) = (self.body.user(used), self.body.operand_index(used));
        match self.body.op(user) {
            op @ (Op::Load(access) | Op::Store(access)) => {
                let is_address = index == usize::from(matches!(op, Op::Store(_)));
                is_address && !access.volatile && self.has_run(user) && !self.null_is_valid(pointer)
            }
            Op::Call(_) if self.body.intrinsic(user) == Some(Intrinsic::Assume) => {
                let states = |(tag, inputs): (hone_ir::Symbol, &[Value])| match (&self.ctx[tag], inputs) {
                    (b"nonnull", &[subject]) => subject == pointer,
                    (b"dereferenceable", &[subject, bytes]) => {
                        subject == pointer && self.ctx.as_u64(bytes) > Some(0) && !self.null_is_valid(pointer)
                    }
                    _ => false,
                };
                self.body.bundles(user).any(states) && self.assumption_holds(user)
            }
            // Without `noundef`, null would only make the argument poison.
            Op::Call(_) | Op::Invoke(_) if self.argument_is_noundef(user, index) => {
                let sets = self.module.call_param_attrs(self.body, user, index);
                let has = |kind| sets.iter().any(|set| set.has(kind));
                let is_refused =
                    has(AttrKind::NonNull) || has(AttrKind::Dereferenceable) && !self.null_is_valid(pointer);
                is_refused && self.has_run(user)
            }
            _ => false,
        }
    }
}

/// Both forms of `dereferenceable` imply `noundef`.
fn demands_definition(set: &AttrSetData) -> bool {
    set.has(AttrKind::NoUndef) || set.has(AttrKind::Dereferenceable) || set.has(AttrKind::DereferenceableOrNull)
}
