//! Pointers as rules see them: an address as wide as its index, and steps of one index times a stride.

use hone_ir::{ApInt, Body, DataLayout, Type, Value};
use hone_rules::{NodeId, Op};

use super::binding::Binding;
use crate::Expr;

/// The stride, the base and the index of a `getelementptr` that rules can name.
#[inline]
pub(super) fn step_operands(body: &Body, layout: &DataLayout, expr: &Expr<'_>) -> Option<[Value; 3]> {
    let (hone_ir::Op::Gep(element), &[base, index]) = (expr.op, expr.operands) else { return None };
    let (ty, stride) = (body.ty(index), if element == Type::I8 { 1 } else { layout.alloc_size(element)? });
    let is_plain = body.ty(base) == expr.ty && ty == layout.index_type(expr.ty);
    // Proofs take a step of no bytes for one with the index zero, which alone is in bounds anywhere.
    (is_plain && stride != 0 && stride.unbounded_shr(layout.index_bits(expr.ty) - 1) == 0)
        .then(|| [body.ctx().uint(ty, stride).into(), base, index])
}

impl Binding<'_> {
    pub fn is_modelled_pointer(&self, scalar: Type) -> bool {
        let layout = self.s.f.layout;
        scalar.is_pointer()
            && layout.pointer_bits(scalar) == layout.index_bits(scalar)
            && !layout.is_non_integral(scalar)
    }

    /// The width of a number or of an address, or 0.
    pub fn bits(&self, ty: Type) -> u32 {
        let scalar = self.s.ctx.scalar(ty);
        if scalar.is_pointer() {
            self.s.f.layout.pointer_bits(scalar)
        } else {
            self.s.ctx.scalar_bits(scalar).unwrap_or(0)
        }
    }

    /// The element type for a new step: bytes, a type of that size from the source, or an array of bytes.
    pub fn element_type(&self, stride: Value) -> Option<Type> {
        let (ctx, layout) = (self.s.ctx, self.s.f.layout);
        let stride = ctx.as_int(stride).filter(ApInt::is_positive).as_ref().and_then(ApInt::to_u64)?;
        let element = |id: NodeId| {
            self.rule.operation(id).filter(|operation| operation.op == Op::Gep)?;
            let op = if id == 0 { self.root.op } else { self.s.body.op(self.value(id)) };
            if let hone_ir::Op::Gep(element) = op { Some(element) } else { None }
        };
        let mut known = std::iter::once(Type::I8).chain((0..self.rule.source_len).filter_map(element));
        Some(
            known.find(|&ty| layout.alloc_size(ty) == Some(stride)).unwrap_or_else(|| ctx.array_type(Type::I8, stride)),
        )
    }
}
