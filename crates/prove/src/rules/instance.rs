//! One rule at one typing, as terms.
//!
//! Each use of a value that comes from undef may see other bits. So the result is read as a tree, and each of its
//! uses of an input gets bits of its own: a *view*. The input may have no values but those, so the source must
//! explain the result by choosing one of the views for each of its own uses.

use super::typing::{Lanes, Scalar};
use crate::semantics::{self, Chooser, Flags, Instruction, Value};
use crate::smt::{FALSE, Script, TRUE, Term};
use hone_rules::{Class, Expr, ExprId, Kind, NodeId, Op, Operation, Predicate, Rule, TypeId, flag};
use std::collections::HashMap;

/// The bits that number a view.
const VIEW_BITS: u32 = 3;
const MAX_STEPS: usize = 20_000;

/// The rule is too large to encode.
pub(super) struct TooLarge;

/// Who reads a node, and so decides which view an input gives.
pub(super) enum Reader<'a> {
    Result,
    Source(&'a mut Choices),
    /// Every use of an input sees the view that is listed for it.
    Analysis(&'a [usize]),
}

/// What the source chooses.
pub(super) struct Choices {
    /// `None` makes each a new variable. Past the end of the list come the likeliest values.
    given: Option<Vec<i128>>,
    pub made: Vec<Term>,
    uses: HashMap<usize, usize>,
}

impl Choices {
    pub fn new(given: Option<Vec<i128>>) -> Self {
        Self { given, made: Vec::new(), uses: HashMap::new() }
    }

    fn next(&mut self, s: &Script, width: u32, likeliest: usize) -> Term {
        let term = match &self.given {
            Some(given) => s.int(width, given.get(self.made.len()).copied().unwrap_or(likeliest as i128)),
            None => s.variable(width),
        };
        self.made.push(term);
        term
    }
}

struct SourceChooser<'a> {
    script: &'a Script,
    choices: &'a mut Choices,
    result: Term,
}

impl Chooser for SourceChooser<'_> {
    fn truth(&mut self) -> Term {
        self.choices.next(self.script, 0, 0)
    }

    /// The only NaN worth choosing is the result's.
    fn bits(&mut self, width: u32) -> Term {
        self.script.resize(self.result, width, false)
    }
}

/// Arbitrary choices, which are the same whenever one instruction is evaluated again.
struct Arbitrary<'a> {
    script: &'a Script,
    made: &'a mut Vec<Term>,
    next: usize,
}

impl Chooser for Arbitrary<'_> {
    fn truth(&mut self) -> Term {
        self.bits(0)
    }

    fn bits(&mut self, width: u32) -> Term {
        if self.next == self.made.len() {
            self.made.push(self.script.variable(width));
        }
        self.next += 1;
        self.made[self.next - 1]
    }
}

#[derive(Clone)]
pub(super) struct NodeTerms {
    /// Of an input, one for each use by the result; of a constant or a `freeze`, its value.
    pub views: Vec<Term>,
    /// How many of the views the result has used.
    taken: usize,
    /// Of an input; of a call that the result reuses, poison from attributes that the rule cannot see.
    pub poison: Term,
    pub flags: Flags,
    pub predicate: Option<Term>,
    arbitrary: Vec<Term>,
    /// The object that an `inttoptr` points into, which may be any.
    object: Option<Term>,
}

#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub value: Value,
    pub undefined: Term,
}

pub(super) struct Instance<'a> {
    pub s: &'a Script,
    pub rule: &'a Rule,
    pub typing: &'a [Scalar],
    pub lanes: Lanes,
    /// The lane of vectors that is being read.
    pub lane: usize,
    /// All nodes for each lane. A scalar uses only those of the first.
    pub nodes: Vec<NodeTerms>,
    null: Option<Term>,
    pub exprs: Vec<Option<super::expr::Partial>>,
    /// What the matcher has checked when it applies the rule.
    pub assumptions: Vec<Term>,
    /// Answers of analyses, whose meaning is added once all views exist.
    pub questions: Vec<(ExprId, Term)>,
    pub result: Outcome,
    undefined: Vec<Term>,
    steps: usize,
}

