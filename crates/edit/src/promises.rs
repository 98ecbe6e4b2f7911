//! What an instruction may still promise after it moves or gets other operands.

use hone_ir::{AttrKind, AttrList, AttrSet, Breach, Flags, Inst, MdKind, MdRole, MemoryEffects, Op};

use crate::Function;

bitflags::bitflags! {
    /// Why flags, metadata and attributes outlive an edit. What no reason covers is dropped.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Keep: u8 {
        /// Wherever the result matters, it is what it was. This keeps all whose breach only makes poison.
        const SAME_RESULT = 1;
        /// It runs only when it did, and no operand is less defined. This keeps `noundef` and its like.
        const SAME_CONDITIONS = 2;
        /// It accesses the same bytes, and only when it did. This keeps `!tbaa` and its like.
        const SAME_PLACE = 4;
        /// Besides, it has passed no declaration of an alias scope, and is in the same round of its loop.
        const SAME_SCOPES = 8;
    }
}

impl Keep {
    pub const NOTHING: Keep = Keep::empty();
    /// Each run of it does what a run did before.
    pub const SAME_RUNS: Keep = Keep::all();
    /// It accesses what it did, but other values go in or come out.
    pub const SAME_ACCESS: Keep = Keep::SAME_PLACE.union(Keep::SAME_SCOPES);
    /// It does the same to other memory, which holds the same.
    pub const OTHER_PLACE: Keep = Keep::SAME_RUNS.difference(Keep::SAME_ACCESS);
    /// It does the same, but perhaps under another declaration of its alias scopes.
    pub const OTHER_SCOPES: Keep = Keep::SAME_RUNS.difference(Keep::SAME_SCOPES);

    fn covers_metadata(self, kind: MdKind) -> bool {
        match kind.role() {
            MdRole::Poison => self.contains(Keep::SAME_RESULT),
            MdRole::Undefined => self.contains(Keep::SAME_CONDITIONS),
            MdRole::Type | MdRole::Place => self.contains(Keep::SAME_PLACE),
            MdRole::Scope => self.contains(Keep::SAME_SCOPES),
            MdRole::Note | MdRole::Hint => true,
        }
    }

    fn covers_attribute(self, kind: AttrKind) -> bool {
        match kind.breach() {
            Breach::Never => true,
            Breach::Poison => self.contains(Keep::SAME_RESULT),
            Breach::Undefined => self.contains(Keep::SAME_CONDITIONS),
        }
    }
}

impl Function<'_> {
    /// Drops what `keep` does not cover.
    #[inline]
    pub fn weaken(&mut self, inst: Inst, keep: Keep) {
        if keep != Keep::SAME_RUNS {
            self.weaken_for(inst, keep, None);
        }
    }

    /// If only one operand has `changed`, what a call promises of its other arguments stays.
    pub(crate) fn weaken_for(&mut self, inst: Inst, keep: Keep, changed: Option<usize>) {
        if keep == Keep::SAME_RUNS {
            return;
        }
        if !keep.contains(Keep::SAME_RESULT) {
            self.body.set_flags(inst, self.body.flags(inst) - Flags::POISON_GENERATING);
        }
        if !self.body.attachments(inst).is_empty() {
            self.body.retain_metadata(inst, |kind| keep.covers_metadata(kind));
        }
        let (ctx, attrs) = (self.ctx, self.body.call_attrs(inst));
        if attrs == AttrList::EMPTY {
            return;
        }
        // The alignment of an accessed pointer is part of the operation.
        let accesses_memory = self.module.call_effects(self.body, inst) != MemoryEffects::NONE;
        let keeps_alignment = accesses_memory && keep.contains(Keep::SAME_PLACE);
        let weakened = |set: AttrSet, keeps_alignment: bool| {
            let is_kept = |kind| keep.covers_attribute(kind) || keeps_alignment && kind == AttrKind::Align;
            ctx.retain_attrs(set, |attr| attr.kind().is_none_or(is_kept))
        };
        let attrs = ctx.update_attrs(attrs, |attrs| {
            attrs.result = weakened(attrs.result, false);
            for (index, set) in attrs.params.iter_mut().enumerate() {
                if changed.is_none_or(|changed| changed == index) {
                    *set = weakened(*set, keeps_alignment);
                }
            }
        });
        self.body.set_call_attrs(inst, attrs);
    }

    /// Makes an instruction give poison only if an operand is poison, as far as flags and annotations go.
    pub fn drop_poison_promises(&mut self, inst: Inst) {
        self.weaken(inst, Keep::SAME_ACCESS);
    }

    /// Gives a load or store what `source` says of the memory that it accesses, or of any part of that.
    pub fn copy_place_metadata(&mut self, access: Inst, source: Inst) {
        let is_load = matches!(self.body.op(access), Op::Load(_));
        let keeps = |kind: MdKind| {
            matches!(kind.role(), MdRole::Place | MdRole::Scope | MdRole::Note)
                && (is_load || kind != MdKind::INVARIANT_LOAD)
        };
        self.body.set_attachments(access, self.ctx.retain_attachments(self.body.attachments(source), keeps));
    }

    /// Gives an instruction the metadata of one that does the same, as far as `keep` covers it.
    pub fn copy_metadata(&mut self, inst: Inst, source: Inst, keep: Keep) {
        let kept = self.ctx.retain_attachments(self.body.attachments(source), |kind| keep.covers_metadata(kind));
        self.body.set_attachments(inst, kept);
    }

    /// Gives a load or store the metadata of one that accesses the same bytes as another type.
    pub fn copy_retyped_metadata(&mut self, access: Inst, source: Inst) {
        if self.body.ty(access) == self.body.ty(source) {
            return self.copy_metadata(access, source, Keep::SAME_RUNS);
        }
        self.copy_place_metadata(access, source);
        for kind in [MdKind::TBAA, MdKind::NOUNDEF] {
            self.body.set_metadata(access, kind, self.body.metadata(source, kind));
        }
    }
}
