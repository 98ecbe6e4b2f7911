//! What the `!tbaa` tags and the alias scopes of two accesses say.

use hone_ir::{Attachments, AttrKind, Md, MdKind};

use super::{AliasCache, Memory};

/// Type graphs are shallow, but nothing keeps a cycle out of one.
const MAX_DEPTH: usize = 32;

/// An access in more scopes is not compared, since that takes quadratic time.
const MAX_SCOPES: usize = 32;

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

    /// Whether a tag says that the memory never changes.
    #[inline]
    pub(super) fn is_immutable_tag(&self, tag: Md) -> bool {
        let &[_, _, _, flag] = self.ctx.md_operands(tag) else { return false };
        self.ctx.md_as_int(flag).is_some_and(|flag| flag.is_one()) && self.tag(tag).is_some()
    }

    /// The field of a struct that holds an offset, or the parent of a scalar, with the offset that is left.
    fn enclosed(&self, ty: Md, offset: u64) -> Option<(Md, u64)> {
        let start = |field: &[Md]| field.get(1).and_then(|&start| self.ctx.md_as_int(start)?.to_u64()).unwrap_or(0);
        let (fields, bare_parent) = self.ctx.md_operands(ty).get(1..)?.as_chunks::<2>();
        let following = fields.partition_point(|field| start(field) <= offset);
        let field = if bare_parent.is_empty() { &fields[following.checked_sub(1)?] } else { bare_parent };
        Some((field[0], offset.checked_sub(start(field))?))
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

    /// Whether, in some domain, `other` is marked as apart from every scope that `own` is in.
    pub(super) fn scopes_exclude(&self, own: Attachments, other: Attachments) -> bool {
        let list = |of: Attachments, kind| self.ctx.attachment(of, kind).map(|list| self.ctx.md_operands(list));
        let Some(scopes) = list(own, MdKind::ALIAS_SCOPE) else { return false };
        let Some(excluded) = list(other, MdKind::NOALIAS) else { return false };
        let domain = |scope: Md| self.ctx.md_operands(scope).get(1).copied();
        let covers =
            |chosen: Md| scopes.iter().all(|&scope| domain(scope) != Some(chosen) || excluded.contains(&scope));
        scopes.len() <= MAX_SCOPES
            && scopes.iter().any(|&scope| excluded.contains(&scope) && domain(scope).is_some_and(covers))
    }

    #[inline]
    pub(super) fn types_may_alias(&self, a: Md, b: Md) -> bool {
        let compare = || self.compare_tags(a, b);
        let cached = |cache: &AliasCache| *cache.tags.borrow_mut().entry((a, b)).or_insert_with(compare);
        a == b || self.cache.map_or_else(compare, cached)
    }

    fn compare_tags(&self, a: Md, b: Md) -> bool {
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