impl<'a> Instance<'a> {
    pub fn new(s: &'a Script, rule: &'a Rule, typing: &'a [Scalar], lanes: Lanes) -> Result<Self, TooLarge> {
        let blank = NodeTerms {
            views: Vec::new(),
            taken: 0,
            poison: FALSE,
            flags: Flags::NONE,
            predicate: None,
            arbitrary: Vec::new(),
            object: None,
        };
        let mut this = Self {
            s,
            rule,
            typing,
            lanes,
            lane: 0,
            null: None,
            nodes: vec![blank; rule.nodes.len()],
            exprs: vec![None; rule.exprs.len()],
            assumptions: Vec::new(),
            questions: Vec::new(),
            result: Outcome { value: TRUE.into(), undefined: FALSE },
            undefined: Vec::new(),
            steps: 0,
        };
        (0..rule.source_len).for_each(|id| this.declare_source(id));
        for condition in rule.conditions.iter().filter(|condition| condition.assumed) {
            let holds = this.required(condition.expr)?;
            this.assumptions.push(holds);
        }
        rule.created().try_for_each(|(id, _)| this.declare_created(id))?;
        this.assume_strides();
        (1..lanes.count).for_each(|_| this.declare_lane());
        // A `freeze` in the source has made its choice already, perhaps for other users too.
        for id in (0..rule.source_len).filter(|id| rule.operation(*id).is_some_and(|node| node.op == Op::Freeze)) {
            for lane in 0..lanes.count {
                this.lane = lane;
                this.value(id, &mut Reader::Result)?;
            }
        }
        this.lane = lanes.checked;
        this.result = this.outcome(rule.result, &mut Reader::Result)?;
        this.assume_answers()?;
        this.lane = lanes.checked;
        Ok(this)
    }

    pub fn scalar(&self, ty: TypeId) -> Scalar {
        self.typing[usize::from(ty)]
    }

    /// The place of a node in [`nodes`](Self::nodes).
    pub fn slot(&self, id: NodeId, lane: usize) -> usize {
        usize::from(id) + if self.rule.is_vector(id) { lane * self.rule.nodes.len() } else { 0 }
    }

    pub fn terms(&self, id: NodeId) -> &NodeTerms {
        &self.nodes[self.slot(id, self.lane)]
    }

    /// Lanes share their constants, flags and predicates.
    fn declare_lane(&mut self) {
        let (s, rule) = (self.s, self.rule);
        for (id, node) in (0..).zip(&rule.nodes) {
            let mut terms = self.nodes[usize::from(id)].clone();
            if rule.is_vector(id) && matches!(node.kind, Kind::Input | Kind::Instruction(_)) {
                let own = terms.views.iter_mut().chain(&mut terms.object).chain([&mut terms.poison]);
                own.filter(|term| **term != FALSE).for_each(|term| *term = s.variable(term.width));
            }
            self.nodes.push(terms);
        }
    }

    /// Nothing is known of the object that `null` points into.
    fn null(&mut self, ty: Scalar) -> Term {
        let s = self.s;
        *self.null.get_or_insert_with(|| s.concat(s.variable(ty.bits() - ty.width), s.int(ty.width, 0)))
    }

    fn declare_object(&self, op: Op, ty: Scalar) -> Option<Term> {
        (op == Op::IntToPtr).then(|| self.s.variable(ty.bits() - ty.width))
    }

    /// The matcher takes no negative stride, and makes none.
    fn assume_strides(&mut self) {
        let (s, rule) = (self.s, self.rule);
        let operations = (0..rule.nodes.len() as NodeId).filter_map(|id| rule.operation(id));
        for step in operations.filter(|operation| operation.op == Op::Gep) {
            self.assumptions.push(s.not(s.sign(self.terms(step.operands[0]).views[0])));
        }
    }

