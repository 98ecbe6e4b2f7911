//! What a value of a join block is called at the end of a predecessor.

use hone_edit::Keep;
use hone_ir::{BinaryOp, Block, CastOp, Inst, Op, Position, Value};
use hone_simplify::Simplifier;
use smallvec::SmallVec;

use super::Sweep;
use super::forward::Query;

/// How many operations of an address are translated.
const MAX_DEPTH: u32 = 4;
/// Among how many users of an operand the same operation is sought.
const MAX_USERS: usize = 32;

type Operands = SmallVec<[Value; 4]>;

/// How a value of a join block, or of a block below it, depends on the edge that was taken.
enum Dependence {
    None,
    Phi(Inst),
    Operation(Inst),
    Opaque,
}

impl Sweep<'_, '_> {
    #[inline]
    fn dependence(&self, value: Value, join: Block) -> Dependence {
        let (body, Some(inst)) = (&*self.f.body, value.as_inst()) else { return Dependence::None };
        match body.op(inst) {
            _ if self.dominators.strictly_dominates(body.block_of(inst), join) => Dependence::None,
            Op::Phi if body.block_of(inst) == join => Dependence::Phi(inst),
            // To repeat it earlier would let the object escape earlier.
            Op::Cast(CastOp::PtrToInt) => Dependence::Opaque,
            Op::Gep(_) | Op::Cast(_) => Dependence::Operation(inst),
            Op::Binary(BinaryOp::Add) if body.operand(inst, 1).is_const() => Dependence::Operation(inst),
            _ => Dependence::Opaque,
        }
    }

    /// The same load at another address.
    pub(super) fn relocated(&self, query: &Query, pointer: Value, offset: i64) -> Query {
        let old = query.location;
        let location = self.ssa.memory(self.f.view()).locate(pointer, old.extent);
        // Paths that meet share what is found for an address, whatever flags each has on it.
        let mut location = location.part(offset, old.extent).without_bounds();
        (location.tag, location.scopes) = (old.tag, old.scopes);
        location.is_constant |= old.is_constant;
        Query { location, ..*query }
    }

    pub(super) fn translate_query(&self, query: &Query, join: Block, source: Block) -> Option<Query> {
        let (mut query, base) = (*query, query.location.base);
        if self.ssa.renews_scopes && self.ssa.order().rank(source) >= self.ssa.order().rank(join) {
            query.location = query.location.without_scopes();
        }
        if matches!(self.dependence(base, join), Dependence::None) {
            return Some(query);
        }
        let (pointer, offset) = match self.translate(base, join, source) {
            Some(pointer) => (pointer, 0),
            None => {
                // With constant indices, an address needs no instruction to name it.
                let terms = self.f.memory().gep_terms(base)?;
                let offset = terms.scaled.iter().try_fold(terms.offset, |offset, &(index, stride)| {
                    let index = self.f.ctx.as_i64(self.translate(index, join, source)?)?;
                    Some(offset.wrapping_add(index.wrapping_mul(stride as i64)))
                })?;
                (self.translate(terms.base, join, source)?, offset)
            }
        };
        Some(self.relocated(&query, pointer, query.location.offset.wrapping_add(offset)))
    }

    /// An existing value that is at the end of `source` what `value` is after the edge to `join`.
    pub(super) fn translate(&self, value: Value, join: Block, source: Block) -> Option<Value> {
        let (found, has_more_flags) = self.translate_within(value, join, source, MAX_DEPTH)?;
        (!has_more_flags || self.is_accessed_by(found, source)).then_some(found)
    }

    /// Whether a pointer was accessed by the end of a block, and so is not poison.
    fn is_accessed_by(&self, pointer: Value, block: Block) -> bool {
        let (body, memory) = (&*self.f.body, self.f.memory());
        let accesses = |user: Inst| {
            memory.accessed(user).is_some_and(|accessed| accessed.0 == pointer)
                && self.dominators.dominates(body.block_of(user), block)
        };
        body.users(pointer).take(MAX_USERS).any(accesses)
    }

