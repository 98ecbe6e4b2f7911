//! What `-stats` reports: the things that a pass did, and the limits on work that kept it from doing more.

use std::cell::RefCell;
use std::collections::BTreeMap;

hone_ir::keywords! {
    /// A bound on size or steps past which code is left as it is. `docs/budgets.md` describes each.
    Limit {
        Sweeps "sweeps",
        Rewrites "rewrites",
        PhiEntries "phi entries",
        Edges "edges of a block",
        Uses "uses of an object",
        SlotPieces "pieces of slots",
        SlotVisits "visits of a slot",
        CopiedCases "copied cases",
        CopiedBlocks "copied blocks",
        MovedInstructions "moved instructions",
        CallerSize "size of the caller",
        InliningDepth "depth of inlining",
        AliasScopes "alias scopes",
        MemorySteps "steps through memory",
        LoopDepth "depth of loops",
        LoopExits "exits of a loop",
        LoopQuestions "questions about a loop",
        PromotedPlaces "promoted places",
        InductionVariables "induction variables",
    }
}

/// How often each thing happened to a function in the running pass. It counts only between `start` and `finish`.
#[derive(Default)]
pub struct Counters(Option<RefCell<BTreeMap<String, u64>>>);

impl Counters {
    pub fn start(&mut self) {
        self.0 = Some(RefCell::default());
    }

    pub fn finish(&mut self) -> Vec<(String, u64)> {
        self.0.take().into_iter().flat_map(RefCell::into_inner).collect()
    }

    #[inline]
    pub fn count(&self, what: &str) {
        if let Some(counts) = &self.0 {
            *counts.borrow_mut().entry(what.to_owned()).or_default() += 1;
        }
    }

    /// Gives `is_within` back, and counts the limit as reached if it is false.
    #[inline]
    pub fn within(&self, limit: Limit, is_within: bool) -> bool {
        if !is_within {
            self.reach(limit);
        }
        is_within
    }

    #[cold]
    pub fn reach(&self, limit: Limit) {
        if self.0.is_some() {
            self.count(&format!("over budget: {}", limit.name()));
        }
    }
}
