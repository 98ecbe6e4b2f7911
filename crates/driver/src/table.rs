//! The table of passes.

use hone_edit::Pass;

use crate::Printer;
use crate::defaults::PHASES;

const TABLES: &[&[Pass]] = &[
    hone_combine::PASSES,
    hone_scalar::PASSES,
    hone_memory::PASSES,
    hone_loops::PASSES,
    hone_vectorize::PASSES,
    hone_propagate::PASSES,
    hone_ipo::PASSES,
    hone_coro::PASSES,
    hone_prepare::PASSES,
];

pub fn passes() -> impl Iterator<Item = &'static Pass> {
    TABLES.iter().copied().flatten()
}

/// The names that `require<..>` and `invalidate<..>` take. hone computes an analysis when a pass asks for it, and
/// knows when it is out of date, so neither changes anything, except that `require<globals-aa>` is a pass.
const ANALYSES: &str = "aa assumptions basic-aa block-freq branch-prob callgraph cycles demanded-bits domfrontier \
    domtree globals-aa iv-users lazy-value-info lcg libcall-lowering-info loops memdep memoryssa opt-remark-emit \
    phi-values postdomtree profile-summary runtime-libcall-info scalar-evolution scoped-noalias-aa target-ir \
    target-lib-info tbaa";

pub fn is_analysis(name: &str) -> bool {
    ANALYSES.split(' ').any(|known| known == name)
}

/// The passes and analyses that a pipeline can name, laid out for people.
pub fn pass_list() -> String {
    let mut list = String::from("Passes:\n");
    list.extend(PHASES.map(|(name, _)| format!("  {name}<O0;O1;O2;O3;Os;Oz>\n")));
    list += "  verify\n";
    list.extend(passes().map(|pass| format!("  {pass}\n")));
    list += "Printers:\n";
    list.extend(Printer::ALL.iter().map(|printer| format!("  {}\n", printer.name())));
    list + "Analyses:\n" + &ANALYSES.split(' ').map(|name| format!("  {name}\n")).collect::<String>()
}
