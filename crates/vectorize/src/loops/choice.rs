//! Chooses by cost how many lanes a loop gets, how many vectors each trip does, and what finishes the rest.

use std::fmt;

use hone_analysis::scev::{ScalarEvolution, Term};
use hone_ir::{ApInt, AttrKind, IntPredicate, Type};

use super::checks::Check;
use super::dependences::Dependences;
use super::graph::{Graph, Node};
use super::hints::{Hints, MAX_LANES};
use super::lowering::{Lowering, lower, scalar_halves};
use super::trips::Trips;
use super::{Refusal, ensure, narrow};
use crate::prices::Prices;

/// How many run-time checks a loop may have.
const MAX_CHECKS: usize = 40;
const MAX_CHECKS_IF_ASKED: usize = 128;
/// What one of them costs.
const CHECK: u64 = 4;
/// A load waits for stores that it reads parts of, unless so many trips lie between.
const STALL: u32 = 12;
const TRIPS_TO_RETIRE: u64 = 8;
/// A body is repeated up to this cost, so that the loop's own instructions weigh little.
const SMALL_BODY: u32 = 40;
/// From so many iterations a trip, what is left over gets a narrower vector loop.
const MIN_STEP_FOR_EPILOGUE: u32 = 16;
/// Where size counts, a vector body may cost so many scalar ones: it mostly has as many instructions, but dearer ones.
const MAX_GROWTH: u64 = 2;
/// How many iterations a loop is taken to have if nothing is known.
const USUAL_TRIPS: u64 = 1024;

/// One vector loop.
pub struct Stage {
    pub lowering: Lowering,
    /// How many vectors of each value a trip has.
    pub parts: u32,
}

impl Stage {
    /// Iterations for each trip.
    pub fn step(&self) -> u32 {
        self.lowering.lanes * self.parts
    }
}

pub struct Choice {
    /// Each takes over where the one before has stopped.
    pub stages: Vec<Stage>,
    pub checks: Vec<Check>,
    /// Whether one is a guess that may well be wrong.
    pub is_speculative: bool,
    /// How many iterations may be done in vectors.
    pub count: Term,
    /// Whether that is all of them.
    pub may_finish: bool,
    /// With fewer, the scalar loop does all.
    pub least_count: u64,
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Stage { lowering, parts }) in self.stages.iter().enumerate() {
            write!(f, "{}{parts} x {} lanes", if index == 0 { "" } else { ", then " }, lowering.lanes)?;
        }
        match self.checks.len() {
            0 => Ok(()),
            1 => write!(f, ", after 1 check"),
            checks => write!(f, ", after {checks} checks"),
        }
    }
}

struct Chooser<'c, 'a> {
    scev: ScalarEvolution<'a>,
    prices: &'c Prices,
    hints: &'c Hints,
    trips: &'c Trips,
    dependences: &'c Dependences<'a>,
    /// The cost of a scalar iteration, in halves as all totals are.
    scalar: u64,
    /// The number of whole iterations, if it is a constant.
    exact: Option<u64>,
    /// Whether nothing may be left for the scalar loop, which then goes.
    must_be_small: bool,
}

/// The graph may be replaced by one with narrower types.
pub fn choose<'a>(
    scev: ScalarEvolution<'a>,
    prices: &Prices,
    hints: &Hints,
    trips: &Trips,
    dependences: &Dependences<'a>,
    graph: &mut Graph,
) -> Result<Choice, Refusal> {
    let wants_small =
        [AttrKind::OptSize, AttrKind::MinSize, AttrKind::Cold].iter().any(|&kind| scev.f.attrs().has(kind));
    let must_be_small = wants_small && !hints.insists();
    let exact = scev.as_constant(trips.whole).and_then(|whole| whole.to_u64());
    let most_checks = if hints.insists() { MAX_CHECKS_IF_ASKED } else { MAX_CHECKS };
    ensure(dependences.checks.count() <= most_checks, "it needs too many checks")?;
    let needs_scalar_loop = dependences.checks.count() > 0 || graph.needs_scalar_end;
    ensure(!(must_be_small && needs_scalar_loop), "it would grow")?;

    let scalar = scalar_halves(scev.f.ctx, graph, prices).into();
    let chooser = Chooser { scev, prices, hints, trips, dependences, scalar, exact, must_be_small };
    let widest = chooser.most_lanes(graph)?;
    if let Some(narrowed) = narrow::narrowed(scev.f, graph)
        && chooser.lower(&narrowed, widest).cost <= chooser.lower(graph, widest).cost
    {
        *graph = narrowed;
    }
    chooser.choose(graph, widest)
}

