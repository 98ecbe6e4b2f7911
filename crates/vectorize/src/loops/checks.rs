//! The run-time checks that accesses at an unknown distance do not meet.
//!
//! They count modulo the address space, as a conditional access may lie far outside its object.

use hone_analysis::scev::{Comparison, ScalarEvolution, Term};
use hone_ir::{ApInt, Inst, IntPredicate};

use super::accesses::{Access, Walk};
use super::assumptions::decide;
use super::{Refusal, ensure};

/// Accesses so many bytes apart share a check. Farther ones are other arrays of one struct, with anything in between.
const NEAR: i128 = 256;

/// What must hold for the vector loop to run.
#[derive(Clone, Copy)]
pub struct Check {
    pub condition: Comparison,
    /// Whether its terms may be poison, in which case the accesses that it is about never happen.
    pub may_be_poison: bool,
}

/// Consecutive accesses from two origins with one stride. They may overlap as long as none passes another.
struct Neighbours {
    origins: [Term; 2],
    meetings: Vec<Meeting>,
    may_be_poison: bool,
}

/// The differences of the origins at which two accesses meet.
struct Meeting {
    /// In one iteration.
    low: i128,
    high: i128,
    /// By how much those move for each iteration that the first access is ahead.
    shift: i128,
    /// The least lead that does harm.
    least_lead: i128,
}

/// The bytes that some accesses, a constant distance apart, touch in an iteration.
#[derive(Clone, Copy)]
struct Cluster {
    /// At the lowest of them.
    walk: Walk,
    size: i128,
    is_sure: bool,
}

impl Cluster {
    /// All accesses near a walk.
    fn around(center: Walk, accesses: &[Access]) -> Cluster {
        let is_near = |walk: &Walk| walk.is_beside(&center) && i128::from(walk.offset.abs_diff(center.offset)) <= NEAR;
        let members = || accesses.iter().filter_map(|access| Some((access, access.walk.filter(is_near)?.offset)));
        let offset = members().map(|(_, own)| own).min().unwrap_or(center.offset);
        let size = members().map(|(access, own)| i128::from(own - offset) + i128::from(access.size)).max();
        let is_sure = members().any(|(access, _)| access.is_sure);
        Cluster { walk: Walk { offset, ..center }, size: size.unwrap_or(0), is_sure }
    }

    fn holds(&self, access: &Access) -> bool {
        let start = |walk: Walk| i128::from(walk.offset) - i128::from(self.walk.offset);
        let lies_within = |walk: Walk| (0..=self.size - i128::from(access.size)).contains(&start(walk));
        access.walk.is_some_and(|walk| walk.is_beside(&self.walk) && lies_within(walk))
    }
}

pub struct Checks<'a> {
    scev: ScalarEvolution<'a>,
    /// The jump into the loop.
    entry: Inst,
    /// How many iterations they must cover.
    trips: Term,
    plain: Vec<Check>,
    neighbours: Vec<Neighbours>,
    separated: Vec<[Cluster; 2]>,
}

