//! `loop-vectorize`: runs several iterations of an innermost loop at once, each in a lane.
//!
//! ```text
//! for i in 0..n:                  if n >= 4 and a and b are apart:
//!     a[i] = b[i] + 1      =>         for i in (0 .. n & -4).step_by(4):
//!                                         a[i..i+4] = b[i..i+4] + splat(1)
//!                                 for i in i..n:
//!                                     a[i] = b[i] + 1
//! ```
//!
//! Each instruction then runs for all lanes before the next runs for any. That is right if no access passes one that
//! it depends on, and if no value needs itself from the iteration before, other than by an induction or a reduction.
//! The loop itself stays, for the iterations that are left and for when a check fails.
//!
//! [`trips`] counts the iterations, [`translate`] restates the body as a [`graph`] without branches, [`dependences`]
//! says how many lanes are safe, and [`choice`] prices the widths. Only then does [`skeleton`] change the function.

mod accesses;
mod assumptions;
mod checks;
mod choice;
mod dependences;
mod forks;
mod graph;
mod groups;
mod hints;
mod joined_stores;
mod lowering;
mod masks;
mod narrow;
mod reductions;
mod setup;
mod skeleton;
mod translate;
mod trips;
mod widen;

use std::cell::OnceCell;

use assumptions::Assumptions;
use choice::Choice;
use graph::Graph;
use hints::Hints;
use hone_analysis::scev::ScalarEvolution;
use hone_analysis::{AliasCache, Loop, LoopInfo, LoopShape};
use hone_edit::loops::{forget_records_after, prepare};
use hone_edit::{Function, Limit, Parameter, Parameters, Remark, Run};
use hone_ir::Block;
use setup::Setup;
use trips::Trips;

use crate::prices::Prices;

const MAX_INSTRUCTIONS: usize = 1000;

/// Why a loop stays scalar, as `--explain` and warnings say it.
type Refusal = &'static str;

#[derive(Clone, Copy, Default)]
pub struct Options {
    only_if_asked: bool,
    /// As `-force-vector-width` and `-force-vector-interleave`.
    width: u32,
    interleave: u32,
}

pub const PARAMETERS: Parameters<Options> = Parameters {
    defaults: Options::default,
    list: &[
        Parameter::Switch("vectorize-forced-only", |options| &mut options.only_if_asked),
        Parameter::Number("width", |options| &mut options.width),
        Parameter::Number("interleave", |options| &mut options.interleave),
    ],
    build: |options| Run::function(move |f| loop_vectorize(f, options)),
};

/// All that it takes to write the vector loops.
struct Plan {
    shape: LoopShape,
    hints: Hints,
    trips: Trips,
    graph: Graph,
    choice: Choice,
}

fn loop_vectorize(f: &mut Function<'_>, options: Options) {
    let loops = f.loops();
    let mut candidates = Vec::<(Block, Hints, Prices)>::new();
    for of in loops.loops() {
        let hints = Hints::of(f, &loops, of, options);
        match screen(f, &loops, of, &hints) {
            Ok(prices) => candidates.push((loops.header(of), hints, prices)),
            Err(_) if loops.height(of) > 0 && !hints.is_asked => {}
            Err(why) => refuse(f, &hints, why),
        }
    }
    if candidates.is_empty() {
        return;
    }
    prepare(f);
    let cache = f.scev_cache();
    let aliases = OnceCell::new();
    let mut plans = Vec::new();
    for (header, hints, prices) in candidates {
        match plan(f.scev(&cache), &aliases, header, hints, &prices) {
            Ok(plan) => plans.push(plan),
            Err(why) => refuse(f, &hints, why),
        }
    }
    // Terms hold only as long as the CFG does, so all are expanded before the first loop is written.
    let setups: Vec<Setup> = plans.iter().map(|plan| Setup::expand(f, &cache, plan)).collect();
    plans.iter().for_each(|plan| forget_records_after(f.body, &cache.loops, plan.shape.id));
    for (plan, setup) in plans.iter().zip(setups) {
        skeleton::emit(f, plan, setup, cache.loops.blocks(plan.shape.id));
        announce(f, plan);
    }
}

/// Refuses most loops by a look at their instructions.
fn screen(f: &Function<'_>, loops: &LoopInfo, of: Loop, hints: &Hints) -> Result<Prices, Refusal> {
    hints.permission?;
    ensure(loops.height(of) == 0, "it has a loop within it")?;
    for (count, inst) in loops.insts(f.body, of).enumerate() {
        ensure(f.within(Limit::VectorizedLoopSize, count < MAX_INSTRUCTIONS), "it is too long")?;
        translate::screen(f.view(), inst)?;
    }
    Prices::of(f).ok_or("the function may use no vectors that hone knows")
}

/// Works out what to do with the loop of a header. It changes nothing.
fn plan(
    scev: ScalarEvolution<'_>,
    aliases: &OnceCell<AliasCache>,
    header: Block,
    hints: Hints,
    prices: &Prices,
) -> Result<Plan, Refusal> {
    let shape = scev.loops.loop_of(header).and_then(|of| LoopShape::of(scev.f.body, scev.loops, of));
    let shape = shape.filter(|shape| scev.loops.height(shape.id) == 0).ok_or("it has no simple way in and back")?;
    let mut assumptions = Assumptions::new(scev, shape);
    let trips = Trips::of(scev, shape, &mut assumptions)?;
    let mut graph = translate::translate(scev, shape, &trips, &hints, &mut assumptions)?;

    let aliases = aliases.get_or_init(|| AliasCache::new(scev.f.body, scev.dominators.reverse_post_order()));
    let dependences = dependences::analyze(scev, aliases, shape, &trips, &mut graph, assumptions)?;
    groups::form(scev, &dependences, &mut graph);
    let choice = choice::choose(scev, prices, &hints, &trips, &dependences, &mut graph)?;
    let plan = Plan { shape, hints, trips, graph, choice };
    ensure(Setup::is_possible(scev, &plan), "its bounds cannot be computed beforehand")?;
    Ok(plan)
}

fn ensure(condition: bool, why: Refusal) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(why) }
}

/// The name of the remarks on what is not vectorized.
const REFUSED: &str = "MissedDetails";

fn refuse(f: &mut Function<'_>, hints: &Hints, why: Refusal) {
    let location = hints.location;
    f.counters.remark(|| Remark::missed(REFUSED, location, format!("not vectorized: {why}")));
    if hints.is_asked && hints.permission.is_ok() {
        f.warnings.push(Remark::missed(REFUSED, location, format!("a loop asks to be vectorized, but {why}")));
    }
}

fn announce(f: &mut Function<'_>, Plan { hints, choice, .. }: &Plan) {
    let location = hints.location;
    f.count("loops");
    f.counters.remark(|| Remark::passed("Vectorized", location, format!("vectorized: {choice}")));
    let lanes = choice.stages[0].lowering.lanes;
    if let Some(asked) = hints.asked_width.filter(|&asked| asked != u64::from(lanes)) {
        let message = format!("a loop asks for {asked} lanes, but can have {lanes}");
        f.warnings.push(Remark::missed(REFUSED, location, message));
    }
}
