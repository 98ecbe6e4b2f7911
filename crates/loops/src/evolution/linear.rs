//! Linear inequalities over the integers, and a bounded search for proofs from them.

use smallvec::{SmallVec, smallvec};

const MAX_FACTS: usize = 64;
const MAX_PROOF_DEPTH: u32 = 4;
const MAX_PROOF_STEPS: u32 = 96;
const MAX_ROUNDS: u32 = 4;

/// A constant plus multiples of unknowns, which are in rising order. Nothing wraps: what overflows is given up.
#[derive(Clone, Debug, PartialEq)]
pub struct Linear {
    constant: i128,
    parts: SmallVec<[(usize, i128); 3]>,
}

impl Linear {
    pub fn constant(constant: i128) -> Linear {
        Linear { constant, parts: SmallVec::new() }
    }

    /// `self × own + other × factor`.
    pub fn combine(&self, own: i128, other: &Linear, factor: i128) -> Option<Linear> {
        let mix = |a: i128, b: i128| {
            times(a, own)?.checked_add(times(b, factor)?).filter(|sum| sum.unsigned_abs() >> 120 == 0)
        };
        let mut sum = Linear::constant(mix(self.constant, other.constant)?);
        let (mut first, mut second) = (&self.parts[..], &other.parts[..]);
        loop {
            let part;
            (part, first, second) = match (first, second) {
                ([a, rest @ ..], [b, more @ ..]) if a.0 == b.0 => ((a.0, mix(a.1, b.1)?), rest, more),
                ([a, rest @ ..], _) if second.first().is_none_or(|b| a.0 < b.0) => ((a.0, mix(a.1, 0)?), rest, second),
                (_, [b, more @ ..]) => ((b.0, mix(0, b.1)?), first, more),
                _ => return Some(sum),
            };
            if part.1 != 0 {
                sum.parts.push(part);
            }
        }
    }

    pub fn minus(&self, other: &Linear) -> Option<Linear> {
        self.combine(1, other, -1)
    }

    /// For an amount of at most 100 bits.
    pub fn plus(mut self, amount: i128) -> Linear {
        self.constant += amount;
        self
    }

    pub fn negated(mut self) -> Linear {
        self.constant = -self.constant;
        self.parts.iter_mut().for_each(|part| part.1 = -part.1);
        self
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.parts.is_empty().then_some(self.constant)
    }

    fn factor(&self, unknown: usize) -> i128 {
        self.parts.iter().find(|part| part.0 == unknown).map_or(0, |part| part.1)
    }

    fn substitute(&self, unknown: usize, by: &Linear) -> Option<Linear> {
        let mut rest = self.clone();
        rest.parts.retain(|part| part.0 != unknown);
        rest.combine(1, by, self.factor(unknown))
    }
}

#[inline]
fn times(a: i128, b: i128) -> Option<i128> {
    match (a, b) {
        (0, _) => Some(0),
        (_, 1) => Some(a),
        (_, -1) => Some(-a),
        _ => a.checked_mul(b),
    }
}

/// If no premise is negative, the conclusion is not negative, or is zero.
struct Rule {
    premises: SmallVec<[Linear; 2]>,
    conclusion: Linear,
    is_equation: bool,
}

struct Unknown {
    low: i128,
    high: i128,
    solution: Option<Linear>,
    /// It equals one of these.
    cases: Option<Box<[Linear; 2]>>,
}

#[derive(Default)]
pub struct System {
    unknowns: Vec<Unknown>,
    /// None is negative. They name no unknown that has a solution.
    facts: Vec<Linear>,
    rules: Vec<Rule>,
    /// Whether anything was learnt since the rules were last tried.
    has_news: bool,
}

impl System {
    pub fn unknown(&mut self, low: i128, high: i128) -> Linear {
        if low == high {
            return Linear::constant(low);
        }
        self.unknowns.push(Unknown { low, high, solution: None, cases: None });
        Linear { constant: 0, parts: smallvec![(self.unknowns.len() - 1, 1)] }
    }

    /// Says that a form equals one of two others, which is of use if it is a lone unknown.
    pub fn set_cases(&mut self, unknown: &Linear, cases: [Linear; 2]) {
        if let [(index, 1)] = unknown.parts[..]
            && unknown.constant == 0
        {
            self.unknowns[index].cases = Some(Box::new(cases));
        }
    }

    fn solved(&self, mut form: Linear) -> Option<Linear> {
        let solution = |part: &(usize, i128)| Some((part.0, self.unknowns[part.0].solution.as_ref()?));
        while let Some((unknown, solution)) = form.parts.iter().find_map(solution) {
            form = form.substitute(unknown, solution)?;
        }
        Some(form)
    }

    /// The least or greatest value that the bounds of the unknowns allow.
    fn end(&self, form: &Linear, greatest: bool) -> Option<i128> {
        form.parts.iter().try_fold(form.constant, |sum, &(unknown, factor)| {
            let Unknown { low, high, .. } = self.unknowns[unknown];
            sum.checked_add(times(if (factor > 0) == greatest { high } else { low }, factor)?)
        })
    }

