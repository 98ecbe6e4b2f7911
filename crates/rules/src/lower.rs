//! A syntax tree to a [`Rule`](crate::Rule): names are resolved, types inferred and the whole checked.

mod expr;
mod finish;
mod library;
mod types;
mod vectors;

use crate::error::{Error, Span};
use crate::lex::{STRIDES, Token};
use crate::parse::{Ast, Instruction, Term, TermKind};
use crate::{Class, Condition, Expr, Kind, MAX_NODES, NodeId, Operation, OptionalFlag};
use crate::{Op, Predicate, Shape, Variant, cost, flag};
use expr::{Sort, Typed};
use std::collections::HashMap;
use types::{Types, Var};

/// The widest integer type that a rule may name.
const MAX_NAMED_WIDTH: u32 = 128;

/// A node whose type has no number yet.
struct Pending<'t, 'a> {
    kind: Kind,
    ty: Var,
    name: &'a str,
    term: &'t Term<'a>,
}

#[derive(Default)]
struct Lowering<'t, 'a> {
    types: Types,
    nodes: Vec<Pending<'t, 'a>>,
    source_len: usize,
    /// Values and constants.
    names: HashMap<&'a str, NodeId>,
    predicates: HashMap<&'a str, NodeId>,
    widths: HashMap<&'a str, Var>,
    /// Lines of the source that the walk from the root has not reached yet.
    unreached: Vec<(&'a str, &'t Term<'a>)>,
    /// Each with the type that goes into it once types are numbered.
    exprs: Vec<(Expr, Option<Var>)>,
    conditions: Vec<Condition>,
    optional_flags: Vec<OptionalFlag>,
    /// The arguments of the library function that is being expanded.
    arguments: Vec<(&'static str, Typed)>,
    /// The type that `W` measures.
    main_type: Var,
    /// The one type of all pointers, and that of their addresses and indices.
    pointer_types: Option<[Var; 2]>,
    in_when: bool,
    always: bool,
}

pub(crate) fn rule(name: Token<'_>, ast: &Ast<'_>) -> Result<Variant, Error> {
    let mut lowering = Lowering::default();
    lowering.source(&ast.source)?;
    for (assumed, condition) in &ast.conditions {
        lowering.in_when = !assumed;
        lowering.condition(condition, *assumed)?;
    }
    lowering.in_when = false;
    let result = lowering.result(&ast.result)?;
    let node_names = lowering.nodes.iter().map(|node| node.name.to_owned()).collect();
    let vectors = lowering.vectors(result, ast.arrow)?;
    let mut rule = lowering.finish(name, result, vectors)?;
    if vectors == 0 && rule.counts_lanes() {
        return Err(Error::new(name.span, "only a rule that looks across lanes has `LANES`"));
    }
    rule.is_trusted = ast.trusted.is_some();

    let inexact = (0..rule.source_len).filter_map(|id| rule.operation(id)).any(|op| op.flags & flag::INEXACT != 0);
    if !inexact && let Some(trusted) = ast.trusted {
        let message = "only a rule that requires reassoc, arcp, contract or afn may be trusted";
        return Err(Error::new(trusted.span, message));
    }
    if rule.operation(0).is_some_and(|root| root.op == Op::Freeze) {
        return Err(Error::new(ast.arrow, "a rule cannot replace a `freeze`"));
    }
    if rule.is_reused(0) {
        return Err(Error::new(ast.arrow, "neither the result nor an analysis may use the root"));
    }
    if ast.because.is_none() && !cost::lowers_cost(&rule) {
        let message = "the result is no cheaper than the source: add `because \"why it is the canonical form\"`";
        return Err(Error::new(ast.arrow, message));
    }
    let trusted = ast.trusted.map(|reason| reason.text.trim_matches('"').to_owned());
    Ok(Variant { rule, label: String::new(), node_names, trusted })
}

fn is_constant_name(word: &str) -> bool {
    word.starts_with('C')
}

fn is_predicate_name(word: &str) -> bool {
    word.starts_with(['P', 'Q'])
}

/// Some nodes, as a bit for each.
fn set_of(ids: impl IntoIterator<Item = NodeId>) -> u32 {
    ids.into_iter().fold(0, |set, id| set | 1 << id)
}

impl<'t, 'a> Lowering<'t, 'a> {
    fn push(&mut self, kind: Kind, name: &'a str, term: &'t Term<'a>) -> Result<NodeId, Error> {
        if self.nodes.len() == MAX_NODES {
            return Err(Error::new(term.span, format!("a rule may have at most {MAX_NODES} values")));
        }
        self.nodes.push(Pending { kind, ty: self.types.fresh(Class::Any), name, term });
        let id = (self.nodes.len() - 1) as NodeId;
        if !name.is_empty() && self.names.insert(name, id).is_some() {
            return Err(Error::new(term.span, format!("`{name}` is defined twice, or after its first use")));
        }
        Ok(id)
    }

    fn type_of(&self, id: NodeId) -> Var {
        self.nodes[usize::from(id)].ty
    }

    fn annotate(&mut self, ty: Var, width: &'a str, span: Span) -> Result<(), Error> {
        let named = if width == "ptr" {
            self.pointer_types()[0]
        } else if width.starts_with(|c: char| c.is_ascii_digit()) {
            let width = width.parse().ok().filter(|width| (1..=MAX_NAMED_WIDTH).contains(width));
            self.types.integer(width.ok_or_else(|| Error::new(span, format!("expected i1 to i{MAX_NAMED_WIDTH}")))?)
        } else {
            let fresh = self.types.fresh(Class::Int);
            *self.widths.entry(width).or_insert(fresh)
        };
        self.types.unify(ty, named, span)
    }

    fn pointer_types(&mut self) -> [Var; 2] {
        *self.pointer_types.get_or_insert_with(|| [Class::Pointer, Class::Int].map(|class| self.types.fresh(class)))
    }

    fn constrain_pointers(&mut self, op: Op, ty: Var, operands: &[Var], span: Span) -> Result<(), Error> {
        let [pointer, index] = self.pointer_types();
        let bool = self.types.integer(1);
        let wanted: &[Var] = match op {
            Op::Gep => &[pointer, index, pointer, index],
            Op::PtrToInt => &[index, pointer],
            Op::IntToPtr => &[pointer, index],
            _ => &[bool, pointer, pointer],
        };
        std::iter::once(&ty).chain(operands).zip(wanted).try_for_each(|(&a, &b)| self.types.unify(a, b, span))
    }

    /// Once the operands of a node have their types: an `icmp` is of pointers or of integers, and a stride is constant.
    fn settle(&mut self, id: NodeId) -> Result<(), Error> {
        let Pending { kind, term, .. } = self.nodes[usize::from(id)];
        let Kind::Instruction(operation) = kind else { return Ok(()) };
        let Pending { kind: first, ty, .. } = self.nodes[usize::from(operation.operands[0])];
        match operation.op {
            Op::ICmp if self.types.class(ty) == Class::Pointer => {
                self.constrain_node(id, Operation { op: Op::PtrCmp, ..operation }, term.span)
            }
            Op::ICmp => self.types.require(ty, Class::Int, term.span),
            Op::Gep if !matches!(first, Kind::Literal(_) | Kind::AnyConstant | Kind::Computed(_)) => {
                Err(Error::new(term.span, STRIDES))
            }
            _ => Ok(()),
        }
    }

    /// Relates the type of an operation to those of its operands.
    fn constrain(&mut self, op: Op, ty: Var, operands: &[Var], span: Span) -> Result<(), Error> {
        let bool = self.types.integer(1);
        let (class, alike) = match op.shape() {
            Shape::Step
            | Shape::Test(Class::Pointer)
            | Shape::Convert(Class::Pointer, _)
            | Shape::Convert(_, Class::Pointer) => {
                return self.constrain_pointers(op, ty, operands, span);
            }
            Shape::Indexed => {
                self.types.require(operands[operands.len() - 1], Class::Int, span)?;
                self.types.unify(ty, operands[0], span)?;
                (Class::Any, &operands[..operands.len() - 1])
            }
            Shape::Same(class) => {
                self.types.unify(ty, operands[0], span)?;
                (class, operands)
            }
            Shape::Test(class) => {
                self.types.unify(ty, bool, span)?;
                (if op == Op::ICmp { Class::Any } else { class }, operands)
            }
            Shape::Convert(from, to) => {
                self.types.require(ty, to, span)?;
                (from, operands)
            }
            Shape::Select => {
                self.types.unify(operands[0], bool, span)?;
                self.types.unify(ty, operands[1], span)?;
                (Class::Any, &operands[1..])
            }
        };
        self.types.require(alike[0], class, span)?;
        alike.iter().try_for_each(|other| self.types.unify(alike[0], *other, span))
    }

    fn constrain_node(&mut self, id: NodeId, operation: Operation, span: Span) -> Result<(), Error> {
        let operands: Vec<Var> = operation.operands().iter().map(|operand| self.type_of(*operand)).collect();
        self.nodes[usize::from(id)].kind = Kind::Instruction(operation);
        if operation.op == Op::Select && operation.flags != 0 {
            self.types.require(self.type_of(id), Class::Float, span)?;
        }
        self.constrain(operation.op, self.type_of(id), &operands, span)
    }

    fn source(&mut self, lines: &'t [Term<'a>]) -> Result<(), Error> {
        let (root, lines) = lines.split_last().expect("the parser gives at least one line");
        lines.iter().for_each(|line| self.note_definitions(line));
        self.note_definitions(root);
        self.pattern(root, "")?;
        if !matches!(self.nodes[0].term.kind, TermKind::Instruction(_)) {
            return Err(Error::new(root.span, "the source must end in an instruction"));
        }
        if !self.names.contains_key("%r") && self.unreached.iter().all(|(name, _)| *name != "%r") {
            self.names.insert("%r", 0);
        }
        let mut next = 0;
        while let Some(term) = self.nodes.get(next).map(|node| node.term) {
            if let TermKind::Instruction(instruction) = &term.kind {
                self.source_instruction(next as NodeId, instruction, term.span)?;
            }
            next += 1;
        }
        self.source_len = self.nodes.len();
        if let Some((name, term)) = self.unreached.first() {
            return Err(Error::new(term.span, format!("`{name}` is defined twice, or the root does not use it")));
        }
        self.check_acyclic()?;
        (0..self.source_len as NodeId).try_for_each(|id| self.settle(id))?;
        self.main_type = match self.nodes[0].kind {
            Kind::Instruction(root) if matches!(root.op.shape(), Shape::Test(_)) => self.type_of(root.operands[0]),
            _ => self.type_of(0),
        };
        if let Some([_, index]) = self.pointer_types
            && self.types.class(self.main_type) == Class::Pointer
            && self.nodes.iter().any(|node| self.types.find(node.ty) == self.types.find(index))
        {
            self.main_type = index;
        }
        (0..self.source_len as NodeId).try_for_each(|id| self.computed_parts(id))
    }

    fn note_definitions(&mut self, term: &'t Term<'a>) {
        match &term.kind {
            TermKind::Define(name, defined) => {
                self.unreached.push((name, defined));
                self.note_definitions(defined);
            }
            TermKind::Typed(_, inner) => self.note_definitions(inner),
            TermKind::Instruction(instruction) => instruction.operands.iter().for_each(|t| self.note_definitions(t)),
            _ => {}
        }
    }

    /// The node for an operand in the source. An instruction's own operands wait for its turn.
    fn pattern(&mut self, term: &'t Term<'a>, name: &'a str) -> Result<NodeId, Error> {
        match term.kind {
            TermKind::Typed(width, ref inner) => {
                let id = self.pattern(inner, name)?;
                self.annotate(self.type_of(id), width, term.span)?;
                Ok(id)
            }
            TermKind::Instruction(_) => self.push(Kind::Input, name, term),
            _ if !name.is_empty() => Err(Error::new(term.span, "only an instruction can be given a name")),
            TermKind::Value(value) | TermKind::Define(value, _) => {
                if let Some(id) = self.names.get(value) {
                    return Ok(*id);
                }
                match self.unreached.iter().position(|(defined, _)| *defined == value) {
                    Some(at) => {
                        let defined = self.unreached.remove(at).1;
                        self.pattern(defined, value)
                    }
                    None => self.push(Kind::Input, value, term),
                }
            }
            TermKind::Word(word) if is_constant_name(word) => match self.names.get(word) {
                Some(id) => Ok(*id),
                None => self.push(Kind::AnyConstant, word, term),
            },
            TermKind::Integer(value) => {
                let id = self.push(Kind::Literal(value), "", term)?;
                self.types.require(self.type_of(id), Class::Int, term.span)?;
                Ok(id)
            }
            TermKind::Word(word @ ("true" | "false")) => {
                let id = self.push(Kind::Literal(i64::from(word == "true")), "", term)?;
                self.annotate(self.type_of(id), "1", term.span)?;
                Ok(id)
            }
            TermKind::Word("null") => self.null(term),
            _ => self.push(Kind::AnyConstant, "", term),
        }
    }

    fn null(&mut self, term: &'t Term<'a>) -> Result<NodeId, Error> {
        let id = self.push(Kind::Null, "", term)?;
        self.annotate(self.type_of(id), "ptr", term.span)?;
        Ok(id)
    }

    fn source_instruction(&mut self, id: NodeId, instruction: &'t Instruction<'a>, span: Span) -> Result<(), Error> {
        if !instruction.inherits.is_empty() || !instruction.optional_flags.is_empty() {
            return Err(Error::new(span, "only a result can have `flags(...)` or a flag with `if`"));
        }
        let Instruction { op, flags, .. } = *instruction;
        let mut operation = Operation { op, operands: [0; 3], flags, inherits: 0, predicate: None };
        for (slot, operand) in operation.operands.iter_mut().zip(&instruction.operands) {
            *slot = self.pattern(operand, "")?;
        }
        if let Some(Term { kind: TermKind::Word(word), .. }) = instruction.predicate {
            if let Some(fixed) = Predicate::named(word, op == Op::FCmp) {
                operation.predicate = Some(self.intern(Expr::Relation(fixed), None, span)?);
            } else if is_predicate_name(word) {
                self.predicates.entry(word).or_insert(id);
            }
        }
        self.constrain_node(id, operation, span)
    }

    fn check_acyclic(&self) -> Result<(), Error> {
        for (id, node) in self.nodes.iter().enumerate() {
            let Kind::Instruction(operation) = node.kind else { continue };
            let sources = self.with_operands(set_of(operation.operands().iter().copied()));
            if sources >> id & 1 != 0 {
                return Err(Error::new(node.term.span, "this instruction uses itself"));
            }
        }
        Ok(())
    }

    /// A set of nodes and all that they are computed from.
    fn with_operands(&self, mut set: u32) -> u32 {
        loop {
            let before = set;
            for (_, node) in self.nodes.iter().enumerate().filter(|(id, _)| before >> id & 1 != 0) {
                if let Kind::Instruction(operation) = node.kind {
                    set |= set_of(operation.operands().iter().copied());
                }
            }
            if set == before {
                return set;
            }
        }
    }

    /// Turns a constant or a predicate that the source spells as an expression into a condition.
    fn computed_parts(&mut self, id: NodeId) -> Result<(), Error> {
        let Pending { kind, ty, name, term } = self.nodes[usize::from(id)];
        let (found, wanted, sort) = match (kind, &term.kind) {
            (Kind::AnyConstant, _) if name.is_empty() => (Expr::Lane(id), term, Sort::Constant(ty)),
            (Kind::Instruction(Operation { op, predicate: None, .. }), TermKind::Instruction(instruction)) => {
                let Some(predicate) = &instruction.predicate else { return Ok(()) };
                (Expr::PredicateOf(id), predicate, Sort::Predicate { float: op == Op::FCmp })
            }
            _ => return Ok(()),
        };
        let found = self.intern(found, None, term.span)?;
        let wanted = self.expr_as(wanted, sort)?;
        if found != wanted {
            let expr = self.equal(found, wanted, term.span)?;
            self.conditions.push(Condition { expr, assumed: true });
        }
        Ok(())
    }

    fn condition(&mut self, term: &Term<'a>, assumed: bool) -> Result<(), Error> {
        match &term.kind {
            TermKind::Call("&&", parts) => return parts.iter().try_for_each(|part| self.condition(part, assumed)),
            TermKind::Word("always") if !assumed => self.always = true,
            _ => {
                let expr = self.expr_as(term, Sort::Truth)?;
                self.conditions.push(Condition { expr, assumed });
            }
        }
        Ok(())
    }

    fn result(&mut self, lines: &'t [Term<'a>]) -> Result<NodeId, Error> {
        let mut result = 0;
        for line in lines {
            result = self.build(line, "")?;
        }
        self.types.unify(self.type_of(0), self.type_of(result), lines[lines.len() - 1].span)?;
        let used = self.with_operands(1 << result);
        if let Some(unused) = (self.source_len..self.nodes.len()).rfind(|id| used >> id & 1 == 0) {
            return Err(Error::new(self.nodes[unused].term.span, "the result does not use this"));
        }
        Ok(result)
    }

