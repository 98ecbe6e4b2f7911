//! `licm`, loop-invariant code motion: takes out of a loop what need not be done in every round.
//!
//! ```text
//! for i in 0..n:                    %k = mul %a, %b; %sum = load %p
//!   %k = mul %a, %b           =>    for i in 0..n: %sum = %sum + %k
//!   store (load %p) + %k, %p        store %sum, %p
//! ```
//!
//! An instruction gives the same in every round if its operands do and the loop writes nothing that it reads. It may
//! run before the loop if the first round was sure to run it, or if it cannot trap. Inner loops go first, each through
//! [`sink`], [`hoist`] and [`promote`].

mod certainty;
mod effects;
mod hoist;
mod promote;
mod reassociate;
mod sink;

use hone_analysis::{AliasCache, Dominators, Loop, LoopInfo, Memory};
use hone_edit::loops::{lcssa, loop_simplify};
use hone_edit::{Function, Limit, Parameter, Parameters, Run};
use hone_ir::{Block, Inst, Value};

use self::effects::Effects;

/// A loop with more levels within it is left alone, since each level looks at all those within.
const MAX_HEIGHT: u32 = 24;

pub const PARAMETERS: Parameters<bool> = Parameters {
    defaults: || true,
    list: &[Parameter::Switch("allowspeculation", |may_speculate| may_speculate)],
    build: |may_speculate| Run::function(move |f| licm(f, may_speculate)),
};

pub fn licm(f: &mut Function<'_>, may_speculate: bool) {
    if f.loops().is_empty() {
        return;
    }
    loop_simplify(f);
    lcssa(f);
    let (loops, dominators) = (f.loops(), f.dominators());
    let aliases = AliasCache::new(f.body, dominators.reverse_post_order());
    let mut needs_lcssa = false;
    for of in loops.loops().rev() {
        if !f.within(Limit::LoopDepth, loops.height(of) <= MAX_HEIGHT) {
            continue;
        }
        let Some(entry) = loops.preheader(f.body, of).and_then(|preheader| f.body.terminator(preheader)) else {
            continue;
        };
        let mut blocks = loops.blocks(of).to_vec();
        blocks.sort_unstable_by_key(|&block| aliases.order.rank(block));
        let effects = Effects::new(f, &blocks);
        let (loops, dominators, aliases) = (&*loops, &*dominators, &aliases);
        let mut mover = Mover { f, loops, dominators, aliases, of, entry, blocks, effects, may_speculate };
        let has_own_exits = loops.has_dedicated_exits(mover.f.body, of);
        needs_lcssa |= has_own_exits && mover.sink();
        let certain_accesses = mover.hoist();
        needs_lcssa |= mover.promote(&certain_accesses, has_own_exits);
    }
    if needs_lcssa {
        lcssa(f);
    }
}

/// The work on one loop.
struct Mover<'m, 'a> {
    f: &'m mut Function<'a>,
    loops: &'m LoopInfo,
    dominators: &'m Dominators,
    aliases: &'m AliasCache,
    of: Loop,
    /// The jump into the loop.
    entry: Inst,
    /// In reverse post-order.
    blocks: Vec<Block>,
    effects: Effects,
    may_speculate: bool,
}

impl Mover<'_, '_> {
    #[inline]
    fn memory(&self) -> Memory<'_> {
        self.f.memory().with_cache(self.aliases)
    }

    #[inline]
    fn is_invariant(&self, value: Value) -> bool {
        self.loops.is_invariant(self.f.body, self.of, value)
    }

    /// Whether an instruction is still in the loop.
    #[inline]
    fn holds(&self, inst: Inst) -> bool {
        self.f.body.is_placed(inst) && !self.is_invariant(inst.into())
    }

    /// Whether a block is in no inner loop.
    fn is_own(&self, block: Block) -> bool {
        self.loops.loop_of(block) == Some(self.of)
    }
}
