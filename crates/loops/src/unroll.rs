//! `loop-unroll` and `loop-unroll-full`: which loops to unroll, and how far.
//!
//! ```text
//! fully:     for i in 0..3: work(i)      =>    work(0); work(1); work(2)
//! partly:    for i in 0..100: work(i)    =>    for i in (0..100).step_by(2): work(i); work(i + 1)
//! run time:  for i in 0..n: work(i)      =>    the same up to n & -2, and a copy of the loop for the rest
//! peeled:    for i in 0..n: work(i)      =>    work(0); for i in 1..n: work(i)
//! ```
//!
//! The iterations run in their old order, and an exit's test goes only where its count decides it. This file makes a
//! [`Plan`] for each loop, and [`copies`] carries it out.

mod copies;
mod peel;
mod tail;
mod tiny;

use hone_analysis::pattern::{as_icmp, with_constant};
use hone_analysis::scev::{ScalarEvolution, ScevCache, Term};
use hone_analysis::{LoopProperties, LoopShape};
use hone_edit::{Function, Parameter, Parameters, Remark, Run, require};
use hone_ir::{BinaryOp, Flags, Inst, IntPredicate, Op, Set, Value};

use crate::duplicate::{can_copy, tidy};
use crate::heat::Heat;
use crate::rounds::{self, end_of};
use crate::size;
use hone_edit::loops::Expander;

/// The size up to which a loop is unrolled on request.
const REQUESTED_SIZE: u64 = 16 * 1024;
/// The size of a partly unrolled body, where that is asked for and the target has none.
const PARTIAL_SIZE: u64 = 28;
const MAX_FACTOR: u64 = 8;
/// Loops of up to so many iterations get credit for what folds in their copies.
const MAX_ESTIMATED: u64 = 10;
/// That credit raises the threshold so many times at most.
const MAX_FOLDING_BOOST: u64 = 4;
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
    /// Whether a parameter names one of those two, which then holds for every target.
    ignores_target: bool,
    peeling: bool,
    upper_bound: bool,
    /// Whether it takes only the loops that ask to be unrolled.
    only_if_asked: bool,
}

impl Options {
    pub const FULL: Options = Options {
        threshold: 150,
        max_full_count: u64::MAX,
        partial: false,
        runtime: false,
        ignores_target: false,
        peeling: true,
        upper_bound: false,
        only_if_asked: false,
    };
}

/// `loop-unroll-tiny`: for callees, which then look to the inliner as small as they will be.
pub fn loop_unroll_tiny(f: &mut Function<'_>) {
    if tiny::may_have_tiny_loop(f) {
        loop_unroll(f, &Options { max_full_count: tiny::MAX_COUNT, peeling: false, ..Options::FULL });
    }
}

const ONLY_IF_ASKED: Parameter<Options> = Parameter::Word("only-when-forced", |options| options.only_if_asked = true);

pub const PARAMETERS: Parameters<Options> = Parameters {
    defaults: || Options { partial: true, runtime: true, ..Options::FULL },
    list: &[
        Parameter::Word("O0", |options| options.threshold = Options::FULL.threshold),
        Parameter::Word("O1", |options| options.threshold = Options::FULL.threshold),
        Parameter::Word("O2", |options| options.threshold = Options::FULL.threshold),
        Parameter::Word("O3", |options| options.threshold = 2 * Options::FULL.threshold),
        Parameter::Number("full-unroll-max", |options| &mut options.max_full_count),
        Parameter::Word("partial", |options| (options.partial, options.ignores_target) = (true, true)),
        Parameter::Word("no-partial", |options| options.partial = false),
        Parameter::Switch("peeling", |options| &mut options.peeling),
        Parameter::Word("no-profile-peeling", |_| {}),
        Parameter::Word("runtime", |options| (options.runtime, options.ignores_target) = (true, true)),
        Parameter::Word("no-runtime", |options| options.runtime = false),
        Parameter::Switch("upperbound", |options| &mut options.upper_bound),
        ONLY_IF_ASKED,
    ],
    build: |options| Run::function(move |f| loop_unroll(f, &options)),
};

pub const FULL_PARAMETERS: Parameters<Options> = Parameters {
    defaults: || Options::FULL,
    list: &[Parameter::Word("O3", |options| options.threshold = 2 * Options::FULL.threshold), ONLY_IF_ASKED],
    build: PARAMETERS.build,
};

/// The branch of an exit, with the outcome that stays in the loop.
#[derive(Clone, Copy)]
struct Exit {
    branch: Inst,
    stays: bool,
}

