//! The table of passes, and the default pipelines.

use hone_edit::Pass;

const TABLES: &[&[Pass]] = &[
    hone_combine::PASSES,
    hone_scalar::PASSES,
    hone_memory::PASSES,
    hone_loops::PASSES,
    hone_propagate::PASSES,
    hone_ipo::PASSES,
    hone_prepare::PASSES,
];

pub fn passes() -> impl Iterator<Item = &'static Pass> {
    TABLES.iter().copied().flatten()
}

/// What `default<LEVEL>` stands for. `docs/pipelines.md` gives the reasons.
pub fn default_pipeline(level: &str) -> Option<String> {
    let threshold = match level {
        "O0" => return Some("always-inline".into()),
        "O1" | "O2" => 225,
        "O3" => 275,
        "Os" => 50,
        "Oz" => 5,
        _ => return None,
    };
    let only_if = |is_wanted: bool, passes: &'static str| if is_wanted { passes } else { "" };
    let (is_thorough, may_grow) = (level != "O1", matches!(level, "O2" | "O3"));
    let stages = [
        "globaldce,inferattrs,function(lower-expect,sroa<keep-copies>,lower-known-sizes,simplifycfg),ipsccp,deadargelim,globalopt,function-attrs,",
        &format!("cgscc(inline<threshold={threshold}>,"),
        "function(sroa<keep-copies>,early-cse<memssa>,instcombine<incremental>,jump-threading,simplifycfg<switch-range-to-icmp>),",
        "function-attrs),",
        "elim-avail-extern,globaldce,globalopt,",
        &format!("cgscc(inline-devirtualized<threshold={threshold}>,"),
        "function(correlated-propagation,tailcallelim,",
        only_if(is_thorough, "reassociate,"),
        "loop(loop-rotate,licm,simple-loop-unswitch",
        only_if(level == "O3", "<nontrivial>"),
        ",indvars,loop-idiom,loop-deletion",
        only_if(may_grow, ",loop-unroll-full"),
        "),sroa,",
        only_if(is_thorough, "gvn,"),
        "memcpyopt,lower-constant-intrinsics,instcombine<incremental>,dse,adce,",
        only_if(may_grow, "loop-unroll,"),
        "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;no-keep-loops;hoist-common-insts;sink-common-insts>,",
        "instcombine<incremental>)),deadargelim,globaldce,constmerge",
    ];
    Some(stages.concat())
}

/// The names that `require<..>` and `invalidate<..>` take. hone computes an analysis when a pass asks for it, and
/// knows when it is out of date, so neither changes anything.
pub const ANALYSES: &str = "aa assumptions basic-aa block-freq branch-prob callgraph cycles demanded-bits domfrontier \
    domtree globals-aa iv-users lazy-value-info lcg libcall-lowering-info loops memdep memoryssa opt-remark-emit \
    phi-values postdomtree profile-summary runtime-libcall-info scalar-evolution scoped-noalias-aa target-ir \
    target-lib-info tbaa";

/// The passes and analyses that a pipeline can name, laid out for people.
pub fn pass_list() -> String {
    let mut list = String::from("Passes:\n  default<O0;O1;O2;O3;Os;Oz>\n  verify\n");
    for Pass { name, parameters, .. } in passes() {
        list += &if parameters.is_empty() { format!("  {name}\n") } else { format!("  {name}<{parameters}>\n") };
    }
    list + "Analyses:\n" + &ANALYSES.split(' ').map(|name| format!("  {name}\n")).collect::<String>()
}
