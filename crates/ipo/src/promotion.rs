//! `argpromotion`: a local function gets the values that it would load through a pointer, in place of the pointer.
//!
//! ```text
//! define internal i32 @f(ptr %p)         define internal i32 @f(i32 %p.0)
//!   ret (load i32, ptr %p)          =>     ret %p.0
//! call @f(ptr %q)                        call @f(load i32, ptr %q)
//! ```
//!
//! The loads give the same, since nothing on the way from the entry writes there. They are safe, since the function is
//! sure to make them or the memory is known to be readable. A `byval` copy may be written too: it becomes a stack slot.

mod parts;

use hone_edit::{Function, Keep};
use hone_ir::{
    Access, Attr, AttrKind, AttrList, AttrSet, CallingConv, Context, Flags, GlobalId, Inst, MdKind, MemoryEffects,
    MemoryLocation, Module, Position, SideTable, Type, Value, parallel,
};

use self::parts::{Part, Promotion, Uses};
use crate::inline::settings::agree_on_accesses;
use crate::references;

/// A round makes loads in callers and parameters of loaded pointers, which the next one can promote in turn.
const MAX_ROUNDS: usize = 3;
/// A parameter is split into several only while all are likely to fit in registers.
const MAX_PARAMETERS: usize = 6;

/// Each with its caller.
type Calls = [(GlobalId, Inst)];

pub(crate) fn promote_arguments(module: &mut Module) {
    let mut is_due = SideTable::<GlobalId, bool>::filled_with(true);
    for _ in 0..MAX_ROUNDS {
        let mut functions = references::only_called(module, &references::in_bodies(module));
        functions.retain(|function| is_due[function.0]);
        let plans = parallel::map(&functions, |(id, calls)| plan(module, *id, calls));
        let chosen = Vec::from_iter(functions.iter().zip(&plans).filter(|(_, promotions)| !promotions.is_empty()));
        if chosen.is_empty() {
            return;
        }
        is_due = SideTable::default();
        // All calls come first, since a new parameter changes the handle of an instruction.
        for ((id, calls), promotions) in &chosen {
            let ty = promoted_type(module.ctx(), module[*id].value_type, promotions);
            for &(caller, call) in calls {
                edit(module, caller, |f| rewrite_call(f, call, ty, promotions));
                is_due[caller] = true;
            }
        }
        for (&(id, _), promotions) in chosen {
            edit(module, id, |f| rewrite_body(f, promotions));
            let ctx = module.ctx().clone();
            module[id].value_type = promoted_type(&ctx, module[id].value_type, promotions);
            let count = ctx.signature(module[id].value_type).params.len();
            let header = module[id].as_function_mut().expect("it is a function");
            header.attrs = promoted_attrs(&ctx, header.attrs, count, promotions);
            is_due[id] = true;
        }
    }
}