enum Plan {
    /// The loop has at most so many iterations. Some exits are known to be taken first in a given one.
    Full(u64, Vec<(Exit, u64)>),
    /// Of so many copies, only the one with this index can leave by the latch's exit.
    Partial(u64, Exit, u64),
    /// A copy of the loop does the iterations that are left over. The value is the backedge-taken count.
    Runtime(u64, Exit, Value),
    Peel(peel::Settled),
}

impl Plan {
    fn remark(&self, f: &Function<'_>, shape: LoopShape) -> Remark {
        let (name, text) = match self {
            Plan::Full(count, _) => {
                // A loop that is not rotated runs its test once more than its body.
                let count = count - u64::from(f.body.op(end_of(f.body, shape.latch)) == Op::Br);
                ("FullyUnrolled", format!("completely unrolled loop with {count} iterations"))
            }
            Plan::Partial(factor, ..) => ("PartialUnrolled", format!("unrolled loop by a factor of {factor}")),
            Plan::Runtime(factor, ..) => {
                ("PartialUnrolled", format!("unrolled loop by a factor of {factor} with run-time trip count"))
            }
            Plan::Peel(_) => ("Peeled", "peeled loop by 1 iteration".to_owned()),
        };
        let start = LoopProperties::on(f.body, f.body.terminator(shape.latch)).location();
        Remark::passed(name, start.unwrap_or_else(|| f.body.location(end_of(f.body, shape.header))), text)
    }
}

pub fn loop_unroll(f: &mut Function<'_>, options: &Options) {
    rounds::inside_out(f, |f, shapes| {
        let cache = f.scev_cache();
        let heat = Heat::new(&cache.dominators, &cache.loops);
        let plans: Vec<_> =
            shapes.iter().filter_map(|&shape| Some((shape, plan(f, &cache, shape, options, &heat)?))).collect();
        let mut written = Vec::new();
        for (shape, plan) in plans {
            f.counters.remark(|| plan.remark(f, shape));
            let mut unroller = copies::Unroller::new(f, &cache.loops, shape, &mut written);
            match plan {
                Plan::Full(count, exits) => unroller.fully(count, &exits),
                Plan::Partial(factor, exit, leaver) => unroller.partly(factor, exit, leaver),
                Plan::Runtime(factor, exit, last) => unroller.with_remainder(factor, exit, last),
                Plan::Peel(settled) => unroller.peel(&settled),
            }
        }
        tidy(f, &written);
    });
}

/// What a loop's properties ask for.
struct Hints {
    factor: Option<u64>,
    is_requested: bool,
    only_fully: bool,
    no_remainder: bool,
    was_peeled: bool,
    /// The vectorizer says itself whether what it leaves is only a remainder.
    is_vectorized: bool,
}

impl Hints {
    /// `None` if the loop is to stay as it is.
    fn of(properties: &LoopProperties<'_>) -> Option<Hints> {
        let factor = properties.number("llvm.loop.unroll.count").filter(|&factor| factor > 0);
        let only_fully = properties.has("llvm.loop.unroll.full");
        let is_requested = factor.is_some() || only_fully || properties.has("llvm.loop.unroll.enable");
        require(is_requested || !properties.forbids_unforced())?;
        require(!properties.has(copies::UNROLLED) && factor != Some(1))?;
        let no_remainder = properties.has("llvm.loop.unroll.runtime.disable");
        let (was_peeled, is_vectorized) = (properties.has(copies::PEELED), properties.has("llvm.loop.isvectorized"));
        Some(Hints { factor, is_requested, only_fully, no_remainder, was_peeled, is_vectorized })
    }
}

/// A loop that can be unrolled.
struct Candidate<'o> {
    shape: LoopShape,
    options: &'o Options,
    hints: Hints,
    size: u64,
    /// The size up to which it is unrolled fully.
    threshold: u64,
    /// The size up to which it is unrolled partly.
    partial_size: u64,
}

fn partial_size(f: &Function<'_>, options: &Options, hints: &Hints) -> u64 {
    if hints.only_fully || !options.partial && !options.runtime {
        return 0;
    }
    if hints.factor.is_some() {
        return REQUESTED_SIZE;
    }
    match f.costs().target().partial_unroll_size {
        0 if hints.is_requested || options.ignores_target => PARTIAL_SIZE,
        size => size.into(),
    }
}

