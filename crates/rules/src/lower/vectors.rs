//! Which values are vectors, in a rule that looks across lanes.

use super::Lowering;
use crate::error::{Error, Span};
use crate::{Kind, NodeId, Op};

impl Lowering<'_, '_> {
    /// See [`Rule::vectors`](crate::Rule::vectors).
    pub(super) fn vectors(&self, result: NodeId, span: Span) -> Result<u32, Error> {
        // Pairs of nodes that are both vectors or both scalars, and the nodes of which it is known.
        let (mut alike, mut vectors, mut scalars) = (vec![1u32 | 1 << result], 0u32, 0u32);
        for (id, node) in (0..).zip(&self.nodes) {
            let Kind::Instruction(operation) = node.kind else { continue };
            let places = std::iter::once(id).chain(operation.operands().iter().copied());
            let Some(shapes) = operation.op.vector_places() else {
                alike.push(places.fold(0, |set, place| set | 1 << place));
                continue;
            };
            for (place, &is_vector) in places.zip(shapes) {
                *(if is_vector { &mut vectors } else { &mut scalars }) |= 1 << place;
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
            first((self.source_len..self.nodes.len()).filter(is_made).fold(0, |set, id| set | 1 << id) & vectors)
        };
        // A proof looks only at the lanes that the result is made of, but a division may trap in any.
        if let Some(span) = made(Op::divides) {
            return Err(Error::new(span, "a rule that looks across lanes cannot make a division of vectors"));
        }
        // Nor does it see that lanes which were equal now each choose a NaN, or the sign of a zero.
        match made(Op::is_float_arithmetic) {
            Some(span) => {
                Err(Error::new(span, "a rule that looks across lanes cannot make arithmetic on float vectors"))
            }
            None => Ok(vectors),
        }
    }
}
