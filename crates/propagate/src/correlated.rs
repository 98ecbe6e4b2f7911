//! `correlated-propagation`: simplifies each instruction by what the branches before it tell of its operands.
//!
//! ```llvm
//!   br (icmp ult i32 %x, 100), %then, ..
//! then:
//!   %q = sdiv i32 %x, 10    =>    %q = zext (udiv i8 (trunc %x), 10)
//! ```
//!
//! Each range holds whenever the instruction runs, unless the value is poison, and then so is the result.

use hone_analysis::Dominators;
use hone_analysis::lvi::{Lattice, LazyValueInfo, MAX_CHAIN};
use hone_analysis::pattern::as_icmp;
use hone_edit::{Function, cfg, require};
use hone_ir::{Block, Const, Inst, Op, SideTable, Use, Value};
use smallvec::SmallVec;

use crate::exits::{chooser, exits, restrict};
use crate::strengthen::{self, replace};

/// How many ways into a block are told apart.
const MAX_PREDECESSORS: usize = 8;
/// How many instructions may lie between one and the select or phi that discards its result.
const MAX_USE_CHAIN: usize = 3;
const MAX_SELECT_USES: usize = 8;

pub fn correlated_propagation(f: &mut Function) {
    let mut lvi = f.lazy_value_info();
    let dominators = lvi.guards.dominators.clone();
    let mut terminators = Vec::new();
    let mut insts = Vec::new();
    // Whether a phi, a select or a test in another block may bear on an instruction.
    let mut is_informed = SideTable::<Inst, bool>::with_len(f.body.row_count());
    for &block in dominators.reverse_post_order() {
        insts.extend(f.body.insts(block));
        for inst in insts.drain(..) {
            if !f.body.is_placed(inst) {
                continue;
            }
            let last = f.body.last(block);
            let informs = |&operand: &Value| {
                operand.as_inst().is_some_and(|source| is_informed[source])
                    || lvi.guards.is_tested_besides(operand, last)
            };
            is_informed[inst] = match f.body.def(inst) {
                (Op::Phi | Op::Select, _) => true,
                (Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::ExtractValue(_), operands) => {
                    operands.iter().any(informs)
                }
                _ => f.body.intrinsic(inst).is_some(),
            };
            match f.body.op(inst) {
                _ if !is_informed[inst] && is_combined(f, inst) => {}
                Op::Phi => phi(f, &mut lvi, &dominators, inst),
                Op::Ret => returned(f, &mut lvi, inst),
                Op::CondBr | Op::Switch => {
                    let known = chooser(f, inst).map_or(Lattice::Anything, |tested| at_join(f, &mut lvi, tested, inst));
                    terminators
                        .extend((!known.is_anything() && !known.is_nothing()).then(|| (inst, exits(f, inst, &known))));
                }
                Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::Select | Op::ExtractValue(_) => {
                    operation(f, &mut lvi, inst)
                }
                Op::Call(_) if f.body.intrinsic(inst).is_some() => operation(f, &mut lvi, inst),
                _ => {}
            }
        }
    }
    let version = f.body.cfg_version();
    terminators.iter().for_each(|(last, exits)| _ = restrict(f, *last, exits));
    if version != f.body.cfg_version() {
        cfg::erase_unreachable_blocks(f.body);
    }
}

/// Whether `instcombine` has already drawn from the ranges of the operands all that this pass would.
#[inline]
fn is_combined(f: &Function, inst: Inst) -> bool {
    let is_plain = match f.body.op(inst) {
        Op::Binary(op) => !op.is_division(),
        op => matches!(op, Op::Cast(_) | Op::ICmp(_)),
    };
    let feeds_choice = || f.body.only_user(inst).is_some_and(|user| matches!(f.body.op(user), Op::Select | Op::Phi));
    is_plain && f.body.touch_since_settled(inst).is_none() && !feeds_choice()
}

/// Dead code is not worth a change.
fn constant(f: &Function, known: &Lattice, value: Value) -> Option<Const> {
    (!known.is_nothing()).then(|| known.constant(f.ctx, f.body.ty(value)))?
}