fn plan(f: &mut Function<'_>, cache: &ScevCache, shape: LoopShape, options: &Options, heat: &Heat<'_>) -> Option<Plan> {
    let scev = f.scev(cache);
    let hints = Hints::of(&LoopProperties::of(f.body, scev.loops, shape.id))?;
    require(hints.is_requested || !options.only_if_asked)?;
    let (blocks, back) = (scev.loops.blocks(shape.id), end_of(f.body, shape.latch));
    require(matches!(f.body.op(back), Op::Br | Op::CondBr) && scev.loops.loop_of(shape.latch) == Some(shape.id))?;
    let threshold = match () {
        () if hints.is_requested => REQUESTED_SIZE,
        () if f.wants_small_code() => 0,
        () => options.threshold,
    };
    let may_unroll_fully = hints.is_requested || options.upper_bound || scev.may_have_constant_count(shape);
    let is_innermost = scev.loops.height(shape.id) == 0;
    let partial_size = partial_size(f, options, &hints);
    let may_peel = || options.peeling && peel::gain(scev, shape).is_some();
    // Most loops are told by this, before each of their instructions is priced.
    require(may_unroll_fully || is_innermost && (partial_size > 0 || may_peel()))?;
    let size = size::of_blocks(f, blocks).max(OVERHEAD + 1);
    let most = if may_unroll_fully { MAX_FOLDING_BOOST * threshold.max(OVERHEAD) } else { threshold };
    require(size <= most && can_copy(f, blocks))?;
    let candidate = Candidate { shape, options, hints, size, threshold, partial_size };
    if may_unroll_fully && let Some(plan) = candidate.fully(f, scev) {
        return Some(plan);
    }
    require(is_innermost || candidate.hints.factor.is_some())?;
    candidate.peeled(scev).or_else(|| candidate.partly(f, cache, heat))
}

impl Candidate<'_> {
    /// The size of so many iterations in a row.
    fn unrolled(&self, count: u64) -> u64 {
        count.saturating_mul(self.size - OVERHEAD).saturating_add(OVERHEAD)
    }

    fn has_call(&self, scev: ScalarEvolution<'_>) -> bool {
        scev.loops.insts(scev.f.body, self.shape.id).any(|inst| size::is_real_call(scev.f.body, inst))
    }

    fn exit(&self, scev: ScalarEvolution<'_>, branch: Inst) -> Option<Exit> {
        scev.staying_condition(self.shape.id, branch).map(|(_, stays)| Exit { branch, stays })
    }

    fn fully(&self, f: &Function<'_>, scev: ScalarEvolution<'_>) -> Option<Plan> {
        let Candidate { shape, options, ref hints, size, threshold, .. } = *self;
        let exits = scev.exit_counts(shape.id);
        let known = exits
            .iter()
            .filter_map(|exit| Some((self.exit(scev, exit.branch)?, scev.as_constant(exit.exact?)?.to_u64()?)));
        let known: Vec<(Exit, u64)> = known.collect();
        let exact = known.iter().map(|exit| exit.1).min();
        let bound = scev.max_backedge_taken_count(shape.id).filter(|&last| {
            Some(last) == exact || hints.is_requested || (options.upper_bound || exact.is_some()) && last < MAX_FACTOR
        });
        let count = bound.or(exact)?.checked_add(1)?;
        require(count <= options.max_full_count && hints.factor.is_none_or(|factor| factor >= count))?;
        // Beside a call, the test and the branch hardly count.
        let threshold = if !hints.is_requested && self.has_call(scev) { threshold / 2 } else { threshold };
        let pays = count == 1
            || self.unrolled(count) < threshold
            || count <= MAX_ESTIMATED && pays_by_folding(f, scev, shape, count, size, threshold);
        pays.then_some(Plan::Full(count, known))
    }

    fn peeled(&self, scev: ScalarEvolution<'_>) -> Option<Plan> {
        let is_allowed = self.options.peeling && !self.hints.is_requested && !self.hints.was_peeled;
        require(is_allowed && 2 * self.size <= self.threshold)?;
        peel::gain(scev, self.shape).map(Plan::Peel)
    }

    /// Without a remainder if the count is known, or a factor of it.
    fn partly(&self, f: &mut Function<'_>, cache: &ScevCache, heat: &Heat<'_>) -> Option<Plan> {
        let scev = f.scev(cache);
        let Candidate { shape, options, ref hints, partial_size: limit, .. } = *self;
        require(self.unrolled(2) <= limit)?;
        require(hints.is_requested || !f.wants_small_code() && !self.has_call(scev))?;
        let exit = self.exit(scev, end_of(scev.f.body, shape.latch))?;
        let last = scev.exit_counts(shape.id).last().filter(|count| count.branch == exit.branch)?.exact?;
        require(hints.is_requested || !heat.is_cold(f, shape) && !heat.is_short(f, shape))?;

        let most = hints.factor.unwrap_or(MAX_FACTOR).min(REQUESTED_SIZE);
        let factors = || (2..=most).rev().filter(|&factor| self.unrolled(factor) <= limit);
        let trips = scev.offset(last, 1);
        let count = scev.as_constant(last).and_then(|last| last.to_u64()?.checked_add(1));
        let twos = scev.trailing_zeros(trips);
        let divides = |&factor: &u64| {
            count.map_or(factor.is_power_of_two() && factor.ilog2() <= twos, |count| count % factor == 0)
        };
        let power = factors().find(|factor| factor.is_power_of_two());
        if let Some(divisor) = factors().find(divides)
            && options.partial
            && (count.is_some() || Some(divisor) >= power)
        {
            return Some(Plan::Partial(divisor, exit, divisor - 1));
        }
        if let Some((count, factor)) = count.zip(power).filter(|_| options.partial) {
            return (count >= 2 * factor).then_some(Plan::Partial(factor, exit, (count - 1) % factor));
        }
        let factor = power.filter(|_| options.runtime && !hints.no_remainder)?;
        require(hints.is_requested || hints.is_vectorized || !tail::finishes_leftovers(scev, shape))?;
        Some(Plan::Runtime(factor, exit, expand_count(f, cache, shape, last, factor)?))
    }
}

