//! Looks for a counterexample among corner and random values.
//!
//! Few random values meet a rule's conditions. So the search takes a claim that fails and changes one of its variables,
//! often to something that the claim compares with, until all claims hold or its steps are used up.

use std::collections::HashMap;

use fastrand::Rng;
use hone_num::{ApInt, Float};

use crate::concrete::Evaluator;
use crate::semantics::float;
use crate::smt::{Script, Term};

/// How many values are tried for one choice of types.
const STEPS: usize = 200;

/// A truth that the search must bring about. All are slots of the evaluator.
struct Claim {
    truth: usize,
    variables: Vec<usize>,
    /// The operands of the comparisons in it.
    compared: Vec<usize>,
    /// Each variable that is such an operand, perhaps extended, with the other one.
    bounds: Vec<(usize, usize)>,
}

impl Claim {
    fn new(s: &Script, evaluator: &Evaluator, truth: Term) -> Claim {
        let slot = |term: Term| evaluator.slot(term).expect("it is part of a claim");
        let definitions = s.parts(truth, |_| false).into_iter().map(|part| s.definition(part));
        let comparisons = definitions.filter(|(head, _)| matches!(head.as_str(), "=" | "bvult" | "bvslt"));
        let operands = comparisons.flat_map(|(_, operands)| [(operands[0], operands[1]), (operands[1], operands[0])]);
        let pairs: Vec<(Term, Term)> = operands.filter(|pair| pair.0.width > 1).collect();
        let variables: Vec<usize> = s.leaves(truth).into_iter().map(slot).collect();
        let bounds = pairs.iter().map(|&(operand, other)| (slot(unextended(s, operand)), slot(other)));
        Claim {
            truth: slot(truth),
            compared: pairs.iter().map(|pair| slot(pair.0)).collect(),
            bounds: bounds.filter(|bound| variables.contains(&bound.0)).collect(),
            variables,
        }
    }

    /// A variable, and a value for it that may make the claim hold.
    fn change(&self, evaluator: &Evaluator, rng: &mut Rng) -> Option<(usize, ApInt)> {
        if let Some(&(variable, bound)) = rng.choice(&self.bounds).filter(|_| rng.u8(..3) == 0) {
            let bound = evaluator.bits(bound).zext_or_trunc(evaluator.bits(variable).width());
            return Some((variable, if rng.u8(..4) == 0 { bound.minus_one() } else { bound }));
        }
        let variable = *rng.choice(&self.variables)?;
        let old = evaluator.bits(variable);
        let related = rng.choice(&self.compared).map_or(old, |&slot| evaluator.bits(slot));
        Some((variable, if old.width() == 1 { !old } else { draw(old.width(), related, rng) }))
    }
}

fn unextended(s: &Script, term: Term) -> Term {
    let (head, arguments) = s.definition(term);
    if head.contains("_extend") { unextended(s, arguments[0]) } else { term }
}

/// A value for each of `inputs` with which all claims hold. `same` maps variables to others whose value they share.
pub(super) fn search(
    s: &Script,
    claims: &[Term],
    inputs: &[Term],
    same: &HashMap<Term, Term>,
    rng: &mut Rng,
) -> Option<Vec<ApInt>> {
    let mut replaced = same.clone();
    let truths: Vec<Term> = claims.iter().map(|&claim| s.substitute(claim, &mut replaced)).collect();
    let mut evaluator = Evaluator::new(s, &truths);
    let claims: Vec<Claim> = truths.iter().map(|&truth| Claim::new(s, &evaluator, truth)).collect();
    for _ in 0..STEPS {
        let Some(failing) = claims.iter().find(|claim| evaluator.bits(claim.truth).is_zero()) else {
            let value = |input: &Term| match evaluator.slot(*same.get(input).unwrap_or(input)) {
                Some(slot) => evaluator.bits(slot).clone(),
                None => ApInt::zero(input.width.max(1)),
            };
            return Some(inputs.iter().map(value).collect());
        };
        let (variable, new) = failing.change(&evaluator, rng)?;
        evaluator.assign(variable, new);
    }
    None
}

fn draw(width: u32, related: &ApInt, rng: &mut Rng) -> ApInt {
    let small = |value: u32| ApInt::from_u64(width, value.into());
    let base = match rng.u8(..16) {
        0..4 => related.zext_or_trunc(width),
        4 | 5 => ApInt::zero(width),
        6 => ApInt::signed_min(width),
        7 => small(width),
        8 | 9 => small(rng.u32(..width)),
        10 | 11 => ApInt::one_bit(width, rng.u32(..width)),
        12 if matches!(width, 16 | 32 | 64) => {
            let reals = [1.0, -1.0, 0.5, 2.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
            Float::from_f64(float::format(width), reals[rng.usize(..reals.len())]).to_int_bits()
        }
        12 => ApInt::all_ones(width),
        _ => {
            let words: Vec<u64> = (0..width.div_ceil(64)).map(|_| rng.u64(..)).collect();
            ApInt::from_words(width, &words).lshr(if rng.bool() { 0 } else { rng.u32(..width) })
        }
    };
    match rng.u8(..10) {
        0 | 1 => base.minus_one(),
        2 => base.plus_one(),
        3 => !base,
        4 => -base,
        _ => base,
    }
}
