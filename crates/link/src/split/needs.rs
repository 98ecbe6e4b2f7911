//! What each definition names, and what it needs to have in its own object file.

use hone_ir::{
    BinaryOp, Const, ConstKind, GlobalId, GlobalKind, Linkage, MdKind, Module, Op, Set, SideTable, Symbol, parallel,
};

use super::assembly;
use crate::remap::{elements, is_emitted};

/// Each part gets its own share of these.
pub(super) const USED_LISTS: [&str; 2] = ["llvm.used", "llvm.compiler.used"];

#[derive(Clone, Default)]
pub(super) struct Needs {
    /// In the order of their first mention.
    pub named: Vec<GlobalId>,
    /// If the module defines these, it must be in the same object.
    pub tied: Vec<GlobalId>,
    /// The texts of inline assembly, if they are not empty.
    pub assembly: Vec<Symbol>,
}

pub(super) struct Survey {
    pub needs: SideTable<GlobalId, Needs>,
    pub named_by_module_assembly: Vec<GlobalId>,
    /// Whether some assembly leaves a label, a macro or a mode behind that other assembly may rely on.
    pub assembly_has_state: bool,
    /// These keep their names and linkage, so all that names one of them must be in one object.
    pub pinned: Set<GlobalId>,
    /// What any definition is [tied](Needs::tied) to.
    pub tied: Set<GlobalId>,
    /// The members of the [`USED_LISTS`].
    pub used: Set<GlobalId>,
}

/// Whether a global is defined in exactly one part.
pub(super) fn has_home(module: &Module, id: GlobalId) -> bool {
    is_emitted(&module[id]) && !USED_LISTS.iter().any(|name| name.as_bytes() == module.name(id))
}

impl Survey {
    pub fn new(module: &Module) -> Survey {
        let ctx = module.ctx();
        let definitions: Vec<GlobalId> = module.globals().iter().copied().filter(|&id| has_home(module, id)).collect();
        let mut survey = Survey {
            needs: SideTable::with_len(module.global_bound()),
            named_by_module_assembly: Vec::new(),
            assembly_has_state: !module.assembly.is_empty(),
            pinned: module.globals().iter().copied().filter(|&id| cannot_be_shared(module, id)).collect(),
            tied: Set::default(),
            used: Set::default(),
        };
        survey.named_by_module_assembly = survey.read_assembly(module, &module.assembly, true);
        for (&id, mut needs) in definitions.iter().zip(parallel::map(&definitions, |&id| Needs::of(module, id))) {
            for &text in &needs.assembly {
                let has_state = assembly::has_state(&ctx[text]);
                survey.assembly_has_state |= has_state;
                needs.named.extend(survey.read_assembly(module, &ctx[text], has_state));
            }
            survey.tied.extend(&needs.tied);
            survey.needs[id] = needs;
        }
        for list in USED_LISTS.into_iter().filter_map(|name| module.lookup(ctx.symbol(name))) {
            module[list].constants().for_each(|it| ctx.globals_in(it, |id| _ = survey.used.insert(id)));
        }
        survey
    }

    /// Assembly with state may define, alias or rename any symbol that it names.
    fn read_assembly(&mut self, module: &Module, text: &[u8], has_state: bool) -> Vec<GlobalId> {
        let named = assembly::globals_named(module, text);
        self.pinned.extend(named.iter().filter(|&&id| has_state || module[id].linkage.is_local()));
        named
    }
}

fn cannot_be_shared(module: &Module, id: GlobalId) -> bool {
    let global = &module[id];
    if !global.linkage.is_local() {
        // The back end numbers these within each object.
        return global.name().is_empty();
    }
    // A comdat may be discarded, and the section is never emitted.
    global.comdat.is_some()
        || module.ctx()[global.section] == *b"llvm.metadata"
        || matches!(global.kind, GlobalKind::IFunc(_))
}

struct Scanner<'a> {
    module: &'a Module,
    needs: Needs,
    constants: Set<Const>,
    globals: Set<GlobalId>,
}

impl Needs {
    fn of(module: &Module, id: GlobalId) -> Needs {
        let (ctx, global) = (module.ctx(), &module[id]);
        let mut scanner =
            Scanner { module, needs: Needs::default(), constants: Set::default(), globals: Set::default() };
        global.constants().for_each(|constant| scanner.scan(constant));
        match global.kind {
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => scanner.tie(target),
            GlobalKind::Variable(_) if global.linkage == Linkage::Appending => {
                // The back end drops a constructor whose key is only declared.
                let keys = elements(ctx, global).into_iter().filter_map(|entry| ctx.member(entry, 2));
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
            ConstKind::BlockAddress { function, .. } => self.needs.tied.push(function),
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
