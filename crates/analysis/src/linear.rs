//! Linear inequalities over the integers, and a bounded search for proofs from them.

mod integers;

pub use integers::{ENDLESS, MAX_WIDTH, limits, number};
use smallvec::SmallVec;

use crate::require;

/// How many unknowns a form may have, and how many bits its constant.
const MAX_PARTS: usize = 6;
const MAX_CONSTANT_BITS: u32 = 120;
/// A set of facts is a word.
const MAX_FACTS: usize = u64::BITS as usize;
/// How many facts one proof may chain, and how many the search for it may try.
const MAX_PROOF_DEPTH: u32 = 4;
const MAX_PROOF_STEPS: u32 = 96;
/// How often the rules are gone through for one question.
const MAX_ROUNDS: u32 = 4;
/// Changes are tracked by an unknown's number modulo this.
const GROUPS: usize = u32::BITS as usize;

/// A constant plus multiples of a few unknowns, which are in rising order. Nothing wraps: what does not fit is given
/// up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Linear {
    constant: i128,
    /// Never `i64::MIN`, so that each can be negated.
    factors: [i64; MAX_PARTS],
    unknowns: [u16; MAX_PARTS],
    len: u8,
}

impl Linear {
    pub fn constant(constant: i128) -> Linear {
        Linear { constant, factors: [0; MAX_PARTS], unknowns: [0; MAX_PARTS], len: 0 }
    }

    /// Each unknown with its factor.
    #[inline]
    fn parts(&self) -> impl DoubleEndedIterator<Item = (usize, i64)> + '_ {
        let parts = self.unknowns.iter().zip(&self.factors).take(self.len.into());
        parts.map(|(&unknown, &factor)| (unknown.into(), factor))
    }

    #[inline]
    fn only_part(&self) -> Option<(usize, i64)> {
        self.parts().next().filter(|_| self.len == 1)
    }

    #[inline]
    fn push(&mut self, unknown: u16, factor: i128) -> Option<()> {
        if factor != 0 {
            let factor = i64::try_from(factor).ok().filter(|&factor| factor != i64::MIN)?;
            let end = usize::from(self.len);
            *self.unknowns.get_mut(end)? = unknown;
            self.factors[end] = factor;
            self.len += 1;
        }
        Some(())
    }

    fn without(&self, unknown: usize) -> Linear {
        let mut rest = Linear::constant(self.constant);
        for (other, factor) in self.parts().filter(|&(other, _)| other != unknown) {
            rest.push(other as u16, factor.into());
        }
        rest
    }

    /// `self × own + other × factor`.
    pub fn combine(&self, own: i64, other: &Linear, factor: i128) -> Option<Linear> {
        let factor = i64::try_from(factor).ok()?;
        let constant = times(self.constant, own)?.checked_add(times(other.constant, factor)?)?;
        require(constant.unsigned_abs() >> MAX_CONSTANT_BITS == 0)?;
        let mut sum = Linear::constant(constant);
        // Merges the two lists of unknowns.
        let head = |form: &Linear, at: usize| if at < form.len.into() { form.unknowns[at] } else { u16::MAX };
        let (mut first, mut second) = (0, 0);
        while let unknown = head(self, first).min(head(other, second))
            && unknown != u16::MAX
        {
            let mut total = 0;
            for (form, at, scale) in [(self, &mut first, own), (other, &mut second, factor)] {
                if head(form, *at) == unknown {
                    total += i128::from(form.factors[*at]) * i128::from(scale);
                    *at += 1;
                }
            }
            sum.push(unknown, total)?;
        }
        Some(sum)
    }

    pub fn minus(&self, other: &Linear) -> Option<Linear> {
        self.combine(1, other, -1)
    }

    /// For an amount of at most 100 bits.
    pub fn plus(self, amount: i128) -> Linear {
        Linear { constant: self.constant + amount, ..self }
    }

    pub fn negated(self) -> Linear {
        Linear { constant: -self.constant, factors: self.factors.map(|factor| -factor), ..self }
    }

    pub fn as_constant(&self) -> Option<i128> {
        (self.len == 0).then_some(self.constant)
    }

    /// Whether it is a multiple of a positive number, whatever its unknowns are.
    pub fn is_multiple_of(&self, divisor: i128) -> bool {
        self.constant % divisor == 0 && self.parts().all(|part| i128::from(part.1) % divisor == 0)
    }

    /// Divided by what its factors have in common, and rounded down. That is negative exactly when the form is.
    fn reduced(self) -> Linear {
        if self.len < 2 || self.parts().any(|part| part.1.abs() == 1) {
            return self;
        }
        let common = self.parts().fold(0, |common, part| gcd(common, part.1.unsigned_abs())) as i64;
        let factors = self.factors.map(|factor| factor / common);
        Linear { constant: self.constant.div_euclid(common.into()), factors, ..self }
    }

    #[inline]
    fn factor(&self, unknown: usize) -> i64 {
        self.parts().find(|part| part.0 == unknown).map_or(0, |part| part.1)
    }

    fn substitute(&self, unknown: usize, by: &Linear) -> Option<Linear> {
        self.without(unknown).combine(1, by, self.factor(unknown).into())
    }
}

