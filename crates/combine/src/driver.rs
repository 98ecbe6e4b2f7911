//! The two passes: a sweep over the reachable code, in which each change queues what it touched.

use std::cell::Cell;

use hone_edit::{Function, Limit, Parameter, Parameters, Run};
use hone_ir::{Block, Body, Inst, Intrinsic, Op, SideTable, Touch, Type, Value};
use hone_simplify::kinds::{Traits, USED_ELSEWHERE};
use hone_simplify::steps::{FoldsByKind, Step, Steps};
use hone_simplify::{Expr, Probe, RuleSet, Simplifier};

use crate::folds::{self, CANONICAL_ADDRESS, INVERTS_PREDICATE, SINK};
use crate::memory::address;

/// The rewrites that one sweep may make for each instruction, which stops folds that undo each other.
const FUEL_PER_INSTRUCTION: usize = 50;
/// A chain of instructions may follow its last one down a chain of blocks, in quadratically many moves.
const BASE_SINKS: usize = 2048;
const SINKS_PER_INSTRUCTION: usize = 2;
/// A touched instruction with more users than this does not queue them, which keeps the pass linear.
const FEW_USERS: usize = 4;
const FEW_OPERANDS: usize = 64;
/// The most sweeps that are made because a branch became constant.
const MAX_RESTARTS: u32 = 4;

/// The parameters of `instcombine`.
#[derive(Clone, Copy)]
pub struct Options {
    /// The most sweeps. One reaches a fixpoint on nearly all code.
    pub max_iterations: u32,
    /// Makes it an error if one more sweep would change something.
    pub verify_fixpoint: bool,
    /// Starts only from what has changed since an earlier run, and from its users.
    pub incremental: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options { max_iterations: 1, verify_fixpoint: false, incremental: false }
    }
}

pub const PARAMETERS: Parameters<Options> = Parameters {
    defaults: Options::default,
    list: &[
        Parameter::Word("no-verify-fixpoint", |options| options.verify_fixpoint = false),
        Parameter::Word("verify-fixpoint", |options| options.verify_fixpoint = true),
        Parameter::Number("max-iterations", |options| &mut options.max_iterations),
        Parameter::Word("incremental", |options| options.incremental = true),
    ],
    build: |options| Run::Function(Box::new(move |f| instcombine(f, &options))),
};

/// Replaces each instruction whose value exists already.
pub fn instsimplify(f: &mut Function<'_>) {
    Sweep::new(f, false).run(f);
}

/// The function is valid even after an error, which names a fold that would not stop.
pub fn instcombine(f: &mut Function<'_>, options: &Options) -> Result<(), String> {
    crate::memory::scopes::erase_idle_declarations(f);
    for iteration in 0..options.max_iterations.saturating_add(options.verify_fixpoint.into()) {
        let mut sweep = Sweep::new(f, true);
        sweep.is_incremental = options.incremental;
        sweep.run(f);
        match (sweep.endless_rule, sweep.last_fired) {
            (Some(name), _) => return Err(format!("the rule `{name}` applies without end: another may be undoing it")),
            (_, Some(name)) if iteration == options.max_iterations => {
                return Err(format!("instcombine did not reach a fixpoint: `{name}` still applies"));
            }
            (_, Some(_)) => {}
            (_, None) => break,
        }
    }
    Ok(())
}

/// The lists and tables of a sweep. A worker keeps their memory for its next.
#[derive(Default)]
struct Work {
    /// The next instruction is the last.
    stack: Vec<Inst>,
    /// These wait for the stack to empty, since looking at one costs as much as it has users or operands.
    postponed: Vec<Inst>,
    released: Vec<Inst>,
    queued: SideTable<Inst, bool>,
    /// Folds never see other blocks' instructions, which may use themselves.
    live: SideTable<Block, bool>,
}

thread_local! {
    static SPARE: Cell<Work> = Cell::default();
}

struct Sweep<'o> {
    rules: &'o RuleSet,
    folds: &'o FoldsByKind,
    /// Whether this is `instcombine`.
    combines: bool,
    is_incremental: bool,
    work: Work,
    /// An edge has died since the sweep began.
    is_stale: bool,
    sinks_left: usize,
    last_fired: Option<&'o str>,
    /// The fold that was still firing when the fuel ran out, if that is an error.
    endless_rule: Option<&'o str>,
}

/// A fold or a rule that has applied.
struct Fired<'o> {
    name: &'o str,
    /// Of a fold in code that comes after the rules.
    step: Option<usize>,
    value: Value,
}

/// The one successor that a branch on a constant takes, or `Some(None)` for a branch on undef, which takes none.
#[inline(always)]
fn taken_edge(f: &Function<'_>, terminator: Inst) -> Option<Option<Block>> {
    let is_branch = matches!(f.body.op(terminator), Op::CondBr | Op::Switch);
    (is_branch && f.body.operand(terminator, 0).is_const()).then(|| edge_of_constant(f, terminator))?
}

