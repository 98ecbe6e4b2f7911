//! How often a call runs, by a profile or else by the shape of its function.

use std::cell::OnceCell;

use hone_analysis::profile::{self, Summary};
use hone_analysis::{BlockFrequencies, Dominators, LoopInfo};
use hone_edit::Function;
use hone_ir::{Inst, Op, SideTable};

/// In runs for each call of the function.
const COLD_BELOW: f64 = 0.02;
const SELDOM_BELOW: f64 = 0.3;
const REPEATED_FROM: f64 = 4.0;
/// Only a measurement shows this.
const FREQUENT_FROM: f64 = 60.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Heat {
    Cold,
    Seldom,
    #[default]
    Usual,
    Repeated,
    Frequent,
    /// Within the program.
    Hot,
}

/// The calls that a function has when one is first asked for. Those that inlining brings in later count as usual.
pub(super) struct Heats {
    /// No call is hotter.
    pub most: Heat,
    table: OnceCell<SideTable<Inst, Heat>>,
}

impl Heats {
    pub fn new(f: &Function<'_>) -> Heats {
        let most = if profile::entry_count(f.ctx, f.header).is_some() {
            Heat::Hot
        } else if LoopInfo::may_have_cycle(f.body) {
            Heat::Repeated
        } else {
            Heat::Usual
        };
        Heats { most, table: OnceCell::new() }
    }

    #[inline]
    pub fn of(&self, f: &Function<'_>, call: Inst) -> Heat {
        if self.most == Heat::Usual && f.body.block_of(call) == f.body.entry() {
            return Heat::Usual;
        }
        self.table.get_or_init(|| measure(f))[call]
    }
}

fn measure(f: &Function<'_>) -> SideTable<Inst, Heat> {
    let body = &*f.body;
    let entries = profile::entry_count(f.ctx, f.header);
    let mut heats = SideTable::default();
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
            _ if entries == Some(0) || frequency < COLD_BELOW => Heat::Cold,
            _ if frequency < SELDOM_BELOW => Heat::Seldom,
            _ if entries.is_some() && frequency >= FREQUENT_FROM => Heat::Frequent,
            _ if frequency >= REPEATED_FROM => Heat::Repeated,
            _ => Heat::Usual,
        };
        heats.set(call, heat);
    }
    heats
}