pub(crate) fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

#[inline]
fn times(a: i128, b: i64) -> Option<i128> {
    match b {
        1 => Some(a),
        -1 => a.checked_neg(),
        _ => a.checked_mul(b.into()),
    }
}

/// If no premise is negative, the conclusion is not negative, or is zero.
struct Rule {
    premises: SmallVec<[Linear; 2]>,
    conclusion: Linear,
    is_equation: bool,
    /// The search for a premise that failed last. It would fail again until more is known of what it looked at.
    failure: Option<Search>,
}

/// One search for a proof.
#[derive(Clone, Copy)]
struct Search {
    /// The system's clock when it began.
    time: u32,
    steps_left: u32,
    /// The [groups](GROUPS) of the unknowns that it has looked at.
    seen: u32,
}

impl Search {
    #[inline]
    fn see(&mut self, form: &Linear) {
        form.parts().for_each(|(unknown, _)| self.seen |= 1 << (unknown % GROUPS));
    }
}

struct Unknown {
    low: i128,
    high: i128,
    solution: Option<Linear>,
    /// It equals one of these.
    cases: Option<Box<[Linear; 2]>>,
    /// Whether it has cases, or is part of one.
    is_in_cases: bool,
    /// The facts in which its factor is negative, and those in which it is positive.
    in_facts: [u64; 2],
}

/// What is known of some unknowns: their bounds, facts about several, and rules that may give more facts.
#[derive(Default)]
pub struct System {
    unknowns: Vec<Unknown>,
    /// None is negative. They name no unknown that has a solution.
    facts: Vec<Linear>,
    rules: Vec<Rule>,
    /// Whether anything was learnt since the rules were last tried.
    has_news: bool,
    /// Rises with each change to an unknown.
    clock: u32,
    /// For each group of unknowns, when one last changed.
    changed_at: [u32; GROUPS],
}

impl System {
    /// A new one, between two bounds.
    pub fn unknown(&mut self, low: i128, high: i128) -> Linear {
        if low == high {
            return Linear::constant(low);
        }
        let mut form = Linear::constant(0);
        form.push(u16::try_from(self.unknowns.len()).expect("a prover reads few terms"), 1);
        self.unknowns.push(Unknown { low, high, solution: None, cases: None, is_in_cases: false, in_facts: [0; 2] });
        form
    }

    /// Says that a form equals one of two others, which is of use if it is a lone unknown.
    pub fn set_cases(&mut self, unknown: &Linear, cases: [Linear; 2]) {
        if let Some((index, 1)) = unknown.only_part()
            && unknown.constant == 0
        {
            let named = cases.iter().flat_map(Linear::parts).map(|part| part.0).chain([index]);
            named.for_each(|unknown| self.unknowns[unknown].is_in_cases = true);
            self.note_change(unknown);
            cases.iter().for_each(|case| self.note_change(case));
            self.unknowns[index].cases = Some(Box::new(cases));
        }
    }

    /// Notes that more is known of the unknowns of a form.
    fn note_change(&mut self, form: &Linear) {
        self.clock += 1;
        form.parts().for_each(|(unknown, _)| self.changed_at[unknown % GROUPS] = self.clock);
    }

    fn has_news_for(&self, search: Search) -> bool {
        let changed = (0..GROUPS).fold(0, |set, group| set | u32::from(self.changed_at[group] > search.time) << group);
        changed & search.seen != 0
    }

    /// The form with the solutions in place of their unknowns.
    fn solved(&self, mut form: Linear) -> Option<Linear> {
        let solution = |part: (usize, i64)| Some((part.0, self.unknowns[part.0].solution.as_ref()?));
        while let Some((unknown, solution)) = { form.parts().find_map(solution) } {
            form = form.substitute(unknown, solution)?;
        }
        Some(form)
    }

    /// The least or greatest value that the bounds of the unknowns allow.
    #[inline]
    fn end(&self, form: &Linear, greatest: bool) -> Option<i128> {
        form.parts().try_fold(form.constant, |sum, (unknown, factor)| {
            let Unknown { low, high, .. } = self.unknowns[unknown];
            sum.checked_add(times(if (factor > 0) == greatest { high } else { low }, factor)?)
        })
    }

