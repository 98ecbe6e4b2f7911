//! Runs a function on all paths at once. Each instruction has a condition under which it is reached, and taking a back
//! edge leads to the next copy of the whole graph.

use hone_ir::{AttrKind, Block, Const, ConstKind, Inst, Map, Op, Type};

use super::calls::Event;
use super::memory::{Access, Write};
use super::shared::Shared;
use super::{Model, Side, Symbolic, unmodelled};
use crate::semantics::{Chooser, Value};
use crate::smt::{FALSE, Script, TRUE, Term};

/// Each use of a value that may be undef copies its term, so the terms of a long chain would explode.
const MAX_CHOICES: usize = 600;
const MAX_INSTRUCTIONS: usize = 2000;

/// A variable for what the semantics leaves open.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub variable: Term,
    /// The undef input that it is one view of.
    pub input: Option<Term>,
    /// How many things had been observed when it was made, which hints at its counterpart in the other run.
    pub period: usize,
}

pub(super) struct Run<'a> {
    pub shared: &'a Shared<'a>,
    pub s: &'a Script,
    pub side: Side<'a>,
    values: Map<hone_ir::Value, Symbolic>,
    /// The condition under which the present instruction runs.
    pub reached: Term,
    /// Conditions of undefined behaviour, and of leaving what is modelled.
    pub undefined: Vec<Term>,
    pub beyond_bound: Term,
    pub choices: Vec<Choice>,
    pub period: usize,
    pub returns: Term,
    pub result: Vec<Value>,
    pub writes: Vec<Write>,
    /// The variables for undef that stored values hold.
    pub stored_undefs: Vec<Term>,
    pub accesses: Vec<Access>,
    pub events: Vec<Event>,
    /// How many events have happened.
    pub clock: Term,
    /// How many of them could free memory.
    pub age: Term,
    /// The size and alignment of each stack slot that escapes, and how many others there are.
    pub escaped: Vec<(u64, u64)>,
    pub private_slots: u32,
    /// Whether the result is looked at twice, to tell undef from a frozen value.
    observes_twice: bool,
}

impl Chooser for Run<'_> {
    fn truth(&mut self) -> Term {
        self.choice(0, None)
    }

    fn bits(&mut self, width: u32) -> Term {
        self.choice(width, None)
    }
}

/// The edges that have been taken into a block: when any was, and what its phis get.
type Arrival = (Term, Vec<Symbolic>);

