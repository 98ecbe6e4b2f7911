//! How many iterations a loop has, and how it ends.

use hone_analysis::scev::{Comparison, ScalarEvolution, Term};
use hone_analysis::{LoopShape, profile, require};
use hone_ir::{ApInt, Inst, IntPredicate, Type};
use smallvec::SmallVec;

use super::assumptions::Assumptions;
use super::{Refusal, ensure};

const UNCOUNTED: Refusal = "its number of iterations is not known beforehand";

pub struct Trips {
    /// The number of the last iteration, unless an uncounted exit comes first.
    pub last: Term,
    /// How many iterations run from the header to the latch for sure and may go into vectors. If it wraps to zero,
    /// none do.
    pub whole: Term,
    pub max_last: u64,
    /// Whether the latch is the only way out.
    pub ends_at_latch: bool,
    /// The exits that depend on what the loop reads.
    pub uncounted: SmallVec<[Inst; 2]>,
    pub first_exit: Inst,
    /// Iterations for each entry, by a profile.
    pub measured: Option<u64>,
}

impl Trips {
    pub fn of(scev: ScalarEvolution<'_>, shape: LoopShape, assumptions: &mut Assumptions) -> Result<Trips, Refusal> {
        let body = scev.f.body;
        let exits = scev.exit_counts(shape.id);
        let edges = scev.loops.exit_edges(body, shape.id).count();
        ensure(edges > 0, "it never ends")?;
        ensure(edges == exits.len(), "it has an exit that some iterations do not test")?;
        ensure(exits.iter().all(|exit| body.as_cond_br(exit.branch).is_some()), "a switch leaves it")?;
        let first_exit = exits[0].branch;
        let ends_at_latch = body.block_of(first_exit) == shape.latch;

        let counts: SmallVec<[Term; 4]> = exits.iter().filter_map(|exit| exit.exact).collect();
        let mut uncounted = SmallVec::new();
        let last = if counts.is_empty() && ends_at_latch {
            assumed_count(scev, shape, first_exit, assumptions).ok_or(UNCOUNTED)?
        } else {
            uncounted.extend(exits.iter().filter(|exit| exit.exact.is_none()).map(|exit| exit.branch));
            scev.earliest(&counts).ok_or(UNCOUNTED)?
        };
        // A count may be poison if its exit is never reached.
        let last = if uncounted.is_empty() { last } else { scev.frozen(last) };
        ensure(scev.width(last) <= u64::BITS, "its counter is wider than 64 bits")?;
        assumptions.last = Some(last);

        let width = scev.width(last).max(scev.f.layout.index_bits(Type::PTR));
        let whole = if ends_at_latch { one_more(scev, shape, last, width) } else { scev.resize(last, width, false) };
        let max_last = scev.range(last, false).max(false).low_u64();
        let measured = if ends_at_latch { measured_trips(scev, shape, first_exit) } else { None };
        Ok(Trips { last, whole, max_last, ends_at_latch, uncounted, first_exit, measured })
    }
}

/// `last + 1` in a type that may be wider. Most loops come with a guard that makes this their plain bound.
fn one_more(scev: ScalarEvolution<'_>, shape: LoopShape, last: Term, width: u32) -> Term {
    let trips = scev.offset(last, 1);
    let zero = scev.number(scev.width(last), 0);
    let cannot_wrap =
        || scev.prover(shape.entry(scev.f.body)).proves(Comparison::of_terms(IntPredicate::Ne, trips, zero));
    if width == scev.width(last) || cannot_wrap() {
        scev.resize(trips, width, false)
    } else {
        scev.offset(scev.resize(last, width, false), 1)
    }
}

/// The count of a test that has one only under assumptions: `zext(i) < n` if `i` does not wrap, `i += s` if `s` is one,
/// `p != end` if the steps hit the end, and `i <= n` or `++p < --q` if neither side comes near the end of its type.
fn assumed_count(
    scev: ScalarEvolution<'_>,
    shape: LoopShape,
    exit: Inst,
    assumptions: &mut Assumptions,
) -> Option<Term> {
    let (condition, stays) = scev.staying_condition(shape.id, exit)?;
    let test = scev.as_comparison(condition, stays)?;
    let Comparison { predicate, terms: [low, high], .. } =
        if test.predicate.is_greater() { test.swapped() } else { test };
    require(predicate != IntPredicate::Eq && scev.width(low) > 1)?;
    let (low, high) = (assumptions.progression(low)?, assumptions.progression(high)?);
    let gap = scev.sub(high.first, low.first);
    // By how much the gap shrinks in each iteration.
    let closing = &low.step - &high.step;
    let mut assume = |predicate, a, b| assumptions.others.push(Comparison::of_terms(predicate, a, b));

    if predicate == IntPredicate::Ne {
        require(!closing.is_zero())?;
        let gap = if closing.is_negative() { scev.neg(gap) } else { gap };
        let count = scev.quotient(gap, scev.constant(closing.abs()));
        assume(IntPredicate::Eq, scev.scale(count, &closing.abs()), gap);
        return Some(count);
    }
    require(!low.step.is_negative() && !high.step.is_positive() && closing.is_positive())?;
    // Each side stays within a step of where the other has begun.
    let width = closing.width();
    let signed = predicate.is_signed();
    let at_most = predicate.non_strict();
    assume(predicate, low.first, high.first);
    assume(at_most, high.first, scev.constant(ApInt::max_value(width, signed) - &low.step));
    assume(at_most, scev.constant(ApInt::min_value(width, signed) - &high.step), low.first);
    let room = scev.offset(gap, -i64::from(predicate.is_strict()));
    Some(scev.offset(scev.quotient(room, scev.constant(closing)), 1))
}

fn measured_trips(scev: ScalarEvolution<'_>, shape: LoopShape, exit: Inst) -> Option<u64> {
    profile::entry_count(scev.f.ctx, scev.f.header)?;
    let weights = profile::branch_weights(scev.f.body, exit)?;
    let (_, stays) = scev.staying_condition(shape.id, exit)?;
    weights.iter().sum::<u64>().checked_div(weights[usize::from(stays)])
}
