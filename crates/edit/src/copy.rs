//! Copies code within a function, or into one.

use hone_ir::{Attachments, Block, Body, Context, Inst, Intrinsic, Map, Md, MdKind, Op, Position, Value};
use smallvec::SmallVec;

/// Gives copied code alias scopes of its own: a scope's promise holds within one run of its declaration.
#[derive(Default)]
pub struct ScopeRenamer {
    scopes: Map<Md, Md>,
    lists: Map<Md, Md>,
}

/// A new scope in `domain`, or without one a new domain.
pub fn new_scope(ctx: &Context, domain: Option<Md>) -> Md {
    ctx.self_naming_tuple(domain)
}

impl ScopeRenamer {
    /// From now on, replaces each scope of the list by a new one.
    pub fn renew(&mut self, ctx: &Context, list: Md) {
        self.lists.clear();
        for &scope in ctx.md_operands(list) {
            self.scopes.entry(scope).or_insert_with(|| new_scope(ctx, ctx.md_operands(scope).get(1).copied()));
        }
    }

    pub fn list(&mut self, ctx: &Context, list: Md) -> Md {
        let renamed = |scope: &Md| *self.scopes.get(scope).unwrap_or(scope);
        let build = || ctx.tuple(&ctx.md_operands(list).iter().map(renamed).collect::<SmallVec<[Md; 8]>>());
        *self.lists.entry(list).or_insert_with(build)
    }

    /// Renames the scopes that an instruction declares or names.
    pub fn rename(&mut self, body: &mut Body, inst: Inst) {
        if let Some(list) = declared_scopes(body, inst) {
            body.set_operand(inst, 0, body.ctx().metadata_value(self.list(body.ctx(), list)));
        }
        body.set_attachments(inst, self.attachments(body.ctx(), body.attachments(inst)));
    }

    pub fn attachments(&mut self, ctx: &Context, mut attachments: Attachments) -> Attachments {
        for kind in [MdKind::ALIAS_SCOPE, MdKind::NOALIAS] {
            if let Some(list) = ctx.attachment(attachments, kind).filter(|_| !self.scopes.is_empty()) {
                attachments = ctx.with_attachment(attachments, kind, Some(self.list(ctx, list)));
            }
        }
        attachments
    }
}

/// The list of scopes that an instruction declares.
pub fn declared_scopes(body: &Body, inst: Inst) -> Option<Md> {
    body.matches_intrinsic(inst, Intrinsic::NoaliasScopeDecl).and_then(|[list]| body.ctx().as_metadata(list))
}

/// Appends the copy of an instruction of another body, which will run as the original did. `op` is its own, or a jump
/// in place of a decided branch.
#[inline]
pub fn import(
    body: &mut Body,
    block: Block,
    (source, inst): (&Body, Inst),
    op: Op,
    operands: &[Value],
    attachments: Attachments,
) -> Inst {
    let copy = body.insert(Position::End(block), op, source.ty(inst), source.flags(inst), operands);
    if !attachments.is_empty() {
        body.set_attachments(copy, attachments);
    }
    copy
}

/// What stands for each value and block in one copy of some code.
#[derive(Default)]
pub struct Copier {
    values: Map<Value, Value>,
    scopes: ScopeRenamer,
}

impl Copier {
    /// A value that has no copy stands for itself.
    pub fn get(&self, value: impl Into<Value>) -> Value {
        let value = value.into();
        self.values.get(&value).copied().unwrap_or(value)
    }

    pub fn block(&self, block: Block) -> Block {
        self.get(block).as_block().expect("a block stands for a block")
    }

    pub fn set(&mut self, old: impl Into<Value>, new: impl Into<Value>) {
        self.values.insert(old.into(), new.into());
    }

    /// Copies an instruction that is no phi, after those that it uses, with the debug records before it.
    pub fn copy(&mut self, body: &mut Body, inst: Inst, position: Position) -> Inst {
        declared_scopes(body, inst).inspect(|&list| self.scopes.renew(body.ctx(), list));
        let copy = self.place_copy(body, inst, position);
        self.redirect(body, inst, copy);
        copy
    }

    /// Copies blocks to the place before `next`. Edges between them lead to the copies. The caller mends the phis:
    /// a copied one keeps its entries from outside, and those outside get none for the copies.
    pub fn copy_blocks(&mut self, body: &mut Body, blocks: &[Block], next: Option<Block>) -> Vec<Block> {
        let (mut pairs, mut copies) = (Vec::new(), Vec::new());
        for &block in blocks {
            let copy = body.insert_block(next);
            body.derive_name(copy, block, ".copy");
            self.set(block, copy);
            copies.push(copy);
            for inst in body.insts(block).collect::<SmallVec<[Inst; 16]>>() {
                declared_scopes(body, inst).inspect(|&list| self.scopes.renew(body.ctx(), list));
                pairs.push((inst, self.place_copy(body, inst, Position::End(copy))));
            }
        }
        pairs.into_iter().for_each(|(inst, copy)| self.redirect(body, inst, copy));
        copies
    }

    fn place_copy(&mut self, body: &mut Body, inst: Inst, position: Position) -> Inst {
        let copy = body.duplicate(inst);
        body.place(copy, position);
        body.derive_name(copy, inst, ".copy");
        self.set(inst, copy);
        copy
    }

    fn redirect(&mut self, body: &mut Body, inst: Inst, copy: Inst) {
        for index in 0..body.operands(copy).len() {
            if let Some(&new) = self.values.get(&body.operand(copy, index)) {
                body.set_operand(copy, index, new);
            }
            if body.op(copy) == Op::Phi {
                body.set_incoming_block(copy, index, self.block(body.incoming_blocks(copy)[index]));
            }
        }
        self.scopes.rename(body, copy);
        for id in body.records_before(inst).collect::<SmallVec<[_; 4]>>() {
            let mut record = body.record(id).clone();
            record.all_values_mut().for_each(|value| *value = self.get(*value));
            body.insert_record(Position::Before(copy), record);
        }
    }
}
