//! `inline` and `always-inline`: replaces calls by copies of their callees, which were optimized before.
//!
//! ```llvm
//! define i32 @twice(i32 %x) { ret (shl %x, 1) }
//! %r = call i32 @twice(i32 %a)                     =>    %r = shl i32 %a, 1
//! ```
//!
//! The body must be the one that would run, and mean the same in the caller: [`compatible`] says whether it does. A
//! [`plan`] finds what the arguments leave of the callee and prices that, [`cost`] gives the limit, and [`splice`] puts
//! the copy in.

mod bundles;
mod compatible;
mod coroutines;
mod cost;
mod features;
mod heat;
mod plan;
mod remarks;
mod scopes;
pub(crate) mod settings;
mod splice;
mod tail_calls;
mod transplant;
mod unwind;

use std::rc::Rc;

use hone_analysis::Memory;
use hone_edit::{Function, Limit, Parameter, Parameters, Run, cfg, require, strict};
use hone_ir::{AttrKind, Block, Body, GlobalId, Inst, Map, Op, Type};
use smallvec::{SmallVec, smallvec};

use self::heat::{Heat, Heats};
use self::plan::Plan;
use self::remarks::Refusal;

/// No function with more instructions is inlined, unless it must be or has one call, or the user's threshold is higher.
const MAX_CALLEE: usize = 500;
/// A caller may gain so many rows, and more for each call that it had. After that it takes only what must be inlined,
/// and what is smaller than its call.
const BASE_GROWTH: usize = 100_000;
const GROWTH_PER_CALL: usize = 64;
/// How deeply inlining goes on in code that it has just brought in.
const MAX_DEPTH: usize = 12;
/// A recursive caller would need the callee's stack slots in each of its frames.
const MAX_STACK_OF_RECURSIVE: u64 = 1024;
/// A table of callees starts with room for so many.
const EXPECTED_CALLEES: usize = 7;
const DEFAULT_THRESHOLD: i32 = 225;
const FOR_ALL: &str = "threshold-for-all";

/// The price below which a usual callee is inlined.
#[derive(Clone, Copy)]
pub struct Threshold {
    base: i32,
    /// Whether it also holds in callers that ask for small code, and for callees of any size.
    is_for_all: bool,
}

impl Threshold {
    fn max_callee(self) -> usize {
        if self.is_for_all { MAX_CALLEE.max(self.base.max(0) as usize) } else { MAX_CALLEE }
    }
}

/// The size of the largest callee that a pass with these parameters may inline at any number of calls.
pub fn max_callee(parameters: &[&str]) -> usize {
    let base = parameters.iter().find_map(|text| text.strip_prefix(FOR_ALL)?.strip_prefix('=')?.parse().ok());
    base.map_or(MAX_CALLEE, |base| Threshold { base, is_for_all: true }.max_callee())
}

/// The threshold, or `None` if only `alwaysinline` counts.
pub const PARAMETERS: Parameters<Option<Threshold>> = Parameters {
    defaults: || Some(Threshold { base: DEFAULT_THRESHOLD, is_for_all: false }),
    list: &[
        Parameter::Word("only-mandatory", |threshold| *threshold = None),
        Parameter::Number("threshold", |threshold| {
            &mut threshold.insert(Threshold { base: 0, is_for_all: false }).base
        }),
        Parameter::Number(FOR_ALL, |threshold| &mut threshold.insert(Threshold { base: 0, is_for_all: true }).base),
    ],
    build: |threshold| Run::function(move |f| inline(f, threshold)),
};

struct Callee<'a> {
    id: GlobalId,
    body: &'a Body,
    /// In reverse post-order.
    blocks: SmallVec<[Block; 2]>,
    /// Whether the function or the call has `alwaysinline`.
    is_forced: bool,
    /// Whether a call that stayed in the callee may be inlined here, though its arguments tell no more: the callee has
    /// not been through the inliner, or is compiled otherwise than the caller.
    has_unjudged_calls: bool,
    /// Whether it resumes or destroys a coroutine.
    enters_coroutine: bool,
    /// Whether the caller's header has taken over what it must.
    is_merged: bool,
}

/// A call to look at.
struct Candidate {
    call: Inst,
    /// The callees whose inlining brought it here.
    history: Rc<[GlobalId]>,
    /// Whether that inlining made it direct, so that the schedule did not wait for its callee.
    was_indirect: bool,
}

