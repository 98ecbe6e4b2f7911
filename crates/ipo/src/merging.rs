//! `mergefunc`: keeps one body of functions that are the same.
//!
//! ```text
//! define i32 @f(i32 %x) { BODY }            define i32 @f(i32 %x) { BODY }
//! define i32 @g(i32 %x) { BODY }      =>    define i32 @g(i32 %x) { ret (tail call @f(%x)) }
//! call @g(1)                                call @f(1)
//! ```
//!
//! A duplicate goes if nothing needs it, and else becomes a thunk with an address of its own. The body that is kept is
//! one that the linker cannot replace: another definition of `@f`, optimized less, need not do what `@g` does.

mod shape;

use hone_edit::Function;
use hone_ir::{
    AttrKind, AttrSet, Body, CallingConv, Const, Field, Flags, Global, GlobalId, Intrinsic, Linkage, Map, Md, MdKind,
    Module, NodeKind, Op, Position, SideTable, TailKind, Type, UnnamedAddr, Value, parallel,
};

use self::shape::{Outline, Shape};
use crate::attributes::is_exact;
use crate::{dead_globals, references};

/// The callers of merged functions may have become the same in turn.
const MAX_ROUNDS: usize = 4;
/// A thunk is no smaller than a function of so many instructions.
const THUNK_SIZE: usize = 3;
/// A function with one of these attributes does not return as a called one does.
const SPECIAL_RETURNS: [&str; 3] = ["interrupt", "signal", "cmse_nonsecure_entry"];

pub(crate) fn merge_functions(module: &mut Module) {
    let (mut is_duplicate, mut versions) = (SideTable::<GlobalId, bool>::default(), SideTable::default());
    let is_pinned = references::pinned(module);
    for _ in 0..MAX_ROUNDS {
        let mut targets = SideTable::<GlobalId, Option<GlobalId>>::default();
        let mut addresses = Map::<Const, Const>::default();
        for class in find_classes(module, &is_duplicate, &mut versions) {
            let Some(kept) = choose_or_make(module, &class) else { continue };
            for id in class.into_iter().filter(|&id| id != kept) {
                is_duplicate[id] = true;
                if can_be_thunk(module, id) && module.body(id).is_some_and(|body| body.inst_count() > THUNK_SIZE) {
                    make_thunk(module, id, kept);
                }
                targets[id] = (!module.is_interposable(id)).then_some(kept);
                if targets[id].is_some() && !is_pinned[id] && can_share_address(&module[id], &module[kept]) {
                    addresses.insert(module.address(id), module.address(kept));
                    module[kept].align = module[kept].align.max(module[id].align);
                }
            }
            forget_norecurse(module, kept);
        }
        if targets.is_unused() {
            break;
        }
        redirect_calls(module, &targets);
        if !addresses.is_empty() {
            references::replace(module, addresses);
        }
    }
    if !is_duplicate.is_unused() {
        dead_globals::remove_dead(module, |_, id| is_duplicate[id]);
    }
}

fn can_merge(module: &Module, id: GlobalId, body: &Body) -> bool {
    use AttrKind::{Naked, NoDuplicate, NoMerge, OptNone, PresplitCoroutine};
    let (attrs, header) = (module.ctx().function_attrs(module[id].attrs()), module[id].as_function());
    module[id].linkage != Linkage::AvailableExternally
        && ![Naked, NoDuplicate, NoMerge, OptNone, PresplitCoroutine].into_iter().any(|kind| attrs.has(kind))
        && header.is_some_and(|header| header.prefix.is_none() && header.prologue.is_none())
        && body.blocks().all(|block| !body.is_address_taken(block))
        && !calls_any(body, &[Intrinsic::Localescape])
}

fn calls_any(body: &Body, intrinsics: &[Intrinsic]) -> bool {
    intrinsics.iter().any(|&intrinsic| body.may_call(intrinsic))
        && body.all_insts().any(|inst| body.intrinsic(inst).is_some_and(|called| intrinsics.contains(&called)))
}

/// The sets of functions that are the same, in module order. `versions` tells which have changed since the last round.
fn find_classes(
    module: &Module,
    is_duplicate: &SideTable<GlobalId, bool>,
    versions: &mut SideTable<GlobalId, Option<u64>>,
) -> Vec<Vec<GlobalId>> {
    let body = |id: GlobalId| module.body(id).expect("it is a definition");
    let candidates = module.definitions().filter(|&id| !is_duplicate[id]);
    let mut similar = alike(candidates.map(|id| (id, Outline::of(module, id, body(id)))));
    let mut has_changed = |id: GlobalId| versions[id].replace(body(id).version()) != Some(body(id).version());
    similar.retain(|ids| ids.iter().filter(|&&id| has_changed(id)).count() > 0);
    let split = |ids: Vec<GlobalId>| {
        let mergeable = ids.into_iter().filter(|&id| can_merge(module, id, body(id)));
        alike(mergeable.map(|id| (id, Shape::of(module, id, body(id)))))
    };
    parallel::map(similar, split).into_iter().flatten().collect()
}

/// The sets of two or more functions that have one key.
fn alike<K: std::hash::Hash + Eq>(keyed: impl Iterator<Item = (GlobalId, K)>) -> Vec<Vec<GlobalId>> {
    let (mut numbers, mut sets) = (Map::<K, usize>::default(), Vec::<Vec<GlobalId>>::new());
    for (id, key) in keyed {
        let number = *numbers.entry(key).or_insert(sets.len());
        sets.resize_with(sets.len().max(number + 1), Vec::new);
        sets[number].push(id);
    }
    sets.retain(|set| set.len() > 1);
    sets
}

