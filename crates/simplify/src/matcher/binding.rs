//! Matching the source of one rule against the code.

use std::cell::Cell;

use hone_ir::{Const, ConstKind, Type, Value};
use hone_rules::{Class, Kind, MAX_NODES, NodeId, Op, Operation, Predicate, Rule, TypeId};

use super::build::Plan;
use super::shape::Shape;
use crate::{Expr, Simplifier};

/// The most orders of operands that are tried for one rule.
const MAX_ATTEMPTS: u32 = 256;

/// What each node of a rule's source stands for.
pub(super) struct Binding<'b> {
    pub s: &'b Simplifier<'b>,
    pub root: &'b Expr<'b>,
    pub rule: &'b Rule,
    /// Nothing for the root, which may be no instruction.
    pub values: [Value; MAX_NODES],
    pub flags: [u16; MAX_NODES],
    pub predicates: [Predicate; MAX_NODES],
    /// How many lanes to evaluate: 1 if every constant is a scalar or a splat.
    pub lanes: u32,
    pub steps: Cell<u32>,
    /// Whether some attempt has matched the whole source, and whether one has met the conditions too.
    pub has_matched: bool,
    pub has_met_conditions: bool,
    /// The comparisons that are read with the inverse predicate, since their select is read with its arms exchanged.
    inverted: u32,
    attempts: u32,
}

impl<'b> Binding<'b> {
    pub fn new(s: &'b Simplifier<'b>, root: &'b Expr<'b>, rule: &'b Rule) -> Self {
        let (values, flags, predicates) = ([Value::FALSE; MAX_NODES], [0; MAX_NODES], [Predicate(0); MAX_NODES]);
        Binding {
            s,
            root,
            rule,
            values,
            flags,
            predicates,
            lanes: 1,
            steps: Cell::new(0),
            has_matched: false,
            has_met_conditions: false,
            inverted: 0,
            attempts: 0,
        }
    }

    pub fn apply(&mut self, root: &Shape) -> Option<Plan> {
        self.instruction(0, self.rule.root(), root, 1)
    }

    pub fn value(&self, id: NodeId) -> Value {
        self.values[usize::from(id)]
    }

    pub fn type_of(&self, id: NodeId) -> Type {
        if id == 0 { self.root.ty } else { self.s.body.ty(self.value(id)) }
    }

    /// What a type variable stands for in one lane.
    pub fn scalar(&self, ty: TypeId) -> Type {
        let var = self.rule.types[usize::from(ty)];
        var.width.map_or_else(|| self.s.ctx.scalar(self.type_of(var.node.unwrap_or(0))), Type::int)
    }

    /// Matches the nodes from `first` on. Each is bound by then, since one of its users comes before it.
    fn rest(&mut self, first: NodeId, bound: u32) -> Option<Plan> {
        let rule = self.rule;
        for id in first..rule.source_len {
            if let Kind::Instruction(operation) = &rule.node(id).kind {
                let shape = Shape::of_value(self.s.body, self.s.f.layout, self.value(id))?;
                return self.instruction(id, operation, &shape, bound);
            }
        }
        self.finish()
    }

    fn instruction(&mut self, id: NodeId, operation: &Operation, shape: &Shape, bound: u32) -> Option<Plan> {
        if shape.op != operation.op || operation.flags & !shape.flags != 0 {
            return None;
        }
        self.flags[usize::from(id)] = shape.flags;
        let ([a, b, c], fixed) = (shape.operands, self.rule.fixed_predicate(operation));
        let predicate = if self.inverted >> id & 1 != 0 { shape.predicate.inverse() } else { shape.predicate };
        let condition = self.rule.invertible_condition(operation).map_or(0, |condition| 1 << condition);
        let other = if condition != 0 { ([a, c, b], predicate) } else { ([b, a, c], predicate.swapped()) };
        let orders = [([a, b, c], predicate), other];
        for (order, (operands, predicate)) in
            orders[..1 + usize::from(condition != 0 || operation.op.commutes())].iter().enumerate()
        {
            self.inverted = self.inverted & !condition | if order == 1 { condition } else { 0 };
            if self.attempts < MAX_ATTEMPTS
                && fixed.is_none_or(|fixed| fixed == *predicate)
                && let Some(bound) = self.bind(operation.operands(), operands, bound)
            {
                self.attempts += 1;
                self.predicates[usize::from(id)] = *predicate;
                if let Some(plan) = self.rest(id + 1, bound) {
                    return Some(plan);
                }
            }
        }
        None
    }

