//! Promoting a slot that holds the address of another frees that one, so `mem2reg` and `sroa` work in rounds.

use hone_edit::{Function, Limit};
use hone_ir::{Inst, Op, SideTable};

use crate::ssa::Promotion;

/// After so many rounds, a slot that has stayed is looked at again only if the last round has touched it.
const FULL_ROUNDS: usize = 16;
/// How often that is done for one slot, which may have very many uses.
const MAX_LATE_VISITS: u8 = 16;

pub(crate) fn entry_allocas(f: &Function) -> Vec<Inst> {
    f.body.insts(f.body.entry()).filter(|&inst| matches!(f.body.op(inst), Op::Alloca { .. })).collect()
}

#[derive(Default)]
pub(crate) struct Rounds {
    pub promotion: Promotion,
    count: usize,
    late_visits: SideTable<Inst, u8>,
}

/// Which of the slots that have stayed are worth another look.
pub(crate) enum Next {
    /// The round has promoted nothing.
    None,
    All,
    Only(Vec<Inst>),
}

impl Rounds {
    /// Promotes the slots that were taken on.
    pub fn finish(&mut self, f: &mut Function) -> Next {
        self.count += 1;
        self.promotion.freed = (self.count >= FULL_ROUNDS).then(Vec::new);
        if !self.promotion.run(f) {
            return Next::None;
        }
        let Some(freed) = self.promotion.freed.take() else { return Next::All };
        let objects = freed.into_iter().filter_map(|value| f.memory().underlying_object(value).as_inst());
        let is_slot = |&inst: &Inst| {
            f.body.is_placed(inst)
                && matches!(f.body.op(inst), Op::Alloca { .. })
                && f.body.block_of(inst) == f.body.entry()
        };
        let mut slots: Vec<Inst> = objects.filter(is_slot).collect();
        slots.sort_unstable();
        slots.dedup();
        slots.retain(|&slot| {
            self.late_visits[slot] = self.late_visits[slot].saturating_add(1);
            f.within(Limit::SlotVisits, self.late_visits[slot] <= MAX_LATE_VISITS)
        });
        Next::Only(slots)
    }
}
