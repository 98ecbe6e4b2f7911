//! Passes that work across functions.

mod arguments;
mod attributes;
mod call_graph;
mod dead_globals;
mod forced_attributes;
mod globals;
mod hidden_globals;
mod inline;
mod library_attributes;
mod merging;
mod order;
mod promotion;
mod references;
mod symbols;
mod use_counts;

pub use attributes::infer_in_cycles;
pub use dead_globals::remove_inlined;
use hone_edit::{Order, Pass, Run};
pub use inline::{inline, max_callee};
pub use order::Schedule;
pub use use_counts::{UseCounts, hollow_out};

pub const PASSES: &[Pass] = &[
    Pass::new("always-inline", || Run::function(|f| inline::inline(f, None)))
        .in_order(Order::AfterAlwaysInlined)
        .required(),
    Pass::new("argpromotion", || Run::module(promotion::promote_arguments)),
    Pass::new("constmerge", || Run::module(globals::merge_constants)),
    Pass::new("deadargelim", || Run::module(arguments::remove_dead_arguments)),
    Pass::new("elim-avail-extern", || Run::module(dead_globals::drop_available_definitions)),
    Pass::with_parameters("forceattrs", &forced_attributes::PARAMETERS).required(),
    Pass::new("function-attrs", || Run::function(attributes::infer)).in_order(Order::AfterCallees),
    Pass::new("globaldce", || Run::module(dead_globals::remove_dead_globals)),
    Pass::new("globalopt", || Run::module(globals::optimize)),
    Pass::new("inferattrs", || Run::module(library_attributes::annotate)),
    Pass::with_parameters("inline", &inline::PARAMETERS).one_at_most().in_order(Order::AfterInlined).even_on_optnone(),
    // No callee can be read at first, so only calls that later passes make direct bring a function back to it.
    Pass::with_parameters("inline-devirtualized", &inline::PARAMETERS)
        .one_at_most()
        .in_order(Order::AfterDevirtualized),
    Pass::with_parameters("internalize", &symbols::INTERNALIZE_PARAMETERS),
    Pass::new("mergefunc", || Run::module(merging::merge_functions)),
    Pass::new("recompute-globalsaa", || Run::module(hidden_globals::analyse)),
    Pass::new("rpo-function-attrs", || Run::module(attributes::top_down::infer)),
    Pass::new("strip", || Run::module(symbols::strip)),
    Pass::new("strip-dead-prototypes", || Run::module(dead_globals::remove_dead_declarations)),
    Pass::new("strip-debug", || Run::module(|module| _ = hone_verify::strip_debug_info(module))),
];
