//! How many iterations can run at once without an access passing one that it depends on.
//!
//! Where `A` comes before `B` in the vector loop, `A` of a later lane passes `B` of an earlier one. So they must not meet
//! when `A` is from 1 to `width - 1` iterations ahead. A constant distance limits the width, and any other is checked at
//! run time. Checks count modulo the address space, as a conditional access may be far outside its object.

use std::ops::RangeInclusive;

use hone_analysis::scev::{Comparison, ScalarEvolution, Term};
use hone_analysis::{AliasCache, Extent, Location, LoopProperties, LoopShape};
use hone_ir::{ApInt, IntPredicate, MdKind};

use super::accesses::{Access, Walk};
use super::assumptions::{Assumptions, decide};
use super::graph::{Graph, Node};
use super::trips::Trips;
use super::{Refusal, ensure};

const MAX_ACCESSES: usize = 160;
const DEPENDENT: Refusal = "an access depends on the iteration before";

/// What must hold for the vector loop to run.
#[derive(Clone, Copy)]
pub struct Check {
    pub condition: Comparison,
    /// Whether its terms may be poison, in which case the accesses that it is about never happen.
    pub may_be_poison: bool,
}

/// Two sets of consecutive accesses with one stride, which may overlap as long as none passes another.
struct Neighbours {
    origins: [Term; 2],
    stride: i64,
    /// The differences of the origins at which two of them meet: `low..=high` in one iteration, moved by the stride times
    /// `direction` for each that the first is ahead.
    meetings: Vec<Meeting>,
    may_be_poison: bool,
}

struct Meeting {
    low: i128,
    high: i128,
    direction: i128,
    /// The least lead that does harm.
    lead: i128,
}

pub struct Dependences {
    /// How many iterations may run at once.
    pub safe_width: u64,
    /// How many iterations after a store a load reads its bytes.
    pub forwarded: Vec<u64>,
    checks: Vec<Check>,
    neighbours: Vec<Neighbours>,
    /// For each pair of accesses, whether their order matters.
    may_meet: Vec<bool>,
    accesses: usize,
}

impl Dependences {
    pub fn may_meet(&self, a: usize, b: usize) -> bool {
        self.may_meet[a * self.accesses + b]
    }

    pub fn check_count(&self) -> usize {
        self.checks.len() + self.neighbours.len()
    }

    /// The checks for so many iterations at once.
    pub fn checks(&self, scev: ScalarEvolution<'_>, width: u32) -> Vec<Check> {
        let of_neighbours = |Neighbours { origins, stride, meetings, may_be_poison }: &Neighbours| {
            let ends = meetings.iter().flat_map(|meeting| {
                let shifts =
                    [meeting.lead, i128::from(width) - 1].map(|lead| lead * meeting.direction * i128::from(*stride));
                shifts.into_iter().flat_map(|shift| [meeting.low + shift, meeting.high + shift])
            });
            let (low, high) = (ends.clone().min().unwrap_or(0), ends.max().unwrap_or(0));
            let bits = scev.width(origins[0]);
            let gap = scev.offset(scev.sub(origins[1], origins[0]), -low as i64);
            let span = scev.constant(ApInt::from_u128(bits, (high - low).min((1 << bits) - 1) as u128));
            Check { condition: Comparison::of_terms(IntPredicate::Ugt, gap, span), may_be_poison: *may_be_poison }
        };
        self.checks.iter().copied().chain(self.neighbours.iter().map(of_neighbours)).collect()
    }
}

struct Analysis<'d, 'a> {
    scev: ScalarEvolution<'a>,
    shape: LoopShape,
    trips: &'d Trips,
    graph: &'d Graph,
    result: Dependences,
    /// The pairs of walks whose whole ranges are checked.
    separated: Vec<[Walk; 2]>,
}

