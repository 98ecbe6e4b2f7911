//! Makes branches where they beat straight code, and suits switches to the target.
//!
//! ```llvm
//! %q = fdiv %x, %y
//! %r = select %c, %q, %z    =>    if freeze %c { %q = fdiv %x, %y }; %r = phi [%q, ..], [%z, ..]
//! ```
//!
//! A branch on poison is undefined where a select of it is not, so the condition is frozen.

use hone_edit::{Function, Keep, Limit, cfg, require};
use hone_ir::{
    AttrKind, BinaryOp, Block, CastOp, Flags, Inst, IntPredicate, Intrinsic, Map, MdKind, Op, Position, Type, Value,
};
use hone_target::Target;
use smallvec::SmallVec;

use crate::compares;

/// Past this many edges, the phis after a switch keep their constants.
const MAX_CASES: usize = 512;
/// How many instructions a new branch may move to another block, so that many in one block take linear time.
const MAX_MOVED: usize = 1024;

/// Whether an instruction and those after it may move to a new block. Some must stay in the entry or a loop's header.
fn can_branch_before(f: &Function, first: Inst) -> bool {
    use Intrinsic::{ConvergenceEntry, ConvergenceLoop, Localescape};
    let is_pinned = |inst| matches!(f.body.intrinsic(inst), Some(Localescape | ConvergenceEntry | ConvergenceLoop));
    let mut moved = std::iter::successors(Some(first), |&inst| f.body.next(inst));
    !moved.by_ref().take(MAX_MOVED).any(is_pinned) && f.within(Limit::MovedInstructions, moved.next().is_none())
}

/// An arm that is slow to compute, and that only this select needs.
fn costly_arm(f: &Function, select: Inst, index: usize) -> Option<Inst> {
    let arm = f.body.operand(select, index).as_inst().filter(|&arm| f.body.has_one_use(arm))?;
    let is_slow = match f.body.op(arm) {
        Op::Binary(op) => {
            matches!(op, BinaryOp::FDiv | BinaryOp::FRem) || op.is_division() && !f.body.operand(arm, 1).is_const()
        }
        _ => f.body.intrinsic(arm) == Some(Intrinsic::Sqrt),
    };
    (is_slow && f.body.block_of(arm) == f.body.block_of(select) && f.legality().can_sink(arm, f.body.block_of(select)))
        .then_some(arm)
}

/// Turns a select, with those that follow it on the same condition, into a branch.
pub fn from_select(f: &mut Function, target: &Target, first: Inst) -> Option<()> {
    let condition = f.body.operand(first, 0);
    require(target.prefers_predictable_branches && f.body.ty(condition) == Type::I1 && !condition.is_const())?;
    require(!f.wants_small_code() && f.body.metadata(first, MdKind::UNPREDICTABLE).is_none())?;
    let is_tested_once = matches!(f.body.op(condition), Op::ICmp(_) | Op::FCmp(_)) && f.body.has_one_use(condition);
    let saves_work = is_tested_once && (1..3).any(|arm| costly_arm(f, first, arm).is_some());
    require(saves_work || f.predictable_outcome(first).is_some())?;
    require(can_branch_before(f, first))?;

    let is_alike = |&inst: &Inst| f.body.op(inst) == Op::Select && f.body.operand(inst, 0) == condition;
    let selects: SmallVec<[Inst; 4]> =
        std::iter::successors(Some(first), |&inst| f.body.next(inst)).take_while(is_alike).collect();
    require(selects.iter().all(|&select| f.legality().can_phi(select)))?;
    let costly = [1, 2].map(|arm| selects.iter().filter_map(|&select| costly_arm(f, select, arm)).collect::<Vec<_>>());
    let (head, frozen) = (f.body.block_of(first), f.before(first).freeze(condition));
    let join = cfg::split_before(f.body, first);
    let sides = [0, 1].map(|side| {
        // One side needs a block even if it is empty, for the phi to tell them apart.
        let has_block = !costly[side].is_empty() || side == 1 && costly[0].is_empty();
        has_block.then(|| side_block(f, join, &costly[side]))
    });
    let targets = sides.map(|side| Value::from(side.unwrap_or(join)));
    let branch = cfg::set_terminator(f.body, head, Op::CondBr, &[frozen, targets[0], targets[1]]);
    f.body.set_metadata(branch, MdKind::PROF, f.body.metadata(first, MdKind::PROF));
    for select in selects {
        let entries = [0, 1].map(|side| {
            let (arm, from) = (f.body.operand(select, side + 1), sides[side].unwrap_or(head));
            let earlier = arm.as_inst().filter(|&earlier| f.body.block_of(earlier) == join);
            (earlier.map_or(arm, |phi| cfg::incoming(f.body, phi, from)), from)
        });
        let phi = cfg::new_phi(f.body, join, f.body.ty(select), entries);
        f.body.set_location(phi, f.body.location(select));
        f.body.replace(select, phi);
        f.count("selects made branches");
    }
    compares::freeze_operand(f, frozen.as_inst()?);
    Some(())
}