    /// The flags of a source instruction that can change the result. It is enough to prove the rule with the others
    /// off, since a flag only makes the source less defined.
    fn observed_flags(&self, id: NodeId, op: Op) -> u16 {
        let rule = self.rule;
        let ty = rule.node(id).ty;
        if op == Op::Select && !self.scalar(ty).float {
            return 0;
        }
        // The matcher reuses a select with flags only where the rule says that it is of floats.
        let reused = rule.is_reused(id) && (op != Op::Select || rule.types[usize::from(ty)].class == Class::Float);
        let heirs =
            rule.created().filter_map(|(heir, _)| rule.operation(heir)).filter(|heir| heir.inherits >> id & 1 != 0);
        let tested = rule.exprs.iter().map(|expr| {
            if let Expr::HasFlag(of, flag) = *expr
                && of == id
            {
                flag
            } else {
                0
            }
        });
        op.flags()
            & heirs.map(|heir| heir.op.flags()).chain(tested).fold(if reused { !0 } else { 0 }, |all, more| all | more)
    }

    fn declare_source(&mut self, id: NodeId) {
        let (s, node) = (self.s, self.rule.node(id));
        let width = self.scalar(node.ty).bits();
        let mut terms = self.terms(id).clone();
        match node.kind {
            Kind::Input => (terms.views, terms.poison) = (vec![s.variable(width)], s.variable(0)),
            Kind::Literal(value) => {
                self.assumptions
                    .push((width >= 64 || (-1 << (width - 1)..1 << width).contains(&i128::from(value))).into());
                terms.views = vec![s.int(width, value.into())];
            }
            Kind::Instruction(operation) => {
                let free = self.observed_flags(id, operation.op) & !operation.flags;
                terms.flags =
                    Flags::from_fn(
                        |flag| if free & flag != 0 { s.variable(0) } else { (operation.flags & flag != 0).into() },
                    );
                if self.rule.is_reused(id) && operation.op.is_call() {
                    terms.poison = s.variable(0);
                }
                terms.predicate = operation.op.has_predicate().then(|| self.source_predicate(&operation));
                terms.object = self.declare_object(operation.op, self.scalar(node.ty));
            }
            Kind::Null => terms.views = vec![self.null(self.scalar(node.ty))],
            _ => terms.views = vec![s.variable(width)],
        }
        self.nodes[usize::from(id)] = terms;
    }

    fn source_predicate(&mut self, operation: &Operation) -> Term {
        let s = self.s;
        if let Some(fixed) = self.rule.fixed_predicate(operation) {
            return s.int(4, fixed.0.into());
        }
        let any = s.variable(4);
        self.assumptions.push(s.any(Predicate::all(operation.op == Op::FCmp).map(|valid| s.is(any, valid.0.into()))));
        any
    }

    fn declare_created(&mut self, id: NodeId) -> Result<(), TooLarge> {
        let (s, rule) = (self.s, self.rule);
        let mut terms = self.terms(id).clone();
        let ty = self.scalar(rule.node(id).ty);
        match rule.node(id).kind {
            Kind::Computed(expr) => terms.views = vec![self.required(expr)?],
            Kind::Instruction(operation) => {
                let mut optional = Vec::new();
                for row in rule.optional_flags.iter().filter(|row| row.node == id) {
                    let condition = self.expr(row.condition)?;
                    optional.push((row.flag, s.all([condition.defined, condition.term])));
                }
                let possible =
                    if operation.op == Op::Select && !ty.float { 0 } else { operation.op.flags() & !flag::INEXACT };
                terms.flags = Flags::from_fn(|flag| {
                    let givers = (0..rule.source_len).filter(|from| operation.inherits >> from & 1 != 0);
                    let shared = givers.map(|from| self.terms(from).flags.get(flag));
                    let inherited = s.all(shared.chain([(operation.inherits != 0).into()]));
                    let conditional = optional.iter().filter(|row| row.0 == flag).map(|row| row.1);
                    let set = s.any(conditional.chain([inherited, (operation.flags & flag != 0).into()]));
                    s.all([(possible & flag != 0).into(), set])
                });
                terms.predicate = operation.predicate.map(|expr| self.required(expr)).transpose()?;
                terms.object = self.declare_object(operation.op, ty);
            }
            Kind::Null => terms.views = vec![self.null(ty)],
            _ => (terms.views, terms.poison) = (vec![s.int(ty.bits(), 0)], TRUE),
        }
        self.nodes[usize::from(id)] = terms;
        Ok(())
    }

    /// The value of an expression without which the rule does not apply.
    fn required(&mut self, id: ExprId) -> Result<Term, TooLarge> {
        let partial = self.expr(id)?;
        self.assumptions.push(partial.defined);
        Ok(partial.term)
    }

