//! `loop-unroll` and `loop-unroll-full`: which loops to unroll, and how far.

mod copies;

use hone_edit::Function;
use hone_ir::{AttrKind, Inst, Op, Set, Value};

use crate::evolution::{Evolution, Expander, Term};
use crate::properties::Properties;
use crate::rounds::{self, Shape, end_of};

/// The size up to which a loop is unrolled on request.
const REQUESTED_SIZE: u64 = 16 * 1024;
/// The size of a partly unrolled body: about what a processor replays without decoding it again.
const PARTIAL_SIZE: u64 = 28;
const MAX_FACTOR: u64 = 8;
/// Loops of up to so many iterations get credit for what folds in their copies.
const MAX_ESTIMATED: u64 = 10;
/// What it may cost to work out the number of iterations at run time.
const MAX_COUNT_COST: u32 = 4;
/// The test and the branch, which copies do without.
const OVERHEAD: u64 = 2;

#[derive(Clone, Copy)]
pub struct Options {
    /// The size up to which a loop is unrolled fully.
    threshold: u64,
    max_full_count: u64,
    partial: bool,
    runtime: bool,
    peeling: bool,
    upper_bound: bool,
}

impl Options {
    pub const FULL: Options = Options {
        threshold: 150,
        max_full_count: u64::MAX,
        partial: false,
        runtime: false,
        peeling: true,
        upper_bound: false,
    };

    pub fn parse(parameters: &[&str]) -> Result<Options, String> {
        let mut options = Options { partial: true, runtime: true, ..Options::FULL };
        for &parameter in parameters {
            let (name, is_on) = parameter.strip_prefix("no-").map_or((parameter, true), |name| (name, false));
            match (name, parameter.strip_prefix("full-unroll-max=").map(str::parse)) {
                ("O0" | "O1" | "O2", _) if is_on => options.threshold = Options::FULL.threshold,
                ("O3", _) if is_on => options.threshold = 2 * Options::FULL.threshold,
                ("partial", _) => options.partial = is_on,
                ("runtime", _) => options.runtime = is_on,
                ("peeling", _) => options.peeling = is_on,
                ("upperbound", _) => options.upper_bound = is_on,
                ("profile-peeling", _) if !is_on => {}
                (_, Some(Ok(count))) => options.max_full_count = count,
                _ => return Err(format!("unknown parameter `{parameter}`")),
            }
        }
        Ok(options)
    }
}

/// The branch of an exit, with the outcome that stays in the loop.
#[derive(Clone, Copy)]
struct Exit {
    branch: Inst,
    stays: bool,
}

enum Plan {
    /// The loop has at most so many iterations. Some exits are known to be taken first in a given one.
    Full(u64, Vec<(Exit, u64)>),
    /// The latch's exit is taken only after a multiple of so many iterations.
    Partial(u64, Exit),
    /// A copy of the loop does the iterations that are left over. The value is the number of the last one.
    Runtime(u64, Exit, Value),
    Peel,
}

pub fn loop_unroll(f: &mut Function<'_>, options: &Options) {
    rounds::inside_out(f, |f, shapes| {
        let mut evolution = Evolution::new(f);
        let plans: Vec<_> =
            shapes.iter().filter_map(|&shape| Some((shape, plan(&mut evolution, shape, options)?))).collect();
        let (nest, mut written) = (evolution.nest.clone(), Vec::new());
        for (shape, plan) in plans {
            let mut unroller = copies::Unroller::new(f, &nest, shape, &mut written);
            match plan {
                Plan::Full(count, exits) => unroller.fully(count, &exits),
                Plan::Partial(factor, exit) => unroller.partly(factor, exit),
                Plan::Runtime(factor, exit, last) => unroller.with_remainder(factor, exit, last),
                Plan::Peel => unroller.peel(),
            }
        }
        crate::duplicate::tidy(f, &written);
    });
}

