//! Rewrites that bring each access down to one known place: through phis, selects and aggregates.

use hone_edit::{Function, Keep, cfg, require};
use hone_ir::{Access, Block, Flags, Inst, Map, MdKind, Op, Position, Type, Value};
use smallvec::SmallVec;

use super::Options;
use super::slices::Slices;

/// An aggregate with more scalars than this is accessed whole.
const MAX_LEAVES: usize = 128;

/// How far a load may be from the phi that gives its address.
const MAX_DISTANCE: usize = 64;

/// Says whether anything changed. `touched` hears of the other objects whose uses changed.
pub(super) fn unfold(f: &mut Function, options: &Options, slices: &Slices, mut touched: impl FnMut(Inst)) -> bool {
    let before = f.body.version();
    for &inst in &slices.tangles {
        let objects =
            f.body.operands(inst).iter().filter_map(|&operand| f.memory().underlying_object(operand).as_inst());
        let (objects, version) = (objects.collect::<SmallVec<[Inst; 4]>>(), f.body.version());
        match f.body.op(inst) {
            _ if !f.body.is_placed(inst) => {}
            Op::Load(access) | Op::Store(access) => _ = split_aggregate(f, inst, access),
            Op::Gep(_) => {
                let index = f.body.operands(inst)[1..].iter().find_map(|index| index.as_inst());
                index.and_then(|index| distribute_address(f, inst, index));
            }
            _ => unfold_choice(f, options, inst),
        }
        if f.body.version() != version {
            objects.into_iter().for_each(&mut touched);
        }
    }
    f.body.version() != before
}

type Leaf = (SmallVec<[u32; 4]>, u64, Type);

/// The path, offset and type of each scalar in an aggregate.
fn leaves(f: &Function, aggregate: Type) -> Option<Vec<Leaf>> {
    let (mut found, mut pending): (Vec<Leaf>, Vec<Leaf>) = (Vec::new(), vec![(SmallVec::new(), 0, aggregate)]);
    let mut fuel = 2 * MAX_LEAVES as u64;
    while let Some((path, offset, ty)) = pending.pop() {
        if !ty.is_aggregate() {
            found.push((path, offset, ty));
            continue;
        }
        let count = f.ctx.member_count(ty)?;
        fuel = fuel.checked_sub(count)?;
        for index in (0..count).rev() {
            let member = f.ctx.member_type(ty, index)?;
            let stride = f.layout.alloc_size(member)?;
            let start = if ty.is_struct() {
                f.layout.struct_layout(ty).offsets[index as usize]
            } else {
                index.checked_mul(stride)?
            };
            pending.push((path.iter().copied().chain([index as u32]).collect(), offset.checked_add(start)?, member));
        }
    }
    Some(found)
}

/// The member at `path`, if the aggregate was just put together from it.
fn inserted_member(f: &Function, mut aggregate: Value, path: &[u32]) -> Option<Value> {
    for _ in 0..MAX_LEAVES {
        let (Op::InsertValue(indices), &[rest, member]) = f.body.def(aggregate) else { break };
        if path.starts_with(&f.ctx[indices]) {
            return (f.ctx[indices].len() == path.len()).then_some(member);
        }
        aggregate = rest;
    }
    None
}

/// The store of an aggregate fills the gaps between its members with undef.
fn write_padding(f: &mut Function, store: Inst, access: Access, leaves: &[Leaf]) {
    let ctx = f.ctx;
    let layout = f.layout;
    let pointer = f.body.operand(store, 1);
    let size_of = |ty: Type| layout.store_size(ty).unwrap_or(0);
    let ends = leaves.iter().map(|&(_, offset, ty)| offset + size_of(ty));
    let next_starts = leaves.iter().skip(1).map(|leaf| leaf.1).chain([size_of(f.body.ty(f.body.operand(store, 0)))]);
    for (end, next) in ends.zip(next_starts).filter(|(end, next)| end < next) {
        let mut b = f.before(store);
        let address = b.offset(Flags::NONE, pointer, end as i64);
        b.fill_with_undef(address, access.align.at_offset(end), ctx.uint(Type::I64, next - end).into());
    }
}

