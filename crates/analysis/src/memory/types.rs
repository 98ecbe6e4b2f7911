//! Type-based alias analysis: what the `!tbaa` tags of two accesses say.

use hone_ir::{AttrKind, Md};

use super::Memory;

/// Type graphs are shallow, but nothing keeps a cycle out of one.
const MAX_DEPTH: usize = 32;

/// An access of type `scalar` at `offset` in an object of type `base`.
#[derive(Clone, Copy)]
struct Tag {
    base: Md,
    scalar: Md,
    offset: u64,
}

impl Memory<'_> {
    /// Only tags with struct paths, whose types begin with a name, are understood.
    fn tag(&self, tag: Md) -> Option<Tag> {
        let &[base, scalar, offset, ..] = self.ctx.md_operands(tag) else { return None };
        self.ctx.md_operands(base).first()?.as_symbol()?;
        Some(Tag { base, scalar, offset: self.ctx.md_as_int(offset)?.to_u64()? })
    }

    /// The field of a struct that holds an offset, or the parent of a scalar, with the offset that is left.
    fn enclosed(&self, ty: Md, offset: u64) -> Option<(Md, u64)> {
        let start = |field: &[Md]| field.get(1).and_then(|&start| self.ctx.md_as_int(start)?.to_u64()).unwrap_or(0);
        let field = self.ctx.md_operands(ty).get(1..)?.chunks(2).take_while(|field| start(field) <= offset).last()?;
        Some((field[0], offset - start(field)))
    }

    /// Whether `inner` may access what `outer` does, if its object is on the path of `outer`; else where that path ends.
    fn overlap_within(&self, outer: Tag, inner: Tag) -> Result<bool, Md> {
        let (mut ty, mut offset) = (outer.base, outer.offset);
        for _ in 0..MAX_DEPTH {
            if ty == inner.base {
                return Ok(offset == inner.offset || ty == outer.scalar || inner.base == inner.scalar);
            }
            (ty, offset) = self.enclosed(ty, offset).ok_or(ty)?;
        }
        Ok(true)
    }

    pub(super) fn types_may_alias(&self, a: Md, b: Md) -> bool {
        let Some((a, b)) = self.tag(a).zip(self.tag(b)).filter(|_| !self.function_has(AttrKind::SanitizeType)) else {
            return true;
        };
        match (self.overlap_within(a, b), self.overlap_within(b, a)) {
            (Ok(overlaps), _) | (_, Ok(overlaps)) => overlaps,
            // Types with different roots come from different languages.
            (Err(a), Err(b)) => a != b,
        }
    }
}