    #[inline]
    fn bind(&mut self, ids: &[NodeId], values: &[Value], mut bound: u32) -> Option<u32> {
        for (&id, &value) in ids.iter().zip(values) {
            let fits = match self.rule.node(id).kind {
                _ if bound >> id & 1 != 0 => self.value(id) == value,
                Kind::Literal(literal) => self.s.int(value).is_some_and(|int| {
                    if literal < 0 { int.to_i64() == Some(literal) } else { int.to_u64() == Some(literal as u64) }
                }),
                Kind::Null => self.s.ctx.is_zero(value),
                Kind::AnyConstant => value.is_const(),
                Kind::Instruction(_) => value.as_inst().is_some(),
                _ => true,
            };
            if !fits {
                return None;
            }
            self.values[usize::from(id)] = value;
            bound |= 1 << id;
        }
        Some(bound)
    }

    fn finish(&mut self) -> Option<Plan> {
        self.lanes = 1;
        self.steps.set(0);
        for (id, node) in (0..).zip(self.rule.source()) {
            let ty = self.type_of(id);
            let scalar = if ty.is_vector() { self.s.ctx.scalar(ty) } else { ty };
            let var = self.rule.types[usize::from(node.ty)];
            let in_class = match var.class {
                Class::Int => scalar.is_int(),
                Class::Float => self.is_modelled_float(scalar),
                Class::Pointer => self.is_modelled_pointer(scalar),
                Class::Any => true,
            };
            let is_first = var.width.is_none() && var.node == Some(id);
            if !in_class || !is_first && scalar != self.scalar(node.ty) {
                return None;
            }
            match node.kind {
                Kind::AnyConstant | Kind::Literal(_) => self.note_constant(id)?,
                // The proof knows a reused select's fast-math flags only if the rule says that it is of floats.
                Kind::Instruction(Operation { op: Op::Select, .. })
                    if var.class == Class::Any && self.flags[usize::from(id)] != 0 && self.rule.is_reused(id) =>
                {
                    return None;
                }
                Kind::Instruction(Operation { op: Op::PtrToInt | Op::IntToPtr, operands, .. })
                    if self.bits(ty) != self.bits(self.type_of(operands[0])) =>
                {
                    return None;
                }
                _ => {}
            }
        }
        if self.rule.vectors != 0 && !self.has_proved_vectors() {
            return None;
        }
        self.has_matched = true;
        for condition in &self.rule.conditions {
            if !self.holds(condition.expr) {
                return None;
            }
        }
        self.has_met_conditions = true;
        Plan::new(self)
    }

    fn is_modelled_float(&self, scalar: Type) -> bool {
        let env = self.s.f.env;
        scalar.float_format().is_some_and(|format| {
            let is_plain = !env.strict && env.denormals(format).is_ieee();
            (format.is_ieee() || format.bit_width() == 80)
                && (is_plain || !self.rule.ops().any(Op::is_float_arithmetic))
        })
    }

    /// Checks that a constant is made of numbers. A lane that is poison or undef may be taken for any number, which
    /// refines the source. That is not so if the result reuses it, unless the source is poison in that lane anyway.
    fn note_constant(&mut self, id: NodeId) -> Option<()> {
        let (ctx, rule, constant) = (self.s.ctx, self.rule, self.value(id).as_const()?);
        let is_number = |lane: Const| matches!(ctx.const_kind(lane), ConstKind::Int(_) | ConstKind::Float(_));
        if constant.as_small_int().is_some() || is_number(ctx.splat_value(constant).unwrap_or(constant)) {
            return Some(());
        }
        let ConstKind::Aggregate(lanes) = ctx.const_kind(constant) else { return None };
        let lane_is_lost = || {
            rule.poisoning_root() >> id & 1 != 0
                && !rule.created().any(|(new, _)| rule.operation(new).is_some_and(|new| new.op.divides()))
        };
        let is_free = |lane: Const| {
            ctx.is_undef_or_poison(lane) && (!rule.is_reused(id) || ctx.is_poison(lane) && lane_is_lost())
        };
        if ctx.splat_or_poison(constant).is_none() {
            self.lanes = lanes.len() as u32;
        }
        let is_usable =
            lanes.iter().any(|&lane| is_number(lane)) && lanes.iter().all(|&lane| is_number(lane) || is_free(lane));
        (is_usable && self.type_of(id).is_vector()).then_some(())
    }

    /// One lane of a constant that [`note_constant`](Self::note_constant) has accepted.
    pub fn lane(&self, id: NodeId, lane: u32) -> Option<Const> {
        let (ctx, constant) = (self.s.ctx, self.value(id).as_const()?);
        if constant.as_small_int().is_some() {
            return Some(constant);
        }
        match ctx.const_kind(constant) {
            ConstKind::Aggregate(lanes) => {
                lanes.get(lane as usize).into_iter().chain(lanes).copied().find(|&lane| !ctx.is_undef_or_poison(lane))
            }
            _ => Some(ctx.splat_value(constant).unwrap_or(constant)),
        }
    }
}