pub fn analyze(
    scev: ScalarEvolution<'_>,
    aliases: &AliasCache,
    shape: LoopShape,
    trips: &Trips,
    graph: &mut Graph,
    assumptions: Assumptions<'_>,
) -> Result<Dependences, Refusal> {
    let count = graph.accesses.len();
    ensure(count <= MAX_ACCESSES, "it has too many accesses")?;
    let in_order = graph
        .order
        .iter()
        .filter_map(|id| if let Node::Access(index) = graph.rows[id.0].node { Some(index) } else { None });
    let in_order: Vec<usize> = in_order.collect();
    in_order.iter().enumerate().for_each(|(position, &index)| graph.accesses[index].position = position);

    let (forwarded, checks, neighbours, may_meet) = (Vec::new(), Vec::new(), Vec::new(), vec![false; count * count]);
    let result = Dependences { safe_width: u64::MAX, forwarded, checks, neighbours, may_meet, accesses: count };
    let mut analysis = Analysis { scev, shape, trips, graph, result, separated: Vec::new() };
    for condition in assumptions.into_conditions(trips.last) {
        analysis.require(condition, true, true).map_err(|_| "a counter wraps")?;
    }

    let (memory, is_parallel) = (scev.f.memory().with_cache(aliases), is_parallel(scev, shape, graph));
    let locate = |access: &Access| {
        let pointer = scev.base_outside(access.pointer, shape.id).unwrap_or(access.pointer);
        let mut location = memory.locate_for(access.inst, pointer, Extent::Anywhere);
        location.scopes = access.promises;
        location
    };
    let has_store = graph.accesses.iter().any(|access| access.is_store);
    let locations: Vec<Location> = graph.accesses.iter().filter(|_| has_store).map(locate).collect();
    for (position, &a) in in_order.iter().enumerate() {
        for &b in in_order[position + 1..].iter().filter(|&&b| graph.accesses[a].is_store || graph.accesses[b].is_store)
        {
            let is_constant = |index: usize| !graph.accesses[index].is_store && locations[index].is_constant;
            if !is_constant(a) && !is_constant(b) && memory.may_overlap(&locations[a], &locations[b]) {
                let may_meet = analysis.pair(a, b, is_parallel)?;
                analysis.result.may_meet[a * count + b] = may_meet;
                analysis.result.may_meet[b * count + a] = may_meet;
            }
        }
    }
    ensure(analysis.result.safe_width > 1, DEPENDENT)?;
    Ok(analysis.result)
}

/// Whether the loop promises that no access depends on another iteration.
fn is_parallel(scev: ScalarEvolution<'_>, shape: LoopShape, graph: &Graph) -> bool {
    let (ctx, body) = (scev.f.ctx, scev.f.body);
    let promised = LoopProperties::of(body, scev.loops, shape.id).arguments("llvm.loop.parallel_accesses");
    let is_promised = |access: &Access| {
        let own = body.metadata(access.inst, MdKind::ACCESS_GROUP);
        own.is_some_and(|own| promised.contains(&own) || ctx.md_operands(own).iter().any(|it| promised.contains(it)))
    };
    graph.accesses.iter().all(is_promised)
}

/// By how many iterations `a` is ahead of `b` when they touch the same bytes. The walks have one stride, which is not zero.
fn leads(a: &Access, b: &Access, distance: i128, stride: i64) -> RangeInclusive<i128> {
    let (above, below) = (distance - i128::from(a.size), distance + i128::from(b.size));
    let (above, below) = if stride < 0 { (-below, -above) } else { (above, below) };
    let stride = i128::from(stride.abs());
    above.div_euclid(stride) + 1..=(below - 1).div_euclid(stride)
}

impl Analysis<'_, '_> {
    /// For accesses of which the first comes first in the vector loop. Says whether they may meet when the checks hold.
    fn pair(&mut self, first: usize, second: usize, is_parallel: bool) -> Result<bool, Refusal> {
        let (a, b, body) = (&self.graph.accesses[first], &self.graph.accesses[second], self.scev.f.body);
        // A load that a recurrence has moved up passes accesses of its own iteration too.
        let lead = i128::from(first < second);
        let walks = a.walk.zip(b.walk).filter(|_| body.ty(a.pointer) == body.ty(b.pointer));
        match walks {
            Some((own, other)) if own.is_beside(&other) => self.at_known_distance(a, b, [own, other], lead),
            _ if is_parallel && lead == 1 && !self.is_moved_out(a) && !self.is_moved_out(b) => Ok(true),
            None => Err("an access may depend on another, and its addresses cannot be checked"),
            Some((own, other)) if own.stride == other.stride && a.is_consecutive() && b.is_consecutive() => {
                self.check_neighbours(a, b, [own, other], lead);
                Ok(true)
            }
            Some((own, other)) => self.check_ranges([own, other]).map(|()| false),
        }
    }

    /// Whether the access is a store that is made once, after the loop.
    fn is_moved_out(&self, access: &Access) -> bool {
        access.is_store && access.is_invariant()
    }

    fn at_known_distance(&mut self, a: &Access, b: &Access, walks: [Walk; 2], lead: i128) -> Result<bool, Refusal> {
        let distance = ApInt::from_i64(self.scev.width(walks[0].origin), walks[1].offset.wrapping_sub(walks[0].offset));
        let distance = i128::from(distance.to_i64().ok_or(DEPENDENT)?);
        if walks[0].stride == 0 {
            let overlaps = -i128::from(b.size) < distance && distance < i128::from(a.size);
            let are_final_stores = [a, b].iter().all(|access| access.is_store && access.is_sure);
            ensure(!overlaps || are_final_stores, "iterations read and write one address")?;
            return Ok(overlaps);
        }
        let (leads, most) = (leads(a, b, distance, walks[0].stride), i128::from(self.trips.max_last));
        let leads = (*leads.start()).max(-most)..=(*leads.end()).min(most);
        if leads.is_empty() {
            return Ok(false);
        }
        if *leads.end() >= lead {
            self.result.safe_width = self.result.safe_width.min((*leads.start()).max(lead) as u64);
        }
        let delay = if b.is_store { *leads.end() } else { -*leads.start() };
        if a.is_store != b.is_store && delay > 0 && a.is_consecutive() && b.is_consecutive() {
            self.result.forwarded.push(delay as u64);
        }
        Ok(true)
    }