    /// The most that the facts not yet `used` could prove of a form: an unknown that none holds back is at its worst.
    #[inline]
    fn best_hope(&self, form: &Linear, used: u64) -> Option<i128> {
        form.parts().try_fold(form.constant, |sum, (unknown, factor)| {
            let Unknown { low, high, is_in_cases, in_facts, .. } = self.unknowns[unknown];
            let is_held = is_in_cases || in_facts[usize::from(factor > 0)] & !used != 0;
            sum.checked_add(times(if (factor > 0) == is_held { high } else { low }, factor)?)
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
        let form = form.reduced();
        self.has_news = true;
        self.note_change(&form);
        match form.only_part().map(|(unknown, factor)| (unknown, i128::from(factor))) {
            Some((unknown, factor @ 1..)) => self.unknowns[unknown].low = -form.constant.div_euclid(factor),
            Some((unknown, factor)) => self.unknowns[unknown].high = form.constant.div_euclid(-factor),
            None if form.len > 0 && self.facts.len() < MAX_FACTS && !self.facts.contains(&form) => self.add_fact(form),
            None => {}
        }
    }

    fn add_fact(&mut self, fact: Linear) {
        for (unknown, factor) in fact.parts() {
            self.unknowns[unknown].in_facts[usize::from(factor > 0)] |= 1 << self.facts.len();
        }
        self.facts.push(fact);
    }

    /// Learns that a form is zero.
    pub fn equate(&mut self, form: Linear) {
        let Some(form) = self.solved(form) else { return };
        let Some((unknown, factor)) = form.parts().rfind(|part| part.1.abs() == 1) else {
            self.assume(form);
            return self.assume(form.negated());
        };
        let solution = if factor > 0 { form.negated() } else { form }.without(unknown);
        let Unknown { low, high, in_facts, .. } = self.unknowns[unknown];
        self.unknowns[unknown].solution = Some(solution);
        self.has_news = true;
        self.note_change(&form);
        if in_facts != [0; 2] {
            self.unknowns.iter_mut().for_each(|other| other.in_facts = [0; 2]);
            let facts = std::mem::replace(&mut self.facts, Vec::with_capacity(MAX_FACTS / 4));
            facts.iter().filter(|fact| fact.factor(unknown) == 0).for_each(|&fact| self.add_fact(fact));
            facts.iter().filter(|fact| fact.factor(unknown) != 0).for_each(|&fact| self.assume(fact));
        }
        self.assume(solution.plus(-low));
        self.assume(solution.negated().plus(high));
    }

    pub fn add_rule(&mut self, premises: impl IntoIterator<Item = Linear>, conclusion: Linear, is_equation: bool) {
        self.rules.push(Rule { premises: premises.into_iter().collect(), conclusion, is_equation, failure: None });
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
                if rule.failure.is_some_and(|failure| !self.has_news_for(failure)) {
                    return true;
                }
                let Some(conclusion) = self.solved(rule.conclusion) else { return false };
                if conclusion.len == 0 {
                    return false;
                }
                while let Some(&premise) = rule.premises.last() {
                    rule.failure = self.search(premise).err();
                    if rule.failure.is_some() {
                        break;
                    }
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
        let Err(failure) = self.search(goal) else { return true };
        self.saturate();
        self.has_news_for(failure) && self.search(goal).is_ok()
    }

    fn search(&self, goal: Linear) -> Result<(), Search> {
        let mut search = Search { time: self.clock, steps_left: MAX_PROOF_STEPS, seen: 0 };
        search.see(&goal);
        // A strict goal loses less when it is scaled.
        let strict = self.solved(goal.plus(1)).ok_or(Search { seen: u32::MAX, ..search })?;
        if self.is_positive(strict, 0, MAX_PROOF_DEPTH, &mut search) { Ok(()) } else { Err(search) }
    }

    /// Removes the goal's unknowns from the last on, each through a fact that is not yet `used` or through its bound.
    fn is_positive(&self, mut goal: Linear, used: u64, depth: u32, search: &mut Search) -> bool {
        search.see(&goal);
        if self.end(&goal, false).is_some_and(|least| least > 0) {
            return true;
        }
        while let Some((unknown, factor)) = { goal.parts().next_back() } {
            if depth == 0 || self.best_hope(&goal, used).is_some_and(|best| best <= 0) {
                return false;
            }
            let Unknown { low, high, ref cases, in_facts, .. } = self.unknowns[unknown];
            let mut untried = in_facts[usize::from(factor > 0)] & !used;
            while untried != 0 && search.steps_left > 0 {
                let index = untried.trailing_zeros() as usize;
                untried &= untried - 1;
                search.steps_left -= 1;
                let own = self.facts[index].factor(unknown);
                let (scale, times) = if own == factor { (1, 1) } else { (own.abs(), factor.abs()) };
                let rest = goal.combine(scale, &self.facts[index], (-times).into());
                if rest.is_some_and(|rest| self.is_positive(rest, used | 1 << index, depth - 1, search)) {
                    return true;
                }
            }
            let mut holds_for = |case| {
                let rest = goal.substitute(unknown, case).and_then(|rest| self.solved(rest));
                rest.is_some_and(|rest| self.is_positive(rest, used, depth - 1, search))
            };
            if cases.as_ref().is_some_and(|cases| cases.iter().all(&mut holds_for)) {
                return true;
            }
            let worst = if factor > 0 { low } else { high };
            let bounded = times(worst, factor).and_then(|least| least.checked_add(goal.constant));
            let Some(constant) = bounded else { return false };
            goal.len -= 1;
            goal.constant = constant;
        }
        false
    }
}
