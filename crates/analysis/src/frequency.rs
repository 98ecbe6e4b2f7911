//! How often each block runs for one call of its function, after Wu and Larus.
//!
//! Each run of a block flows on to its successors, in the ratio of its branch weights or else of guesses. Where the
//! share `p` of what enters a loop's header comes back to it, the header runs `1 / (1 - p)` times for each entry.

use hone_ir::{AttrKind, Block, Body, Module, Op, SideTable};

use crate::profile::{self, Weights};
use crate::{Dominators, Loop, LoopInfo};

/// The weight that is guessed for an edge with nothing special about it.
const USUAL: u64 = 1 << 20;
/// For an edge that is sure to lead to a call of a `cold` function.
const COLD: u64 = USUAL >> 6;
/// For one that is sure to lead to `unreachable` or to an exception handler.
const FATAL: u64 = 1;
/// An edge that leaves a loop weighs so many times less.
const GUESSED_BACKEDGES: u64 = 31;
/// For a loop that seems never to end.
const MAX_ITERATIONS: f64 = 1e9;
/// A loop with more levels within it is guessed at, since each level looks at all those within.
const MAX_HEIGHT: u32 = 12;

/// What flows back in a cycle that is no loop is lost, so its blocks seem rarer than they are.
#[doc(alias = "BFI", alias = "BlockFrequencyInfo")]
pub struct BlockFrequencies(SideTable<Block, f64>);

impl BlockFrequencies {
    pub fn new(module: &Module, body: &Body, dominators: &Dominators, loops: &LoopInfo) -> BlockFrequencies {
        let blocks = dominators.reverse_post_order();
        let guesses = guess_weights(module, body, blocks);
        let runs = SideTable::with_len(body.block_bound());
        let mut flow = Flow { body, loops, guesses, iterations: SideTable::default(), runs };
        for of in loops.loops().rev() {
            flow.iterations[of] = if loops.height(of) > MAX_HEIGHT {
                (GUESSED_BACKEDGES + 1) as f64
            } else {
                let returning = flow.spread(loops.blocks(of), Some(of));
                1.0 / (1.0 - returning).max(1.0 / MAX_ITERATIONS)
            };
        }
        flow.spread(blocks, None);
        BlockFrequencies(flow.runs)
    }

    /// 1 for the entry, and 0 for a block that cannot be reached.
    pub fn of(&self, block: Block) -> f64 {
        self.0[block]
    }
}

/// The weight of an edge into each block, by what is sure to follow it.
fn guess_weights(module: &Module, body: &Body, reverse_post_order: &[Block]) -> SideTable<Block, Option<u64>> {
    let mut guesses = SideTable::<Block, Option<u64>>::with_len(body.block_bound());
    for &block in reverse_post_order.iter().rev() {
        let is_fatal =
            body.pad(block).is_some() || body.last(block).is_some_and(|last| body.op(last) == Op::Unreachable);
        let is_cold = || body.insts(block).any(|inst| module.call_has(body, inst, AttrKind::Cold));
        let own = if is_fatal {
            FATAL
        } else if is_cold() {
            COLD
        } else {
            USUAL
        };
        // A back edge has no guess yet. So a loop counts as usual even if the program exits after it.
        let ahead = body.successors(block).map(|next| guesses[next].unwrap_or(USUAL)).max();
        guesses[block] = Some(own.min(ahead.unwrap_or(USUAL)));
    }
    guesses
}

struct Flow<'a> {
    body: &'a Body,
    loops: &'a LoopInfo,
    guesses: SideTable<Block, Option<u64>>,
    /// How often the header runs for each entry into its loop.
    iterations: SideTable<Loop, f64>,
    runs: SideTable<Block, f64>,
}

impl Flow<'_> {
    /// Sends one run through the blocks of a loop or of the function, and says how much of it comes back to the first.
    fn spread(&mut self, blocks: &[Block], within: Option<Loop>) -> f64 {
        let (body, loops) = (self.body, self.loops);
        let headed_by = |block: Block| loops.loop_of(block).filter(|&of| loops.header(of) == block);
        blocks.iter().for_each(|&block| self.runs[block] = 0.0);
        self.runs[blocks[0]] = 1.0;
        let mut returning = 0.0;
        for &block in blocks {
            if let Some(inner) = headed_by(block).filter(|&inner| Some(inner) != within) {
                self.runs[block] *= self.iterations[inner];
            }
            let weights = self.weights(block);
            let runs_per_weight = self.runs[block] / weights.iter().sum::<u64>() as f64;
            for (next, weight) in body.successors(block).zip(weights) {
                let runs = runs_per_weight * weight as f64;
                match headed_by(next).filter(|&of| loops.contains(of, block)) {
                    Some(closed) if Some(closed) == within => returning += runs,
                    None if within.is_none_or(|within| loops.contains(within, next)) => self.runs[next] += runs,
                    _ => {}
                }
            }
        }
        returning
    }

    /// One for each successor. They are not all zero.
    fn weights(&self, block: Block) -> Weights {
        let given = self.body.last(block).and_then(|last| profile::branch_weights(self.body, last));
        let guess = |next: Block| {
            let weight = self.guesses[next].unwrap_or(USUAL);
            let leaves = self.loops.loop_of(block).is_some_and(|of| !self.loops.contains(of, next));
            if leaves { weight.div_ceil(GUESSED_BACKEDGES) } else { weight }
        };
        let given = given.filter(|weights| weights.iter().any(|&weight| weight > 0));
        given.unwrap_or_else(|| self.body.successors(block).map(guess).collect())
    }
}

#[cfg(test)]
mod tests {
    use hone_ir::Context;

    use super::*;

    /// Compares the frequency of each block, in layout order, to within a hundredth.
    fn check(blocks: &str, expected: &[f64]) {
        let text = format!(
            "declare void @complain() cold
            define void @f(i1 %c) {{ {blocks} }}
            !0 = !{{!\"branch_weights\", i32 3, i32 1}}"
        );
        let module = hone_text::read(&Context::new(), text.as_bytes(), b"test", &Default::default()).unwrap();
        let body = module.body(module.definitions().next().unwrap()).unwrap();
        let dominators = Dominators::new(body);
        let frequencies = BlockFrequencies::new(&module, body, &dominators, &LoopInfo::new(body, &dominators));
        let found: Vec<f64> = body.blocks().map(|block| frequencies.of(block)).collect();
        let is_near = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01);
        assert!(is_near, "found {found:?}, expected {expected:?}");
    }

    #[test]
    fn weights_split_the_runs_and_a_join_adds_them_up() {
        let blocks = "entry: br i1 %c, label %often, label %seldom, !prof !0
            often: br label %join
            seldom: br label %join
            join: ret void
            dead: br label %join";
        check(blocks, &[1.0, 0.75, 0.25, 1.0, 0.0]);
    }

    #[test]
    fn nested_loops_multiply() {
        let blocks = "entry: br label %outer
            outer: br label %inner
            inner: br i1 %c, label %inner, label %latch
            latch: br i1 %c, label %outer, label %done, !prof !0
            done: ret void";
        check(blocks, &[1.0, 4.0, 128.0, 4.0, 1.0]);
    }

    #[test]
    fn paths_to_cold_calls_and_dead_ends_are_rare() {
        let blocks = "entry: br i1 %c, label %doomed, label %fine
            doomed: br label %end
            end: unreachable
            fine: br i1 %c, label %cold, label %done
            cold: call void @complain()
              br label %done
            done: ret void";
        check(blocks, &[1.0, 0.0, 0.0, 1.0, 1.0 / 65.0, 1.0]);
    }
}
