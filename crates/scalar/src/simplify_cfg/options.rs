//! The parameters of `simplifycfg`, with `opt`'s names and defaults.

use hone_edit::{Parameter, Parameters, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Run cheap conditional code unconditionally and select its result.
    pub speculate_blocks: bool,
    pub simplify_cond_branch: bool,
    /// Where a phi gets the constant of the case that led to it, use the switch's operand.
    pub forward_switch_cond: bool,
    pub switch_range_to_icmp: bool,
    /// Replace a switch of constants by a linear function.
    pub switch_to_arithmetic: bool,
    /// Replace a switch of constants by a linear function, a bit field or a table.
    pub switch_to_lookup: bool,
    /// Keep the empty blocks that give a loop one entry and one back edge.
    pub keep_loops: bool,
    pub hoist_common_insts: bool,
    /// Permits conditionally faulting accesses, which hone assumes of no target.
    pub hoist_loads_stores_with_cond_faulting: bool,
    pub sink_common_insts: bool,
    /// Speculate more to remove a branch that is marked `!unpredictable`.
    pub speculate_unpredictables: bool,
    /// How many instructions, besides its condition, may be speculated to join a branch with the one before it.
    pub bonus_inst_threshold: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            speculate_blocks: true,
            simplify_cond_branch: true,
            forward_switch_cond: false,
            switch_range_to_icmp: false,
            switch_to_arithmetic: false,
            switch_to_lookup: false,
            keep_loops: true,
            hoist_common_insts: false,
            hoist_loads_stores_with_cond_faulting: false,
            sink_common_insts: false,
            speculate_unpredictables: false,
            bonus_inst_threshold: 1,
        }
    }
}

pub const PARAMETERS: Parameters<Options> = Parameters {
    defaults: Options::default,
    list: &[
        Parameter::Switch("speculate-blocks", |options| &mut options.speculate_blocks),
        Parameter::Switch("simplify-cond-branch", |options| &mut options.simplify_cond_branch),
        Parameter::Switch("forward-switch-cond", |options| &mut options.forward_switch_cond),
        Parameter::Switch("switch-range-to-icmp", |options| &mut options.switch_range_to_icmp),
        Parameter::Switch("switch-to-arithmetic", |options| &mut options.switch_to_arithmetic),
        Parameter::Switch("switch-to-lookup", |options| &mut options.switch_to_lookup),
        Parameter::Switch("keep-loops", |options| &mut options.keep_loops),
        Parameter::Switch("hoist-common-insts", |options| &mut options.hoist_common_insts),
        Parameter::Switch("hoist-loads-stores-with-cond-faulting", |options| {
            &mut options.hoist_loads_stores_with_cond_faulting
        }),
        Parameter::Switch("sink-common-insts", |options| &mut options.sink_common_insts),
        Parameter::Switch("speculate-unpredictables", |options| &mut options.speculate_unpredictables),
        Parameter::Number("bonus-inst-threshold", |options| &mut options.bonus_inst_threshold),
    ],
    build: |options| Run::function(move |f| super::simplify_cfg(f, &options)),
};
