//! How many iterations can run at once without an access passing one that it depends on.
//!
//! Where `A` comes before `B` in the vector loop, `A` of a later lane passes `B` of an earlier one. So they must not
//! meet when `A` leads by 1 to `width - 1` iterations. A constant distance limits the width, and any other is left to
//! [`checks`](super::checks).

use std::ops::RangeInclusive;

use hone_analysis::scev::ScalarEvolution;
use hone_analysis::{AliasCache, Extent, Location, LoopProperties, LoopShape};
use hone_ir::{ApInt, MdKind};

use super::accesses::{Access, Walk};
use super::assumptions::Assumptions;
use super::checks::{Check, Checks};
use super::graph::{Graph, Node};
use super::trips::Trips;
use super::{Refusal, ensure};

/// Each pair of them is compared.
const MAX_ACCESSES: usize = 160;
const DEPENDENT: Refusal = "an access depends on the iteration before";

pub struct Dependences<'a> {
    /// How many iterations may run at once.
    pub safe_width: u64,
    /// How many iterations after a store a load reads its bytes.
    pub forwarded: Vec<u64>,
    pub checks: Checks<'a>,
    /// Whether a stride or a range is assumed.
    pub is_speculative: bool,
    /// For each pair of accesses, whether their order matters.
    meetings: Vec<Vec<bool>>,
}

impl Dependences<'_> {
    pub fn may_meet(&self, a: usize, b: usize) -> bool {
        self.meetings[a][b]
    }
}

struct Analysis<'d, 'a> {
    scev: ScalarEvolution<'a>,
    trips: &'d Trips,
    graph: &'d Graph,
    is_parallel: bool,
    result: Dependences<'a>,
}

