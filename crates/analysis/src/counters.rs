//! What `-stats` and `--explain` report: what a pass did, and the limits on work that kept it from doing more.

use std::cell::RefCell;
use std::collections::BTreeMap;

use hone_ir::Md;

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
        VectorizedLoopSize "size of a loop to vectorize",
        VectorTrees "trees of scalars",
    }
}

/// How often each thing happened to a function in the running pass. It counts only between `start` and `finish`.
#[derive(Default)]
pub struct Counters(Option<RefCell<Findings>>);

#[derive(Default)]
pub struct Findings {
    pub counts: BTreeMap<String, u64>,
    pub remarks: Vec<Remark>,
}

/// What a pass says about a place in the source.
#[derive(Debug)]
pub struct Remark {
    /// Whether it says why something was not done.
    pub is_missed: bool,
    /// The kind, such as `Inlined`, for tools that sort remarks.
    pub name: &'static str,
    pub location: Md,
    pub text: String,
}

impl Remark {
    pub fn passed(name: &'static str, location: Md, text: String) -> Remark {
        Remark { is_missed: false, name, location, text }
    }

    pub fn missed(name: &'static str, location: Md, text: String) -> Remark {
        Remark { is_missed: true, name, location, text }
    }
}

impl Counters {
    pub fn start(&mut self) {
        self.0 = Some(RefCell::default());
    }

    pub fn finish(&mut self) -> Findings {
        self.0.take().unwrap_or_default().into_inner()
    }

    #[inline]
    pub fn remark(&self, remark: impl FnOnce() -> Remark) {
        if let Some(findings) = &self.0 {
            findings.borrow_mut().remarks.push(remark());
        }
    }

    #[inline]
    pub fn count(&self, what: &str) {
        if let Some(findings) = &self.0 {
            *findings.borrow_mut().counts.entry(what.to_owned()).or_default() += 1;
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
