//! The direct calls between some of a module's definitions, and the cycles that they form.

use std::sync::Arc;

use hone_ir::{GlobalId, Module, Reference, SideTable};

use crate::references::InBodies;

pub(crate) struct CallGraph {
    /// `None` for a global that is not in the graph.
    references: SideTable<GlobalId, Option<Arc<[Reference]>>>,
    /// Callees come first, and the members of a strongly connected component stand together.
    order: Vec<GlobalId>,
    component: SideTable<GlobalId, usize>,
}

impl CallGraph {
    pub fn new(module: &Module, bodies: &InBodies, includes: impl Fn(GlobalId) -> bool) -> CallGraph {
        let mut references = SideTable::with_len(module.global_bound());
        for (id, own) in bodies.iter().filter(|body| includes(body.0)) {
            references[*id] = Some(own.clone());
        }
        let mut search = Search::default();
        for &(root, _) in bodies.iter().filter(|body| references[body.0].is_some()) {
            search.start_at(root, |id| callees(module, &references, id));
        }
        CallGraph { references, order: search.finished, component: search.low }
    }

    /// Once for each call.
    pub fn callees<'g>(&'g self, module: &'g Module, caller: GlobalId) -> impl Iterator<Item = GlobalId> + 'g {
        callees(module, &self.references, caller)
    }

    /// The strongly connected components, each after all that it calls.
    pub fn components(&self) -> impl DoubleEndedIterator<Item = &[GlobalId]> {
        self.order.chunk_by(|&a, &b| self.component[a] == self.component[b])
    }
}

fn callees<'g>(
    module: &'g Module,
    references: &'g SideTable<GlobalId, Option<Arc<[Reference]>>>,
    caller: GlobalId,
) -> impl Iterator<Item = GlobalId> + 'g {
    let own = references[caller].as_deref().unwrap_or_default();
    own.iter().filter(|it| references[it.global].is_some() && it.is_call(module)).map(|it| it.global)
}

/// Tarjan's algorithm.
#[derive(Default)]
struct Search {
    /// 0 for a function that is not yet entered. While its component is open, the lowest place in `open` that it
    /// reaches, counted from 1. Afterwards a number of the component, which is greater than any place.
    low: SideTable<GlobalId, usize>,
    open: Vec<GlobalId>,
    finished: Vec<GlobalId>,
}

impl Search {
    fn start_at<I: Iterator<Item = GlobalId>>(&mut self, root: GlobalId, callees: impl Fn(GlobalId) -> I) {
        if self.low[root] != 0 {
            return;
        }
        let mut path = vec![(root, self.enter(root), callees(root))];
        while let Some((id, place, rest)) = path.last_mut() {
            let (id, place) = (*id, *place);
            match rest.next() {
                Some(callee) if self.low[callee] == 0 => path.push((callee, self.enter(callee), callees(callee))),
                Some(callee) => self.low[id] = self.low[id].min(self.low[callee]),
                None => {
                    path.pop();
                    if self.low[id] == place {
                        self.close(place);
                    } else if let Some(&(caller, ..)) = path.last() {
                        self.low[caller] = self.low[caller].min(self.low[id]);
                    }
                }
            }
        }
    }

    fn enter(&mut self, id: GlobalId) -> usize {
        self.open.push(id);
        self.low[id] = self.open.len();
        self.open.len()
    }

    fn close(&mut self, place: usize) {
        let number = usize::MAX - self.finished.len();
        for id in self.open.drain(place - 1..) {
            self.low[id] = number;
            self.finished.push(id);
        }
    }
}