fn plan(e: &mut Evolution<'_, '_>, shape: Shape, options: &Options) -> Option<Plan> {
    let (nest, back) = (e.nest.clone(), end_of(e.f.body, shape.latch));
    let (blocks, properties) = (nest.blocks(shape.id), Properties::of(e.f.body, &nest, shape.id));
    let factor = properties.number("llvm.loop.unroll.count").filter(|&factor| factor > 0);
    let is_requested =
        factor.is_some() || properties.has("llvm.loop.unroll.full") || properties.has("llvm.loop.unroll.enable");
    let is_wanted = is_requested || !properties.forbids_unforced();
    let (no_remainder, was_peeled) =
        (properties.has("llvm.loop.unroll.runtime.disable"), properties.has(copies::PEELED));
    let only_fully = properties.has("llvm.loop.unroll.full");
    (is_wanted && !properties.has(copies::UNROLLED) && factor != Some(1)).then_some(())?;
    (matches!(e.f.body.op(back), Op::Br | Op::CondBr) && nest.loop_of(shape.latch) == Some(shape.id)).then_some(())?;
    let is_small = e.f.attrs().has(AttrKind::OptSize) || e.f.attrs().has(AttrKind::MinSize);
    let threshold = if is_requested {
        REQUESTED_SIZE
    } else if is_small {
        0
    } else {
        options.threshold
    };
    let size = rounds::size(e.f, blocks).max(OVERHEAD + 1);
    let unrolled = |count: u64| count.saturating_mul(size - OVERHEAD).saturating_add(OVERHEAD);
    (size <= 4 * threshold.max(OVERHEAD) && rounds::can_copy(e.f, blocks)).then_some(())?;

    let as_exit =
        |e: &Evolution<'_, '_>, branch| Some(Exit { branch, stays: e.staying_condition(shape.id, branch)?.1 });
    if is_requested || options.upper_bound || e.may_have_constant_count(shape) {
        let exits = e.exit_counts(shape.id);
        let known =
            exits.iter().filter_map(|exit| Some((as_exit(e, exit.branch)?, e.as_constant(exit.exact?)?.to_u64()?)));
        let known: Vec<(Exit, u64)> = known.collect();
        let exact = known.iter().map(|exit| exit.1).min();
        let bound = e.max_iteration(shape.id).filter(|&last| {
            Some(last) == exact || is_requested || (options.upper_bound || exact.is_some()) && last < MAX_FACTOR
        });
        if let Some(count) =
            bound.or(exact).and_then(|last| last.checked_add(1)).filter(|&count| count <= options.max_full_count)
            && factor.is_none_or(|factor| factor >= count)
            && (count == 1
                || unrolled(count) < threshold
                || count <= MAX_ESTIMATED && pays_by_folding(e, shape, count, size, threshold))
        {
            return Some(Plan::Full(count, known));
        }
    }
    (nest.height(shape.id) == 0 || factor.is_some()).then_some(())?;
    if options.peeling && !is_requested && !was_peeled && 2 * size <= threshold && settles(e, shape) {
        return Some(Plan::Peel);
    }

    let is_call = |inst| e.f.body.op(inst).call_site().is_some() && e.f.body.intrinsic(inst).is_none();
    let pays = !is_small && !nest.insts(e.f.body, shape.id).any(is_call);
    let limit = if factor.is_some() { REQUESTED_SIZE } else { (pays || is_requested).then_some(PARTIAL_SIZE)? };
    let exit = as_exit(e, back).filter(|_| !only_fully && (options.partial || options.runtime))?;
    (unrolled(2) <= limit).then_some(())?;
    let last = e.exit_counts(shape.id).last().filter(|exit| exit.branch == back)?.exact?;
    let mut factors =
        (2..=factor.unwrap_or(MAX_FACTOR).min(REQUESTED_SIZE)).rev().filter(|&factor| unrolled(factor) <= limit);
    let trips = e.offset(last, 1);
    let (count, twos) = (e.as_constant(last).and_then(|last| last.to_u64()?.checked_add(1)), e.trailing_zeros(trips));
    let divides =
        |factor: u64| count.map_or(factor.is_power_of_two() && factor.ilog2() <= twos, |count| count % factor == 0);
    let largest = factors.clone().find(|factor| factor.is_power_of_two());
    if let Some(factor) = factors
        .find(|&factor| divides(factor))
        .filter(|&factor| options.partial && (count.is_some() || Some(factor) >= largest))
    {
        return Some(Plan::Partial(factor, exit));
    }
    let factor = largest.filter(|_| options.runtime && !no_remainder)?;
    Some(Plan::Runtime(factor, exit, last_iteration(e, shape, last, factor)?))
}

/// The number of the last iteration as a value, if the loop may run long and ends only by its latch.
fn last_iteration(e: &mut Evolution<'_, '_>, shape: Shape, last: Term, factor: u64) -> Option<Value> {
    let is_long = e.range(last, false).max(false).limited(u32::MAX) as u64 >= 2 * factor.max(MAX_FACTOR / 2);
    (is_long && e.nest.exit_edges(e.f.body, shape.id).count() == 1).then_some(())?;
    let (entry, test) = (shape.entry(e.f.body), e.f.body.operand(end_of(e.f.body, shape.latch), 0));
    // The count may be poison if the first iteration does not get as far as its test.
    let last = if e.always_continues(shape.id) && e.nest.height(shape.id) == 0 && !e.nest.has_irreducible_cycle() {
        last
    } else {
        e.frozen(last)
    };
    let mut expander = Expander::before(entry).trusting(e, test);
    expander.can_afford(e, last, MAX_COUNT_COST).then(|| expander.expand(e, last))
}

/// Whether enough becomes constant in the copies of a loop to allow up to four times the usual size.
fn pays_by_folding(e: &mut Evolution<'_, '_>, shape: Shape, count: u64, size: u64, threshold: u64) -> bool {
    let mut constant: Set<Value> = Set::default();
    for counter in e.counters(shape.id) {
        let step = e.term(counter.phi.into()).and_then(|term| e.as_affine(term, shape.id));
        if counter.start.is_const() && step.is_some_and(|(_, step)| e.as_constant(step).is_some()) {
            constant.insert(counter.phi.into());
        }
    }
    let (f, mut remaining) = (&*e.f, 0);
    for inst in e.nest.insts(f.body, shape.id) {
        let is_known = |value: &Value| value.is_const() || value.as_block().is_some() || constant.contains(value);
        let folds = match f.body.def(inst) {
            (Op::Load(access), &[pointer]) => {
                access.is_simple() && is_known(&pointer) && f.memory().is_constant(pointer)
            }
            (
                Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::Gep(_) | Op::Select | Op::Br | Op::CondBr | Op::Switch,
                operands,
            ) => operands.iter().all(is_known),
            _ => false,
        };
        if folds {
            constant.insert(inst.into());
        } else {
            remaining += rounds::inst_size(f, inst);
        }
    }
    remaining * count < (threshold * size / remaining.max(1)).min(4 * threshold)
}

/// Whether a phi that decides a branch or a select is invariant from the second iteration on.
fn settles(e: &Evolution<'_, '_>, shape: Shape) -> bool {
    let body = &*e.f.body;
    let decides = |user| matches!(body.op(user), Op::CondBr | Op::Select | Op::ICmp(_) | Op::Switch);
    e.counters(shape.id).iter().any(|counter| {
        e.nest.is_invariant(body, shape.id, counter.next)
            && counter.next != counter.start
            && body.users(counter.phi).any(decides)
    })
}
