//! Alias scopes of copied code.

use hone_ir::{Attachments, Body, Context, Inst, Intrinsic, Map, Md, MdKind};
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
        for &scope in ctx.md_operands(list) {
            self.scopes.entry(scope).or_insert_with(|| {
                self.lists.clear();
                new_scope(ctx, ctx.md_operands(scope).get(1).copied())
            });
        }
    }

    /// The list with a new scope in place of each of its own.
    pub fn renewed(&mut self, ctx: &Context, list: Md) -> Md {
        self.renew(ctx, list);
        self.list(ctx, list)
    }

    fn list(&mut self, ctx: &Context, list: Md) -> Md {
        let renamed = |scope: &Md| *self.scopes.get(scope).unwrap_or(scope);
        let build = || ctx.tuple(&ctx.md_operands(list).iter().map(renamed).collect::<SmallVec<[Md; 8]>>());
        *self.lists.entry(list).or_insert_with(build)
    }

    /// Renames the scopes that an instruction declares or names.
    pub fn rename(&mut self, body: &mut Body, inst: Inst) {
        if self.scopes.is_empty() {
            return;
        }
        if let Some(list) = declared_scopes(body, inst) {
            body.set_operand(inst, 0, body.ctx().metadata_value(self.list(body.ctx(), list)));
        }
        body.set_attachments(inst, self.attachments(body.ctx(), body.attachments(inst)));
    }

    fn attachments(&mut self, ctx: &Context, mut attachments: Attachments) -> Attachments {
        for kind in [MdKind::ALIAS_SCOPE, MdKind::NOALIAS] {
            if let Some(list) = ctx.attachment(attachments, kind) {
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
