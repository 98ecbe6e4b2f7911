//! Whether a loop runs often enough to be worth more code, by entry counts, branch weights and `cold`.

use std::cell::OnceCell;

use hone_analysis::{BlockFrequencies, Dominators, LoopInfo, LoopShape, profile};
use hone_edit::Function;
use hone_ir::{AttrKind, Block};

/// How many blocks above a loop are searched for a sign that it is cold.
const MAX_DOMINATORS: usize = 32;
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
        if let Some(calls) = profile::entry_count(f.ctx, f.header) {
            return calls as f64 * self.frequencies(f).of(shape.header) < 1.0;
        }
        // Guessed frequencies would call any loop cold that comes after a dozen checks.
        let above = std::iter::successors(Some(shape.preheader), |&block| self.dominators.immediate(block));
        f.attrs().has(AttrKind::Cold) || above.take(MAX_DOMINATORS).any(|block| self.is_rare(f, block))
    }

    /// Whether a block handles an exception, or is the unlikely side of a branch. To leave a loop is not rare.
    fn is_rare(&self, f: &Function<'_>, block: Block) -> bool {
        let stays = |from: Block| self.loops.loop_of(from).is_none_or(|of| self.loops.contains(of, block));
        f.body.pad(block).is_some() || f.is_unlikely(block) && f.body.predecessors(block).all(stays)
    }

    /// Only a measurement shows this.
    pub fn is_short(&self, f: &Function<'_>, shape: LoopShape) -> bool {
        let runs = |block| self.frequencies(f).of(block);
        profile::entry_count(f.ctx, f.header).is_some()
            && runs(shape.header) < MIN_MEASURED_TRIPS * runs(shape.preheader)
    }
}
