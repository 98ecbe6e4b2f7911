//! The table of passes, and the default pipelines.

use hone_edit::Function;
use hone_scalar::{simplify_cfg, sroa};

/// A function pass with its parameters filled in.
pub type Run = Box<dyn Fn(&mut Function<'_>) -> Result<(), String> + Send + Sync>;

pub struct Pass {
    pub name: &'static str,
    /// As `-print-passes` shows them. A pass that lists none is never given any.
    pub parameters: &'static str,
    pub build: fn(&[&str]) -> Result<Run, String>,
}

fn infallible(run: impl Fn(&mut Function<'_>) + Send + Sync + 'static) -> Run {
    Box::new(move |function| {
        run(function);
        Ok(())
    })
}

pub const FUNCTION_PASSES: &[Pass] = &[
    Pass { name: "dce", parameters: "", build: |_| Ok(infallible(hone_scalar::dce)) },
    Pass {
        name: "instcombine",
        parameters: "no-verify-fixpoint;verify-fixpoint;max-iterations=N",
        build: |parameters| {
            let options = hone_combine::Options::parse(parameters)?;
            Ok(Box::new(move |f| hone_combine::instcombine(f, &options).map_err(|error| error.to_string())))
        },
    },
    Pass { name: "instsimplify", parameters: "", build: |_| Ok(infallible(hone_combine::instsimplify)) },
    Pass { name: "mem2reg", parameters: "", build: |_| Ok(infallible(hone_scalar::mem2reg)) },
    Pass {
        name: "simplifycfg",
        parameters: "[no-]speculate-blocks;[no-]simplify-cond-branch;[no-]forward-switch-cond;[no-]switch-range-to-icmp;\
            [no-]switch-to-arithmetic;[no-]switch-to-lookup;[no-]keep-loops;[no-]hoist-common-insts;\
            [no-]hoist-loads-stores-with-cond-faulting;[no-]sink-common-insts;[no-]speculate-unpredictables;\
            bonus-inst-threshold=N",
        build: |parameters| {
            simplify_cfg::Options::parse(parameters).map(|options| infallible(move |f| simplify_cfg(f, &options)))
        },
    },
    Pass {
        name: "sroa",
        parameters: "preserve-cfg;modify-cfg",
        build: |parameters| sroa::Options::parse(parameters).map(|options| infallible(move |f| sroa(f, &options))),
    },
];

/// What `default<O1>` and higher levels stand for.
pub const DEFAULT_PIPELINE: &str = "function(simplifycfg,sroa,instcombine<no-verify-fixpoint>,\
    simplifycfg<switch-range-to-icmp>,sroa,instcombine<no-verify-fixpoint>,\
    simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;no-keep-loops;hoist-common-insts;sink-common-insts>)";

/// The names that `require<..>` and `invalidate<..>` take. hone computes an analysis when a pass asks for it, and
/// knows when it is out of date, so neither changes anything.
pub const ANALYSES: &str = "aa assumptions basic-aa block-freq branch-prob callgraph cycles demanded-bits domfrontier \
    domtree globals-aa iv-users lazy-value-info lcg libcall-lowering-info loops memdep memoryssa opt-remark-emit \
    phi-values postdomtree profile-summary runtime-libcall-info scalar-evolution scoped-noalias-aa target-ir \
    target-lib-info tbaa";

/// The passes and analyses that a pipeline can name, laid out for people.
pub fn pass_list() -> String {
    let mut list = String::from("Module passes:\n  default<O0;O1;O2;O3;Os;Oz>\n  verify\nFunction passes:\n");
    for Pass { name, parameters, .. } in FUNCTION_PASSES {
        list += &if parameters.is_empty() { format!("  {name}\n") } else { format!("  {name}<{parameters}>\n") };
    }
    list + "Analyses:\n" + &ANALYSES.split(' ').map(|name| format!("  {name}\n")).collect::<String>()
}
