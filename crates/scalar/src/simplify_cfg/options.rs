//! The parameters of `simplifycfg`, with `opt`'s names and defaults.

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

impl Options {
    pub fn parse(parameters: &[&str]) -> Result<Options, String> {
        let mut options = Options::default();
        for &parameter in parameters {
            if let Some(number) = parameter.strip_prefix("bonus-inst-threshold=") {
                options.bonus_inst_threshold =
                    number.parse().map_err(|_| format!("`{number}` is not a number of instructions"))?;
                continue;
            }
            let negated = parameter.strip_prefix("no-");
            let flag = match negated.unwrap_or(parameter) {
                "speculate-blocks" => &mut options.speculate_blocks,
                "simplify-cond-branch" => &mut options.simplify_cond_branch,
                "forward-switch-cond" => &mut options.forward_switch_cond,
                "switch-range-to-icmp" => &mut options.switch_range_to_icmp,
                "switch-to-arithmetic" => &mut options.switch_to_arithmetic,
                "switch-to-lookup" => &mut options.switch_to_lookup,
                "keep-loops" => &mut options.keep_loops,
                "hoist-common-insts" => &mut options.hoist_common_insts,
                "hoist-loads-stores-with-cond-faulting" => &mut options.hoist_loads_stores_with_cond_faulting,
                "sink-common-insts" => &mut options.sink_common_insts,
                "speculate-unpredictables" => &mut options.speculate_unpredictables,
                _ => return Err(format!("unknown parameter `{parameter}`")),
            };
            *flag = negated.is_none();
        }
        Ok(options)
    }
}