fn edge_of_constant(f: &Function<'_>, terminator: Inst) -> Option<Option<Block>> {
    let (op, &[condition, first, ..]) = f.body.def(terminator) else { return None };
    if f.ctx.is_undef_or_poison(condition) {
        return Some(None);
    }
    let is_zero = f.ctx.as_int(condition)?.is_zero();
    Some(match op {
        Op::CondBr => f.body.operand(terminator, 1 + usize::from(is_zero)).as_block(),
        _ => f.body.switch_cases(terminator).find(|case| condition == case.0).map(|case| case.1).or(first.as_block()),
    })
}

/// Whether the instruction or an operand has changed since the combiner left it, or has lost its other users.
fn is_unsettled(f: &Function<'_>, inst: Inst) -> bool {
    let matters = |operand: Inst| match f.body.touch_since_settled(operand) {
        Some(Touch::LostUse) => f.body.has_one_use(operand),
        touch => touch.is_some(),
    };
    f.body.touch_since_settled(inst).is_some()
        || f.body.operands(inst).iter().filter_map(|operand| operand.as_inst()).any(matters)
}

/// More may now be known of these values, and so of all that is computed from them.
fn unsettle_dependents(body: &mut Body, mut pending: Vec<Inst>) {
    let mut is_seen = SideTable::<Inst, bool>::default();
    while let Some(inst) = pending.pop() {
        if !std::mem::replace(&mut is_seen[inst], true) {
            body.touch(inst);
            if !matches!(body.op(inst), Op::Load(_)) {
                pending.extend(body.users(inst));
            }
        }
    }
}

/// Whether the first use is in another block, as all must be for the instruction to sink.
#[inline]
fn is_used_elsewhere(body: &Body, inst: Inst) -> bool {
    body.uses(inst).next().is_some_and(|used| body.use_block(used) != body.block_of(inst))
}

impl<'o> Sweep<'o> {
    fn new(f: &Function<'o>, combines: bool) -> Self {
        Sweep {
            rules: RuleSet::of(f),
            folds: folds::of(f),
            combines,
            is_incremental: false,
            work: SPARE.take(),
            is_stale: false,
            sinks_left: BASE_SINKS + SINKS_PER_INSTRUCTION * f.body.inst_count(),
            last_fired: None,
            endless_rule: None,
        }
    }

    fn run(&mut self, f: &mut Function<'_>) {
        for left in (0..MAX_RESTARTS).rev() {
            self.queue_everything(f);
            f.body.start_log();
            let (cache, body) = f.fact_cache();
            cache.start_following(body);
            self.drain(f);
            let (cache, body) = f.fact_cache();
            cache.stop_following(body);
            f.body.stop_log();
            if !std::mem::take(&mut self.is_stale) || !f.within(Limit::Sweeps, left > 0) {
                break;
            }
            // The graph is the same, so only what the dead edges fed can have changed.
            self.is_incremental = true;
        }
        SPARE.set(std::mem::take(&mut self.work));
    }

    fn queue_everything(&mut self, f: &mut Function<'_>) {
        let dominators = f.dominators();
        let order = dominators.reverse_post_order();
        self.work.live.reset(f.body.block_bound());
        self.work.queued.reset(f.body.row_count());
        let has_dead_edge = |block: Block| f.body.terminator(block).and_then(|last| taken_edge(f, last)).is_some();
        if self.combines && (order.len() != f.body.block_count() || order.iter().copied().any(has_dead_edge)) {
            self.mark_live_blocks(f);
            self.empty_dead_blocks(f);
        } else {
            order.iter().for_each(|&block| self.work.live[block] = true);
        }
        self.work.stack.clear();
        self.work.stack.reserve(f.body.inst_count());
        let settles_addresses = self.combines && !self.rules.is_disabled(CANONICAL_ADDRESS) && !self.rules.adds_steps();
        for &block in order.iter().rev() {
            let mut next = f.body.last(block).filter(|_| self.work.live[block]);
            while let Some(inst) = next {
                next = f.body.prev(inst);
                let op = f.body.op(inst);
                if op == Op::Br {
                    continue;
                }
                if f.is_dead(inst) {
                    f.erase(inst);
                } else if self.is_incremental && !is_unsettled(f, inst)
                    || f.body.intrinsic(inst) == Some(Intrinsic::LifetimeStart)
                {
                    continue;
                } else if matches!(op, Op::Gep(_)) && settles_addresses && self.settle_address(f, inst) {
                    f.body.settle(inst);
                } else {
                    self.work.queued[inst] = true;
                    self.work.stack.push(inst);
                }
            }
        }
    }