impl Chooser<'_, '_> {
    /// How many iterations can run at once, by dependences and by the length of the loop.
    fn most_at_once(&self) -> u64 {
        let most_trips = self.trips.max_last.saturating_add(self.trips.ends_at_latch.into());
        self.dependences.safe_width.min(self.exact.unwrap_or(most_trips))
    }

    fn most_lanes(&self, graph: &Graph) -> Result<u32, Refusal> {
        // The values that come and go decide how many fit a register. Those in between may take several.
        let is_data = |&&id: &&_| matches!(graph[id].node, Node::Access(_) | Node::Carried(_)) && !graph.is_uniform(id);
        let type_of = |&id: &_| match graph[id].node {
            Node::Access(index) => graph.accesses[index].ty,
            _ => graph[id].ty,
        };
        let types = graph.order.iter().filter(is_data).map(type_of).filter(|&ty| ty != Type::I1);
        let widest = types.map(|ty| self.prices.lane_bits(ty).unwrap_or(64)).max().unwrap_or(32);
        let fitting = self.hints.lanes.unwrap_or((self.prices.unit.register_bits / widest).min(MAX_LANES));
        let most = self.most_at_once().min(fitting.into());
        ensure(most >= 2, "it has too few iterations")?;
        Ok(1 << most.ilog2())
    }

    /// With the cost of the loads that wait for stores.
    fn lower(&self, graph: &Graph, lanes: u32) -> Lowering {
        let has_spare_trip = self.exact.is_none_or(|exact| exact > lanes.into());
        let mut lowering = lower(self.scev.f.ctx, graph, self.prices, lanes, !self.must_be_small && has_spare_trip);
        let stalls = |&&delay: &&u64| !delay.is_multiple_of(lanes.into()) && delay < TRIPS_TO_RETIRE * u64::from(lanes);
        lowering.cost += STALL * self.dependences.forwarded.iter().filter(stalls).count() as u32;
        lowering
    }

    /// What runs once for each entry.
    fn fixed_cost(&self, graph: &Graph, lanes: u32) -> u64 {
        let reducers = graph.carried.iter().filter_map(|carried| carried.reduction);
        let reducing: u32 = reducers.map(|reduction| reduction.reducer.price_of_reduce(self.prices, lanes)).sum();
        2 * (CHECK * self.dependences.checks.count() as u64 + u64::from(reducing))
    }

    fn expected_trips(&self) -> u64 {
        let bound = (self.trips.max_last < USUAL_TRIPS).then(|| self.trips.max_last + 1);
        self.exact.or(self.trips.measured).or(bound).unwrap_or(USUAL_TRIPS).clamp(1, u32::MAX.into())
    }

    /// What the expected iterations cost for each entry.
    fn total(&self, graph: &Graph, lowering: &Lowering) -> u64 {
        let trips = self.expected_trips();
        let lanes = u64::from(lowering.lanes);
        let vectors = (trips - self.known_leftover(graph, lowering)) / lanes;
        let in_vectors = vectors * 2 * u64::from(lowering.cost);
        let in_scalars = (trips - vectors * lanes) * self.scalar;
        self.fixed_cost(graph, lowering.lanes) + in_vectors + in_scalars
    }

    /// How many of a constant number of iterations vectors must not do.
    fn known_leftover(&self, graph: &Graph, lowering: &Lowering) -> u64 {
        u64::from(self.exact.is_some() && self.leaves_last(graph, lowering))
    }

    /// Whether a whole iteration must be left to the scalar loop.
    fn leaves_last(&self, graph: &Graph, lowering: &Lowering) -> bool {
        lowering.overruns || graph.needs_scalar_end && self.trips.ends_at_latch
    }

    fn choose(&self, graph: &Graph, widest: u32) -> Result<Choice, Refusal> {
        let mut lowerings: Vec<Lowering> = (1..=widest.ilog2()).map(|log| self.lower(graph, 1 << log)).collect();
        if self.must_be_small {
            lowerings.retain(|lowering| self.is_small(lowering));
        }
        let cheapest = (0..lowerings.len()).min_by_key(|&index| self.total(graph, &lowerings[index]));
        let best = if self.hints.lanes.is_some() { lowerings.len().checked_sub(1) } else { cheapest };
        lowerings.truncate(best.ok_or("it would grow")? + 1);
        let main = lowerings.pop().expect("one was chosen");
        let pays = self.total(graph, &main) < self.expected_trips() * self.scalar;
        ensure(pays || self.hints.insists(), "vectors would not be faster")?;

        let parts = self.parts(graph, &main);
        if parts > 1 {
            lowerings.push(self.lower(graph, main.lanes));
        }
        let mut stages = vec![Stage { lowering: main, parts }];
        stages.extend(self.epilogue(graph, &stages[0], lowerings));

        let scev = self.scev;
        let whole = self.trips.whole;
        let width = scev.width(whole);
        let leaves_last = stages.iter().any(|stage| self.leaves_last(graph, &stage.lowering));
        let count = match leaves_last {
            false => whole,
            true if self.trips.ends_at_latch => scev.offset(whole, -1),
            true => scev.offset(scev.extreme(IntPredicate::Ugt, whole, scev.constant(ApInt::one(width))), -1),
        };
        let last = &stages[stages.len() - 1];
        Ok(Choice {
            checks: self.dependences.checks.for_width(stages[0].step()),
            is_speculative: self.dependences.is_speculative,
            count,
            may_finish: self.trips.ends_at_latch && !leaves_last,
            least_count: self.break_even(graph, &last.lowering).max(last.step().into()),
            stages,
        })
    }

