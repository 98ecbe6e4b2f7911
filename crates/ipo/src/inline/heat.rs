//! How often a call runs, as far as a profile says.

use std::cell::OnceCell;

use hone_analysis::profile::{self, Summary};
use hone_analysis::{BlockFrequencies, Dominators, LoopInfo};
use hone_edit::Function;
use hone_ir::{Inst, Op, SideTable};

/// A call that runs less often than this for each call of its function is cold.
const RARE: f64 = 0.01;
/// One that was measured to run at least so often is frequent.
const FREQUENT: f64 = 60.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Heat {
    Cold,
    #[default]
    Usual,
    /// Within its function.
    Frequent,
    /// Within the program.
    Hot,
}

/// The calls that a function has when one is first asked for. Those that inlining brings in later count as usual.
#[derive(Default)]
pub(super) struct Heats(OnceCell<SideTable<Inst, Heat>>);

impl Heats {
    #[inline]
    pub fn of(&self, f: &Function<'_>, call: Inst) -> Heat {
        self.0.get_or_init(|| measure(f))[call]
    }
}

fn measure(f: &Function<'_>) -> SideTable<Inst, Heat> {
    let (body, entries, mut heats) = (&*f.body, profile::entry_count(f.ctx, f.header), SideTable::default());
    let mut branches = body.blocks().filter_map(|block| body.last(block));
    if entries.is_none() && !branches.any(|last| profile::branch_weights(body, last).is_some()) {
        return heats;
    }
    let dominators = Dominators::new(body);
    let loops = LoopInfo::new(body, &dominators);
    // The blocks of such a cycle would seem rarer than they are.
    if loops.has_irreducible_cycle() {
        return heats;
    }
    let frequencies = BlockFrequencies::new(f.module, body, &dominators, &loops);
    let summary = entries.and_then(|_| Summary::of(f.module));
    for call in body.all_insts().filter(|&inst| matches!(body.op(inst), Op::Call(_) | Op::Invoke(_))) {
        let frequency = frequencies.of(body.block_of(call));
        let count = profile::call_count(body, call).or(entries.map(|entries| (entries as f64 * frequency) as u64));
        let heat = match (summary, count) {
            (Some(summary), Some(count)) if summary.is_hot(count) => Heat::Hot,
            (Some(summary), Some(count)) if summary.is_cold(count) => Heat::Cold,
            (Some(_), _) => Heat::Usual,
            _ if entries == Some(0) || frequency < RARE => Heat::Cold,
            _ if entries.is_some() && frequency >= FREQUENT => Heat::Frequent,
            _ => Heat::Usual,
        };
        heats.set(call, heat);
    }
    heats
}