    /// Makes a constant step canonical, and says whether it then needs no visit.
    #[inline]
    fn settle_address(&mut self, f: &mut Function<'_>, gep: Inst) -> bool {
        f.watcher.inspect(|watcher| watcher.visiting(f, gep));
        if address::count_in_bytes(f, gep).is_some() {
            self.report(f, CANONICAL_ADDRESS, gep, gep.into());
        }
        address::is_canonical(f, gep) && !is_used_elsewhere(f.body, gep)
    }

    #[inline]
    fn report(&mut self, f: &mut Function<'_>, name: &'o str, inst: Inst, value: Value) {
        self.last_fired = Some(name);
        f.count(name);
        f.watcher.inspect(|watcher| watcher.rewrote(f, name, inst, value));
    }

    fn mark_live_blocks(&mut self, f: &Function<'_>) {
        let mut pending = vec![f.body.entry()];
        self.work.live[f.body.entry()] = true;
        while let Some(block) = pending.pop() {
            let taken = f.body.terminator(block).and_then(|last| taken_edge(f, last));
            let successors = f.body.successors(block).filter(|&next| taken.is_none_or(|taken| taken == Some(next)));
            pending.extend(successors.filter(|&next| !std::mem::replace(&mut self.work.live[next], true)));
        }
    }

    /// Leaves dead blocks their terminators and pads, and makes poison of what phis get along dead edges.
    fn empty_dead_blocks(&mut self, f: &mut Function<'_>) {
        let blocks: Vec<Block> = f.body.blocks().collect();
        let mut taken = SideTable::<Block, Option<Option<Block>>>::default();
        for &block in &blocks {
            taken[block] = if self.work.live[block] {
                f.body.terminator(block).and_then(|last| taken_edge(f, last))
            } else {
                Some(None)
            };
        }
        let mut thinned = Vec::new();
        for block in blocks {
            let insts: Vec<Inst> = if self.work.live[block] {
                f.body.phis(block).collect()
            } else {
                f.body.insts_backwards(block).collect()
            };
            for inst in insts {
                let (op, ty) = (f.body.op(inst), f.body.ty(inst));
                if self.work.live[block] {
                    for index in 0..f.body.operands(inst).len() {
                        if taken[f.body.incoming_blocks(inst)[index]].is_some_and(|taken| taken != Some(block)) {
                            thinned.extend((!f.ctx.is_poison(f.body.operand(inst, index))).then_some(inst));
                            f.body.replace_operand(inst, index, f.ctx.poison(ty));
                        }
                    }
                } else if !op.is_terminator() && !op.is_pad() && ty != Type::TOKEN {
                    if f.body.has_uses(inst) {
                        f.body.replace_all_uses(inst, f.ctx.poison(ty));
                    }
                    f.body.erase(inst);
                }
            }
        }
        if self.is_incremental {
            unsettle_dependents(f.body, thinned);
        }
    }

    #[inline]
    fn push(&mut self, f: &Function<'_>, inst: Inst) {
        if !std::mem::replace(&mut self.work.queued[inst], true) {
            if f.body.operands(inst).len() > FEW_OPERANDS { &mut self.work.postponed } else { &mut self.work.stack }
                .push(inst);
        }
    }

    fn drain(&mut self, f: &mut Function<'_>) {
        let mut fuel = FUEL_PER_INSTRUCTION * (f.body.inst_count() + 20) + self.sinks_left;
        let (mut retouched, mut late_rule) = (None, None);
        while let Some(inst) = self.work.stack.pop().or_else(|| self.work.postponed.pop()) {
            self.work.queued[inst] = false;
            if !f.body.is_placed(inst) || !self.work.live[f.body.block_of(inst)] {
                continue;
            }
            if f.body.ty(inst) != Type::VOID && f.is_dead(inst) {
                f.erase(inst);
            } else if fuel > 0 {
                if f.cached_dominators().is_none() {
                    f.dominators();
                }
                let (version, flags) = (f.body.version(), f.body.flags(inst));
                let resumed = retouched.take().filter(|(same, _)| *same == inst).map(|(_, step)| step);
                f.watcher.inspect(|watcher| watcher.visiting(f, inst));
                let Some(Fired { name, step, value }) = self.visit(f, inst, resumed) else {
                    debug_assert_eq!(f.body.version(), version, "a fold that gives nothing changes nothing");
                    if self.combines {
                        f.body.settle(inst);
                    }
                    continue;
                };
                let only_gained_flags = f.body.version() == version + 1 && f.body.flags(inst) != flags;
                let is_retouched = value == inst && (only_gained_flags || name == INVERTS_PREDICATE);
                retouched = step.filter(|_| is_retouched).map(|step| (inst, step));
                if name == SINK {
                    self.sinks_left = self.sinks_left.saturating_sub(1);
                    f.within(Limit::MovedInstructions, self.sinks_left > 0);
                }
                fuel -= 1;
                if fuel < FUEL_PER_INSTRUCTION && self.rules.is_added(name) {
                    late_rule = Some(name);
                }
                if fuel == 0 {
                    // The code is still right, so only a checking build fails on built-in folds.
                    self.endless_rule = late_rule.or(cfg!(debug_assertions).then_some(name));
                    f.reach(Limit::Rewrites);
                }
                self.report(f, name, inst, value);
                self.commit(f, inst, value);
            }
            self.queue_touched(f);
        }
    }