/// The function whose body serves the class. If the linker may replace or drop each, that is a new private one.
fn choose_or_make(module: &mut Module, class: &[GlobalId]) -> Option<GlobalId> {
    let lasting = class.iter().copied().filter(|&id| is_exact(module, id) && module[id].comdat.is_none());
    // An exported function stays in any case.
    if let Some(kept) = lasting.min_by_key(|&id| module[id].linkage.is_local()) {
        return Some(kept);
    }
    let first = class[0];
    let is_large = module.body(first).is_some_and(|body| body.inst_count() > THUNK_SIZE);
    if !is_large || !can_be_thunk(module, first) || !module.can_copy_code(first, None) {
        return None;
    }
    let (ctx, old) = (module.ctx().clone(), module[first].clone());
    let mut new = Global::new(ctx.symbol([module.name(first), b".merged"].concat()), old.value_type, old.kind);
    (new.linkage, new.dso_local, new.unnamed_addr) = (Linkage::Internal, true, UnnamedAddr::Global);
    (new.address_space, new.section, new.partition) = (old.address_space, old.section, old.partition);
    (new.align, new.attachments) = (old.align, old.attachments);
    let (kept, body) = (module.add_global(new), module.body(first)?.clone());
    module.set_body(kept, Box::new(body));
    module[first].attachments = ctx.with_attachment(old.attachments, MdKind::DBG, None);
    Some(kept)
}

/// Whether the address of a duplicate can be that of the function that is kept.
fn can_share_address(duplicate: &Global, kept: &Global) -> bool {
    let is_unnamed = match duplicate.unnamed_addr {
        UnnamedAddr::Global => true,
        UnnamedAddr::Local => duplicate.linkage.is_local(),
        UnnamedAddr::None => false,
    };
    // A table may hold the distance to a function, which the linker must be able to work out.
    is_unnamed && (kept.dso_local || !duplicate.dso_local)
}

/// Two functions may have run one within the other.
fn forget_norecurse(module: &mut Module, id: GlobalId) {
    let (ctx, body) = (module.ctx().clone(), module.body(id).expect("it is a definition"));
    if body.all_insts().any(|inst| body.call_site(inst).is_some() && body.intrinsic(inst).is_none()) {
        let header = module[id].as_function_mut().expect("it is a function");
        header.attrs = ctx.update_attrs(header.attrs, |attrs| {
            attrs.function = ctx.without_attr(attrs.function, AttrKind::NoRecurse);
        });
    }
}

/// Whether a plain call can hand on all that the function gets, and its code cannot tell.
fn can_be_thunk(module: &Module, id: GlobalId) -> bool {
    use AttrKind::{Convergent, InAlloca, Preallocated, ReturnsTwice};
    use Intrinsic::{Addressofreturnaddress, Frameaddress, Returnaddress, Sponentry};
    let (ctx, header) = (module.ctx(), module[id].as_function().expect("it is a function"));
    let is_special =
        |set: AttrSet| [Convergent, InAlloca, Preallocated, ReturnsTwice].iter().any(|&it| ctx[set].has(it));
    let sees_caller = |body| calls_any(body, &[Addressofreturnaddress, Frameaddress, Returnaddress, Sponentry]);
    matches!(header.conv, CallingConv::C | CallingConv::FAST | CallingConv::COLD)
        && !ctx.signature(module[id].value_type).variadic
        && !ctx[header.attrs].sets().any(is_special)
        && SPECIAL_RETURNS.iter().all(|key| ctx.string_attr(ctx[header.attrs].function, key).is_none())
        && !module.body(id).is_some_and(sees_caller)
}

fn make_thunk(module: &mut Module, id: GlobalId, target: GlobalId) {
    let ctx = module.ctx().clone();
    let signature = ctx.signature(module[id].value_type);
    let subprogram = ctx.attachment(module[id].attachments, MdKind::DBG);
    let location = subprogram.map_or(Md::NULL, |scope| ctx.debug_node(NodeKind::Location, &[(Field::Scope, scope)]));
    let attrs = ctx.update_attrs(module[id].attrs(), |attrs| {
        attrs.function = ctx.retain_attrs(attrs.function, |attr| attr.kind() == Some(AttrKind::StrictFp));
    });

    let mut body = Body::new(&ctx, &signature.params);
    let (entry, args) = (body.insert_block(None), Vec::from_iter(body.args()));
    let mut f = Function::new(module, id, &mut body);
    let mut b = f.at(Position::End(entry)).with_location(location);
    let call = b.call(target, Flags::NONE, &args);
    let result = Vec::from_iter((signature.result != Type::VOID).then_some(Value::from(call)));
    b.inst(Op::Ret, Type::VOID, Flags::NONE, &result);
    f.body.update_call_site(call, |site| (site.attrs, site.tail) = (attrs, TailKind::Tail));
    drop(f);
    module.set_body(id, Box::new(body));
}

fn redirect_calls(module: &mut Module, targets: &SideTable<GlobalId, Option<GlobalId>>) {
    for (caller, references) in references::in_bodies(module) {
        for reference in references.iter() {
            let Some(target) = targets[reference.global].filter(|_| reference.is_call(module)) else { continue };
            let address = module.address(target);
            let body = module.body_mut(caller).expect("it is a definition");
            body.replace_operand(reference.inst, reference.operand(), address);
        }
    }
}
