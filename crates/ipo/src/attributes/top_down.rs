//! `rpo-function-attrs`: a function that runs only below one that does not recurse, and in no cycle, does not either.
//!
//! ```text
//! define i32 @main() norecurse { call @step() }
//! define internal void @step()                     =>    define internal void @step() norecurse
//! ```
//!
//! Two such roots would not do: one might call the function, which calls back into the other.

use hone_ir::{Attr, AttrKind, GlobalId, Module, SideTable};

use crate::call_graph::CallGraph;
use crate::references;

/// What all calls of a function come from.
#[derive(Clone, Copy, Default, PartialEq)]
enum Root {
    #[default]
    Uncalled,
    Only(GlobalId),
    Unknown,
}

pub(crate) fn infer(module: &mut Module) {
    let (ctx, references) = (module.ctx().clone(), references::in_bodies(module));
    let graph = CallGraph::new(module, &references, |_| true);
    let mut roots = SideTable::<GlobalId, Root>::filled_with(Root::Unknown);
    references::only_called(module, &references).into_iter().for_each(|(id, _)| roots[id] = Root::Uncalled);
    for ids in graph.components().rev() {
        for &id in ids {
            let is_in_cycle = ids.len() > 1 || graph.callees(module, id).any(|callee| callee == id);
            let header = module[id].as_function_mut().expect("it is a function");
            let root = match roots[id] {
                Root::Only(root) if !is_in_cycle => {
                    header.attrs = ctx.update_attrs(header.attrs, |attrs| {
                        attrs.function = ctx.with_attr(attrs.function, Attr::Flag(AttrKind::NoRecurse));
                    });
                    Root::Only(root)
                }
                _ if ctx.function_attrs(header.attrs).has(AttrKind::NoRecurse) => Root::Only(id),
                _ => Root::Unknown,
            };
            for callee in graph.callees(module, id) {
                roots[callee] = if [Root::Uncalled, root].contains(&roots[callee]) { root } else { Root::Unknown };
            }
        }
    }
}