impl<'a> Checks<'a> {
    pub fn new(scev: ScalarEvolution<'a>, entry: Inst, trips: Term) -> Self {
        Checks { scev, entry, trips, plain: Vec::new(), neighbours: Vec::new(), separated: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.plain.len() + self.neighbours.len()
    }

    /// All of them, for so many iterations at once.
    pub fn for_width(&self, width: u32) -> Vec<Check> {
        let scev = self.scev;
        let of_neighbours = |&Neighbours { origins, ref meetings, may_be_poison }: &Neighbours| {
            let ends = meetings.iter().flat_map(|meeting| {
                let shifts = [meeting.least_lead, i128::from(width) - 1].map(|lead| lead * meeting.shift);
                shifts.into_iter().flat_map(|shift| [meeting.low + shift, meeting.high + shift])
            });
            // The origins must not differ by `low..=high`, which is one unsigned comparison.
            let low = ends.clone().min().unwrap_or(0);
            let high = ends.max().unwrap_or(0);
            let bits = scev.width(origins[0]);
            let gap = scev.offset(scev.sub(origins[1], origins[0]), -low as i64);
            let largest = (1 << bits.min(64)) - 1;
            let span = scev.constant(ApInt::from_u128(bits, (high - low).min(largest) as u128));
            Check { condition: Comparison::of_terms(IntPredicate::Ugt, gap, span), may_be_poison }
        };
        self.plain.iter().copied().chain(self.neighbours.iter().map(of_neighbours)).collect()
    }

    /// Adds a check, unless it is sure to hold.
    pub fn add(&mut self, check: Check, if_hopeless: Refusal) -> Result<(), Refusal> {
        let condition = check.condition;
        let outcome = decide(self.scev, condition).or_else(|| self.scev.prover(self.entry).decide(condition));
        self.add_unless(outcome, check, if_hopeless)
    }

    /// Adds a check whose `outcome` is not known. One that is known to fail refuses the loop.
    fn add_unless(&mut self, outcome: Option<bool>, check: Check, if_hopeless: Refusal) -> Result<(), Refusal> {
        let key = |check: &Check| (check.condition.predicate, check.condition.terms);
        if outcome.is_none() && self.plain.iter().all(|known| key(known) != key(&check)) {
            self.plain.push(check);
        }
        ensure(outcome != Some(false), if_hopeless)
    }

    /// Checks that `a` meets `b` only if it is fewer than `least_lead` iterations ahead, or a whole trip.
    pub fn keep_order(&mut self, [(a, own), (b, other)]: [(&Access, Walk); 2], least_lead: i128) {
        // They meet when `other - own` lies between `-b.size` and `a.size`.
        let distance = i128::from(own.offset) - i128::from(other.offset);
        let low = distance - i128::from(b.size) + 1;
        let high = distance + i128::from(a.size) - 1;
        let shift = i128::from(own.stride);
        let (origins, meeting) = match own.origin < other.origin {
            true => ([own.origin, other.origin], Meeting { low, high, shift, least_lead }),
            false => ([other.origin, own.origin], Meeting { low: -high, high: -low, shift: -shift, least_lead }),
        };
        let may_be_poison = !a.is_sure || !b.is_sure;
        let is_near =
            |known: &&mut Neighbours| known.origins == origins && (known.meetings[0].low - meeting.low).abs() <= NEAR;
        match self.neighbours.iter_mut().find(is_near) {
            Some(known) => {
                known.meetings.push(meeting);
                known.may_be_poison &= may_be_poison;
            }
            None => self.neighbours.push(Neighbours { origins, meetings: vec![meeting], may_be_poison }),
        }
    }

    /// Checks that two accesses, and those near them, never touch the same byte in the whole loop.
    pub fn keep_apart(&mut self, [(a, own), (b, other)]: [(&Access, Walk); 2], all: &[Access]) -> Result<(), Refusal> {
        let covers = |[x, y]: &[Cluster; 2]| x.holds(a) && y.holds(b) || x.holds(b) && y.holds(a);
        if self.separated.iter().any(covers) {
            return Ok(());
        }
        // Within one object, a neighbour may lie in the other's way though this access does not.
        let memory = self.scev.f.memory();
        let is_one_object = memory.underlying_object(own.base) == memory.underlying_object(other.base);
        let cluster = |access: &Access, walk: Walk| match own.origin == other.origin {
            true => Cluster { walk, size: access.size.into(), is_sure: access.is_sure },
            false => Cluster::around(walk, all),
        };
        let clusters = [cluster(a, own), cluster(b, other)];
        self.separated.push(clusters);

        // Two ranges meet if `other_start - start` lies between `-other_length` and `length`.
        let scev = self.scev;
        let (start, length) = self.range(clusters[0])?;
        let (other_start, other_length) = self.range(clusters[1])?;
        let gap = scev.offset(scev.add(scev.sub(other_start, start), other_length), -1);
        let condition = Comparison::of_terms(IntPredicate::Uge, gap, scev.offset(scev.add(length, other_length), -1));
        let check = Check { condition, may_be_poison: clusters.iter().any(|cluster| !cluster.is_sure) };
        // A proof takes time, and has no chance between two objects.
        const OVERLAP: Refusal = "two of its accesses overlap";
        if is_one_object { self.add(check, OVERLAP) } else { self.add_unless(decide(scev, condition), check, OVERLAP) }
    }

    /// The lowest address of a cluster in any iteration, and how many bytes it covers from there.
    fn range(&mut self, Cluster { walk, size, is_sure }: Cluster) -> Result<(Term, Term), Refusal> {
        const TOO_FAR: Refusal = "its accesses lie too far apart to be checked";
        let scev = self.scev;
        let bits = self.scev.width(walk.origin);
        let stride = walk.stride.unsigned_abs();
        ensure((32..=64).contains(&bits), TOO_FAR)?;
        let last = scev.offset(self.trips, -1);
        // What is really accessed lies in one object, which takes less than half of the address space.
        if !is_sure && stride > 0 {
            let width = scev.width(last).max(bits);
            let most = scev.constant(ApInt::from_u64(width, (1 << (bits - 2)) / stride));
            let condition = Comparison::of_terms(IntPredicate::Ult, scev.resize(last, width, false), most);
            self.add_unless(decide(scev, condition), Check { condition, may_be_poison: false }, TOO_FAR)?;
        }
        let way = scev.scale(scev.resize(last, bits, false), &ApInt::from_u64(bits, stride));
        let first = scev.offset(walk.origin, walk.offset);
        let lowest = if walk.stride < 0 { scev.sub(first, way) } else { first };
        Ok((lowest, scev.offset(way, size as i64)))
    }
}
