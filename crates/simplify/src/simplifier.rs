//! Finding the value that an operation gives among those that exist.

use hone_analysis::Facts;
use hone_edit::Function;
use hone_fold::Folder;
use hone_ir::{ApInt, BinaryOp, Body, Const, Context, Flags, Inst, IntPredicate, Intrinsic, Op, Type, Value};
use smallvec::SmallVec;

use crate::kinds::Traits;
use crate::matcher::{Probe, RuleSet};
use crate::steps::{Folds, Step, Steps};

/// How many questions may stand behind one another.
const MAX_DEPTH: u32 = 2;

/// An operation and its operands, which need not be an instruction of the function.
#[derive(Clone, Copy, Debug)]
pub struct Expr<'e> {
    pub op: Op,
    pub ty: Type,
    pub flags: Flags,
    pub intrinsic: Option<Intrinsic>,
    /// Those of a call end with its callee.
    pub operands: &'e [Value],
    /// The instruction that it is, with these very operands.
    pub inst: Option<Inst>,
}

impl<'e> Expr<'e> {
    pub fn new(op: Op, ty: Type, flags: Flags, operands: &'e [Value]) -> Expr<'e> {
        Expr { op, ty, flags, intrinsic: None, operands, inst: None }
    }

    #[inline(always)]
    pub fn of(body: &'e Body, inst: Inst) -> Expr<'e> {
        let (op, operands) = body.def(inst);
        Expr {
            op,
            ty: body.ty(inst),
            flags: body.flags(inst),
            intrinsic: body.intrinsic(inst),
            operands,
            inst: Some(inst),
        }
    }

    pub fn with_operands<'o>(&self, operands: &'o [Value]) -> Expr<'o> {
        Expr { op: self.op, ty: self.ty, flags: self.flags, intrinsic: self.intrinsic, operands, inst: None }
    }
}

/// Simplifies operations as if they stood at one place. It creates no instruction. A result refines the operation: it
/// may be more defined.
#[derive(Clone, Copy)]
pub struct Simplifier<'s> {
    pub f: &'s Function<'s>,
    pub ctx: &'s Context,
    pub body: &'s Body,
    pub facts: Facts<'s>,
    pub folder: Folder<'s>,
    pub at: Inst,
    rules: &'s RuleSet,
    depth: u32,
}

impl<'s> Simplifier<'s> {
    #[inline]
    pub fn new(f: &'s Function<'_>, at: Inst) -> Simplifier<'s> {
        Simplifier::with_rules(f, at, RuleSet::of(f))
    }

    #[inline(always)]
    pub fn with_rules(f: &'s Function<'_>, at: Inst, rules: &'s RuleSet) -> Simplifier<'s> {
        Simplifier { f, ctx: f.ctx, body: f.body, facts: f.facts_at(at), folder: f.folder(), at, rules, depth: 0 }
    }

    /// The simplifier for a question that a simplification asks, unless there are too many behind it.
    pub fn deeper(&self) -> Option<Simplifier<'s>> {
        (self.depth < MAX_DEPTH).then(|| Simplifier { depth: self.depth + 1, ..*self })
    }

    /// Whether this is the first question, and so worth a costly answer.
    pub fn is_outermost(&self) -> bool {
        self.depth == 0
    }

    pub fn moved_to(&self, at: Inst) -> Simplifier<'s> {
        Simplifier { facts: self.facts.at(at), at, ..*self }
    }

    pub fn instruction(&self, inst: Inst) -> Option<Value> {
        self.simplify(&Expr::of(self.body, inst))
    }

    /// What an instruction would give with other operands.
    pub fn with_operands(&self, inst: Inst, operands: &[Value]) -> Option<Value> {
        self.simplify(&Expr::of(self.body, inst).with_operands(operands))
    }

    pub fn binary(&self, op: BinaryOp, flags: Flags, a: Value, b: Value) -> Option<Value> {
        self.simplify(&Expr::new(Op::Binary(op), self.body.ty(a), flags, &[a, b]))
    }

    pub fn icmp(&self, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
        let ty = self.ctx.with_scalar(self.body.ty(a), Type::I1);
        self.simplify(&Expr::new(Op::ICmp(predicate), ty, Flags::NONE, &[a, b]))
    }

    /// The value of an integer constant, or of each of its lanes that is not poison.
    #[inline]
    pub fn int(&self, value: Value) -> Option<ApInt> {
        self.ctx.as_int_or_poison(value)
    }

    /// A simplification finds a constant on the right of an operator or a comparison that commutes.
    pub fn simplify(&self, expr: &Expr<'_>) -> Option<Value> {
        let folds = self.rules.folds.of(expr);
        let steps = Steps(folds.steps_for(self.body, expr, Traits::empty()) & folds.simplifying);
        self.take_steps((self.rules, folds), steps, expr, &Probe::default()).map(|(_, value)| value)
    }

    /// Gives the name of the fold or rule that applied, and the value.
    #[inline]
    pub fn take_steps<'r>(
        &self,
        (rules, folds): (&'r RuleSet, &Folds),
        mut steps: Steps,
        given: &Expr<'_>,
        probe: &Probe,
    ) -> Option<(&'r str, Value)> {
        let (operands, swapped, own_probe);
        let (expr, probe) = match *given.operands {
            [a, b]
                if a.is_const()
                    && !b.is_const()
                    && let Some(op) = commuted(given.op) =>
            {
                operands = [b, a];
                swapped = Expr { op, ..given.with_operands(&operands) };
                own_probe = Probe::default();
                (&swapped, &own_probe)
            }
            _ => (given, probe),
        };
        let found = steps.find_map(|index| match folds.steps[index] {
            (name, Step::FoldConstants) => Some((name, self.fold_constants(expr)?.into())),
            (name, Step::Simplify(fold)) => Some((name, fold(self, expr)?)),
            _ => rules.simplify(self, expr, probe),
        });
        // In a loop of phis, or in code that cannot be reached, an instruction may come out as itself.
        found.filter(|(_, value)| given.inst.is_none_or(|inst| *value != inst))
    }

    fn fold_constants(&self, expr: &Expr<'_>) -> Option<Const> {
        if !expr.operands.iter().all(|operand| operand.is_const()) || expr.op == Op::Phi || expr.op.is_terminator() {
            return None;
        }
        let operands: SmallVec<[Const; 4]> = expr.operands.iter().filter_map(|operand| operand.as_const()).collect();
        match (expr.inst, expr.intrinsic) {
            (Some(inst), _) => self.folder.instruction_with(self.body, inst, &operands),
            (None, Some(intrinsic)) => self.folder.intrinsic(intrinsic, expr.ty, expr.flags, operands.split_last()?.1),
            (None, None) if expr.op.call_site().is_some() => None,
            (None, None) => self.folder.fold(expr.op, expr.ty, expr.flags, &operands),
        }
    }
}

/// The operation that gives the same with its two operands exchanged.
#[inline]
pub fn commuted(op: Op) -> Option<Op> {
    match op {
        Op::Binary(binary) if binary.is_commutative() => Some(op),
        Op::ICmp(predicate) => Some(Op::ICmp(predicate.swapped())),
        Op::FCmp(predicate) => Some(Op::FCmp(predicate.swapped())),
        _ => None,
    }
}
