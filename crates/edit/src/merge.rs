//! One instruction that does the work of two, and promises only what both did.

use hone_ir::{
    Attr, AttrKind, AttrList, AttrListData, AttrSet, Captures, Inst, Md, MdKind, MdRole, MergeRule, Op, Position,
    TailKind,
};

use crate::Function;

impl Function<'_> {
    fn common_attr(&self, attr: &Attr, other: AttrSet) -> Option<Attr> {
        Some(match (attr, attr.kind().and_then(|kind| self.ctx[other].get(kind))) {
            (Attr::String(..), _) => attr.clone(),
            (_, Some(other)) if other == attr => attr.clone(),
            (&Attr::Int(kind, a), Some(&Attr::Int(_, b))) => match kind.merge_rule() {
                MergeRule::Least => Attr::Int(kind, a.min(b)),
                // An attribute that allows everything has no spelling.
                _ if kind == AttrKind::Captures && a | b == Captures::encode(Captures::all(), Captures::all()) => {
                    return None;
                }
                MergeRule::Union => Attr::Int(kind, a | b),
                MergeRule::Same | MergeRule::Both => return None,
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
                ctx[set].iter().filter(move |attr| {
                    is_copied || attr.kind().is_none_or(|kind| kind.merge_rule() == MergeRule::Same)
                })
            };
            required(a)
                .eq(required(b))
                .then(|| ctx.attr_set(ctx[a].iter().filter_map(|attr| self.common_attr(attr, b))))
        };
        let params = (0..a.params.len().max(b.params.len())).map(|index| common(a.param(index), b.param(index)));
        let (function, result) = (common(a.function, b.function)?, common(a.result, b.result)?);
        Some(ctx.attr_list(AttrListData { function, result, params: params.collect::<Option<_>>()? }))
    }

    fn binding_metadata(&self, inst: Inst) -> impl Iterator<Item = &(MdKind, Md)> {
        self.ctx[self.body.attachments(inst)].iter().filter(|entry| entry.0.merge_rule() == MergeRule::Same)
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
            && self.binding_metadata(a).eq(self.binding_metadata(b))
            && self.legality().can_merge(a)
            && self.legality().can_merge(b);
        let weaker = |a: hone_ir::Access, b: hone_ir::Access| {
            (a == hone_ir::Access { align: a.align, ..b }).then_some(if a.align < b.align { a } else { b })
        };
        match (body.op(a), body.op(b)) {
            _ if !is_alike => None,
            (Op::Load(a), Op::Load(b)) => weaker(a, b).map(Op::Load),
            (Op::Store(a), Op::Store(b)) => weaker(a, b).map(Op::Store),
            (op @ Op::Call(first), Op::Call(second)) | (op @ Op::Invoke(first), Op::Invoke(second)) => {
                let (mut site, other) = (self.ctx[first].clone(), &self.ctx[second]);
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
                is_same.then(|| op.with_call_site(self.ctx.call_site(site)))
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

    /// Makes one instruction, at `position`, of several that lie on different paths and have a
    /// [`common_op`](Self::common_op). The first stays, and takes over the uses of the others.
    pub fn merge(&mut self, insts: &[Inst], position: Position) {
        let kept = insts[0];
        self.body.place(kept, position);
        for &other in &insts[1..] {
            self.absorb(kept, other);
            self.body.replace_all_uses(other, kept);
            self.body.erase(other);
        }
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
            let (ctx, own, theirs) = (self.ctx, self.body.attachments(kept), self.body.attachments(later));
            let is_shared = |kind: MdKind| ctx.attachment(own, kind) == ctx.attachment(theirs, kind);
            self.body.retain_metadata(kept, |kind| kind.role() != MdRole::Poison || is_shared(kind));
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