pub fn analyze<'a>(
    scev: ScalarEvolution<'a>,
    aliases: &AliasCache,
    shape: LoopShape,
    trips: &Trips,
    graph: &mut Graph,
    assumptions: Assumptions<'_>,
) -> Result<Dependences<'a>, Refusal> {
    let count = graph.accesses.len();
    ensure(count <= MAX_ACCESSES, "it has too many accesses")?;
    let mut in_order = Vec::with_capacity(count);
    for &id in &graph.order {
        if let Node::Access(index) = graph.rows[id.0].node {
            graph.accesses[index].position = in_order.len();
            in_order.push(index);
        }
    }

    let mut checks = Checks::new(scev, shape.entry(scev.f.body), trips.whole);
    for condition in assumptions.into_conditions(trips.last) {
        checks.add(Check { condition, may_be_poison: true }, "a counter wraps")?;
    }
    let is_speculative = checks.count() > 0;
    let meetings = vec![vec![false; count]; count];
    let result = Dependences { safe_width: u64::MAX, forwarded: Vec::new(), checks, is_speculative, meetings };
    let mut analysis = Analysis { scev, trips, graph, is_parallel: is_parallel(scev, shape, graph), result };

    // Whole objects are compared, which says the same of any two iterations.
    let memory = scev.f.memory().with_cache(aliases);
    let accesses = &graph.accesses;
    let locate = |access: &Access| {
        let pointer = scev.base_outside(access.pointer, shape.id).unwrap_or(access.pointer);
        let mut location = memory.locate_for(access.inst, pointer, Extent::Anywhere);
        location.scopes = access.promises;
        location.tag = scev.f.ctx.attachment(access.promises, MdKind::TBAA);
        location
    };
    let has_store = accesses.iter().any(|access| access.is_store);
    let locations: Vec<Location> = if has_store { accesses.iter().map(locate).collect() } else { Vec::new() };
    let is_constant = |index: usize| !accesses[index].is_store && locations[index].is_constant;
    for (position, &a) in in_order.iter().enumerate() {
        for &b in in_order[position + 1..].iter().filter(|&&b| accesses[a].is_store || accesses[b].is_store) {
            if !is_constant(a) && !is_constant(b) && memory.may_overlap(&locations[a], &locations[b]) {
                let may_meet = analysis.pair(a, b)?;
                analysis.result.meetings[a][b] = may_meet;
                analysis.result.meetings[b][a] = may_meet;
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
    let is_promised = |inst| {
        let own = body.metadata(inst, MdKind::ACCESS_GROUP);
        own.is_some_and(|own| promised.contains(&own) || ctx.md_operands(own).iter().any(|it| promised.contains(it)))
    };
    let mut accesses = scev.loops.insts(body, shape.id).filter(|&inst| body.op(inst).access().is_some());
    !graph.accesses.is_empty() && accesses.all(is_promised)
}

/// By how many iterations `a` leads `b` when they touch the same bytes. They have one stride, which is not zero.
fn leads(a: &Access, b: &Access, distance: i128, stride: i64) -> RangeInclusive<i128> {
    let (above, below) = (distance - i128::from(a.size), distance + i128::from(b.size));
    let (above, below) = if stride < 0 { (-below, -above) } else { (above, below) };
    let stride = i128::from(stride.abs());
    above.div_euclid(stride) + 1..=(below - 1).div_euclid(stride)
}

impl Analysis<'_, '_> {
    /// For accesses of which the first comes first in the vector loop. Says whether they may meet when the checks hold.
    fn pair(&mut self, first: usize, second: usize) -> Result<bool, Refusal> {
        let (graph, body) = (self.graph, self.scev.f.body);
        let (a, b) = (&graph.accesses[first], &graph.accesses[second]);
        // A load that a recurrence has moved up passes accesses of its own iteration too.
        let keeps_order = first < second;
        let least_lead = if keeps_order { 1 } else { 0 };
        // So does an access that is made once, before or after the loop.
        let stays_inside = |access: &Access| !access.is_invariant() || graph[access.node].mask.is_some();
        match a.walk.zip(b.walk).filter(|_| body.ty(a.pointer) == body.ty(b.pointer)) {
            Some((own, other)) if own.is_beside(&other) => self.at_known_distance([(a, own), (b, other)], least_lead),
            _ if self.is_parallel && keeps_order && stays_inside(a) && stays_inside(b) => Ok(true),
            None => Err("an access may depend on another, and its addresses cannot be checked"),
            Some((own, other)) if own.stride == other.stride && a.is_consecutive() && b.is_consecutive() => {
                self.result.checks.keep_order([(a, own), (b, other)], least_lead);
                Ok(true)
            }
            Some((own, other)) => {
                self.result.checks.keep_apart([(a, own), (b, other)], &graph.accesses).map(|()| false)
            }
        }
    }

    fn at_known_distance(
        &mut self,
        [(a, own), (b, other)]: [(&Access, Walk); 2],
        least_lead: i128,
    ) -> Result<bool, Refusal> {
        let distance = ApInt::from_i64(self.scev.width(own.origin), other.offset.wrapping_sub(own.offset));
        let distance = i128::from(distance.to_i64().ok_or(DEPENDENT)?);
        if own.stride == 0 {
            let overlaps = -i128::from(b.size) < distance && distance < i128::from(a.size);
            let are_final_stores = [a, b].iter().all(|access| access.is_store && access.is_sure);
            ensure(!overlaps || are_final_stores, "iterations read and write one address")?;
            return Ok(overlaps);
        }
        let leads = leads(a, b, distance, own.stride);
        let most = i128::from(self.trips.max_last);
        let first = (*leads.start()).max(-most);
        let last = (*leads.end()).min(most);
        if first > last {
            return Ok(false);
        }
        if last >= least_lead {
            self.result.safe_width = self.result.safe_width.min(first.max(least_lead) as u64);
        }
        let delay = if b.is_store { last } else { -first };
        if a.is_store != b.is_store && delay > 0 && a.is_consecutive() && b.is_consecutive() {
            self.result.forwarded.push(delay as u64);
        }
        Ok(true)
    }
}
