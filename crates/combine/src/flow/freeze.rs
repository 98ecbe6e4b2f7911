//! Moves `freeze` towards the values that may be poison, where it hinders other folds least.

use hone_edit::{Function, Keep, cfg, require};
use hone_ir::{BinaryOp, Body, Const, Inst, Op, Position, Type, Value};
use smallvec::SmallVec;

/// The most instructions in a cycle through a phi.
const MAX_CYCLE: usize = 16;

pub(crate) fn combine(f: &mut Function, freeze: Inst) -> Option<Value> {
    let value = f.body.operand(freeze, 0);
    if let Some(constant) = value.as_const() {
        return pick_constant(f, freeze, constant).map(Value::from);
    }
    let pushed = value.as_inst().and_then(|inst| match f.body.op(inst) {
        Op::Phi => push_into_cycle(f, inst),
        _ => push_into_operand(f, inst),
    });
    pushed.map(|()| value).or_else(|| share(f, freeze, value))
}

/// Any fixed value will do for what is undefined, so this picks one that folds the users.
///
/// ```llvm
/// or %x, (freeze undef)  =>  or %x, -1
/// ```
fn pick_constant(f: &Function, freeze: Inst, constant: Const) -> Option<Const> {
    let (ctx, ty) = (f.ctx, f.body.ty(freeze));
    require(!f.body.users(freeze).any(|user| matches!(f.body.op(user), Op::ShuffleVector(_))))?;
    let wants_ones = |user: Inst| match f.body.def(user) {
        (Op::Binary(BinaryOp::Or), _) => true,
        (Op::Select, &[condition, if_true, _]) => condition == freeze && if_true.is_const(),
        _ => false,
    };
    let filler = |ty: Type| if f.body.users(freeze).all(wants_ones) { ctx.all_ones(ty) } else { ctx.zero(ty) };
    let other_arm = |user: Inst| {
        let [condition, a, b] = f.body.matches(user, Op::Select)?;
        let other = (if a == freeze { b } else { a }).as_const()?;
        (condition != freeze && f.folder().is_well_defined(other)).then_some(other)
    };
    if let Some(other) = f.body.only_user(freeze).and_then(other_arm).filter(|_| ctx.is_undef_or_poison(constant)) {
        return Some(other);
    }
    if ctx.is_undef_or_poison(constant) {
        return (!ty.is_target() && ty != Type::X86_AMX).then(|| filler(ty));
    }
    let lanes: Vec<Const> =
        (0..ctx.fixed_lanes(ty)?).map(|lane| ctx.member(constant, lane.into())).collect::<Option<_>>()?;
    // A copy of another lane may make it a splat.
    let spare = lanes.iter().copied().find(|&lane| !ctx.is_undef_or_poison(lane)).unwrap_or(filler(ctx.scalar(ty)));
    let lanes: Vec<Const> = lanes.iter().map(|&lane| if ctx.is_undef_or_poison(lane) { spare } else { lane }).collect();
    Some(ctx.vector(&lanes)).filter(|&vector| f.folder().is_well_defined(vector))
}

/// Whether the instruction, without its flags, is well defined whenever its operands are.
fn passes_poison_only(f: &Function, inst: Inst) -> bool {
    let is_pure =
        f.body.intrinsic(inst).is_some() || f.body.call_site(inst).is_none() && f.body.op(inst).access().is_none();
    is_pure && !f.facts().can_create_poison(inst, false)
}

/// Freezes the one suspect operand instead. Without its flags, the instruction then gives no poison.
///
/// ```llvm
/// freeze (add nsw %x, 1)  =>  add (freeze %x), 1
/// ```
fn push_into_operand(f: &mut Function, inst: Inst) -> Option<()> {
    require(f.body.has_one_use(inst) && passes_poison_only(f, inst))?;
    let is_data = |operand: Value| f.body.ty(operand) != Type::METADATA && Some(operand) != f.body.callee(inst);
    let is_suspect = |&operand: &Value| is_data(operand) && !f.facts().is_well_defined(operand);
    let mut suspects: SmallVec<[Value; 3]> = f.body.operands(inst).iter().copied().filter(is_suspect).collect();
    suspects.dedup();
    require(suspects.len() <= 1 && suspects.iter().all(|suspect| !suspect.is_const()))?;
    f.drop_poison_promises(inst);
    for suspect in suspects {
        let frozen = f.before(inst).freeze(suspect);
        for index in 0..f.body.operands(inst).len() {
            if f.body.operand(inst, index) == suspect {
                f.body.replace_operand(inst, index, frozen);
            }
        }
    }
    Some(())
}

/// Freezes the one suspect value that enters a phi, if nothing on the way around the loop can make poison.
///
/// ```llvm
/// %i = phi [%x, %entry], [(add nsw %i, 1), %loop]  =>  %i = phi [(freeze %x), %entry], [(add %i, 1), %loop]
/// freeze %i                                        =>  %i
/// ```
fn push_into_cycle(f: &mut Function, phi: Inst) -> Option<()> {
    let (dominators, block) = (f.cached_dominators()?, f.body.block_of(phi));
    let mut pending = SmallVec::<[Value; 8]>::new();
    let mut start = None;
    for (value, from) in f.body.incoming(phi) {
        if dominators.dominates(block, from) {
            pending.push(value);
        } else if !f.facts().is_well_defined(value) {
            require(start.replace((value, from)).is_none())?;
        }
    }
    require(!pending.is_empty() || f.body.has_one_use(phi))?;
    let mut cycle = SmallVec::<[Inst; 8]>::from_slice(&[phi]);
    while let Some(value) = pending.pop() {
        if !cycle.iter().any(|&inst| value == inst) && !f.facts().is_well_defined(value) {
            let inst = value.as_inst()?;
            require(cycle.len() < MAX_CYCLE && f.body.call_site(inst).is_none() && passes_poison_only(f, inst))?;
            cycle.push(inst);
            pending.extend_from_slice(f.body.operands(inst));
        }
    }
    if let Some((value, from)) = start {
        let end = f.body.terminator(from).filter(|&end| value != end && !f.body.op(end).is_pad())?;
        let frozen = f.before(end).freeze(value);
        cfg::set_incoming(f.body, phi, from, frozen);
    }
    cycle.into_iter().for_each(|inst| f.drop_poison_promises(inst));
    Some(())
}

/// Lets the other users of a value have it frozen too, so that they are seen to have the same.
///
/// ```llvm
/// %a = add %x, 1      %f = freeze %x
/// %f = freeze %x  =>  %a = add %f, 1
/// ```
fn share(f: &mut Function, freeze: Inst, value: Value) -> Option<Value> {
    require(!f.body.has_one_use(value))?;
    let position = match value.as_inst() {
        None => {
            Position::Before(f.body.insts(f.body.entry()).find(|&inst| !matches!(f.body.op(inst), Op::Alloca { .. }))?)
        }
        Some(inst) if f.body.op(inst) == Op::Phi => f.body.first_insertion(f.body.block_of(inst))?,
        Some(inst) if f.body.op(inst).is_terminator() => return None,
        Some(inst) => Position::After(inst),
    };
    // Allocas and pads may come before the place of the freeze.
    let can_change = |body: &Body, user: Inst| {
        user != freeze && !matches!(body.op(user), Op::Alloca { .. }) && !body.op(user).is_pad()
    };
    require(f.body.users(value).any(|user| can_change(f.body, user)) && f.legality().can_phi(value))?;
    f.hoist(freeze, position, Keep::SAME_RESULT);
    f.body.replace_uses_if(value, freeze.into(), |body, used| can_change(body, body.user(used)));
    Some(freeze.into())
}
