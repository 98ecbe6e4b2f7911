//! What the definitions of a module need, and which symbols cannot be shared between objects.

use hone_ir::{GlobalId, GlobalKind, Module, Set, SideTable, parallel};

use crate::assembly;
use crate::globals::{USED_LISTS, is_emitted, used};
use crate::needs::Needs;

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

/// Whether a global is defined in exactly one part. Each part gets its own share of the [`USED_LISTS`].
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
            used: used(module),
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
