//! What an instruction may still promise after it moves, changes its type or takes over another's work.

use hone_ir::{
    Attr, AttrKind, AttrList, AttrListData, AttrSet, Captures, Flags, Inst, Md, MdKind, MemoryEffects, Op, TailKind,
};

use crate::Function;

/// Metadata whose breach makes the result poison.
const POISON_METADATA: [MdKind; 3] = [MdKind::RANGE, MdKind::NONNULL, MdKind::ALIGN];

const POISON_ATTRS: [AttrKind; 4] = [AttrKind::Range, AttrKind::NonNull, AttrKind::Align, AttrKind::NoFpClass];
/// Attributes whose breach is undefined behaviour.
const UB_ATTRS: [AttrKind; 3] = [AttrKind::NoUndef, AttrKind::Dereferenceable, AttrKind::DereferenceableOrNull];

/// Metadata that speaks of the place that is accessed and not of the value.
const PLACE_METADATA: [MdKind; 9] = [
    MdKind::ALIAS_SCOPE,
    MdKind::NOALIAS,
    MdKind::NONTEMPORAL,
    MdKind::MEM_PARALLEL_LOOP_ACCESS,
    MdKind::ACCESS_GROUP,
    MdKind::INVARIANT_LOAD,
    MdKind::NOALIAS_ADDRSPACE,
    MdKind::NOSANITIZE,
    MdKind::ANNOTATION,
];

/// Whether the attribute is a promise or a hint, which a call can do without.
fn is_optional(kind: AttrKind) -> bool {
    use AttrKind::*;
    let of_values =
        [Align, Captures, Dereferenceable, DereferenceableOrNull, NoAlias, NoFpClass, NoUndef, NonNull, Range];
    let of_pointers = [DeadOnReturn, DeadOnUnwind, Initializes, ReadNone, ReadOnly, Returned, Writable, WriteOnly];
    let of_calls =
        [Cold, Hot, Memory, MustProgress, NoCallback, NoFree, NoRecurse, NoReturn, NoSync, NoUnwind, WillReturn];
    of_values.contains(&kind) || of_pointers.contains(&kind) || of_calls.contains(&kind)
}

