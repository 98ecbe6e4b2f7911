//! Follows, while the inliner runs, which local functions nothing names any more.

use hone_ir::{Body, GlobalId, Module, Reference, SideTable};

use crate::order::is_unsplit;
use crate::references;

pub struct UseCounts {
    /// How often the bodies of needed functions name each global.
    counts: SideTable<GlobalId, u32>,
    is_named_elsewhere: SideTable<GlobalId, bool>,
    is_needless: SideTable<GlobalId, bool>,
    /// Those whose count has fallen to zero since the last sweep.
    candidates: Vec<GlobalId>,
}

impl UseCounts {
    pub fn new(module: &Module) -> UseCounts {
        let (mut counts, is_needless, candidates): (SideTable<GlobalId, u32>, _, _) = Default::default();
        references::in_bodies(module).iter().flat_map(|it| it.1.iter()).for_each(|it| counts[it.global] += 1);
        UseCounts { counts, is_named_elsewhere: references::outside_bodies(module), is_needless, candidates }
    }

    pub fn is_needless(&self, id: GlobalId) -> bool {
        self.is_needless[id]
    }

    /// Notes the change of a needed function's body.
    pub fn replace(&mut self, old: &[Reference], new: &[Reference]) {
        new.iter().for_each(|it| self.counts[it.global] += 1);
        for &Reference { global, .. } in old {
            self.counts[global] -= 1;
            self.candidates.extend((self.counts[global] == 0).then_some(global));
        }
    }

    /// Notes a function that was split off a coroutine, whose table of parts names it too.
    pub fn add_part(&mut self, id: GlobalId, body: &Body) {
        self.is_named_elsewhere[id] = true;
        self.replace(&[], &body.references());
    }

    /// Finds the functions that have become needless. No body may be out of the module.
    pub fn sweep(&mut self, module: &Module) -> Vec<GlobalId> {
        let mut found = Vec::new();
        while let Some(id) = self.candidates.pop() {
            let is_alone = module[id].linkage.is_local() && module[id].comdat.is_none() && !self.is_named_elsewhere[id];
            // It would be left unsplit.
            let is_alone = is_alone && !is_unsplit(module, id);
            if let Some(body) = module.body(id).filter(|_| is_alone && self.counts[id] == 0 && !self.is_needless[id]) {
                self.is_needless[id] = true;
                self.replace(&body.references(), &[]);
                found.push(id);
            }
        }
        found
    }
}

/// Frees the body of a needless function, which `globaldce` will erase, for the callers that grow meanwhile.
pub fn hollow_out(module: &mut Module, id: GlobalId) {
    let mut body = Body::new(module.ctx(), &module.ctx().signature(module[id].value_type).params);
    let entry = body.insert_block(None);
    hone_edit::cfg::append_dead_end(&mut body, entry);
    module.set_body(id, Box::new(body));
}
