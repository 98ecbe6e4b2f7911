//! Passes that put a function into a simpler form for tools: `lower-switch`, `lower-invoke`, `reg2mem`, `mergereturn`
//! and `instnamer`.

use hone_edit::calls::bound_call;
use hone_edit::{Function, cfg};
use hone_ir::{Access, ApInt, Block, Flags, Inst, IntPredicate, Op, Position, Type, Use, Value};

fn terminators(f: &Function<'_>, op: Op) -> Vec<Inst> {
    f.body.blocks().filter_map(|block| f.body.last(block)).filter(|&last| f.body.op(last) == op).collect()
}

/// Turns each switch into a binary search.
///
/// ```text
/// switch %x, %d [1, %a; 7, %b]   =>   if %x < 7 { br (%x == 1), %a, %d } else { br (%x == 7), %b, %d }
/// ```
pub fn lower_switch(f: &mut Function<'_>) {
    for switch in terminators(f, Op::Switch) {
        let head = f.body.block_of(switch);
        let value = f.body.operand(switch, 0);
        let default = f.body.switch_default(switch);
        let case = |(constant, target)| (f.ctx.as_int(constant).expect("a case is an integer"), target);
        let mut cases: Vec<(ApInt, Block)> = f.body.switch_cases(switch).map(case).collect();
        cases.sort_by(|a, b| a.0.scmp(&b.0));
        let (next, location) = (f.body.next_block(head), f.body.location(switch));
        let root = f.body.insert_block(next);
        let mut pending = vec![(root, &cases[..])];
        while let Some((block, cases)) = pending.pop() {
            let (predicate, pivot, targets) = match cases {
                [] => {
                    cfg::append_jump(f.body, block, default);
                    cfg::copy_incoming(f.body, default, head, block);
                    continue;
                }
                [(only, target)] => {
                    [*target, default].into_iter().for_each(|to| cfg::copy_incoming(f.body, to, head, block));
                    (IntPredicate::Eq, only, [*target, default])
                }
                _ => {
                    let ((low, high), halves) =
                        (cases.split_at(cases.len() / 2), [(); 2].map(|()| f.body.insert_block(next)));
                    pending.extend([(halves[1], high), (halves[0], low)]);
                    (IntPredicate::Slt, &high[0].0, halves)
                }
            };
            let pivot = f.ctx.scalar_int(pivot);
            let mut builder = f.at(Position::End(block)).with_location(location);
            let test = builder.icmp(predicate, value, pivot);
            builder.cond_br(test, targets[0], targets[1]);
        }
        cfg::set_terminator(f.body, head, Op::Br, &[root.into()]);
    }
}

/// For a target without exceptions. The handlers go, so this is right only if nothing is thrown.
///
/// ```text
/// invoke void @f() to label %next unwind label %pad   =>   call void @f(); br label %next
/// ```
pub fn lower_invokes(f: &mut Function<'_>) {
    let ends = f.body.blocks().filter_map(|block| f.body.last(block));
    let invokes: Vec<Inst> = ends.filter(|&last| matches!(f.body.op(last), Op::Invoke(_))).collect();
    for &invoke in &invokes {
        cfg::invoke_to_call(f.body, invoke);
        f.count("invokes");
    }
    if !invokes.is_empty() {
        cfg::erase_unreachable_blocks(f.body);
    }
}

/// Whether an exit of the function may become a jump to one that others share.
pub(crate) fn can_merge_exit(f: &Function<'_>, exit: Inst) -> bool {
    f.body.operands(exit).iter().all(|&value| f.legality().can_phi(value)) && bound_call(f.body, exit).is_none()
}

/// Leaves at most one `ret` and one `unreachable`. A `ret` that must follow its call stays.
///
/// ```text
/// a: ret 1; b: ret 2   =>   a: br %exit; b: br %exit; exit: ret (phi [1, %a], [2, %b])
/// ```
pub fn merge_returns(f: &mut Function<'_>) {
    for op in [Op::Ret, Op::Unreachable] {
        let mut exits = terminators(f, op);
        exits.retain(|&exit| can_merge_exit(f, exit));
        if exits.len() < 2 {
            continue;
        }
        let entries: Vec<(Value, Block)> =
            exits.iter().filter_map(|&exit| Some((*f.body.operands(exit).first()?, f.body.block_of(exit)))).collect();
        let common = f.body.insert_block(None);
        let result = entries
            .first()
            .map(|entry| f.body.ty(entry.0))
            .map(|ty| Value::from(cfg::new_phi(f.body, common, ty, entries)));
        f.at(Position::End(common)).inst(op, Type::VOID, Flags::NONE, result.as_slice());
        for exit in exits {
            f.before(exit).br(common);
            f.body.erase(exit);
        }
    }
}

