//! The one cloner: it copies code within a function, or into it from another.
//!
//! A [`Mapper`] stands for one copy of some code. It knows what takes the place of each value and block there, and
//! remakes the metadata that two copies may not share:
//!
//! | Metadata | In the copy |
//! |---|---|
//! | Alias scopes that the code declares | New scopes, since a promise holds within one run of its declaration |
//! | Locations of inlined code, also in `!llvm.loop` | They name the call that they came through |
//! | Measured counts of inlined calls | The copy's [`Share`] of them |
//!
//! Constants and types belong to the context, and stand for themselves.

mod function;
mod locations;
mod scopes;

use hone_ir::{
    Attachments, Block, Body, Context, DebugRecord, Handle, Inst, Map, Md, MdKind, Op, Position, RecordKind, Value,
};
use smallvec::{SmallVec, smallvec};

pub use self::function::{copy_function, copy_subprogram};
use self::locations::Locations;
pub use self::scopes::{ScopeRenamer, declared_scopes, new_scope};
use crate::{Function, Share};

#[doc(alias = "ValueMapper", alias = "VMap", alias = "clone")]
#[derive(Default)]
pub struct Mapper {
    /// For a few instructions of what may be a large function.
    some: Map<Value, Value>,
    /// For the whole of another function, by row and by block. Both are empty for a copy within a function.
    rows: Vec<Option<Value>>,
    blocks: SmallVec<[Option<Block>; 8]>,
    pub scopes: ScopeRenamer,
    locations: Locations,
    share: Option<Share>,
}

impl Mapper {
    /// For code of `source` that takes the place of a call. Without the call's location it gets no debug info.
    pub fn inlining(source: &Body, call_location: Md, share: Option<Share>) -> Mapper {
        Mapper {
            rows: vec![None; source.row_count()],
            blocks: smallvec![None; source.block_bound()],
            locations: Locations::new(source.ctx(), call_location),
            share,
            ..Mapper::default()
        }
    }

    #[inline]
    fn is_importing(&self) -> bool {
        !self.rows.is_empty()
    }

    /// What stands for a value. Within a function, one that has no copy stands for itself.
    #[inline]
    pub fn find(&self, value: impl Into<Value>) -> Option<Value> {
        let value = value.into();
        match (value.row(), value.as_block()) {
            (None, None) => Some(value),
            _ if !self.is_importing() => Some(self.some.get(&value).copied().unwrap_or(value)),
            (Some(row), _) => self.rows[row],
            (_, Some(block)) => self.blocks[block.index()].map(Value::from),
        }
    }

    #[inline]
    pub fn get(&self, value: impl Into<Value>) -> Value {
        self.find(value).expect("a definition is copied before its uses")
    }

    #[inline]
    pub fn block(&self, block: Block) -> Block {
        self.get(block).as_block().expect("a block stands for a block")
    }

    pub fn inst(&self, inst: Inst) -> Inst {
        self.get(inst).as_inst().expect("the instruction was copied")
    }

    #[inline]
    pub fn set(&mut self, old: impl Into<Value>, new: impl Into<Value>) {
        let (old, new) = (old.into(), new.into());
        match (old.row(), old.as_block()) {
            (Some(row), _) if self.is_importing() => self.rows[row] = Some(new),
            (_, Some(block)) if self.is_importing() => self.blocks[block.index()] = new.as_block(),
            _ => _ = self.some.insert(old, new),
        }
    }

    /// Copies an instruction that is no phi, after those that it uses, with the debug records before it.
    pub fn copy(&mut self, body: &mut Body, inst: Inst, position: Position) -> Inst {
        let copy = self.place_copy(body, inst, position);
        self.redirect(body, inst, copy);
        copy
    }

    /// Copies blocks to the place before `next`. Edges between them lead to the copies. The caller mends the phis:
    /// a copied one keeps its entries from outside, and those outside get none for the copies.
    pub fn copy_blocks(&mut self, body: &mut Body, blocks: &[Block], next: Option<Block>) {
        let originals: Vec<Inst> = blocks.iter().flat_map(|&block| body.insts(block)).collect();
        self.some.reserve(blocks.len() + originals.len());
        for &block in blocks {
            let copy = body.insert_block(next);
            body.derive_name(copy, block, ".copy");
            self.set(block, copy);
        }
        for &inst in &originals {
            self.place_copy(body, inst, Position::End(self.block(body.block_of(inst))));
        }
        for inst in originals {
            self.redirect(body, inst, self.inst(inst));
        }
    }

