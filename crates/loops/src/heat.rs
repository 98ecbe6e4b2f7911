//! Whether a loop runs often enough to be worth more code, by entry counts, branch weights and `cold`.

use std::cell::OnceCell;

use hone_analysis::{BlockFrequencies, Dominators, LoopInfo, LoopShape, profile};
use hone_edit::Function;
use hone_ir::AttrKind;

/// Without a measurement, in iterations for each call of the function.
const COLD_BELOW: f64 = 0.02;
/// A loop that was measured to have fewer iterations for each entry is short.
const MIN_MEASURED_TRIPS: f64 = 5.0;

/// It must be asked before the CFG changes.
pub struct Heat<'a> {
    dominators: &'a Dominators,
    loops: &'a LoopInfo,
    frequencies: OnceCell<BlockFrequencies>,
}

impl<'a> Heat<'a> {
    pub fn new(dominators: &'a Dominators, loops: &'a LoopInfo) -> Heat<'a> {
        Heat { dominators, loops, frequencies: OnceCell::new() }
    }

    fn frequencies(&self, f: &Function<'_>) -> &BlockFrequencies {
        self.frequencies.get_or_init(|| BlockFrequencies::new(f.module, f.body, self.dominators, self.loops))
    }

    pub fn is_cold(&self, f: &Function<'_>, shape: LoopShape) -> bool {
        let iterations = || self.frequencies(f).of(shape.header);
        match profile::entry_count(f.ctx, f.header) {
            Some(calls) => calls as f64 * iterations() < 1.0,
            None if f.attrs().has(AttrKind::Cold) => true,
            // The blocks of such a cycle seem rarer than they are.
            None => !self.loops.has_irreducible_cycle() && iterations() < COLD_BELOW,
        }
    }

    /// Only a measurement shows this.
    pub fn is_short(&self, f: &Function<'_>, shape: LoopShape) -> bool {
        let runs = |block| self.frequencies(f).of(block);
        profile::entry_count(f.ctx, f.header).is_some()
            && runs(shape.header) < MIN_MEASURED_TRIPS * runs(shape.preheader)
    }
}