    pub fn interval(&self, form: &Linear) -> Option<(i128, i128)> {
        self.end(form, false).zip(self.end(form, true))
    }

    /// Learns that a form is not negative.
    pub fn assume(&mut self, form: Linear) {
        let Some(form) = self.solved(form).filter(|form| self.end(form, false).is_none_or(|least| least < 0)) else {
            return;
        };
        self.has_news = true;
        match form.parts[..] {
            [] => {}
            [(unknown, factor)] if factor > 0 => self.unknowns[unknown].low = -form.constant.div_euclid(factor),
            [(unknown, factor)] => self.unknowns[unknown].high = form.constant.div_euclid(-factor),
            _ if self.facts.len() < MAX_FACTS && !self.facts.contains(&form) => self.facts.push(form),
            _ => {}
        }
    }

    /// Learns that a form is zero.
    pub fn equate(&mut self, form: Linear) {
        let Some(form) = self.solved(form) else { return };
        let Some(&(unknown, factor)) = form.parts.iter().rfind(|part| part.1.abs() == 1) else {
            self.assume(form.clone());
            return self.assume(form.negated());
        };
        let mut solution = if factor > 0 { form.negated() } else { form };
        solution.parts.retain(|part| part.0 != unknown);
        let Unknown { low, high, .. } = self.unknowns[unknown];
        self.unknowns[unknown].solution = Some(solution.clone());
        self.has_news = true;
        let outdated: Vec<Linear> = self.facts.extract_if(.., |fact| fact.factor(unknown) != 0).collect();
        outdated.into_iter().for_each(|fact| self.assume(fact));
        self.assume(solution.clone().plus(-low));
        self.assume(solution.negated().plus(high));
    }

    pub fn add_rule(&mut self, premises: impl IntoIterator<Item = Linear>, conclusion: Linear, is_equation: bool) {
        self.rules.push(Rule { premises: premises.into_iter().collect(), conclusion, is_equation });
        self.has_news = true;
    }

    /// Applies the rules whose premises can be proved.
    fn saturate(&mut self) {
        for _ in 0..MAX_ROUNDS {
            if !std::mem::take(&mut self.has_news) {
                return;
            }
            let mut rules = std::mem::take(&mut self.rules);
            rules.retain_mut(|rule| {
                let Some(conclusion) = self.solved(rule.conclusion.clone()) else { return false };
                if conclusion.parts.is_empty() {
                    return false;
                }
                while rule.premises.last().is_some_and(|premise| self.follows(premise.clone())) {
                    rule.premises.pop();
                }
                match (rule.premises.is_empty(), rule.is_equation) {
                    (true, true) => self.equate(conclusion),
                    (true, false) => self.assume(conclusion),
                    (false, _) => rule.conclusion = conclusion,
                }
                !rule.premises.is_empty()
            });
            self.rules = rules;
        }
        self.has_news = false;
    }

    /// Whether a form can be shown not to be negative.
    pub fn proves(&mut self, goal: Linear) -> bool {
        self.saturate();
        self.follows(goal)
    }

    fn follows(&self, goal: Linear) -> bool {
        // A strict goal loses less when it is scaled.
        let mut steps = MAX_PROOF_STEPS;
        self.solved(goal.plus(1)).is_some_and(|goal| self.is_positive(goal, 0, MAX_PROOF_DEPTH, &mut steps))
    }

    /// Removes the goal's unknowns from the last on, each through a fact that is not yet `used` or through its bound.
    fn is_positive(&self, mut goal: Linear, used: u64, depth: u32, steps: &mut u32) -> bool {
        if self.end(&goal, false).is_some_and(|least| least > 0) {
            return true;
        }
        while let Some(&(unknown, factor)) = goal.parts.last() {
            if depth == 0 || self.end(&goal, true).is_some_and(|greatest| greatest <= 0) {
                return false;
            }
            for (index, fact) in self.facts.iter().enumerate().filter(|fact| used >> fact.0 & 1 == 0) {
                let own = fact.factor(unknown);
                if own.signum() == factor.signum() && *steps > 0 {
                    *steps -= 1;
                    let (scale, times) = if own == factor { (1, 1) } else { (own.abs(), factor.abs()) };
                    let rest = goal.combine(scale, fact, -times);
                    if rest.is_some_and(|rest| self.is_positive(rest, used | 1 << index, depth - 1, steps)) {
                        return true;
                    }
                }
            }
            let Unknown { low, high, ref cases, .. } = self.unknowns[unknown];
            let mut holds_for = |case| {
                let rest = goal.substitute(unknown, case).and_then(|rest| self.solved(rest));
                rest.is_some_and(|rest| self.is_positive(rest, used, depth - 1, steps))
            };
            if cases.as_ref().is_some_and(|cases| cases.iter().all(&mut holds_for)) {
                return true;
            }
            let bounded =
                times(if factor > 0 { low } else { high }, factor).and_then(|least| least.checked_add(goal.constant));
            let Some(constant) = bounded else { return false };
            goal.constant = constant;
            goal.parts.pop();
        }
        false
    }
}