    /// Repeats the debug records that precede one instruction before another.
    pub fn copy_records(&mut self, body: &mut Body, from: Inst, to: Inst) {
        if !body.has_records() {
            return;
        }
        for id in body.records_before(from).collect::<SmallVec<[_; 4]>>() {
            let record = self.record(body, body.record(id));
            body.insert_record(Position::Before(to), record);
        }
    }

    fn place_copy(&mut self, body: &mut Body, inst: Inst, position: Position) -> Inst {
        if let Some(list) = declared_scopes(body, inst) {
            self.scopes.renew(body.ctx(), list);
        }
        let copy = body.duplicate(inst);
        body.place(copy, position);
        body.derive_name(copy, inst, ".copy");
        self.set(inst, copy);
        copy
    }

    fn redirect(&mut self, body: &mut Body, inst: Inst, copy: Inst) {
        for index in 0..body.operands(copy).len() {
            body.set_operand(copy, index, self.get(body.operand(copy, index)));
            if body.op(copy) == Op::Phi {
                body.set_incoming_block(copy, index, self.block(body.incoming_blocks(copy)[index]));
            }
        }
        self.scopes.rename(body, copy);
        self.copy_records(body, inst, copy);
    }

    /// Copies an instruction of another body after those that it uses. It will run as the original did, so it keeps
    /// its flags. A phi is left empty, and the caller chooses the location.
    #[inline]
    pub fn import(
        &mut self,
        f: &mut Function<'_>,
        (source, inst): (&Body, Inst),
        attachments: Attachments,
        position: Position,
    ) -> Inst {
        let (op, old_operands) = source.def(inst);
        let mut operands = SmallVec::<[Value; 8]>::new();
        if op != Op::Phi {
            // Only a value that is passed as metadata may be defined later, or in code that is left out.
            let lost = || f.ctx.metadata_value(f.ctx.tuple(&[])).into();
            old_operands.iter().for_each(|&operand| operands.push(self.find(operand).unwrap_or_else(lost)));
        }
        if let Some(list) = declared_scopes(source, inst) {
            operands[0] = f.ctx.metadata_value(self.scopes.renewed(f.ctx, list)).into();
        }
        let copy = f.body.insert(position, op, source.ty(inst), source.flags(inst), &operands);
        self.set(inst, copy);
        if let (Some(site), Some(&callee)) = (op.call_site(), operands.last()) {
            let is_same = old_operands.last() == Some(&callee) && callee.is_const();
            let intrinsic =
                if is_same { source.intrinsic(inst) } else { f.module.intrinsic_called(callee, f.ctx[site].ty) };
            f.body.set_intrinsic(copy, intrinsic);
        }
        if !attachments.is_empty() {
            f.body.set_attachments(copy, self.attachments(f.ctx, attachments));
            if let Some(share) = self.share {
                share.scale_counts(f.body, copy);
            }
        }
        if source.has_names() && f.body.has_names() && !source.name(inst).is_empty() {
            f.body.set_name(copy, source.name(inst));
        }
        copy
    }

    fn attachments(&mut self, ctx: &Context, old: Attachments) -> Attachments {
        ctx[old].iter().fold(old, |new, &(kind, node)| match kind {
            MdKind::LOOP => ctx.with_attachment(new, kind, Some(self.loop_properties(ctx, node))),
            // Two inlined copies would seem to be one assignment.
            MdKind::DI_ASSIGN_ID => ctx.with_attachment(new, kind, None),
            _ => new,
        })
    }

    /// The `!llvm.loop` of an imported branch.
    pub fn loop_properties(&mut self, ctx: &Context, old: Md) -> Md {
        self.locations.moved_loop(ctx, old)
    }

    /// Whether imported code gets locations and debug records.
    #[inline]
    pub fn keeps_debug_info(&self) -> bool {
        self.locations.is_kept()
    }

    /// A location of imported code, as seen through its call.
    #[inline]
    pub fn location(&mut self, ctx: &Context, location: Md) -> Md {
        self.locations.moved(ctx, location)
    }

    /// The copy of a debug record of `source`. A value that was not imported becomes poison.
    pub fn record(&mut self, source: &Body, old: &DebugRecord) -> DebugRecord {
        let (ctx, mut record) = (source.ctx(), old.clone());
        if self.is_importing() {
            record.location = self.location(ctx, old.location);
            record.assignment = None;
            if old.kind == RecordKind::Assign {
                record.kind = RecordKind::Value;
            }
        }
        for value in record.all_values_mut() {
            *value = self.find(*value).unwrap_or_else(|| ctx.poison(source.ty(*value)).into());
        }
        record
    }
}