fn edit(module: &mut Module, id: GlobalId, change: impl FnOnce(&mut Function<'_>)) {
    let mut body = module.take_body(id).expect("it is a definition");
    change(&mut Function::new(module, id, &mut body));
    module.set_body(id, body);
}

fn plan(module: &Module, id: GlobalId, calls: &Calls) -> Vec<Promotion> {
    let params = &module.ctx().signature(module[id].value_type).params;
    let (mut promotions, mut count) = (Vec::new(), params.len());
    for index in (0..params.len()).filter(|&index| params[index].is_pointer() && !calls.is_empty()) {
        let Some(promotion) = Promotion::new(module, id, index, calls) else { continue };
        let added = promotion.parts.len() - 1;
        if added == 0 || count + added <= MAX_PARAMETERS || promotion.copied.is_some() {
            count += added;
            promotions.push(promotion);
        }
    }
    if !promotions.is_empty() && !can_change_signature(module, id, calls) {
        promotions.clear();
    }
    promotions
}

fn can_change_signature(module: &Module, id: GlobalId, calls: &Calls) -> bool {
    use AttrKind::{AllocKind, AllocSize, OptNone, PresplitCoroutine};
    let (ctx, header) = (module.ctx(), module[id].as_function().expect("it is a function"));
    let is_bound =
        |list: AttrList| [AllocKind, AllocSize, PresplitCoroutine].iter().any(|&it| ctx.function_attrs(list).has(it));
    let is_plain = |&(caller, call): &(GlobalId, Inst)| {
        let site = module.body(caller).and_then(|body| body.call_site(call)).expect("it is a call");
        site.conv == header.conv
            && !is_bound(site.attrs)
            && !ctx.function_attrs(module[caller].attrs()).has(OptNone)
            && agree_on_accesses(ctx, module[caller].attrs(), header.attrs)
    };
    matches!(header.conv, CallingConv::C | CallingConv::FAST)
        && !is_bound(header.attrs)
        && ctx.attachment(module[id].attachments, MdKind::CALLBACK).is_none()
        && calls.iter().all(is_plain)
}

fn is_kept(promotions: &[Promotion], index: usize) -> bool {
    promotions.iter().all(|promotion| promotion.index != index)
}

/// The new parameters, which come after those that are kept.
fn all_parts(promotions: &[Promotion]) -> impl Iterator<Item = &Part> {
    promotions.iter().flat_map(|promotion| &promotion.parts)
}

fn promoted_type(ctx: &Context, old: Type, promotions: &[Promotion]) -> Type {
    let signature = ctx.signature(old);
    let kept = signature.params.iter().enumerate().filter(|param| is_kept(promotions, param.0)).map(|param| *param.1);
    ctx.function_type(signature.result, &Vec::from_iter(kept.chain(all_parts(promotions).map(|part| part.ty))), false)
}

/// Of the function or of a call, which now has `count` parameters.
fn promoted_attrs(ctx: &Context, old: AttrList, count: usize, promotions: &[Promotion]) -> AttrList {
    ctx.update_attrs(old, |attrs| {
        let kept = (0..).filter(|&index| is_kept(promotions, index)).take(count - all_parts(promotions).count());
        let added = all_parts(promotions).map(|part| part_attrs(ctx, part));
        attrs.params = kept.map(|index| attrs.param(index)).chain(added).collect();
        // What was reached through a loaded pointer is now reached through an argument.
        let old = ctx[attrs.function].memory();
        let elsewhere = old.at(MemoryLocation::Other) | old.at(MemoryLocation::Errno);
        let new = old | MemoryEffects::only(MemoryLocation::Arguments, elsewhere);
        if new != old && all_parts(promotions).any(|part| ctx.scalar(part.ty).is_pointer()) {
            let stated = (new != MemoryEffects::UNKNOWN).then(|| Attr::memory(new));
            attrs.function = ctx.with_attrs(ctx.without_attr(attrs.function, AttrKind::Memory), stated.into_iter());
        }
    })
}

fn part_attrs(ctx: &Context, part: &Part) -> AttrSet {
    ctx.attr_set(part.metadata.iter().filter_map(|&(kind, node)| match (kind, ctx.md_operands(node)) {
        (MdKind::NONNULL, _) => Some(Attr::Flag(AttrKind::NonNull)),
        (MdKind::NOUNDEF, _) => Some(Attr::Flag(AttrKind::NoUndef)),
        (MdKind::RANGE, &[low, high]) => {
            let (low, high) = (ctx.md_as_int(low)?, ctx.md_as_int(high)?);
            (low != high).then(|| Attr::Range(Box::new((low, high))))
        }
        _ => None,
    }))
}

fn rewrite_call(f: &mut Function<'_>, call: Inst, ty: Type, promotions: &[Promotion]) {
    let (old, old_count) = (f.body.operands(call).to_vec(), f.body.call_args(call).len());
    let mut operands: Vec<Value> = (0..old_count).filter(|&it| is_kept(promotions, it)).map(|it| old[it]).collect();
    for promotion in promotions {
        for part in &promotion.parts {
            let address = f.before(call).offset(Flags::NONE, old[promotion.index], part.offset);
            let load = f.before(call).load(part.ty, address, Access::plain(part.align));
            part.metadata.iter().for_each(|&(kind, node)| f.body.set_metadata(load, kind, Some(node)));
            operands.push(load.into());
        }
    }
    let attrs = promoted_attrs(f.ctx, f.body.call_attrs(call), operands.len(), promotions);
    operands.extend(&old[old_count..]);
    f.change_operands(call, &operands, Keep::SAME_RUNS);
    f.body.update_call_site(call, |site| (site.ty, site.attrs) = (ty, attrs));
}

fn rewrite_body(f: &mut Function<'_>, promotions: &[Promotion]) {
    for promotion in promotions {
        let pointer = Value::arg(promotion.index);
        let mut values = Vec::new();
        for part in &promotion.parts {
            let value = f.body.push_arg(part.ty);
            f.body.derive_name(value, pointer, &format!(".{}", part.offset));
            values.push(value);
        }
        match promotion.copied.filter(|_| promotion.is_written) {
            Some(copied) => move_to_slot(f, promotion, copied, &values),
            None => replace_loads(f, promotion, &values),
        }
    }
    f.body.retain_args(&Vec::from_iter((0..f.body.args().len()).map(|index| is_kept(promotions, index))));
}

fn replace_loads(f: &mut Function<'_>, promotion: &Promotion, values: &[Value]) {
    let uses = Uses::of(f.memory(), f.body, promotion.index, f.id).expect("only loads were added");
    for (load, offset) in uses.accesses {
        let position = promotion.parts.iter().position(|part| part.offset == offset);
        f.body.replace(load, values[position.expect("each load has its part")]);
    }
    uses.addresses.into_iter().rev().for_each(|address| f.erase(address));
}

fn move_to_slot(f: &mut Function<'_>, promotion: &Promotion, (ty, align): (Type, hone_ir::Align), values: &[Value]) {
    let (entry, space) = (f.body.entry(), f.layout.alloca_address_space);
    let mut b = f.at(Position::Start(entry));
    let slot = b.alloca(ty, align, space);
    for (part, &value) in promotion.parts.iter().zip(values) {
        let address = b.offset(Flags::NONE, slot.into(), part.offset);
        b.store(value, address, Access::plain(align.at_offset(part.offset as u64)));
    }
    f.body.take_name(slot, Value::arg(promotion.index));
    f.body.replace_all_uses(Value::arg(promotion.index), slot);
}