impl Function<'_> {
    /// Makes an instruction give poison only if an operand is poison, as far as flags and annotations go.
    pub fn drop_poison_promises(&mut self, inst: Inst) {
        self.body.set_flags(inst, self.body.flags(inst) - Flags::POISON_GENERATING);
        self.body.retain_metadata(inst, |kind| !POISON_METADATA.contains(&kind));
        self.drop_call_attrs(inst, &POISON_ATTRS, &[]);
        self.drop_argument_promises(inst);
    }

    /// Drops what a call of an intrinsic promises of its arguments, so that other values can take their places. The
    /// pointers that it accesses keep their attributes.
    pub fn drop_argument_promises(&mut self, call: Inst) {
        if self.body.intrinsic(call).is_none() || self.ctx[self.body.call_attrs(call)].params.is_empty() {
            return;
        }
        if self.module.call_effects(self.body, call) == MemoryEffects::NONE {
            self.drop_call_attrs(call, &[], &POISON_ATTRS);
            self.drop_call_attrs(call, &[], &UB_ATTRS);
        } else {
            self.drop_call_attrs(call, &[], &[AttrKind::Range, AttrKind::NoFpClass]);
        }
    }

    /// Drops what an instruction promises on pain of undefined behaviour, before it runs under other conditions.
    pub fn drop_ub_promises(&mut self, inst: Inst) {
        let is_harmless =
            |kind| POISON_METADATA.contains(&kind) || kind == MdKind::ANNOTATION || kind == MdKind::FPMATH;
        self.body.retain_metadata(inst, is_harmless);
        self.drop_call_attrs(inst, &UB_ATTRS, &UB_ATTRS);
    }

    fn drop_call_attrs(&mut self, call: Inst, of_result: &[AttrKind], of_params: &[AttrKind]) {
        let (ctx, attrs) = (self.ctx, self.body.call_attrs(call));
        if attrs != AttrList::EMPTY {
            let strip = |set: &mut AttrSet, kinds: &[AttrKind]| {
                *set = ctx.retain_attrs(*set, |attr| attr.kind().is_none_or(|kind| !kinds.contains(&kind)))
            };
            let stripped = ctx.update_attrs(attrs, |attrs| {
                strip(&mut attrs.result, of_result);
                attrs.params.iter_mut().for_each(|set| strip(set, of_params));
            });
            self.body.set_call_attrs(call, stripped);
        }
    }

    /// Gives a load or store what `source` says of the memory that it accesses, or of any part of that.
    pub fn copy_place_metadata(&mut self, access: Inst, source: Inst) {
        let is_load = matches!(self.body.op(access), Op::Load(_));
        let keeps = |kind| PLACE_METADATA.contains(&kind) && (is_load || kind != MdKind::INVARIANT_LOAD);
        self.body.set_attachments(access, self.ctx.retain_attachments(self.body.attachments(source), keeps));
    }

    /// Gives a load or store the metadata of one that accesses the same bytes as another type.
    pub fn copy_retyped_metadata(&mut self, access: Inst, source: Inst) {
        if self.body.ty(access) == self.body.ty(source) {
            return self.body.set_attachments(access, self.body.attachments(source));
        }
        self.copy_place_metadata(access, source);
        for kind in [MdKind::TBAA, MdKind::NOUNDEF] {
            self.body.set_metadata(access, kind, self.body.metadata(source, kind));
        }
    }

    fn common_attr(&self, attr: &Attr, other: AttrSet) -> Option<Attr> {
        Some(match (attr, attr.kind().and_then(|kind| self.ctx[other].get(kind))) {
            (Attr::String(..), _) => attr.clone(),
            (_, Some(other)) if other == attr => attr.clone(),
            (&Attr::Int(kind, a), Some(&Attr::Int(_, b))) => match kind {
                AttrKind::Memory => Attr::memory(MemoryEffects::from_bits(a | b)),
                AttrKind::Captures if a | b != Captures::encode(Captures::all(), Captures::all()) => {
                    Attr::Int(kind, a | b)
                }
                AttrKind::Align | AttrKind::Dereferenceable | AttrKind::DereferenceableOrNull => {
                    Attr::Int(kind, a.min(b))
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    /// The attributes that hold of both calls. `None` if they differ in one that affects how the call is made.
    fn common_attrs(&self, a: AttrList, b: AttrList) -> Option<AttrList> {
        if a == b {
            return Some(a);
        }
        let (ctx, a, b) = (self.ctx, &self.ctx[a], &self.ctx[b]);
        let common = |a: AttrSet, b: AttrSet| {
            let required = |set: AttrSet| {
                let is_copied = ctx[set].has(AttrKind::ByVal);
                ctx[set].iter().filter(move |attr| is_copied || !attr.kind().is_some_and(is_optional))
            };
            required(a)
                .eq(required(b))
                .then(|| ctx.attr_set(ctx[a].iter().filter_map(|attr| self.common_attr(attr, b))))
        };
        let params = (0..a.params.len().max(b.params.len())).map(|index| common(a.param(index), b.param(index)));
        let (function, result) = (common(a.function, b.function)?, common(a.result, b.result)?);
        Some(ctx.attr_list(AttrListData { function, result, params: params.collect::<Option<_>>()? }))
    }

    /// One operation that does the work of both instructions if they have the same operands.
    pub fn common_op(&self, a: Inst, b: Inst) -> Option<Op> {
        let body = &*self.body;
        let is_alike = body.ty(a) == body.ty(b)
            && body
                .operands(a)
                .iter()
                .map(|&operand| body.ty(operand))
                .eq(body.operands(b).iter().map(|&operand| body.ty(operand)))
            && body.metadata(a, MdKind::MMRA) == body.metadata(b, MdKind::MMRA);
        let weaker = |a: hone_ir::Access, b: hone_ir::Access| {
            (a == hone_ir::Access { align: a.align, ..b }).then_some(if a.align < b.align { a } else { b })
        };
        match (body.op(a), body.op(b)) {
            _ if !is_alike => None,
            (Op::Load(a), Op::Load(b)) => weaker(a, b).map(Op::Load),
            (Op::Store(a), Op::Store(b)) => weaker(a, b).map(Op::Store),
            (op @ Op::Call(first), Op::Call(second)) | (op @ Op::Invoke(first), Op::Invoke(second)) => {
                let (mut site, other) = (self.ctx[first].clone(), &self.ctx[second]);
                let must_stay_apart = |call: Inst| {
                    [AttrKind::NoMerge, AttrKind::Convergent]
                        .into_iter()
                        .any(|kind| self.module.call_has(body, call, kind))
                };
                site.attrs = self.common_attrs(site.attrs, other.attrs)?;
                if matches!(
                    (site.tail, other.tail),
                    (TailKind::Tail, TailKind::None) | (TailKind::None, TailKind::Tail)
                ) {
                    site.tail = TailKind::None;
                } else if site.tail != other.tail {
                    return None;
                }
                let is_same = (site.ty, site.conv, &site.bundles) == (other.ty, other.conv, &other.bundles);
                (is_same && !must_stay_apart(a) && !must_stay_apart(b))
                    .then(|| op.with_call_site(self.ctx.call_site(site)))
            }
            (a, b) => (a == b).then_some(a),
        }
    }

    /// Weakens `kept` so that it can run in place of `other` as well. They must have a [`common_op`](Self::common_op).
    pub fn absorb(&mut self, kept: Inst, other: Inst) {
        let op = self.common_op(kept, other).expect("the instructions can be merged");
        if op != self.body.op(kept) {
            self.body.set_op(kept, op);
        }
        self.body.set_flags(kept, self.body.flags(kept) & self.body.flags(other));
        self.intersect_metadata(kept, other);
        self.merge_locations(kept, other);
    }

    /// Keeps the metadata that both instructions have.
    pub fn intersect_metadata(&mut self, kept: Inst, other: Inst) {
        let ctx = self.ctx;
        let theirs = self.body.attachments(other);
        if self.body.attachments(kept) != theirs {
            let is_shared = |&(kind, node): &(MdKind, Md)| ctx.attachment(theirs, kind) == Some(node);
            let shared: Vec<_> = ctx[self.body.attachments(kept)].iter().copied().filter(is_shared).collect();
            self.body.set_attachments(kept, ctx.attachments(&shared));
        }
    }

    /// Prepares a load, which stays where it is, to supply the result of a later one.
    pub fn reuse_load(&mut self, kept: Inst, later: Inst) {
        if self.body.metadata(kept, MdKind::NOUNDEF).is_none() {
            for kind in POISON_METADATA {
                if self.body.metadata(kept, kind) != self.body.metadata(later, kind) {
                    self.body.set_metadata(kept, kind, None);
                }
            }
        }
    }

    /// Whether `kept` can be weakened to supply the result of `other`, which computes the same.
    pub fn can_reuse(&self, kept: Inst, other: Inst) -> bool {
        self.body.op(kept).call_site().is_none()
            || self.common_attrs(self.body.call_attrs(kept), self.body.call_attrs(other)).is_some()
    }

    /// Weakens an instruction, which stays where it is, so that it gives poison only if `other` would.
    pub fn reuse(&mut self, kept: Inst, other: Inst) {
        self.body.set_flags(kept, self.body.flags(kept) & self.body.flags(other));
        if self.body.attachments(kept) != self.body.attachments(other) {
            self.reuse_load(kept, other);
            if self.body.metadata(kept, MdKind::FPMATH) != self.body.metadata(other, MdKind::FPMATH) {
                self.body.set_metadata(kept, MdKind::FPMATH, None);
            }
        }
        let (own, theirs) = (self.body.call_attrs(kept), self.body.call_attrs(other));
        if own != theirs {
            self.body.set_call_attrs(kept, self.common_attrs(own, theirs).expect("the calls are alike"));
        }
    }
}
