//! What a rule that looks across lanes asks of the code.

use hone_ir::{Body, Type, Value};
use hone_rules::{Kind, MAX_LANES, NodeId, Op};

use super::binding::Binding;
use crate::Expr;

/// The scalar that a shuffle puts in every lane.
pub(super) fn splatted(body: &Body, shuffle: &Expr<'_>) -> Option<Value> {
    let hone_ir::Op::ShuffleVector(mask) = shuffle.op else { return None };
    let [_, scalar, index] = body.matches(shuffle.operands[0], hone_ir::Op::InsertElement)?;
    (body.ctx().is_zero(mask) && body.ctx().is_zero(index)).then_some(scalar)
}

impl Binding<'_> {
    /// A vector type with the lanes that all vectors of the rule have.
    pub fn vector_shape(&self) -> Type {
        self.type_of(if self.rule.vectors == 0 { 0 } else { self.rule.vectors.trailing_zeros() as NodeId })
    }

    /// Whether the source has the vectors that the proof speaks of.
    pub fn has_proved_vectors(&self) -> bool {
        let (ctx, rule) = (self.s.ctx, self.rule);
        let lanes = ctx.lanes(self.vector_shape());
        let fits = |id: NodeId| {
            let is_vector = rule.is_vector(id);
            let is_sound = match rule.node(id).kind {
                Kind::AnyConstant | Kind::Literal(_) if is_vector => {
                    self.value(id).as_const().and_then(|constant| ctx.splat_value(constant)).is_some()
                }
                // The proof is made lane by lane, and each lane must see the same index.
                Kind::Instruction(insert) if insert.op == Op::Insert => {
                    self.s.facts.is_not_undef(self.value(insert.operands[2]))
                }
                _ => true,
            };
            is_sound && ctx.lanes(self.type_of(id)) == lanes.filter(|_| is_vector)
        };
        let is_short = || ctx.fixed_lanes(self.vector_shape()).is_some_and(|count| count <= MAX_LANES);
        lanes.is_some() && (0..rule.source_len).all(fits) && (!rule.counts_lanes() || is_short())
    }
}