    fn check_neighbours(&mut self, a: &Access, b: &Access, [own, other]: [Walk; 2], lead: i128) {
        // They meet when `other - own` lies between `-b.size` and `a.size`.
        let shift = i128::from(own.offset) - i128::from(other.offset);
        let (low, high) = (shift - i128::from(b.size) + 1, shift + i128::from(a.size) - 1);
        let (origins, meeting) = match own.origin < other.origin {
            true => ([own.origin, other.origin], Meeting { low, high, direction: 1, lead }),
            false => ([other.origin, own.origin], Meeting { low: -high, high: -low, direction: -1, lead }),
        };
        let may_be_poison = !a.is_sure || !b.is_sure;
        match self.result.neighbours.iter_mut().find(|known| (known.origins, known.stride) == (origins, own.stride)) {
            Some(known) => {
                known.meetings.push(meeting);
                known.may_be_poison &= may_be_poison;
            }
            None => {
                let meetings = vec![meeting];
                self.result.neighbours.push(Neighbours { origins, stride: own.stride, meetings, may_be_poison });
            }
        }
    }

    /// Checks that all which is accessed beside one walk is apart from all beside the other.
    fn check_ranges(&mut self, walks: [Walk; 2]) -> Result<(), Refusal> {
        let is_same =
            |known: &[Walk; 2]| (0..2).any(|at| known[at].is_beside(&walks[0]) && known[1 - at].is_beside(&walks[1]));
        if self.separated.iter().any(is_same) {
            return Ok(());
        }
        self.separated.push(walks);
        let (scev, a, b) = (self.scev, self.range(walks[0])?, self.range(walks[1])?);
        let gap = scev.offset(scev.add(scev.sub(b.start, a.start), b.length), -1);
        let span = scev.offset(scev.add(a.length, b.length), -1);
        let is_one_object =
            scev.f.memory().underlying_object(walks[0].base) == scev.f.memory().underlying_object(walks[1].base);
        self.require(Comparison::of_terms(IntPredicate::Uge, gap, span), !a.is_sure || !b.is_sure, is_one_object)
    }

    fn range(&mut self, walk: Walk) -> Result<Range, Refusal> {
        let (scev, bits) = (self.scev, self.scev.width(walk.origin));
        let members = self
            .graph
            .accesses
            .iter()
            .filter_map(|access| Some((access, access.walk.filter(|it| it.is_beside(&walk))?)));
        let low = members.clone().map(|(_, walk)| walk.offset).min().unwrap_or(0);
        let high = members.clone().map(|(access, walk)| i128::from(walk.offset) + i128::from(access.size)).max();
        let span = high.unwrap_or(0) - i128::from(low);
        ensure(bits >= 32 && span < 1 << 28, "its accesses lie too far apart to be checked")?;
        let is_sure = members.clone().any(|(access, _)| access.is_sure);

        // What is really accessed lies in one object, which takes less than half of the address space.
        let (whole, stride) = (self.trips.whole, walk.stride.unsigned_abs());
        if !is_sure && stride > 0 {
            let most = scev.constant(ApInt::from_u64(scev.width(whole), (1 << (bits.min(64) - 2)) / stride));
            self.require(Comparison::of_terms(IntPredicate::Ule, whole, most), false, false)?;
        }
        let way = scev.scale(scev.offset(scev.resize(whole, bits, false), -1), &ApInt::from_u64(bits, stride));
        let first = scev.offset(walk.origin, low);
        let start = if walk.stride < 0 { scev.sub(first, way) } else { first };
        Ok(Range { start, length: scev.offset(way, span as i64), is_sure })
    }

    /// Adds a check, unless its outcome is known. A proof takes time, so it is tried only where it has a chance.
    fn require(&mut self, condition: Comparison, may_be_poison: bool, may_be_provable: bool) -> Result<(), Refusal> {
        let prove = || self.scev.prover(self.shape.entry(self.scev.f.body)).decide(condition);
        let outcome = decide(self.scev, condition).or_else(|| may_be_provable.then(prove).flatten());
        let is_same = |known: &Check| {
            (known.condition.predicate, known.condition.terms) == (condition.predicate, condition.terms)
        };
        if outcome.is_none() && !self.result.checks.iter().any(is_same) {
            self.result.checks.push(Check { condition, may_be_poison });
        }
        ensure(outcome != Some(false), "two of its accesses overlap")
    }
}

/// The bytes that some accesses touch in all iterations.
struct Range {
    start: Term,
    length: Term,
    is_sure: bool,
}
