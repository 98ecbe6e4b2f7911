//! `infer-address-spaces`: on a graphics processor, accesses memory through a pointer of its own address space where a
//! flat one was made from such.
//!
//! ```text
//! %flat = addrspacecast ptr addrspace(3) %shared to ptr
//! %p = getelementptr float, ptr %flat, i64 %i          =>    %p = getelementptr float, ptr addrspace(3) %shared, i64 %i
//! load float, ptr %p                                         load float, ptr addrspace(3) %p
//! ```
//!
//! A cast keeps the place only of a pointer that can be dereferenced, so only accesses get the new pointers. An access
//! lies in the object that the cast began with, where both pointers move alike. Other users keep the flat ones.

mod solve;

use hone_edit::{Function, Keep, cfg};
use hone_ir::{CastOp, Const, ConstKind, Flags, Inst, Intrinsic, Map, Op, Set, Type, Value};
use hone_target::AddressSpace;

use self::solve::{Spaces, is_derivation, pointer_operands};

pub fn infer_address_spaces(f: &mut Function<'_>) {
    let specific = hone_target::specific_address_spaces(f.module);
    if specific.is_empty() {
        return;
    }
    let order: Vec<Inst> = f.body.reverse_post_order().into_iter().flat_map(|block| f.body.insts(block)).collect();
    let spaces = Spaces::new(f.body, &order, specific);
    let accesses: Vec<(Inst, usize, u32)> = order.iter().flat_map(|&inst| movable_operands(f, &spaces, inst)).collect();

    let needed = sources(f, &spaces, accesses.iter().map(|&(inst, index, _)| f.body.operand(inst, index)));
    let flat: Vec<Inst> = order.into_iter().filter(|inst| needed.contains(inst)).collect();
    let twins = make_twins(f, &spaces, &flat);
    for (inst, index, space) in accesses {
        let pointer = twin(f, &twins, f.body.operand(inst, index), space);
        redirect(f, inst, index, pointer);
        f.count("accesses");
    }
    erase_unused(f, &flat, &twins);
}

/// The operands through which an instruction accesses memory that it could reach in another address space.
fn movable_operands(f: &Function<'_>, spaces: &Spaces<'_>, inst: Inst) -> Vec<(Inst, usize, u32)> {
    use Intrinsic::{Memcpy, MemcpyInline, Memmove, Memset, MemsetInline};
    let op = f.body.op(inst);
    // Each with whether it is written through.
    let operands: &[(usize, bool)] = match (op, f.body.intrinsic(inst)) {
        (Op::Load(_), _) => &[(0, false)],
        (Op::Store(_), _) => &[(1, true)],
        (Op::AtomicRmw(..) | Op::CmpXchg { .. }, _) | (Op::Call(_), Some(Memset | MemsetInline)) => &[(0, true)],
        (Op::Call(_), Some(Memcpy | MemcpyInline | Memmove)) => &[(0, true), (1, false)],
        _ => &[],
    };
    let is_atomic = op.access().is_some_and(|access| access.is_atomic());
    let movable = |&(index, writes): &(usize, bool)| {
        let allows = |space: &AddressSpace| (space.has_stores || !writes) && (space.has_atomics || !is_atomic);
        let space = spaces.of(f.body, f.body.operand(inst, index)).filter(allows)?;
        (!f.body.is_volatile(inst)).then_some((inst, index, space.number))
    };
    operands.iter().filter_map(movable).collect()
}

/// The instructions that these pointers come from, back to the casts.
fn sources(f: &Function<'_>, spaces: &Spaces<'_>, pointers: impl Iterator<Item = Value>) -> Set<Inst> {
    let (mut pending, mut found) = (Vec::from_iter(pointers), Set::default());
    while let Some(pointer) = pending.pop() {
        if let Some(inst) = pointer.as_inst().filter(|&inst| spaces.of(f.body, pointer).is_some() && found.insert(inst))
        {
            pending.extend(&f.body.operands(inst)[pointer_operands(f.body, inst)]);
        }
    }
    found
}