    /// Whether a vector loop can replace the scalar one, and is little larger.
    fn is_small(&self, lowering: &Lowering) -> bool {
        let leaves_nothing = self.scev.trailing_zeros(self.trips.whole) >= lowering.lanes.ilog2();
        leaves_nothing && self.exact.is_some() && 2 * u64::from(lowering.cost) <= MAX_GROWTH * self.scalar
    }

    /// From how many iterations the vectors win back the checks.
    fn break_even(&self, graph: &Graph, lowering: &Lowering) -> u64 {
        let lanes = u64::from(lowering.lanes);
        let gain = (lanes * self.scalar).saturating_sub(2 * u64::from(lowering.cost));
        let is_open = self.exact.is_none() && !self.hints.insists() && self.dependences.checks.count() > 0;
        if !is_open {
            return 0;
        }
        (self.fixed_cost(graph, lowering.lanes) * lanes).checked_div(gain).unwrap_or(0)
    }

    /// How many vectors of each value a trip gets: the interleave count.
    fn parts(&self, graph: &Graph, lowering: &Lowering) -> u32 {
        let room = (self.most_at_once() - self.known_leftover(graph, lowering)) / u64::from(lowering.lanes);
        let wanted = self.hints.interleave.unwrap_or_else(|| self.parts_that_pay(graph, lowering));
        1 << room.clamp(1, wanted.into()).ilog2()
    }

    fn parts_that_pay(&self, graph: &Graph, lowering: &Lowering) -> u32 {
        if self.must_be_small || lowering.has_guards || graph.leaves_early.is_some() {
            return 1;
        }
        let (own, shared) = lowering.pressure(graph, self.prices);
        let by_registers = self.prices.unit.registers.saturating_sub(shared) / own;
        // Each part of a reduction has a chain of its own, which hides the latency of the others.
        let has_reduction = graph.carried.iter().any(|carried| carried.reduction.is_some());
        let by_size = if has_reduction { u32::MAX } else { SMALL_BODY / lowering.cost };
        let most = by_registers.min(by_size).min(self.prices.unit.max_interleave).max(1);

        // A short loop must not leave much to the scalar one.
        let trips = self.expected_trips();
        let lanes = u64::from(lowering.lanes);
        let suits = |step: u64| 2 * step <= trips || self.exact.is_some() && trips % step < lanes;
        let mut parts: u32 = 1 << most.ilog2();
        while parts > 1 && !suits(lanes * u64::from(parts)) {
            parts /= 2;
        }
        parts
    }

    /// The narrower loop that does what the main one leaves at least cost.
    fn epilogue(&self, graph: &Graph, main: &Stage, candidates: Vec<Lowering>) -> Option<Stage> {
        let step = u64::from(main.step());
        if main.step() < MIN_STEP_FOR_EPILOGUE || self.must_be_small || graph.leaves_early.is_some() {
            return None;
        }
        let skipped = u64::from(self.leaves_last(graph, &main.lowering));
        let is_multiple = skipped == 0 && self.scev.trailing_zeros(self.trips.whole) >= step.ilog2();
        // The numbers of iterations that may be left.
        let rests = match self.exact {
            _ if is_multiple => return None,
            Some(exact) => {
                let rest = (exact - skipped) % step;
                rest..rest + 1
            }
            None => 0..step,
        };
        let total = |lowering: &Lowering| {
            let lanes = u64::from(lowering.lanes);
            let cost = |rest: u64| rest / lanes * 2 * u64::from(lowering.cost) + rest % lanes * self.scalar;
            rests.clone().map(cost).sum::<u64>()
        };
        let fitting = candidates.into_iter().filter(|lowering| main.lowering.overruns || !lowering.overruns);
        let lowering = fitting.min_by_key(total)?;
        let pays = total(&lowering) < rests.sum::<u64>() * self.scalar;
        pays.then_some(Stage { lowering, parts: 1 })
    }
}