impl<'a> Run<'a> {
    pub fn new(shared: &'a Shared<'a>, side: Side<'a>, iterations: u32) -> Model<Run<'a>> {
        let (s, source) = (shared.s, shared.sides[0].body);
        let mut run = Run {
            shared,
            s,
            side,
            values: Map::default(),
            reached: TRUE,
            undefined: Vec::new(),
            beyond_bound: FALSE,
            choices: Vec::new(),
            period: 0,
            returns: FALSE,
            result: Vec::new(),
            writes: Vec::new(),
            stored_undefs: Vec::new(),
            accesses: Vec::new(),
            events: Vec::new(),
            clock: s.int(8, 0),
            age: s.int(8, 0),
            escaped: Vec::new(),
            private_slots: 0,
            observes_twice: source.all_insts().any(|inst| source.op(inst) == Op::Freeze),
        };
        run.take_arguments()?;
        run.walk(iterations)?;
        Ok(run)
    }

    pub fn choice(&mut self, width: u32, input: Option<Term>) -> Term {
        let variable = self.s.variable(width);
        self.choices.push(Choice { variable, input, period: self.period });
        variable
    }

    pub fn undefined_if(&mut self, condition: Term) {
        self.undefined.push(self.s.all([self.reached, condition]));
    }

    fn take_arguments(&mut self) -> Model<()> {
        let (s, shared, attrs) = (self.s, self.shared, self.side.module[self.side.id].attrs());
        for (index, arg) in self.side.body.args().enumerate() {
            let mut value = Symbolic::default();
            for &(Value { bits, poison }, is_undef) in &shared.inputs[index] {
                let undef = (is_undef != FALSE).then(|| self.choice(bits.width, Some(bits)));
                value.lanes.push(Value { bits: undef.map_or(bits, |undef| s.choose(is_undef, undef, bits)), poison });
                value.undefs.extend(undef);
            }
            let attrs = shared.ctx.param_attrs(attrs, index);
            if attrs.has(AttrKind::Returned) {
                return unmodelled("`returned`");
            }
            self.hold_to_attributes(attrs, self.side.body.ty(arg), &mut value)?;
            if attrs.has(AttrKind::Dereferenceable) {
                shared.assume(s.is(shared.lifespan(shared.object(value.lanes[0].bits)), -1));
            }
            self.values.insert(arg, value);
        }
        Ok(())
    }

    /// The value as another use sees it.
    pub fn anew(&mut self, value: &Symbolic) -> Symbolic {
        let input = |run: &Self, undef: Term| {
            run.choices.iter().find(|choice| choice.variable == undef).and_then(|it| it.input)
        };
        let undefs: Vec<Term> =
            value.undefs.iter().map(|&undef| self.choice(undef.width, input(self, undef))).collect();
        let mut renamed = value.undefs.iter().copied().zip(undefs.iter().copied()).collect();
        let mut rename = |term: Term| if undefs.is_empty() { term } else { self.s.substitute(term, &mut renamed) };
        let lanes =
            value.lanes.iter().map(|lane| Value { bits: rename(lane.bits), poison: rename(lane.poison) }).collect();
        Symbolic { lanes, undefs }
    }

    /// It is undefined behaviour unless the value is neither poison nor undef, which it then is not.
    pub fn require_defined(&mut self, value: &mut Symbolic) {
        let (s, again) = (self.s, self.anew(value));
        let faults = value
            .lanes
            .iter()
            .zip(again.lanes)
            .flat_map(|(lane, again)| [lane.poison, s.differ(lane.bits, again.bits)]);
        self.undefined_if(s.any(faults));
        value.undefs.clear();
    }

    pub fn operand(&mut self, value: hone_ir::Value) -> Model<Symbolic> {
        if self.choices.len() > MAX_CHOICES {
            return unmodelled("so many uses of what may be undef");
        }
        match value.as_const() {
            Some(constant) => self.constant(constant),
            None => Ok(self.anew(&self.values[&value].clone())),
        }
    }

    pub fn defined_operand(&mut self, value: hone_ir::Value) -> Model<Term> {
        let mut value = self.operand(value)?;
        self.require_defined(&mut value);
        Ok(value.lanes[0].bits)
    }

    fn constant(&mut self, constant: Const) -> Model<Symbolic> {
        let (s, shared, ctx) = (self.s, self.shared, self.shared.ctx);
        let (ty, mut value) = (ctx.const_type(constant), Symbolic::default());
        shared.leaves(ty)?;
        if let (Some(count), false) = (ctx.member_count(ty), matches!(ctx.const_kind(constant), ConstKind::Expr(_))) {
            for index in 0..count {
                let member = self.constant(ctx.member(constant, index).expect("it has the member"))?;
                value.lanes.extend(member.lanes);
                value.undefs.extend(member.undefs);
            }
            return Ok(value);
        }
        let width = shared.width(ctx.scalar(ty))?;
        let bits = match ctx.const_kind(constant) {
            ConstKind::Int(bits) => s.int(width, bits.to_u128().expect("the width was checked") as i128),
            ConstKind::Float(float) => s.int(width, float.bits() as i128),
            ConstKind::Null | ConstKind::Poison => s.int(width, 0),
            ConstKind::Undef => {
                let undef = self.choice(if ty.is_pointer() { shared.address_bits } else { width }, None);
                value.undefs.push(undef);
                s.resize(undef, width, false)
            }
            ConstKind::Global(id) => shared.global(self.side, id)?,
            ConstKind::Expr(expr) => {
                let operands: Vec<hone_ir::Value> = expr.operands.iter().map(|&operand| operand.into()).collect();
                return self.compute(expr.op, ty, expr.flags, &operands);
            }
            _ => return unmodelled("a kind of constant"),
        };
        value.lanes.push(Value { bits, poison: ctx.is_poison(constant).into() });
        Ok(value)
    }

    fn merged(&self, condition: Term, mut new: Symbolic, old: Option<Symbolic>) -> Symbolic {
        let Some(old) = old else { return new };
        new.lanes = self.s.choose_lanes(condition, &new.lanes, &old.lanes);
        new.undefs.extend(old.undefs);
        new
    }

    fn define(&mut self, inst: Inst, value: Symbolic) {
        let old = self.values.remove(&inst.into());
        self.values.insert(inst.into(), self.merged(self.reached, value, old));
    }

    fn walk(&mut self, iterations: u32) -> Model<()> {
        let (s, body, order) = (self.s, self.side.body, self.side.body.reverse_post_order());
        let (mut arrivals, mut budget) = (Map::<Block, Arrival>::default(), MAX_INSTRUCTIONS);
        arrivals.insert(body.entry(), (TRUE, Vec::new()));
        for &block in order.iter().cycle().take(order.len() * (iterations as usize + 1)) {
            let Some((reached, entering)) = arrivals.remove(&block) else { continue };
            self.reached = reached;
            for (phi, value) in body.phis(block).zip(entering) {
                let value = self.with_fast_math(value, body.ty(phi), body.flags(phi))?;
                self.define(phi, value);
            }
            for inst in body.insts(block).filter(|&inst| body.op(inst) != Op::Phi && !body.op(inst).is_terminator()) {
                budget = budget.checked_sub(1).map_or_else(|| unmodelled("so long a function"), Ok)?;
                let value = self.instruction(inst)?;
                self.define(inst, value);
            }
            for (taken, next) in self.terminator(body.last(block).expect("a block has a terminator"))? {
                let (taken, (earlier, old)) =
                    (s.all([self.reached, taken]), arrivals.remove(&next).unwrap_or((FALSE, Vec::new())));
                let (mut old, mut entering) = (old.into_iter(), Vec::new());
                for phi in body.phis(next) {
                    let value =
                        self.operand(body.incoming_value(phi, block).expect("a phi has an entry for each edge"))?;
                    entering.push(self.merged(taken, value, old.next()));
                }
                arrivals.insert(next, (s.any([earlier, taken]), entering));
            }
        }
        self.beyond_bound = s.any(order.iter().filter_map(|block| Some(arrivals.get(block)?.0)));
        Ok(())
    }

    fn instruction(&mut self, inst: Inst) -> Model<Symbolic> {
        let body = self.side.body;
        match body.op(inst) {
            Op::Alloca { .. } => self.alloca(inst),
            Op::Load(access) if access.is_simple() => self.load(inst, access.align.bytes()),
            Op::Store(access) if access.is_simple() => self.store(inst, access.align.bytes()),
            Op::Load(_) | Op::Store(_) => unmodelled("a volatile or atomic access"),
            Op::Call(_) => self.call(inst),
            op => self.compute(op, body.ty(inst), body.flags(inst), body.operands(inst)),
        }
    }

    /// Each edge with its condition.
    fn terminator(&mut self, last: Inst) -> Model<Vec<(Term, Block)>> {
        let (s, body) = (self.s, self.side.body);
        let targets: Vec<Block> = body.successors(body.block_of(last)).collect();
        Ok(match body.def(last) {
            (Op::Br, _) => vec![(TRUE, targets[0])],
            (Op::CondBr, &[condition, ..]) => {
                let holds = s.is(self.defined_operand(condition)?, 1);
                vec![(holds, targets[0]), (s.not(holds), targets[1])]
            }
            (Op::Switch, &[value, ..]) => {
                let (bits, mut edges) = (self.defined_operand(value)?, Vec::new());
                for (case, target) in body.switch_cases(last) {
                    edges.push((s.equal(bits, self.defined_operand(case.into())?), target));
                }
                edges.push((s.not(s.any(edges.iter().map(|edge| edge.0))), targets[0]));
                edges
            }
            (Op::Ret, operands) => {
                self.ret(operands.first().copied())?;
                Vec::new()
            }
            (Op::Unreachable, _) => {
                self.undefined_if(TRUE);
                Vec::new()
            }
            (op, _) => return unmodelled(format_args!("`{}`", op.name())),
        })
    }

    fn ret(&mut self, operand: Option<hone_ir::Value>) -> Model<()> {
        let (ctx, attrs) = (self.shared.ctx, self.side.module[self.side.id].attrs());
        let mut value = operand.map_or(Ok(Symbolic::default()), |operand| self.operand(operand))?;
        let ty = operand.map_or(Type::VOID, |operand| self.side.body.ty(operand));
        self.hold_to_attributes(ctx.result_attrs(attrs), ty, &mut value)?;
        self.undefined_if(ctx.function_attrs(attrs).has(AttrKind::NoReturn).into());
        let lanes = self.observe(&value);
        self.result =
            if self.returns == FALSE { lanes } else { self.s.choose_lanes(self.reached, &lanes, &self.result) };
        self.returns = self.s.any([self.returns, self.reached]);
        Ok(())
    }

    /// The lanes of a value that leaves the function.
    pub fn observe(&mut self, value: &Symbolic) -> Vec<Value> {
        self.period += 1;
        let again = if self.observes_twice { self.anew(value).lanes } else { Vec::new() };
        self.period += 1;
        [&value.lanes[..], &again].concat()
    }
}

impl Script {
    pub(super) fn choose_lanes(&self, condition: Term, a: &[Value], b: &[Value]) -> Vec<Value> {
        let lane = |(a, b): (&Value, &Value)| Value {
            bits: self.choose(condition, a.bits, b.bits),
            poison: self.choose(condition, a.poison, b.poison),
        };
        a.iter().zip(b).map(lane).collect()
    }
}