    pub fn outcome(&mut self, id: NodeId, reader: &mut Reader<'_>) -> Result<Outcome, TooLarge> {
        self.undefined.clear();
        if !matches!(reader, Reader::Analysis(_)) {
            self.steps = 0;
        }
        let value = self.value(id, reader)?;
        Ok(Outcome { value, undefined: self.s.any(self.undefined.drain(..)) })
    }

    /// Whether the source, choosing so, allows what the result does.
    pub fn explained_by(&mut self, choices: &mut Choices) -> Result<(Term, Outcome), TooLarge> {
        let (s, source) = (self.s, self.outcome(0, &mut Reader::Source(choices))?);
        let agrees = s.all([s.not(self.result.undefined), semantics::refines(s, self.result.value, source.value)]);
        Ok((s.any([source.undefined, agrees]), source))
    }

    fn view(&mut self, id: NodeId, reader: &mut Reader<'_>) -> Result<Term, TooLarge> {
        let slot = self.slot(id, self.lane);
        let (s, terms) = (self.s, &mut self.nodes[slot]);
        Ok(match reader {
            Reader::Result if terms.taken == 1 << VIEW_BITS => return Err(TooLarge),
            Reader::Result => {
                if terms.taken == terms.views.len() {
                    terms.views.push(s.variable(terms.views[0].width));
                }
                terms.taken += 1;
                terms.views[terms.taken - 1]
            }
            Reader::Analysis(views) => terms.views[views[usize::from(id)].min(terms.views.len() - 1)],
            Reader::Source(_) if terms.views.len() == 1 => terms.views[0],
            Reader::Source(choices) => {
                let uses = *choices.uses.entry(slot).and_modify(|uses| *uses += 1).or_insert(0);
                let choice = choices.next(s, VIEW_BITS, uses % terms.views.len());
                (1..)
                    .zip(&terms.views[1..])
                    .fold(terms.views[0], |other, (at, view)| s.choose(s.is(choice, at), *view, other))
            }
        })
    }

    pub fn value(&mut self, id: NodeId, reader: &mut Reader<'_>) -> Result<Value, TooLarge> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Err(TooLarge);
        }
        let (s, rule) = (self.s, self.rule);
        let poison = self.terms(id).poison;
        let operation = match rule.node(id).kind {
            Kind::Input => return Ok(Value { bits: self.view(id, reader)?, poison }),
            Kind::Instruction(operation) if self.terms(id).views.is_empty() => operation,
            _ => return Ok(Value { bits: self.terms(id).views[0], poison }),
        };
        if operation.op.vector_places().is_some() {
            let value = self.across_lanes(&operation, reader)?;
            return Ok(Value { bits: value.bits, poison: s.any([value.poison, poison]) });
        }
        let operands = operation.operands().iter().map(|operand| self.value(*operand, reader));
        let mut operands = operands.collect::<Result<Vec<_>, _>>()?;
        operands.extend(self.terms(id).object.map(Value::from));
        let (width, slot) = (self.scalar(rule.node(id).ty).bits(), self.slot(id, self.lane));
        if operation.op.resizes() && operands[0].bits.width == width {
            return Ok(operands[0]);
        }
        if id >= rule.source_len || matches!(reader, Reader::Source(_)) {
            self.undefined.push(semantics::undefined(s, operation.op, &operands));
        }
        let terms = &mut self.nodes[slot];
        let instruction = Instruction {
            op: operation.op,
            operands: &operands,
            flags: terms.flags,
            predicate: terms.predicate,
            width,
        };
        let value = match reader {
            Reader::Source(choices) if !rule.is_reused(id) => semantics::evaluate(
                s,
                &instruction,
                &mut SourceChooser { script: s, choices, result: self.result.value.bits },
            ),
            _ => {
                semantics::evaluate(s, &instruction, &mut Arbitrary { script: s, made: &mut terms.arbitrary, next: 0 })
            }
        };
        if operation.op == Op::Freeze {
            terms.views.push(value.bits);
        }
        Ok(Value { bits: value.bits, poison: s.any([value.poison, poison]) })
    }
}
