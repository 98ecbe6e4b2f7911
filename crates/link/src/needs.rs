//! What a definition names, and what it needs to have in its own object file.

use hone_ir::{BinaryOp, Const, ConstKind, GlobalId, GlobalKind, Linkage, MdKind, Module, Op, Set, Symbol};

use crate::globals::{CONSTRUCTOR_KEY, elements};

#[derive(Clone, Default)]
pub(crate) struct Needs {
    /// In the order of their first mention.
    pub named: Vec<GlobalId>,
    /// If the module defines these, it must be in the same object.
    pub tied: Vec<GlobalId>,
    /// Of these it needs the very definition, even if the symbol resolves to another: they are the target of an alias
    /// or ifunc, or hold a block whose address is taken.
    pub exact: Vec<GlobalId>,
    /// The texts of inline assembly, if they are not empty.
    pub assembly: Vec<Symbol>,
}

struct Scanner<'a> {
    module: &'a Module,
    needs: Needs,
    constants: Set<Const>,
    globals: Set<GlobalId>,
}

impl Needs {
    pub fn of(module: &Module, id: GlobalId) -> Needs {
        let ctx = module.ctx();
        let global = &module[id];
        let mut scanner =
            Scanner { module, needs: Needs::default(), constants: Set::default(), globals: Set::default() };
        global.constants().for_each(|constant| scanner.scan(constant));
        match global.kind {
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
                scanner.tie(target);
                scanner.needs.exact = scanner.needs.named.clone();
            }
            GlobalKind::Variable(_) if global.linkage == Linkage::Appending => {
                // The back end drops a constructor whose key is only declared.
                let keys = elements(ctx, global).into_iter().filter_map(|entry| ctx.member(entry, CONSTRUCTOR_KEY));
                keys.for_each(|key| scanner.tie(key));
            }
            _ => {}
        }
        let associated = ctx.attachment(global.attachments, MdKind::ASSOCIATED).unwrap_or_default();
        for constant in ctx.md_operands(associated).iter().filter_map(|&operand| ctx.md_as_const(operand)) {
            scanner.scan(constant);
            scanner.tie(constant);
        }
        for view in module.body(id).into_iter().flat_map(|body| body.views()) {
            let constants = || view.operands.iter().filter_map(|it| it.as_const());
            constants().for_each(|constant| scanner.scan(constant));
            let callee = view.op.call_site().and_then(|_| view.operands.last()?.as_const());
            if callee.is_some_and(|it| matches!(ctx.const_kind(it), ConstKind::InlineAsm(_))) {
                // A symbol that is an immediate operand may end up in any expression.
                constants().for_each(|constant| scanner.tie(constant));
            }
        }
        scanner.needs
    }
}

impl Scanner<'_> {
    fn scan(&mut self, constant: Const) {
        if constant.as_small_int().is_some() || !self.constants.insert(constant) {
            return;
        }
        let kind = self.module.ctx().const_kind(constant);
        self.needs.named.extend(kind.global().filter(|&id| self.globals.insert(id)));
        match kind {
            ConstKind::BlockAddress { function, .. } => {
                self.needs.tied.push(function);
                self.needs.exact.push(function);
            }
            // No relocation holds the difference of two undefined symbols.
            ConstKind::Expr(expr) if expr.op == Op::Binary(BinaryOp::Sub) => self.tie(constant),
            ConstKind::InlineAsm(asm) if !asm.text.is_empty() => self.needs.assembly.push(asm.text),
            _ => {}
        }
        kind.operands().iter().for_each(|&operand| self.scan(operand));
    }

    fn tie(&mut self, constant: Const) {
        self.module.ctx().globals_in(constant, |id| self.needs.tied.push(id));
    }
}