    /// Also says whether the result rests on flags that `value` does without.
    fn translate_within(&self, value: Value, join: Block, source: Block, depth: u32) -> Option<(Value, bool)> {
        let body = &*self.f.body;
        match self.dependence(value, join) {
            Dependence::None => Some((value, false)),
            Dependence::Phi(phi) => Some((body.incoming_value(phi, source)?, false)),
            Dependence::Operation(inst) if depth > 0 => {
                let (mut operands, mut has_more_flags) = (Operands::new(), false);
                for &operand in body.operands(inst) {
                    let (operand, has_more) = self.translate_within(operand, join, source, depth - 1)?;
                    operands.push(operand);
                    has_more_flags |= has_more;
                }
                let found = self.existing(inst, &operands, source)?;
                has_more_flags |= !operands.contains(&found) && !body.flags(inst).contains(body.flags(found));
                Some((found, has_more_flags && !found.is_const()))
            }
            _ => None,
        }
    }

    /// A value at the end of a block that is the operation of `inst` on these operands, whatever its flags.
    fn existing(&self, inst: Inst, operands: &[Value], block: Block) -> Option<Value> {
        let (ctx, body) = (self.f.ctx, &*self.f.body);
        let (op, ty) = (body.op(inst), body.ty(inst));
        let twin = |operands: &[Value]| {
            let is_twin = |&user: &Inst| {
                body.def(user) == (op, operands)
                    && body.ty(user) == ty
                    && self.dominators.dominates(body.block_of(user), block)
            };
            let variable = operands.iter().rfind(|operand| !operand.is_const())?;
            body.users(*variable).take(MAX_USERS).find(is_twin).map(Value::from)
        };
        if let Some(found) = twin(operands) {
            return Some(found);
        }
        if let (Op::Binary(BinaryOp::Add), &[inner, outer]) = (op, operands)
            && let Some([start, step]) = body.matches(inner, op)
            && let Some((step, outer)) = step.as_const().zip(outer.as_const())
        {
            let sum = self.f.folder().binary(BinaryOp::Add, hone_ir::Flags::NONE, step, outer)?;
            return if ctx.is_zero(sum) { Some(start) } else { twin(&[start, sum.into()]) };
        }
        let may_fold = operands.iter().skip(1).all(|operand| operand.is_const());
        may_fold.then(|| Simplifier::new(self.f, body.terminator(block)?).with_operands(inst, operands)).flatten()
    }

    pub(super) fn can_rebuild(&self, value: Value, join: Block) -> bool {
        self.can_rebuild_within(value, join, MAX_DEPTH)
    }

    fn can_rebuild_within(&self, value: Value, join: Block, depth: u32) -> bool {
        match self.dependence(value, join) {
            Dependence::Operation(inst) => {
                let operands = self.f.body.operands(inst);
                depth > 0 && operands.iter().all(|&operand| self.can_rebuild_within(operand, join, depth - 1))
            }
            dependence => !matches!(dependence, Dependence::Opaque),
        }
    }

    /// Computes, at the end of `source`, a value that [`can_rebuild`](Self::can_rebuild) accepts.
    pub(super) fn rebuild(&mut self, value: Value, join: Block, source: Block) -> Value {
        let inst = match self.dependence(value, join) {
            Dependence::Phi(phi) => return hone_edit::cfg::incoming(self.f.body, phi, source),
            Dependence::Operation(inst) => inst,
            _ => return value,
        };
        let mut operands = Operands::from_slice(self.f.body.operands(inst));
        operands.iter_mut().for_each(|operand| *operand = self.rebuild(*operand, join, source));
        let is_as_defined = |found: &Value| self.f.body.flags(inst).contains(self.f.body.flags(*found));
        self.existing(inst, &operands, source)
            .filter(is_as_defined)
            .unwrap_or_else(|| self.copy_to(inst, &operands, source).into())
    }

    /// Repeats an instruction with other operands at the end of a block.
    pub(super) fn copy_to(&mut self, inst: Inst, operands: &[Value], block: Block) -> Inst {
        let end = self.f.body.terminator(block).expect("a predecessor has a terminator");
        let copy = self.f.clone_with(inst, operands, Position::Before(end), Keep::SAME_RESULT);
        let body = &mut *self.f.body;
        body.derive_name(copy, inst, ".pre");
        self.agenda.released.push(copy);
        copy
    }
}
