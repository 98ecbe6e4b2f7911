//! The steps that are tried on an operation, and the tables that choose them with one look at it.
//!
//! The combiner hands in its own folds, so that a visit finds the simplifying and the combining steps at once.

use std::sync::OnceLock;

use hone_edit::Function;
use hone_ir::{Body, Inst, Value};

use crate::folds::SIMPLIFICATIONS;
use crate::kinds::*;
use crate::{Expr, Simplifier};

/// A fold with its name, and the instructions that it looks at.
pub type Row<F> = (&'static str, Kinds, F);

/// The folds that come before the rules, then those that come after.
pub type Rows<F> = [&'static [Row<F>]; 2];

/// Gives a value that exists already, or a constant.
pub type Simplification = fn(&Simplifier<'_>, &Expr<'_>) -> Option<Value>;

/// Gives the value that replaces the instruction, or the instruction itself after changing or erasing anything. With
/// `None` it has changed nothing.
pub type Combination = fn(&mut Function<'_>, Inst) -> Option<Value>;

/// One thing that is tried on an instruction.
#[derive(Clone, Copy)]
pub enum Step {
    FoldConstants,
    Simplify(Simplification),
    SimplifyByRules,
    Combine(Combination),
    CombineByRules,
}

/// Some of the steps of one [`Folds`], as a bit for each.
#[derive(Clone, Copy, Default)]
pub struct Steps(pub u64);

impl Iterator for Steps {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let lowest = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(lowest)
    }
}

/// The steps for one kind of instruction in their order, with tables that tell which of them an instruction needs.
pub struct Folds {
    pub steps: Vec<(&'static str, Step)>,
    /// Those that create no instruction.
    pub simplifying: u64,
    pub by_rules: u64,
    by_operand: [u64; KIND_COUNT],
    by_traits: [u64; 1 << u8::BITS],
}

impl Folds {
    fn gather(root: usize, combinations: Rows<Combination>, disabled: &[String]) -> Folds {
        let simplifications = SIMPLIFICATIONS.map(|rows| rows.iter().map(|row| (row.0, row.1, Step::Simplify(row.2))));
        let combinations = combinations.map(|rows| rows.iter().map(|row| (row.0, row.1, Step::Combine(row.2))));
        let ([early_simplifications, late_simplifications], [early, late]) = (simplifications, combinations);
        let rule_root = RULE_ROOT.with(RESULT);

        let mut rows = vec![("fold_constants", VALUE.with(CONSTANT_FIRST), Step::FoldConstants)];
        rows.extend(early_simplifications);
        rows.push(("", rule_root, Step::SimplifyByRules));
        rows.extend(late_simplifications);
        rows.extend(early);
        rows.push(("", rule_root, Step::CombineByRules));
        rows.extend(late);
        rows.retain(|row| row.1.has_root(root) && disabled.iter().all(|name| name != row.0));
        assert!(rows.len() <= u64::BITS as usize, "a set of steps is one word");

        let those = |test: &dyn Fn(&Row<Step>) -> bool| {
            (0..).zip(&rows).fold(0, |set, (bit, row)| set | u64::from(test(row)) << bit)
        };
        // A step that needs a trait is ruled out by each combination that lacks it.
        let mut by_traits = [those(&|_| true); 1 << u8::BITS];
        for needed in Traits::all().iter() {
            let allowed = those(&|row| row.1.accepts_traits(!needed));
            let lacking = by_traits.iter_mut().enumerate().filter(|(bits, _)| *bits as u8 & needed.bits() == 0);
            lacking.for_each(|(_, steps)| *steps &= allowed);
        }
        Folds {
            steps: rows.iter().map(|row| (row.0, row.2)).collect(),
            simplifying: those(&|row| !matches!(row.2, Step::Combine(_) | Step::CombineByRules)),
            by_rules: those(&|row| matches!(row.2, Step::SimplifyByRules | Step::CombineByRules)),
            by_operand: std::array::from_fn(|kind| those(&|row| row.1.accepts_operand(kind))),
            by_traits,
        }
    }

    /// The steps that may apply to an operation, which has the `known` traits beside those that it shows.
    #[inline(always)]
    pub fn steps_for(&self, body: &Body, expr: &Expr<'_>, known: Traits) -> u64 {
        let Some(&first) = expr.operands.first().filter(|_| expr.operands.len() <= MAX_OPERANDS) else {
            return self.by_traits[usize::from((known | !USED_ELSEWHERE).bits())];
        };
        let first_type = body.ty(first);
        let mut traits = known | Traits::of(expr, first, first_type) | NO_CONSTANT;
        let is_vector = expr.ty.is_vector() || first_type.is_vector();
        let mut steps = self.by_operand[if is_vector { VECTOR } else { OTHER }.index()];
        for &operand in expr.operands {
            steps |= match operand.as_const() {
                None => self.by_operand[Kinds::index_of_variable(body, operand) % KIND_COUNT],
                Some(constant) => {
                    traits -= NO_CONSTANT;
                    let interned = if constant.is_inline() { 0 } else { self.by_operand[INTERNED.index()] };
                    self.by_operand[CONSTANT.index()] | interned
                }
            };
        }
        steps & self.by_traits[usize::from(traits.bits())]
    }
}

/// The folds of a kind of instruction are gathered when it is first met.
pub struct FoldsByKind {
    combinations: Rows<Combination>,
    disabled: Vec<String>,
    gathered: [OnceLock<Box<Folds>>; KIND_COUNT],
}

impl FoldsByKind {
    /// The simplifications and `combinations`, without those that `disabled` names.
    pub fn new(combinations: Rows<Combination>, disabled: &[String]) -> FoldsByKind {
        FoldsByKind { combinations, disabled: disabled.to_vec(), gathered: [const { OnceLock::new() }; KIND_COUNT] }
    }

    #[inline(always)]
    pub fn of(&self, expr: &Expr<'_>) -> &Folds {
        let root = Kinds::index_of(expr.op, || expr.intrinsic) % KIND_COUNT;
        self.gathered[root].get_or_init(|| Box::new(Folds::gather(root, self.combinations, &self.disabled)))
    }
}

/// The names of all folds in code.
pub fn names(combinations: Rows<Combination>) -> impl Iterator<Item = &'static str> {
    let simplifications = SIMPLIFICATIONS.into_iter().flatten().map(|row| row.0);
    simplifications.chain(combinations.into_iter().flatten().map(|row| row.0))
}