fn split_aggregate(f: &mut Function, inst: Inst, access: Access) -> Option<()> {
    let (stored, pointer) = match *f.body.operands(inst) {
        [value, pointer] => (Some(value), pointer),
        _ => (None, f.body.operand(inst, 0)),
    };
    let ty = f.body.ty(stored.unwrap_or(inst.into()));
    let mut loaded = Value::from(f.ctx.poison(ty));
    let leaves = leaves(f, ty)?;
    if stored.is_some() {
        write_padding(f, inst, access, &leaves);
    }
    for (path, offset, leaf) in leaves {
        let known = stored.and_then(|aggregate| inserted_member(f, aggregate, &path));
        let access = Access { align: access.align.at_offset(offset), ..access };
        let mut b = f.before(inst);
        let address = b.offset(Flags::NONE, pointer, offset as i64);
        let part = if let Some(aggregate) = stored {
            let member = known.unwrap_or_else(|| b.extract_value(aggregate, &path));
            b.store(member, address, access)
        } else {
            let load = b.load(leaf, address, access);
            loaded = b.insert_value(loaded, load.into(), &path);
            load
        };
        f.copy_place_metadata(part, inst);
    }
    if stored.is_none() {
        f.body.replace_all_uses(inst, loaded);
    }
    f.body.erase(inst);
    Some(())
}

/// A copy of an instruction with one value in place of another.
fn copy_with(f: &mut Function, inst: Inst, (old, new): (Inst, Value), position: Position, keep: Keep) -> Inst {
    f.clone_mapped(inst, position, keep, |_, operand| if operand == old { new } else { operand })
}

/// Whether code that uses `value` can go at the end of a block.
fn has_room_at_end(f: &Function, block: Block, value: Value) -> bool {
    f.body.terminator(block).is_some_and(|last| value != last && !f.body.op(last).is_pad())
}

/// Replaces an instruction by a phi of copies of it, one at the end of each predecessor.
fn distribute_over_phi(f: &mut Function, inst: Inst, phi: Inst) {
    let mut copy_in = Map::<Block, Inst>::default();
    let mut entries: SmallVec<[(Value, Block); 4]> = f.body.incoming(phi).collect();
    for (value, from) in &mut entries {
        let end = Position::Before(f.body.terminator(*from).expect("a predecessor has a terminator"));
        let copy = copy_in.entry(*from).or_insert_with(|| copy_with(f, inst, (phi, *value), end, Keep::SAME_RESULT));
        *value = (*copy).into();
    }
    let merged = cfg::new_phi(f.body, f.body.block_of(phi), f.body.ty(inst), entries);
    f.body.replace(inst, merged);
}

fn distribute_over_select(f: &mut Function, inst: Inst, select: Inst) {
    let arms = [1, 2].map(|arm| {
        copy_with(f, inst, (select, f.body.operand(select, arm)), Position::Before(inst), Keep::SAME_RESULT)
    });
    let (condition, weights) = (f.body.operand(select, 0), f.body.metadata(select, MdKind::PROF));
    let ty = f.body.ty(inst);
    let chosen = f.before(inst).inst(Op::Select, ty, Flags::NONE, &[condition, arms[0].into(), arms[1].into()]);
    f.body.set_metadata(chosen, MdKind::PROF, weights);
    f.body.replace(inst, chosen);
}

/// Turns an address that is computed from a choice into a choice of addresses.
fn distribute_address(f: &mut Function, gep: Inst, choice: Inst) -> Option<()> {
    // Each must be known on every edge, and must not lead around a loop back to the phi.
    let is_fixed = |value: Value| {
        let base = f.memory().strip_offset(value).0.as_inst();
        base.is_none_or(|base| matches!(f.body.op(base), Op::Alloca { .. }) && f.body.block_of(base) == f.body.entry())
    };
    let (base, indices) = f.body.operands(gep).split_first()?;
    require(indices.iter().all(|&index| index == choice || index.is_const()))?;
    if f.body.op(choice) == Op::Select {
        distribute_over_select(f, gep, choice);
        return Some(());
    }
    let is_everywhere = base.as_inst().is_none_or(|base| base == choice || f.body.block_of(base) == f.body.entry());
    (is_everywhere && f.body.incoming(choice).all(|(value, from)| is_fixed(value) && has_room_at_end(f, from, value)))
        .then(|| distribute_over_phi(f, gep, choice))
}

/// The one address that a phi or select gives.
fn only_choice(f: &Function, choice: Inst) -> Option<Value> {
    match f.body.def(choice) {
        (Op::Select, &[Value::TRUE, chosen, _] | &[Value::FALSE, _, chosen]) => Some(chosen),
        (Op::Select, &[_, a, b]) => (a == b).then_some(a),
        (_, operands) => {
            let mut others = operands.iter().copied().filter(|&value| value != choice);
            others.next().filter(|&first| others.all(|value| value == first))
        }
    }
    .filter(|&value| {
        value != choice && value.as_inst().is_none_or(|inst| !f.body.operands(inst).contains(&choice.into()))
    })
}