/// Repeats each computation of a flat pointer in its address space. Only a phi comes before its operands.
fn make_twins(f: &mut Function<'_>, spaces: &Spaces<'_>, flat: &[Inst]) -> Map<Inst, Value> {
    let (mut twins, mut phis) = (Map::default(), Vec::new());
    for &inst in flat {
        let space = spaces.of(f.body, inst.into()).expect("it was chosen by its space").number;
        let op = f.body.op(inst);
        let ty = Type::pointer(space);
        let mut operands = f.body.operands(inst).to_vec();
        let new = match op {
            Op::Cast(_) => operands[0],
            Op::Phi => {
                let phi = f.before(inst).phi(ty, []);
                phis.push((inst, phi, space));
                phi.into()
            }
            _ => {
                for operand in &mut operands[pointer_operands(f.body, inst)] {
                    *operand = twin(f, &twins, *operand, space);
                }
                let flags = lasting_flags(f, op, f.body.flags(inst), &operands[1..]);
                let new = f.before(inst).inst(op, ty, flags, &operands);
                f.copy_metadata(new, inst, Keep::NOTHING);
                new.into()
            }
        };
        twins.insert(inst, new);
    }
    for (old, new, space) in phis {
        for (value, from) in f.body.incoming(old).collect::<Vec<_>>() {
            let value = twin(f, &twins, value, space);
            f.body.add_incoming(new, value, from);
        }
    }
    twins
}

/// Offsets within an object fit the indices of its address space, which may be narrower. Nothing else is known to.
fn lasting_flags(f: &Function<'_>, op: Op, flags: Flags, indices: &[Value]) -> Flags {
    let Op::Gep(mut ty) = op else { return Flags::NONE };
    for (position, &index) in indices.iter().enumerate() {
        if position > 0 {
            let member = if ty.is_struct() { f.ctx.as_u64(index).unwrap_or(0) } else { 0 };
            ty = f.ctx.subtypes(ty).nth(member as usize).unwrap_or(ty);
        }
        // Any index at all stays in bounds if it counts things of no size.
        if !f.ctx.is_zero(index) && f.layout.alloc_size(ty).is_none_or(|size| size == 0) {
            return Flags::NONE;
        }
    }
    if flags.contains(Flags::INBOUNDS) { flags } else { Flags::NONE }
}

/// What stands for a flat pointer. One that has no space of its own is undefined, or never arrives.
fn twin(f: &Function<'_>, twins: &Map<Inst, Value>, pointer: Value, space: u32) -> Value {
    let undefined = || f.ctx.undef(Type::pointer(space)).into();
    match pointer.as_const() {
        Some(constant) => constant_twin(f, constant, space).into(),
        None => pointer.as_inst().and_then(|inst| twins.get(&inst).copied()).unwrap_or_else(undefined),
    }
}

fn constant_twin(f: &Function<'_>, constant: Const, space: u32) -> Const {
    let ty = Type::pointer(space);
    match f.ctx.const_kind(constant) {
        ConstKind::Expr(expr) if expr.op == Op::Cast(CastOp::AddrSpaceCast) => expr.operands[0],
        ConstKind::Expr(expr) => {
            let indices: Vec<Value> = expr.operands[1..].iter().map(|&index| index.into()).collect();
            let mut twin = expr.clone();
            (twin.flags, twin.in_range) = (lasting_flags(f, expr.op, expr.flags, &indices), None);
            twin.operands[0] = constant_twin(f, expr.operands[0], space);
            f.ctx.expr(ty, &twin)
        }
        ConstKind::Poison => f.ctx.poison(ty),
        _ => f.ctx.undef(ty),
    }
}

fn redirect(f: &mut Function<'_>, access: Inst, index: usize, pointer: Value) {
    let Some(intrinsic) = f.body.intrinsic(access) else {
        return f.change_operand(access, index, pointer, Keep::SAME_RUNS);
    };
    // `nonnull` must go: an object may lie at address 0 of the new space.
    f.change_operand(access, index, pointer, Keep::SAME_ACCESS);
    let params: Vec<Type> = f.body.call_args(access).iter().map(|&arg| f.body.ty(arg)).collect();
    let ty = f.ctx.function_type(Type::VOID, &params, false);
    let callee = f.module.declare_intrinsic(intrinsic, ty).expect("it takes pointers of any address space");
    f.body.update_call_site(access, |site| site.ty = ty);
    f.body.replace_operand(access, f.body.operands(access).len() - 1, f.module.address(callee));
}

/// Erases the flat pointers that only each other use, and gives their names to their twins.
fn erase_unused(f: &mut Function<'_>, flat: &[Inst], twins: &Map<Inst, Value>) {
    let has_other_user = |&inst: &Inst| f.body.users(inst).any(|user| !twins.contains_key(&user));
    let (mut pending, mut used) = (Vec::from_iter(flat.iter().copied().filter(has_other_user)), Set::default());
    while let Some(inst) = pending.pop() {
        if twins.contains_key(&inst) && used.insert(inst) {
            pending.extend(f.body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
        }
    }
    for &inst in flat.iter().rev().filter(|inst| !used.contains(inst)) {
        if is_derivation(f.body.op(inst)) {
            f.body.take_name(twins[&inst], inst);
        }
        cfg::abandon_uses(f.body, inst);
        f.erase(inst);
    }
}