struct Inliner<'f, 'a> {
    f: &'f mut Function<'a>,
    threshold: Option<Threshold>,
    candidates: Vec<Candidate>,
    /// How many rows the caller may grow to.
    max_rows: usize,
    /// By the function, and whether it is forced. `None` if it cannot be inlined.
    callees: Map<(GlobalId, bool), Option<Callee<'a>>>,
    /// Of the caller's landing pads, once one is known.
    exception_type: Option<Type>,
    /// The blocks that were split off after inlined calls.
    tails: Vec<Block>,
    closed_pads: unwind::ClosedPads,
    has_inlined: bool,
    /// Whether the caller calls itself, once that was asked.
    is_recursive: Option<bool>,
    /// Whether `strictfp` code and other code have met.
    mixes_floats: bool,
    heats: Heats,
}

/// Without a threshold, only `alwaysinline` counts. Calls that may be worth a second look go to `f.open_calls`.
pub fn inline(f: &mut Function<'_>, threshold: Option<Threshold>) {
    let threshold = threshold.filter(|_| !f.attrs().has(AttrKind::OptNone));
    if f.cuts_chain {
        f.reach(Limit::InliningDepth);
    }
    let mut candidates = Vec::new();
    let mut exception_type = None;
    let history = Rc::<[GlobalId]>::default();
    for inst in f.body.all_insts() {
        match f.body.op(inst) {
            Op::Call(_) | Op::Invoke(_) if f.body.intrinsic(inst).is_none() => {
                candidates.push(Candidate { call: inst, history: history.clone(), was_indirect: false });
            }
            _ => exception_type = exception_type.or(unwind::exception_type(f.body, inst)),
        }
    }
    let callees = Map::with_capacity_and_hasher(candidates.len().min(EXPECTED_CALLEES), Default::default());
    let heats = Heats::new(f);
    let max_rows = f.body.row_count() + BASE_GROWTH + GROWTH_PER_CALL * candidates.len();
    let mut inliner = Inliner {
        f,
        threshold,
        candidates,
        max_rows,
        callees,
        exception_type,
        tails: Vec::new(),
        closed_pads: Default::default(),
        has_inlined: false,
        is_recursive: None,
        mixes_floats: false,
        heats,
    };
    // The last call goes first, so that splitting a block never moves an instruction twice.
    while let Some(candidate) = inliner.candidates.pop() {
        inliner.consider(candidate);
    }
    inliner.clean_up();
}