fn side_block(f: &mut Function, join: Block, insts: &[Inst]) -> Block {
    let side = f.body.insert_block(Some(join));
    insts.iter().for_each(|&inst| f.sink(inst, Position::End(side), Keep::SAME_RUNS));
    cfg::append_jump(f.body, side, join);
    side
}

/// Branches around a `ctlz` or `cttz` of zero.
pub fn guard_count(f: &mut Function, target: &Target, count: Inst) -> Option<()> {
    let (&[mut value, Value::FALSE], ty) = (f.body.call_args(count), f.body.ty(count)) else { return None };
    let width =
        ty.int_width().filter(|&width| target.register_width(width).is_some() || f.layout.is_legal_int(width))?;
    require(!target.counts_zeros_of_zero && !f.wants_small_code() && !f.facts_at(count).is_non_zero(value))?;
    require(can_branch_before(f, count) && f.legality().can_sink(count, f.body.block_of(count)))?;
    if !f.facts_at(count).is_well_defined(value) {
        value = f.before(count).freeze(value);
    }
    let (head, zero) = (f.body.block_of(count), f.ctx.zero(ty));
    let is_zero = f.before(count).icmp(IntPredicate::Eq, value, zero);
    let join = cfg::split_before(f.body, count);
    let side = side_block(f, join, &[count]);
    cfg::set_terminator(f.body, head, Op::CondBr, &[is_zero, join.into(), side.into()]);
    let phi = cfg::new_phi(f.body, join, ty, [(f.ctx.uint(ty, width.into()).into(), head)]);
    f.body.replace_all_uses(count, phi);
    f.body.add_incoming(phi, count, side);
    f.change_operand(count, 0, value, Keep::SAME_RESULT);
    f.change_operand(count, 1, Value::TRUE, Keep::SAME_RESULT);
    f.count("counts guarded");
    Some(())
}

pub fn prepare_switch(f: &mut Function, target: &Target, switch: Inst) -> Option<()> {
    require(!f.body.operand(switch, 0).is_const())?;
    widen(f, target, switch);
    reuse_operand(f, target, switch)
}

/// Extends the operand once, in place of at each comparison.
fn widen(f: &mut Function, target: &Target, switch: Inst) -> Option<()> {
    let tested = f.body.operand(switch, 0);
    let old = f.body.ty(tested).int_width().filter(|_| target.natural_width > 1)?;
    let width = target.register_width(old.max(target.natural_width)).filter(|&width| width > old)?;
    // The caller has extended such an argument already.
    let signed = tested.as_arg().is_some_and(|index| f.ctx.param_attrs(f.header.attrs(), index).has(AttrKind::SExt));
    let wide = f.before(switch).resize(tested, Type::int(width), signed);
    f.change_operand(switch, 0, wide, Keep::SAME_RUNS);
    for index in (2..f.body.operands(switch).len()).step_by(2) {
        let case = f.ctx.as_int(f.body.operand(switch, index)).expect("a case is an integer");
        f.change_operand(switch, index, f.ctx.scalar_int(&case.resize(width, signed)), Keep::SAME_RUNS);
    }
    f.count("switches widened");
    crate::extensions::hoist(f, target, wide.as_inst()?)
}

/// A phi that takes the constant of a case can take the operand, which is in a register.
fn reuse_operand(f: &mut Function, target: &Target, switch: Inst) -> Option<()> {
    let (tested, block) = (f.body.operand(switch, 0), f.body.block_of(switch));
    require(f.within(Limit::Edges, f.body.switch_cases(switch).len() <= MAX_CASES))?;
    let mut edges = Map::<Block, u32>::default();
    f.body.successors(block).for_each(|to| *edges.entry(to).or_default() += 1);
    for (case, to) in f.body.switch_cases(switch).filter(|case| edges[&case.1] == 1).collect::<Vec<_>>() {
        let case = f.ctx.as_int(case)?;
        for phi in cfg::phis_of(f.body, to) {
            let (ty, index) = (f.body.ty(phi), f.body.incoming_index(phi, block, 0)?);
            let is_free = |&width: &u32| width == case.width() || target.is_free_zero_extension(case.width(), width);
            if ty
                .int_width()
                .filter(is_free)
                .is_some_and(|width| f.ctx.as_int(f.body.operand(phi, index)) == Some(case.zext_or_trunc(width)))
            {
                let same = f.before(switch).cast(CastOp::ZExt, Flags::NONE, tested, ty);
                f.body.replace_operand(phi, index, same);
                f.count("case constants reused");
            }
        }
    }
    Some(())
}
