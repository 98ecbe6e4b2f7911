//! Which values are vectors, in a rule that looks across lanes.

use super::{Lowering, set_of};
use crate::error::{Error, Span};
use crate::{Kind, NodeId, Op};

impl Lowering<'_, '_> {
    /// See [`Rule::vectors`](crate::Rule::vectors).
    pub(super) fn vectors(&self, result: NodeId, span: Span) -> Result<u32, Error> {
        // Sets of nodes that are all vectors or all scalars, and the nodes of which it is known.
        let mut alike = vec![set_of([0, result])];
        let mut vectors = 0u32;
        let mut scalars = 0u32;
        for (id, node) in (0..).zip(&self.nodes) {
            let Kind::Instruction(operation) = node.kind else { continue };
            let places = std::iter::once(id).chain(operation.operands().iter().copied());
            let Some(shapes) = operation.op.vector_places() else {
                alike.push(set_of(places));
                continue;
            };
            for (place, &is_vector) in places.zip(shapes) {
                let known = if is_vector { &mut vectors } else { &mut scalars };
                *known |= 1 << place;
            }
        }
        for _ in 0..alike.len() {
            vectors = alike.iter().fold(vectors, |all, &set| if all & set != 0 { all | set } else { all });
        }
        let first = |set: u32| self.nodes.get(set.trailing_zeros() as usize).map(|node| node.term.span);
        if let Some(span) = first(vectors & scalars) {
            return Err(Error::new(span, "this would be both a vector and a scalar"));
        }
        if vectors != 0 && vectors.trailing_zeros() as usize >= self.source_len {
            return Err(Error::new(span, "nothing in the source settles the length of the rule's vectors"));
        }
        let made = |is_wanted: fn(Op) -> bool| {
            let is_made = |id: &usize| matches!(self.nodes[*id].kind, Kind::Instruction(it) if is_wanted(it.op));
            let made = (self.source_len..self.nodes.len()).filter(is_made);
            first(set_of(made.map(|id| id as NodeId)) & vectors)
        };
        // A proof looks only at the lanes that the result is made of, but a division may trap in any.
        if let Some(span) = made(Op::divides) {
            return Err(Error::new(span, "a rule that looks across lanes cannot make a division of vectors"));
        }
        // Nor does it see that lanes which were equal now each choose a NaN, or the sign of a zero.
        if let Some(span) = made(Op::is_float_arithmetic) {
            return Err(Error::new(span, "a rule that looks across lanes cannot make arithmetic on float vectors"));
        }
        Ok(vectors)
    }
}