impl<'a> Inliner<'_, 'a> {
    fn consider(&mut self, Candidate { call, history, was_indirect }: Candidate) {
        let (module, f) = (self.f.module, &mut *self.f);
        let Some(id) = module.callee(f.body, call) else {
            return f.open_calls.push(call);
        };
        if module[id].is_declaration() || id == f.id || history.contains(&id) {
            return;
        }
        let is_forced = module.call_has(f.body, call, AttrKind::AlwaysInline);
        let is_at_hand = module.body(id).is_some() || was_indirect;
        if !is_forced && self.threshold.is_none() {
            return;
        }
        if !compatible::allows_call(f, call, id, is_forced) {
            return remarks::refuse(f, call, id, Refusal::Forbidden);
        }
        if !is_forced && !is_at_hand {
            return remarks::refuse(f, call, id, Refusal::NotAtHand);
        }
        // A callee is better judged once it is optimized, but in a cycle of calls that cannot be waited for.
        let is_due = f.is_due.is_some_and(|table| table[id]);
        // A function that took in such a cycle would call itself, and could not be inlined in turn.
        let is_early = is_due && (was_indirect || f.attrs().has(AttrKind::AlwaysInline));
        let Some(body) = module.body(id).filter(|_| is_forced || !is_early) else {
            return f.open_calls.extend((was_indirect || is_forced).then_some(call));
        };
        let is_only_call = history.is_empty() && f.is_called_once.is_some_and(|table| table[id]);
        let is_last_call = is_only_call && module[id].linkage.is_local();
        let max_callee = self.threshold.map_or(MAX_CALLEE, Threshold::max_callee);
        let is_small = is_forced || is_last_call || body.inst_count() <= max_callee;
        let callee = self.callees.entry((id, is_forced)).or_insert_with(|| {
            require(is_small)?;
            body.prefetch();
            compatible::allows_callee(f, id, body, is_forced).then(|| Callee {
                id,
                body,
                blocks: if body.block_count() == 1 {
                    smallvec![body.entry()]
                } else {
                    body.reverse_post_order().into()
                },
                is_forced,
                has_unjudged_calls: is_due || settings::differ(f.ctx, f.header.attrs(), module[id].attrs()),
                enters_coroutine: coroutines::enters_coroutine(body),
                is_merged: false,
            })
        });
        let Some(callee) = callee else {
            return remarks::refuse(f, call, id, if is_small { Refusal::Incompatible } else { Refusal::TooLarge });
        };
        // The last call of a function only moves its code.
        let has_room = is_last_call || f.body.row_count() < self.max_rows;
        let base = self.threshold.filter(|_| !is_forced);
        let limit = |heat| {
            base.map(|base| if has_room { cost::threshold(f, call, callee, base, is_only_call, heat) } else { 0 })
        };
        let most = limit(self.heats.most);
        let Some(plan) = Plan::new(f, call, callee, most) else {
            if !has_room {
                f.reach(Limit::CallerSize);
            }
            return remarks::refuse(f, call, id, most.map_or(Refusal::Incompatible, Refusal::NoPlan));
        };
        // Most callees are so cheap that the caller's frequencies need not be worked out.
        let exceeds = |heat| limit(heat).is_some_and(|limit| plan.price >= limit);
        let is_priced = plan.price > 0 || most.is_some_and(|most| most < 0);
        if is_priced && exceeds(Heat::Cold) {
            let heat = self.heats.of(f, call);
            if let Some(limit) = limit(heat).filter(|_| exceeds(heat)) {
                return remarks::refuse(f, call, id, Refusal::TooCostly { price: plan.price, limit });
            }
        }
        let needs_much_stack = base.is_some() && plan.stack_bytes > MAX_STACK_OF_RECURSIVE;
        if needs_much_stack && *self.is_recursive.get_or_insert_with(|| calls(f.body, f.id)) {
            return remarks::refuse(f, call, id, Refusal::Stack);
        }
        if self.exception_type.zip(plan.exception_type).is_some_and(|(own, other)| own != other) {
            return remarks::refuse(f, call, id, Refusal::Incompatible);
        }
        remarks::announce(f, call, id, base.map(|_| plan.price));
        self.exception_type = self.exception_type.or(plan.exception_type);
        if !std::mem::replace(&mut callee.is_merged, true) {
            let is_strict = f.ctx.function_attrs(module[id].attrs()).has(AttrKind::StrictFp);
            self.mixes_floats |= is_strict != f.attrs().has(AttrKind::StrictFp);
            settings::merge_headers(f, id, body);
        }
        let annotated_from = coroutines::is_annotated(f, call).then(|| f.body.row_count());
        let (exposed, tail) = splice::splice(f, call, callee, &plan, &mut self.closed_pads);
        if let Some(first_row) = annotated_from {
            coroutines::annotate_frame(f, id, first_row);
        }
        self.tails.extend(tail);
        self.max_rows += if is_last_call { body.inst_count() } else { 0 };
        self.has_inlined = true;
        self.is_recursive = self.is_recursive.map(|was| was || calls(body, f.id));
        f.count("calls inlined");
        if !exposed.is_empty() && f.within(Limit::InliningDepth, history.len() < MAX_DEPTH) {
            let history: Rc<[GlobalId]> = history.iter().copied().chain([id]).collect();
            let candidate = |(call, was_indirect)| Candidate { call, history: history.clone(), was_indirect };
            self.candidates.extend(exposed.into_iter().map(candidate));
        }
    }

    fn clean_up(self) {
        let Inliner { f, tails, has_inlined, mixes_floats, .. } = self;
        if has_inlined && f.body.blocks().any(|block| block != f.body.entry() && !f.body.has_uses(block)) {
            cfg::erase_unreachable_blocks(f.body);
        }
        // As with splitting, the first is merged first.
        tails.into_iter().rev().for_each(|tail| merge_into_only_return(f.body, tail));
        if mixes_floats {
            strict::constrain(f);
        }
    }
}

fn calls(body: &Body, callee: GlobalId) -> bool {
    body.all_insts().any(|inst| body.called_global(inst) == Some(callee))
}

fn merge_into_only_return(body: &mut Body, tail: Block) {
    let jumps = |head: &Block| *head != tail && body.terminator(*head).is_some_and(|last| body.op(last) == Op::Br);
    if let Some(head) = body.unique_predecessor(tail).filter(jumps) {
        cfg::merge_blocks(body, head, tail);
    }
}

impl Callee<'_> {
    fn is_static_slot(&self, f: &Function<'_>, inst: Inst) -> bool {
        Memory::new(f.module, &f.module[self.id], self.body).is_static_slot(inst)
    }
}
