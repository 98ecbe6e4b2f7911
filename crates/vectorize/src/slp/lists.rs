//! Trees from vectors that are built lane by lane, and from alike values that go on as scalars: phis, the members of an
//! aggregate, and the two operands of one instruction.
//!
//! ```text
//! <a[0] + b[0], a[1] + b[1]>         =>   a[0..2] + b[0..2]
//! a[0] * b[0] - a[1] * b[1]          =>   %v = a[0..2] * b[0..2];  %v[0] - %v[1]
//! ```

use hone_edit::{Function, require};
use hone_ir::{Block, Body, Inst, Op, Value};

use super::bundles::kind;
use super::emit::sweep;
use super::tree::{Kind, Mask, Tree};
use super::{Bundle, Context, MAX_BUNDLE, try_windows};
use crate::operation::{Opcode, is_lane};

/// How many phis of a block, and how many entries of each, are looked at.
const MAX_PHIS: usize = 32;

/// Whether no further insert takes over the result of this one.
pub fn ends_chain(body: &Body, insert: Inst) -> bool {
    let continues = |user: Inst| {
        matches!(body.op(user), Op::InsertElement | Op::InsertValue(_))
            && body.operand(user, 0) == insert
            && body.block_of(user) == body.block_of(insert)
    };
    !body.only_user(insert).is_some_and(continues)
}

/// The inserts that lead to one, the last first.
fn chain(body: &Body, last: Inst) -> impl Iterator<Item = Inst> + '_ {
    let earlier = move |&insert: &Inst| {
        let earlier = body.operand(insert, 0).as_inst()?;
        let is_insert = matches!(body.op(earlier), Op::InsertElement | Op::InsertValue(_));
        (is_insert && !ends_chain(body, earlier)).then_some(earlier)
    };
    std::iter::successors(Some(last), earlier).take(MAX_BUNDLE)
}

/// Whether a value is the result of arithmetic that a vector could do.
fn work_kind(body: &Body, value: Value) -> Option<Opcode> {
    let is_work = |opcode: &Opcode| matches!(opcode, Opcode::Intrinsic(_) | Opcode::Plain(Op::Binary(_) | Op::Select));
    kind(body, value).filter(|opcode| is_work(opcode) && is_lane(body.ty(value)))
}

/// Two operands that are used nowhere else. Integers seldom win back the extracts, so only floats are tried.
pub fn alike_operands(body: &Body, inst: Inst) -> Option<[Value; 2]> {
    let &[a, b, ..] = body.operands(inst) else { return None };
    require(body.ty(a).is_float() && a != b)?;
    let are_alike = work_kind(body, a)? == work_kind(body, b)? && body.ty(a) == body.ty(b);
    (are_alike && body.has_one_use(a) && body.has_one_use(b)).then_some([a, b])
}

/// The sets of phis of one type that get alike arithmetic from one predecessor.
pub fn alike_phis(body: &Body, block: Block) -> Vec<Bundle> {
    if body.phis(block).nth(1).is_none() {
        return Vec::new();
    }
    let mut sets = Vec::<(_, Bundle)>::new();
    for phi in body.phis(block).take(MAX_PHIS) {
        // A counter is needed as a scalar.
        let is_step = |value: Value| {
            body.ty(value).is_int() && body.operands(value).get(1).is_some_and(|second| second.is_const())
        };
        let key = |(value, from): (Value, Block)| {
            let kind = work_kind(body, value)?;
            require(!is_step(value))?;
            Some((body.ty(phi), from, kind))
        };
        let Some(key) = body.incoming(phi).take(MAX_PHIS).find_map(key) else { continue };
        match sets.iter_mut().find(|set| set.0 == key) {
            Some(set) => set.1.push(phi.into()),
            None => sets.push((key, Bundle::from_elem(phi.into(), 1))),
        }
    }
    sets.into_iter().map(|set| set.1).filter(|phis| phis.len() > 1).collect()
}

