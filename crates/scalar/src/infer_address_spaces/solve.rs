//! Finds the one address space that each flat pointer comes from. It starts from the hope that each has one, so that a
//! pointer that goes round a loop keeps that of its start.

use std::ops::Range;

use hone_ir::{Body, CastOp, Const, ConstKind, Inst, Map, Op, Type, Value};
use hone_target::AddressSpace;

#[derive(Clone, Copy, PartialEq)]
enum Lattice {
    /// Undefined, or not reached yet.
    Any,
    One(AddressSpace),
    Flat,
}

impl Lattice {
    fn join(self, other: Lattice) -> Lattice {
        match (self, other) {
            (Lattice::Any, only) | (only, Lattice::Any) => only,
            _ if self == other => self,
            _ => Lattice::Flat,
        }
    }
}

pub struct Spaces<'a> {
    specific: &'a [AddressSpace],
    /// Of the reachable instructions that compute a flat pointer from other pointers.
    states: Map<Inst, Lattice>,
}

pub fn is_derivation(op: Op) -> bool {
    matches!(op, Op::Gep(_) | Op::Select | Op::Phi)
}

/// The flat pointers that a derivation computes its own from.
pub fn pointer_operands(body: &Body, inst: Inst) -> Range<usize> {
    match body.op(inst) {
        Op::Gep(_) => 0..1,
        Op::Select => 1..3,
        Op::Phi => 0..body.operands(inst).len(),
        _ => 0..0,
    }
}

impl<'a> Spaces<'a> {
    /// `order` has the reachable instructions, in reverse post-order.
    pub fn new(body: &Body, order: &[Inst], specific: &'a [AddressSpace]) -> Spaces<'a> {
        let is_candidate = |&inst: &Inst| {
            let op = body.op(inst);
            body.ty(inst) == Type::PTR && (is_derivation(op) || op == Op::Cast(CastOp::AddrSpaceCast))
        };
        let mut pending: Vec<Inst> = order.iter().rev().copied().filter(is_candidate).collect();
        let mut spaces = Spaces { specific, states: pending.iter().map(|&inst| (inst, Lattice::Any)).collect() };
        while let Some(inst) = pending.pop() {
            let new = spaces.transfer(body, inst);
            if spaces.states.insert(inst, new) != Some(new) {
                let may_fall = |user: &Inst| spaces.states.get(user).is_some_and(|&old| old.join(new) != old);
                pending.extend(body.users(inst).filter(may_fall));
            }
        }
        spaces
    }

    pub fn of(&self, body: &Body, pointer: Value) -> Option<AddressSpace> {
        match self.state(body, pointer) {
            Lattice::One(space) => Some(space),
            _ => None,
        }
    }

    fn transfer(&self, body: &Body, inst: Inst) -> Lattice {
        if !is_derivation(body.op(inst)) {
            return self.cast_from(body.ty(body.operand(inst, 0)));
        }
        let operands = &body.operands(inst)[pointer_operands(body, inst)];
        operands.iter().fold(Lattice::Any, |state, &operand| state.join(self.state(body, operand)))
    }

    fn cast_from(&self, source: Type) -> Lattice {
        let space = self.specific.iter().find(|space| source.address_space() == Some(space.number));
        space.map_or(Lattice::Flat, |&space| Lattice::One(space))
    }

    fn state(&self, body: &Body, pointer: Value) -> Lattice {
        match pointer.as_const() {
            _ if body.ty(pointer) != Type::PTR => Lattice::Flat,
            Some(constant) => self.state_of_constant(body, constant),
            None => pointer.as_inst().and_then(|inst| self.states.get(&inst).copied()).unwrap_or(Lattice::Flat),
        }
    }

    /// Null is flat: the null pointers of two address spaces need not be the same place.
    fn state_of_constant(&self, body: &Body, constant: Const) -> Lattice {
        match body.ctx().const_kind(constant) {
            ConstKind::Undef | ConstKind::Poison => Lattice::Any,
            ConstKind::Expr(expr) => match expr.op {
                Op::Cast(CastOp::AddrSpaceCast) => self.cast_from(body.ty(expr.operands[0])),
                Op::Gep(_) => self.state_of_constant(body, expr.operands[0]),
                _ => Lattice::Flat,
            },
            _ => Lattice::Flat,
        }
    }
}