    /// `resumed` is the late step that has just retouched the instruction. The code before it has nothing more to say.
    #[inline]
    fn visit(&self, f: &mut Function<'_>, inst: Inst, resumed: Option<usize>) -> Option<Fired<'o>> {
        let (rules, body) = (self.rules, &*f.body);
        let expr = Expr::of(body, inst);
        let folds = self.folds.of(&expr);
        let known = if is_used_elsewhere(body, inst) && self.sinks_left > 0 { USED_ELSEWHERE } else { Traits::empty() };
        let mut steps = folds.steps_for(body, &expr, known);
        if let Some(done) = resumed {
            steps &= folds.by_rules | u64::MAX << done << 1;
        }

        let probe = Probe::default();
        let simplifying = Steps(steps & folds.simplifying);
        if simplifying.0 != 0 && body.has_uses(inst) && !body.is_must_tail(inst) {
            let found = Simplifier::with_rules(f, inst, rules).take_steps((rules, folds), simplifying, &expr, &probe);
            if let Some((name, value)) = found {
                return Some(Fired { name, step: None, value });
            }
        }
        let mut combining = Steps(if self.combines { steps & !folds.simplifying } else { 0 });
        combining.find_map(|index| match folds.steps[index] {
            (name, Step::Combine(fold)) => {
                let is_late = folds.by_rules != 0 && folds.by_rules >> index == 0;
                Some(Fired { name, step: is_late.then_some(index), value: fold(f, inst)? })
            }
            _ => rules.combine(f, inst, &probe).map(|(name, value)| Fired { name, step: None, value }),
        })
    }

    fn commit(&mut self, f: &mut Function<'_>, inst: Inst, value: Value) {
        if !f.body.is_placed(inst) {
            return;
        }
        if value == inst {
            f.body.users(inst).for_each(|user| self.push(f, user));
            self.push(f, inst);
            return;
        }
        if value.as_inst().is_some_and(|new| new > inst) && f.body.name(value).is_empty() {
            f.body.take_name(value, inst);
        }
        f.body.replace_all_uses(inst, value);
        if f.is_dead(inst) {
            f.erase(inst);
        } else if value.is_const() && matches!(f.body.op(inst), Op::Call(_)) {
            // A library call that was folded sets no `errno`, which its next visit finds.
            self.push(f, inst);
        }
    }

    /// Queues what the last edits touched, so that new instructions come off in the order of their making. The dead go
    /// at once, since they would count as users.
    fn queue_touched(&mut self, f: &mut Function<'_>) {
        while let Some((inst, touch)) = f.body.pop_touched() {
            if !f.body.is_placed(inst) {
                continue;
            }
            if f.is_dead(inst) {
                f.erase(inst);
            } else if touch == Touch::LostUse {
                self.work.released.push(inst);
            } else {
                let (cache, body) = f.fact_cache();
                cache.follow(body, inst);
                self.is_stale |= self.combines && taken_edge(f, inst).is_some();
                if !self.work.queued[inst] && f.body.users(inst).nth(FEW_USERS).is_none() {
                    f.body.users(inst).for_each(|user| self.push(f, user));
                }
                self.push(f, inst);
            }
        }
        let (cache, body) = f.fact_cache();
        cache.catch_up(body);
        while let Some(inst) = self.work.released.pop() {
            self.queue_released(f, inst);
        }
    }

    /// Losing a use matters to an object or a phi that may now be idle, and to the last user of anything else.
    fn queue_released(&mut self, f: &Function<'_>, inst: Inst) {
        if !f.body.is_placed(inst) {
            return;
        }
        let op = f.body.op(inst);
        if let Some(user) = f.body.only_user(inst).filter(|_| f.body.users(inst).nth(2).is_none()) {
            let may_sink = f.body.block_of(user) != f.body.block_of(inst);
            if may_sink || !self.work.queued[user] || f.body.ty(inst).is_vector() {
                self.push(f, user);
                self.push(f, inst);
            }
        }
        let is_object = matches!(op, Op::Alloca { .. } | Op::Call(_) | Op::Invoke(_)) && f.body.ty(inst).is_pointer();
        if (is_object || op == Op::Phi) && !std::mem::replace(&mut self.work.queued[inst], true) {
            self.work.postponed.push(inst);
        }
    }
}