/// The backedge-taken count as a value, if the loop may run long and ends only by its latch.
fn expand_count(f: &mut Function<'_>, cache: &ScevCache, shape: LoopShape, last: Term, factor: u64) -> Option<Value> {
    let scev = f.scev(cache);
    let is_long = scev.range(last, false).max(false).limited(u32::MAX) as u64 >= 2 * factor.max(MAX_FACTOR / 2);
    require(is_long && scev.loops.exit_edges(scev.f.body, shape.id).count() == 1)?;
    let (entry, test) = (shape.entry(scev.f.body), scev.f.body.operand(end_of(scev.f.body, shape.latch), 0));
    // The count may be poison if the first iteration does not get as far as its test.
    let is_tested =
        scev.always_continues(shape.id) && scev.loops.height(shape.id) == 0 && !scev.loops.has_irreducible_cycle();
    let expander = Expander::before(entry);
    let (last, expander) =
        if is_tested { (last, expander.trusting(scev, test)) } else { (scev.frozen(last), expander) };
    if expander.can_afford(scev, last, MAX_COUNT_COST) {
        return Some(expander.expand(f, cache, last));
    }
    // In terms of an outer loop's iterations the count may be dear, though the test names both its ends.
    let (start, end) = ends_of_counter(scev, shape).filter(|_| is_tested)?;
    let (all_ones, mut builder) = (f.ctx.all_ones(f.body.ty(start)), f.before(entry));
    let trips = builder.binary(BinaryOp::Sub, Flags::NONE, end, start);
    Some(builder.binary(BinaryOp::Add, Flags::NONE, trips, all_ones))
}

/// The start of an induction variable that rises by one, and the value at which the latch ends the loop.
fn ends_of_counter(scev: ScalarEvolution<'_>, shape: LoopShape) -> Option<(Value, Value)> {
    let body = scev.f.body;
    let (test, stays) = scev.staying_condition(shape.id, end_of(body, shape.latch))?;
    let (predicate, next, end) = as_icmp(body, test)?;
    require(predicate.inverse_if(!stays) == IntPredicate::Ne && scev.loops.is_invariant(body, shape.id, end))?;
    let iv = scev.induction_variables(shape.id).into_iter().find(|iv| iv.next == next)?;
    let (from, step) = with_constant(body, next, BinaryOp::Add)?;
    (from == Value::from(iv.phi) && step.is_one()).then_some((iv.start, end))
}

/// Whether enough becomes constant in the copies of a loop to allow more than the usual size.
fn pays_by_folding(
    f: &Function<'_>,
    scev: ScalarEvolution<'_>,
    shape: LoopShape,
    count: u64,
    size: u64,
    threshold: u64,
) -> bool {
    let mut constant: Set<Value> = Set::default();
    for iv in scev.induction_variables(shape.id) {
        let step = scev.term(iv.phi.into()).and_then(|term| scev.as_affine(term, shape.id));
        if iv.start.is_const() && step.is_some_and(|(_, step)| scev.as_constant(step).is_some()) {
            constant.insert(iv.phi.into());
        }
    }
    let mut remaining = 0;
    for inst in scev.loops.insts(f.body, shape.id) {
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
            remaining += size::of_inst(f, inst);
        }
    }
    remaining * count < (threshold * size / remaining.max(1)).min(MAX_FOLDING_BOOST * threshold)
}