/// Passes every value that leaves its block through a stack slot, and removes the phis. Those next to a `catchswitch`
/// or `callbr`, which leave no place for an access, stay, and so do values that memory would change.
///
/// ```text
/// join: %x = phi [1, %a], [2, %b]   =>   a: store 1, %slot; b: store 2, %slot; join: %x = load %slot
/// ```
pub fn registers_to_memory(f: &mut Function<'_>) {
    let has_room = |f: &Function<'_>, block: Block| {
        f.body.last(block).is_some_and(|last| !matches!(f.body.op(last), Op::CatchSwitch { .. } | Op::CallBr(_)))
    };
    let new_slot = |f: &mut Function<'_>, ty: Type| {
        let entry = f.body.entry();
        let align = f.layout.preferred_align(ty);
        let space = f.layout.alloca_address_space;
        (Value::from(f.at(Position::Start(entry)).alloca(ty, align, space)), Access::plain(align))
    };
    let end_of = |f: &Function<'_>, block: Block| f.body.last(block).expect("a block has a terminator");
    let is_used_invoke = |&inst: &Inst| matches!(f.body.op(inst), Op::Invoke(_)) && f.body.has_uses(inst);
    let invokes: Vec<Inst> = f.body.all_insts().filter(is_used_invoke).collect();
    for invoke in invokes {
        let (from, to) = (f.body.block_of(invoke), f.body.normal_target(invoke).expect("an invoke has a target"));
        cfg::split_edges(f.body, &[from], to);
    }
    for inst in f.body.all_insts().filter(|&inst| survives_memory(f, f.body.ty(inst))).collect::<Vec<_>>() {
        let block = f.body.block_of(inst);
        let ty = f.body.ty(inst);
        let op = f.body.op(inst);
        let is_far = |&used: &Use| f.body.op(f.body.user(used)) == Op::Phi || f.body.use_block(used) != block;
        let uses: Vec<Use> =
            f.body.uses(inst).filter(is_far).filter(|&used| has_room(f, f.body.use_block(used))).collect();
        if uses.is_empty() || matches!(op, Op::Alloca { .. }) || !has_room(f, block) {
            continue;
        }
        let (slot, access) = new_slot(f, ty);
        let mut at_ends = hone_ir::Map::default();
        for used in uses {
            let (user, from) = (f.body.user(used), f.body.use_block(used));
            let load = match f.body.op(user) {
                Op::Phi => *at_ends.entry(from).or_insert_with(|| f.before(end_of(f, from)).load(ty, slot, access)),
                op if op.is_pad() => continue,
                _ => f.before(user).load(ty, slot, access),
            };
            f.body.replace_use(used, load);
        }
        let first = |block: Block| f.body.first_insertion(block).expect("the block has room");
        let after = match f.body.normal_target(inst) {
            Some(next) if op.is_terminator() => first(next),
            _ if op == Op::Phi => first(block),
            _ => Position::After(inst),
        };
        f.at(after).store(inst.into(), slot, access);
    }
    for phi in f.body.all_insts().filter(|&inst| f.body.op(inst) == Op::Phi).collect::<Vec<_>>() {
        let block = f.body.block_of(phi);
        let ty = f.body.ty(phi);
        let entries = f.body.incoming(phi).collect::<Vec<_>>();
        let feeds_phi = f.body.users(phi).any(|user| f.body.op(user) == Op::Phi);
        if survives_memory(f, ty)
            && !feeds_phi
            && has_room(f, block)
            && entries.iter().all(|entry| has_room(f, entry.1))
        {
            let (slot, access) = new_slot(f, ty);
            entries.into_iter().for_each(|(value, from)| _ = f.before(end_of(f, from)).store(value, slot, access));
            let load = f.at(f.body.first_insertion(block).expect("the block has room")).load(ty, slot, access);
            f.body.replace(phi, load);
        }
    }
}

/// Lanes that share a byte would share their poison too.
fn survives_memory(f: &Function<'_>, ty: Type) -> bool {
    let (mut pending, mut seen) = (vec![ty], hone_ir::Set::default());
    while let Some(part) = pending.pop() {
        if part.is_vector() && f.ctx.int_width(part).is_some_and(|width| width % 8 != 0) {
            return false;
        }
        pending.extend(f.ctx.subtypes(part).filter(|&inner| seen.insert(inner)));
    }
    f.ctx.is_sized(ty)
}

/// Names each argument, block and instruction that prints as a number.
pub fn name_values(f: &mut Function<'_>) {
    for value in
        f.body.values().filter(|&it| f.body.name(it).is_empty() && f.body.ty(it) != Type::VOID).collect::<Vec<_>>()
    {
        let stem = if value.as_arg().is_some() {
            "arg"
        } else if value.as_block().is_some() {
            "bb"
        } else {
            "i"
        };
        f.body.set_name(value, stem.as_bytes());
    }
}
