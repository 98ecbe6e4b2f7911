//! `function-attrs`: states in attributes what a function's body shows, for its callers to use.
//!
//! ```text
//! define i32 @get(ptr %p)    =>    define i32 @get(ptr readonly captures(none) %p) nounwind memory(argmem: read) ...
//!   ret (load i32, ptr %p)
//! ```
//!
//! Each attribute is taken to hold until some instruction rules it out. A call counts as its own attributes say, but
//! one within a cycle of calls counts as keeping what the cycle keeps: the first breach would have to be that of some
//! other instruction. This does not show that a cycle ends, so such a call rules out `willreturn`.

mod effects;
mod parameters;
mod results;
pub(crate) mod top_down;

use std::cell::Cell;

use hone_analysis::{LoopInfo, Memory};
use hone_edit::{Function, Limit};
use hone_ir::{
    Attr, AttrKind, AttrList, Body, GlobalId, Inst, Map, MemoryEffects, MemoryLocation, ModRef, Module, SideTable,
};
use smallvec::SmallVec;

use crate::call_graph::CallGraph;
use crate::references;

#[derive(Clone, Copy)]
struct Member<'a> {
    id: GlobalId,
    body: &'a Body,
    memory: Memory<'a>,
}

/// One function, or several that call each other.
struct Group<'a> {
    module: &'a Module,
    members: SmallVec<[Member<'a>; 1]>,
    /// Empty if there is only one member.
    positions: Map<GlobalId, usize>,
    /// Whether a pointer had too many uses to follow.
    is_over_budget: Cell<bool>,
}

impl<'a> Group<'a> {
    fn new(module: &'a Module, bodies: impl IntoIterator<Item = (GlobalId, &'a Body)>) -> Group<'a> {
        let member = |(id, body)| Member { id, body, memory: Memory::new(module, &module[id], body) };
        let members: SmallVec<[Member<'a>; 1]> = bodies.into_iter().map(member).collect();
        let positions = members.iter().filter(|_| members.len() > 1).map(|member| member.id).zip(0..).collect();
        Group { module, members, positions, is_over_budget: Cell::new(false) }
    }

    /// The position of the member that a call calls, if running that member is all that the call does.
    #[inline]
    fn callee(&self, body: &Body, call: Inst) -> Option<usize> {
        let id = body.called_global(call)?;
        let position = if id == self.members[0].id { 0 } else { *self.positions.get(&id)? };
        let is_plain = self.module.callee(body, call).is_some()
            && !body.has_bundles(call)
            && !self.module.copies_arguments(body, call)
            && !self.module.returns_twice(body, call);
        is_plain.then_some(position)
    }

    /// Adds what the bodies show to the attributes of each member.
    fn infer(&self, lists: &mut [AttrList]) {
        let (ctx, (effects, flags)) = (self.module.ctx(), effects::survey(self));
        let mut usages = parameters::usages(self).into_iter();
        for (member, list) in self.members.iter().zip(lists) {
            *list = ctx.update_attrs(*list, |attrs| {
                let effects = effects & ctx[attrs.function].memory();
                let memory = (effects != MemoryEffects::UNKNOWN).then(|| Attr::memory(effects));
                attrs.function = ctx.with_attrs(attrs.function, flags.iter().copied().map(Attr::Flag).chain(memory));
                let is_written = effects.at(MemoryLocation::Arguments).contains(ModRef::WRITE);
                for (index, usage) in usages.by_ref().take(member.body.args().len()).enumerate() {
                    let mut set = usage.map_or(attrs.param(index), |usage| usage.stated(ctx, attrs.param(index)));
                    if !is_written || ctx[set].has(AttrKind::ReadOnly) || ctx[set].has(AttrKind::ReadNone) {
                        set = ctx.without_attr(set, AttrKind::Writable);
                    }
                    *attrs.param_mut(index) = set;
                }
            });
        }
    }
}

/// Whether the body is all that a call of the function runs. The linker may pick a definition that was optimized less,
/// and so does more.
pub(crate) fn is_exact(module: &Module, id: GlobalId) -> bool {
    let attrs = module.ctx().function_attrs(module[id].attrs());
    let is_opaque = attrs.has(AttrKind::Naked) || attrs.has(AttrKind::PresplitCoroutine);
    !module[id].linkage.is_replaceable() && !module.is_interposable(id) && !is_opaque
}

/// The part that looks at one function, which may call itself.
pub(crate) fn infer(f: &mut Function<'_>) {
    if !is_exact(f.module, f.id) {
        return;
    }
    let mut lists = [f.new_header().attrs];
    let group = Group::new(f.module, [(f.id, &*f.body)]);
    group.infer(&mut lists);
    let attrs = results::infer(f, &group, lists[0]);
    f.within(Limit::Uses, !group.is_over_budget.get());
    drop(group);
    f.new_header().attrs = attrs;
}

/// The part that follows, for functions that call each other and for the callers of those that have gained.
pub fn infer_in_cycles(module: &mut Module) {
    let is_open =
        |id: GlobalId| is_exact(module, id) && !module.ctx().function_attrs(module[id].attrs()).has(AttrKind::OptNone);
    let graph = CallGraph::new(module, &references::in_bodies(module), is_open);
    let mut has_gained = SideTable::<GlobalId, bool>::default();
    for ids in graph.components() {
        let has_news = || !has_gained.is_unused() && graph.callees(module, ids[0]).any(|callee| has_gained[callee]);
        if ids.len() == 1 && !has_news() {
            continue;
        }
        let mut lists: Vec<AttrList> = ids.iter().map(|&id| module[id].attrs()).collect();
        Group::new(module, ids.iter().map(|&id| (id, module.body(id).expect("it is a definition")))).infer(&mut lists);
        for (&id, new) in ids.iter().zip(lists) {
            let header = module[id].as_function_mut().expect("it is a function");
            has_gained.set(id, std::mem::replace(&mut header.attrs, new) != new);
        }
    }
}

pub(crate) fn has_cycle(body: &Body) -> bool {
    if !LoopInfo::may_have_cycle(body) {
        return false;
    }
    let mut is_passed = SideTable::with_len(body.block_bound());
    body.reverse_post_order().into_iter().any(|block| {
        is_passed[block] = true;
        body.successors(block).any(|next| is_passed[next])
    })
}
