//! Passes that work across functions.

mod arguments;
mod attributes;
mod dead_globals;
mod globals;
mod inline;
mod library_attributes;
mod order;
mod references;
mod symbols;
mod use_counts;

pub use dead_globals::remove_inlined;
use hone_edit::{Order, Pass, Run};
pub use inline::inline;
pub use order::Schedule;
pub use use_counts::{UseCounts, hollow_out};

pub const PASSES: &[Pass] = &[
    Pass::new("always-inline", |_| Ok(Run::function(|f| inline::inline(f, None))))
        .in_order(Order::AfterAlwaysInlined)
        .even_on_optnone(),
    Pass::new("constmerge", |_| Ok(Run::module(globals::merge_constants))),
    Pass::new("deadargelim", |_| Ok(Run::module(arguments::remove_dead_arguments))),
    Pass::new("elim-avail-extern", |_| Ok(Run::module(dead_globals::drop_available_definitions))),
    Pass::new("function-attrs", |_| Ok(Run::function(attributes::infer))).in_order(Order::AfterCallees),
    Pass::new("globaldce", |_| Ok(Run::module(dead_globals::remove_dead_globals))),
    Pass::new("globalopt", |_| Ok(Run::module(globals::optimize))),
    Pass::new("inferattrs", |_| Ok(Run::module(library_attributes::annotate))),
    Pass::new("inline", inline::build)
        .with_parameters("only-mandatory;threshold=N")
        .in_order(Order::AfterInlined)
        .even_on_optnone(),
    // No callee can be read at first, so only calls that later passes make direct bring a function back to it.
    Pass::new("inline-devirtualized", inline::build).with_parameters("threshold=N").in_order(Order::AfterDevirtualized),
    Pass::new("internalize", |parameters| {
        let name = |it: &&str| {
            it.strip_prefix("preserve-gv=").map(String::from).ok_or(format!("internalize has no parameter `{it}`"))
        };
        let preserved = parameters.iter().map(name).collect::<Result<Vec<_>, _>>()?;
        Ok(Run::module(move |module| symbols::internalize(module, &preserved)))
    })
    .with_parameters("preserve-gv=NAME"),
    Pass::new("strip", |_| Ok(Run::module(symbols::strip))),
    Pass::new("strip-debug", |_| Ok(Run::module(|module| _ = hone_verify::strip_debug_info(module)))),
];