pub fn vectorize_root(f: &mut Function<'_>, context: &Context, root: Inst) {
    let body = &*f.body;
    let mut scalars: Bundle = match body.op(root) {
        Op::InsertElement | Op::InsertValue(_) => chain(body, root).map(|insert| body.operand(insert, 1)).collect(),
        _ => alike_operands(body, root).into_iter().flatten().rev().collect(),
    };
    scalars.reverse();
    if body.op(root) != Op::InsertElement || built_vector(f, context, root).is_none() {
        vectorize(f, context, &scalars);
    }
}

/// The users of the scalars get lanes of their vector.
pub fn vectorize(f: &mut Function<'_>, context: &Context, scalars: &[Value]) {
    let is_there = |f: &Function<'_>, scalar: &Value| scalar.as_inst().is_some_and(|inst| f.body.is_placed(inst));
    let Some(ty) = scalars.first().filter(|first| is_there(f, first)).map(|&first| f.body.ty(first)) else { return };
    let mut attempt = |scalars: &[Value]| {
        require(scalars.iter().all(|scalar| is_there(f, scalar) && f.body.ty(*scalar) == ty))?;
        let block = f.body.block_of(scalars[0].as_inst()?);
        let at = f.body.terminator(block)?;
        require(scalars.iter().all(|&scalar| context.dominators.available_at(f.body, scalar, at)))?;
        let mut tree = Tree::new(f, context, &[], block);
        let root = tree.grow(scalars, at, 0);
        require(matches!(tree.nodes[root].kind, Kind::Apply(_) | Kind::Phi))?;
        let plan = tree.into_plan(root, 0)?;
        let mut garbage = Vec::new();
        plan.emit(f, context, &mut garbage);
        sweep(f, garbage);
        Some(())
    };
    try_windows(scalars.len(), context.full_lanes(ty), |window| attempt(&scalars[window]).is_some());
}

/// A chain of `insertelement`s at constant indices becomes the vector of its scalars.
fn built_vector(f: &mut Function<'_>, context: &Context, last: Inst) -> Option<()> {
    let (body, ctx) = (&*f.body, f.ctx);
    let ty = body.ty(last);
    let inserts = Vec::from_iter(chain(body, last));
    let lanes = ctx.fixed_lanes(ty).filter(|&lanes| (2..=MAX_BUNDLE).contains(&(lanes as usize)))?;
    let mut slots = vec![None; lanes as usize];
    for &insert in &inserts {
        // The last insert into a lane counts, which comes first here.
        let lane = ctx.as_u64(body.operand(insert, 2))?;
        slots.get_mut(lane as usize)?.get_or_insert(body.operand(insert, 1));
    }
    let scalars: Bundle = slots.iter().map(|slot| slot.unwrap_or(ctx.poison(ctx.scalar(ty)).into())).collect();
    let base = body.operand(inserts[inserts.len() - 1], 0);
    let count = slots.iter().flatten().count() as u32;
    let keeps_base = count < lanes && !ctx.is_poison(base);
    let gain = (context.prices.build(ctx.scalar(ty), lanes) * count).div_ceil(lanes) as i32 - i32::from(keeps_base);
    let mut tree = Tree::new(f, context, &inserts, body.block_of(last));
    let root = tree.grow(&scalars, last, 0);
    require(!matches!(tree.nodes[root].kind, Kind::Gather))?;
    let plan = tree.into_plan(root, gain)?;
    let mut garbage = Vec::new();
    let mut vector = plan.emit(f, context, &mut garbage);

    if keeps_base {
        let blend: Mask =
            (0..).zip(&slots).map(|(lane, slot)| Some(if slot.is_some() { lanes + lane } else { lane })).collect();
        vector = f.before(last).shuffle(base, vector, ctx.shuffle_mask(&blend));
    }
    f.body.replace_all_uses(last, vector);
    garbage.push(last.into());
    sweep(f, garbage);
    Some(())
}