    fn build(&mut self, term: &'t Term<'a>, name: &'a str) -> Result<NodeId, Error> {
        match term.kind {
            TermKind::Define(name, ref defined) => self.build(defined, name),
            TermKind::Typed(width, ref inner) => {
                let id = self.build(inner, name)?;
                self.annotate(self.type_of(id), width, term.span)?;
                Ok(id)
            }
            TermKind::Instruction(ref instruction) => self.result_instruction(instruction, name, term),
            _ if !name.is_empty() => Err(Error::new(term.span, "only an instruction can be given a name")),
            TermKind::Value(value) => {
                self.names.get(value).copied().ok_or_else(|| Error::new(term.span, format!("`{value}` is not defined")))
            }
            TermKind::Word("null") => self.null(term),
            TermKind::Word("poison") => self.push(Kind::Poison, "", term),
            _ => {
                let id = self.push(Kind::Poison, "", term)?;
                let expr = self.expr_as(term, Sort::Constant(self.type_of(id)))?;
                self.nodes[usize::from(id)].kind = Kind::Computed(expr);
                Ok(id)
            }
        }
    }

    fn result_instruction(
        &mut self,
        instruction: &'t Instruction<'a>,
        name: &'a str,
        term: &'t Term<'a>,
    ) -> Result<NodeId, Error> {
        let Instruction { op, flags, .. } = *instruction;
        let mut operation = Operation { op, operands: [0; 3], flags, inherits: 0, predicate: None };
        for (slot, operand) in operation.operands.iter_mut().zip(&instruction.operands) {
            *slot = self.build(operand, "")?;
        }
        for from in &instruction.inherits {
            let TermKind::Value(value) = from.kind else { return Err(Error::new(from.span, "expected a `%value`")) };
            operation.inherits |= 1 << self.flag_holder(value, op.flags(), from.span)?;
        }
        if let Some(predicate) = &instruction.predicate {
            operation.predicate = Some(self.expr_as(predicate, Sort::Predicate { float: op == Op::FCmp })?);
        }
        let node = self.push(Kind::Poison, name, term)?;
        self.constrain_node(node, operation, term.span)?;
        self.settle(node)?;
        for (flag, condition) in &instruction.optional_flags {
            let condition = self.expr_as(condition, Sort::Truth)?;
            self.optional_flags.push(OptionalFlag { node, flag: *flag, condition });
        }
        Ok(node)
    }

    fn source_node(&self, name: &str, span: Span) -> Result<NodeId, Error> {
        let id = self.names.get(name).copied().filter(|id| usize::from(*id) < self.source_len);
        id.ok_or_else(|| Error::new(span, format!("the source has no `{name}`")))
    }

    /// The source instruction of this name. It may lack the flags asked for, which then count as clear.
    fn flag_holder(&self, name: &str, flags: u16, span: Span) -> Result<NodeId, Error> {
        let id = self.source_node(name, span)?;
        match self.nodes[usize::from(id)].kind {
            Kind::Instruction(_) => Ok(id),
            _ if flags == 0 => Ok(id),
            _ => Err(Error::new(span, format!("`{name}` is no instruction, so it has no flags"))),
        }
    }
}