fn operation(f: &mut Function, lvi: &mut LazyValueInfo, inst: Inst) {
    let (op, value) = (f.body.op(inst), Value::from(inst));
    if f.ctx.int_width(f.body.ty(inst)).is_some() {
        lvi.refresh(inst);
        let mut known = lvi.everywhere(f.view(), value);
        if known.is_anything() && matches!(op, Op::ICmp(_)) {
            known = Lattice::of_outcome(comparison(f, lvi, inst));
        }
        if let Some(constant) = constant(f, &known, value).filter(|_| f.is_removable(inst)) {
            let event = if matches!(op, Op::ICmp(_)) { "comparisons" } else { "constants" };
            return replace(f, inst, constant.into(), event);
        }
    }
    if op == Op::Select {
        return select(f, lvi, inst);
    }
    let Some(inputs) = strengthen::inputs(f, inst) else { return };
    let first = at_use(f, lvi, inputs[0], inst);
    let second = if inputs[1] == inputs[0] { first.clone() } else { at_use(f, lvi, inputs[1], inst) };
    let Some(both) = strengthen::ranges(f, inputs, [first, second]) else { return };
    strengthen::strengthen(f, inst, &both);
    if f.body.is_placed(inst) && matches!(op, Op::Binary(op) if op.is_division()) {
        strengthen::shrink_division(f, inst, &both);
    }
}

/// What holds of an operand whenever the result of `inst` matters.
fn at_use(f: &Function, lvi: &mut LazyValueInfo, value: Value, inst: Inst) -> Lattice {
    let mut known = lvi.at(f.view(), value, inst);
    let mut current = inst;
    for _ in 0..MAX_USE_CHAIN {
        let is_lanewise = match f.body.op(current) {
            Op::Binary(op) => {
                !op.is_division()
                    || f.body.operand(current, 1).is_const() && f.legality().can_speculate(current, current)
            }
            Op::Cast(_) => !f.body.ty(value).is_vector(),
            Op::ICmp(_) | Op::Select => true,
            // An attribute may make poison undefined behaviour.
            Op::Call(_) => {
                strengthen::inputs(f, current).is_some() && f.body.call_attrs(current) == hone_ir::AttrList::EMPTY
            }
            _ => false,
        };
        let goes_on = is_lanewise && !value.is_const() && f.body.has_one_use(current);
        let Some(used) = f.body.uses(current).next().filter(|_| goes_on) else { break };
        current = f.body.user(used);
        match (f.body.op(current), f.body.operand_index(used)) {
            (Op::Phi, _) if lvi.guards.is_tested(value) => {
                return known.meet(lvi.on_edge(f.view(), value, f.body.use_block(used), f.body.block_of(current)));
            }
            (Op::Select, arm @ 1..) => {
                known = known.meet(lvi.when_selected(f.view(), value, f.body.operand(current, 0), arm == 1, current));
            }
            _ => {}
        }
    }
    known
}

fn comparison(f: &Function, lvi: &mut LazyValueInfo, compare: Inst) -> Option<bool> {
    let (predicate, a, b) = as_icmp(f.body, compare.into())?;
    if f.body.ty(a).is_vector() {
        return None;
    }
    // The ranges of the operands were tried already, but not what tests of their own operands add.
    let is_derived = |value: Value| f.body.operands(value).iter().take(2).any(|&operand| lvi.guards.is_tested(operand));
    let by_ranges = (is_derived(a) || is_derived(b))
        .then(|| lvi.at(f.view(), a, compare).compare(predicate, &lvi.at(f.view(), b, compare), f.module, f.body.ty(a)))
        .flatten();
    by_ranges
        .or_else(|| lvi.related_at(f.view(), (predicate, a, b), compare))
        .or_else(|| on_every_path(f, lvi, compare.into(), a, f.body.block_of(compare))?.outcome(f.ctx))
}

fn at_join(f: &Function, lvi: &mut LazyValueInfo, value: Value, at: Inst) -> Lattice {
    let known = lvi.at(f.view(), value, at);
    let is_open = !known.is_constant() && f.body.op(at) == Op::Switch;
    let by_paths = if is_open { on_every_path(f, lvi, value, value, f.body.block_of(at)) } else { None };
    known.meet(by_paths.unwrap_or(Lattice::Anything))
}

/// Joins what holds of `value` on each way through the nearest join above `block`, if they may differ in `subject`.
fn on_every_path(f: &Function, lvi: &mut LazyValueInfo, value: Value, subject: Value, block: Block) -> Option<Lattice> {
    if f.body.op(subject) != Op::Phi && !lvi.guards.is_tested_besides(subject, f.body.terminator(block)) {
        return None;
    }
    let mut path = SmallVec::<[Block; 8]>::from_slice(&[block]);
    while let Some(from) = f.body.unique_predecessor(path[path.len() - 1]) {
        require(path.len() < MAX_CHAIN)?;
        path.push(from);
    }
    let sources: cfg::Blocks = f.body.predecessors(path[path.len() - 1]).take(MAX_PREDECESSORS + 1).collect();
    require((1..=MAX_PREDECESSORS).contains(&sources.len()))?;
    sources.into_iter().try_fold(Lattice::Nothing, |all, from| {
        path.push(from);
        let all = all.join(&lvi.along(f.view(), value, &path), f.module, f.body.ty(value));
        path.pop();
        (!all.is_anything()).then_some(all)
    })
}