fn unfold_choice(f: &mut Function, options: &Options, choice: Inst) {
    if let Some(address) = only_choice(f, choice) {
        f.body.replace_all_uses(choice, address);
    }
    let users: SmallVec<[Inst; 4]> = f.body.users(choice).filter(|&user| user != choice).collect();
    let is_access = |user: Inst| match f.body.def(user) {
        (Op::Load(access), _) => {
            access.is_unordered()
                && f.legality().can_phi(user)
                && (f.body.op(choice) == Op::Select || access.is_simple() && can_load_on_edges(f, choice, user, access))
        }
        (Op::Store(access), &[value, _]) => access.is_unordered() && value != choice && f.body.op(choice) == Op::Select,
        (op, _) => matches!(op, Op::Gep(_)) && f.body.ty(user).is_pointer(),
    };
    if !users.iter().all(|&user| is_access(user)) {
        return;
    }
    for user in users {
        match (f.body.op(user), f.body.op(choice)) {
            (Op::Gep(_), _) => _ = distribute_address(f, user, choice),
            (_, Op::Phi) => distribute_over_phi(f, user, choice),
            (Op::Load(access), _)
                if access.is_simple()
                    && f.body.operands(choice)[1..]
                        .iter()
                        .all(|&arm| f.memory().can_load_before(user, arm, f.body.ty(user), access.align)) =>
            {
                distribute_over_select(f, user, choice);
            }
            _ if !options.preserve_cfg => branch_around(f, user, choice),
            _ => {}
        }
    }
    if f.body.users(choice).all(|user| user == choice) {
        cfg::abandon_uses(f.body, choice);
        f.body.erase(choice);
    }
}

/// Whether a load from a phi reads the same, and is as safe, at the end of each predecessor.
fn can_load_on_edges(f: &Function, phi: Inst, load: Inst, access: Access) -> bool {
    let body = &*f.body;
    let earlier =
        || std::iter::successors(body.prev(load), |&inst| body.prev(inst)).take_while(|&inst| body.op(inst) != Op::Phi);
    if body.block_of(load) != body.block_of(phi)
        || earlier().nth(MAX_DISTANCE).is_some()
        || earlier().any(|inst| f.module.may_write(body, inst))
    {
        return false;
    }
    let is_certain = earlier().all(|inst| f.module.always_continues(body, inst));
    body.incoming(phi).all(|(pointer, from)| {
        let Some(last) = body.terminator(from).filter(|&last| !f.module.may_write(body, last)) else { return false };
        has_room_at_end(f, from, pointer)
            && (is_certain && body.op(last) == Op::Br
                || f.memory().can_load_before(last, pointer, body.ty(load), access.align))
    })
}

/// Replaces an access through a select by a branch to an access on each side.
fn branch_around(f: &mut Function, access: Inst, select: Inst) {
    let (head, weights) = (f.body.block_of(access), f.weights(select));
    // The slots must stay in the entry block.
    let later = std::iter::successors(Some(access), |&inst| f.body.next(inst));
    if head == f.body.entry() && { later }.any(|inst| matches!(f.body.op(inst), Op::Alloca { .. })) {
        return;
    }
    // A branch on undef is undefined, but so is an access through an address that undef chooses among different ones.
    let mut condition = f.body.operand(select, 0);
    let [a, b] = [1, 2].map(|arm| f.memory().strip_offset(f.body.operand(select, arm)));
    let [x, y] = [a.0, b.0].map(|base| f.memory().underlying_object(base));
    let differ = if a.0 == b.0 {
        a.1 != b.1
    } else {
        x != y && [x, y].iter().all(|&object| !matches!(f.body.op(object), Op::Phi | Op::Select))
    };
    if !differ && !f.facts().is_not_undef(condition) {
        condition = f.before(access).freeze(condition);
    }
    let tail = cfg::split_before(f.body, access);
    let arms = [1, 2].map(|arm| {
        let block = f.body.insert_block(Some(tail));
        let copy = copy_with(f, access, (select, f.body.operand(select, arm)), Position::End(block), Keep::SAME_RUNS);
        cfg::append_jump(f.body, block, tail);
        (Value::from(copy), block)
    });
    let branch = cfg::set_terminator(f.body, head, Op::CondBr, &[condition, arms[0].1.into(), arms[1].1.into()]);
    weights.inspect(|weights| f.set_weights(branch, weights));
    if f.body.has_uses(access) {
        let merged = cfg::new_phi(f.body, tail, f.body.ty(access), arms);
        f.body.replace_all_uses(access, merged);
    }
    f.body.erase(access);
}