fn select(f: &mut Function, lvi: &mut LazyValueInfo, select: Inst) {
    let condition = f.body.operand(select, 0);
    let is_tested = |value: &Value| lvi.guards.is_tested(*value);
    if !is_tested(&condition) && !f.body.operands(condition).iter().any(is_tested) && !condition.is_const() {
        return;
    }
    for used in f.body.uses(select).take(MAX_SELECT_USES).collect::<SmallVec<[Use; 8]>>() {
        let user = f.body.user(used);
        let known = match f.body.op(user) {
            Op::Phi => lvi.on_edge(f.view(), condition, f.body.use_block(used), f.body.block_of(user)),
            _ => lvi.at(f.view(), condition, user),
        };
        if let Some(outcome) = known.outcome(f.ctx) {
            let arm = f.body.operand(select, if outcome { 1 } else { 2 });
            match f.body.op(user) {
                Op::Phi => cfg::set_incoming(f.body, user, f.body.use_block(used), arm),
                _ => f.body.replace_use(used, arm),
            }
            f.count("selects");
        }
    }
    if f.is_dead(select) {
        f.erase(select);
    }
}

fn phi(f: &mut Function, lvi: &mut LazyValueInfo, dominators: &Dominators, phi: Inst) {
    let (block, ty) = (f.body.block_of(phi), f.body.ty(phi));
    if !ty.is_int() && !ty.is_pointer() {
        return;
    }
    if let Some(common) = common_input(f, lvi, dominators, phi) {
        return replace(f, phi, common, "phis");
    }
    for index in 0..f.body.operands(phi).len() {
        let (input, from) = (f.body.operand(phi, index), f.body.incoming_blocks(phi)[index]);
        if lvi.guards.is_tested(input)
            && dominators.is_reachable(from)
            && let Some(new) = input_on_edge(f, lvi, input, from, block)
        {
            cfg::set_incoming(f.body, phi, from, new);
            f.count("phi inputs");
        }
    }
    let known = if ty.is_int() { lvi.everywhere(f.view(), phi.into()) } else { Lattice::Anything };
    if let Some(constant) = constant(f, &known, phi.into()) {
        replace(f, phi, constant.into(), "phis");
    }
}

fn input_on_edge(f: &Function, lvi: &mut LazyValueInfo, input: Value, from: Block, to: Block) -> Option<Value> {
    let known = lvi.on_edge(f.view(), input, from, to);
    constant(f, &known, input).map(Value::from).or_else(|| {
        // A select that cannot be its constant arm is its other arm.
        let [_, a, b] = f.body.matches(input, Op::Select)?;
        let is_excluded = |arm: Value| {
            let arm = arm.as_const().map(|arm| Lattice::of_constant(f.ctx, arm));
            arm.and_then(|arm| known.compare(hone_ir::IntPredicate::Ne, &arm, f.module, f.body.ty(input))) == Some(true)
        };
        if is_excluded(a) { Some(b) } else { is_excluded(b).then_some(a) }
    })
}

/// The one input that is no constant, if it equals the constants on their edges.
fn common_input(f: &Function, lvi: &mut LazyValueInfo, dominators: &Dominators, phi: Inst) -> Option<Value> {
    let block = f.body.block_of(phi);
    let mut variables = f.body.operands(phi).iter().copied().filter(|input| !input.is_const());
    let common = variables.next().filter(|&first| variables.all(|other| other == first))?;
    require(lvi.guards.is_tested(common) && dominators.available_in(f.body, common, block))?;
    let mut constants = f.body.incoming(phi).filter(|entry| entry.0 != common);
    let agrees = constants.all(|(input, from)| {
        let last = f.body.terminator(from).expect("a block has a terminator");
        constant(f, &lvi.on_edge(f.view(), common, from, block), common) == input.as_const()
            && (decides_by(f, last, common) || f.facts_at(last).is_not_poison(common))
    });
    agrees.then_some(common)
}

/// Whether a terminator has undefined behaviour if the value is poison.
fn decides_by(f: &Function, last: Inst, value: Value) -> bool {
    chooser(f, last).is_some_and(|tested| tested == value || f.facts().implies_poison(value, tested))
}

fn returned(f: &mut Function, lvi: &mut LazyValueInfo, ret: Inst) {
    let Some([value]) = f.body.matches(ret, Op::Ret) else { return };
    let is_bound = f.body.is_must_tail(value);
    if !is_bound
        && !value.is_const()
        && let Some(constant) = constant(f, &lvi.at(f.view(), value, ret), value)
    {
        f.body.replace_operand(ret, 0, constant);
        f.count("results");
    }
}
