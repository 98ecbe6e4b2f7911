//! What metadata says of the accesses to one object: `!tbaa`, `!tbaa.struct`, alias scopes and invariance.

use std::ops::Range;

use hone_ir::{Attachments, Context, Md, MdKind, ModRef};

use super::{Step, require};

const MAX_MARKS: usize = 512;
/// Nothing keeps a cycle out of a graph of types.
const MAX_TYPE_DEPTH: usize = 32;

/// An alias scope, as it holds from one execution of its declaration to the next.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scope {
    pub name: Md,
    /// The call in which it is named.
    pub activation: usize,
    /// How often that call has declared it.
    pub generation: u32,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Scopes {
    pub own: Vec<Scope>,
    pub excluded: Vec<Scope>,
}

/// An access with metadata.
struct Mark {
    range: Range<usize>,
    how: ModRef,
    tag: Option<Md>,
    scopes: Scopes,
}

impl Mark {
    /// Grows by a like mark that it touches, so that a walk over an array leaves one mark.
    fn absorb(&mut self, other: &Mark) -> bool {
        let touches = self.range.start <= other.range.end && other.range.start <= self.range.end;
        let absorbs = touches && self.how == other.how && self.tag == other.tag && self.scopes == other.scopes;
        if absorbs {
            self.range = self.range.start.min(other.range.start)..self.range.end.max(other.range.end);
        }
        absorbs
    }
}

/// Whether metadata says that two accesses are apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Apart {
    No,
    /// By one reading of it.
    Perhaps,
    Yes,
}

#[derive(Clone, Copy, Default)]
struct ByteHistory {
    was_written: bool,
    is_invariant: bool,
}

#[derive(Default)]
pub(super) struct History {
    marks: Vec<Mark>,
    bytes: Vec<ByteHistory>,
    was_written: bool,
    /// `!invariant.group` is not interpreted.
    is_in_group: bool,
    pub has_invariant_bytes: bool,
}

impl History {
    /// Records an access. It is an error if it contradicts the metadata of another, and `false` if it may.
    pub fn record(
        &mut self,
        ctx: &Context,
        range: &Range<usize>,
        how: ModRef,
        metadata: Attachments,
        scopes: Scopes,
    ) -> Step<bool> {
        let (tag, writes) = (ctx.attachment(metadata, MdKind::TBAA), how == ModRef::WRITE);
        let constancy = tag.and_then(|tag| ctx.md_as_int(*ctx.md_operands(tag).get(3)?));
        let is_invariant = !writes
            && (constancy.is_some_and(|flag| flag.is_one())
                || ctx.attachment(metadata, MdKind::INVARIANT_LOAD).is_some());
        self.bytes.resize(self.bytes.len().max(range.end), ByteHistory::default());
        let changes = |byte: &ByteHistory| writes && byte.is_invariant || is_invariant && byte.was_written;
        require(!self.bytes[range.clone()].iter().any(changes), "a write to what a load calls invariant")?;

        let mut marks = field_marks(ctx, range, how, metadata);
        if tag.is_some() || scopes != Scopes::default() {
            marks.push(Mark { range: range.clone(), how, tag, scopes });
        }
        let pairs = marks.iter().flat_map(|mark| self.marks.iter().map(move |other| conflict(ctx, mark, other)));
        let worst = pairs.max().unwrap_or(Apart::No);
        require(worst != Apart::Yes, "accesses overlap that `!tbaa` or alias scopes call apart")?;

        for byte in &mut self.bytes[range.clone()] {
            byte.was_written |= writes;
            byte.is_invariant |= is_invariant;
        }
        self.was_written |= writes;
        self.has_invariant_bytes |= is_invariant;
        self.is_in_group |= ctx.attachment(metadata, MdKind::INVARIANT_GROUP).is_some();
        marks.retain(|mark| !self.marks.iter_mut().any(|old| old.absorb(mark)));
        let has_room = self.marks.len() < MAX_MARKS;
        self.marks.extend(marks.into_iter().filter(|_| has_room));
        Ok(worst == Apart::No && has_room && !(self.is_in_group && self.was_written))
    }
}

/// The fields that `!tbaa.struct` gives a copy.
fn field_marks(ctx: &Context, range: &Range<usize>, how: ModRef, metadata: Attachments) -> Vec<Mark> {
    let fields = ctx.attachment(metadata, MdKind::TBAA_STRUCT).map_or(&[][..], |node| ctx.md_operands(node));
    let mark = |field: &[Md]| {
        let start = range.start.checked_add(number(ctx, field[0])? as usize)?;
        let end = start.checked_add(number(ctx, field[1])? as usize)?.min(range.end);
        (start < end).then(|| Mark { range: start..end, how, tag: Some(field[2]), scopes: Scopes::default() })
    };
    fields.chunks_exact(3).filter_map(mark).collect()
}

fn number(ctx: &Context, md: Md) -> Option<u64> {
    ctx.md_as_int(md)?.to_u64()
}

fn conflict(ctx: &Context, a: &Mark, b: &Mark) -> Apart {
    let overlap = a.range.start < b.range.end && b.range.start < a.range.end;
    if !overlap || a.how | b.how == ModRef::READ {
        return Apart::No;
    }
    let by_types = a.tag.zip(b.tag).map_or(Apart::No, |(a, b)| by_types(ctx, a, b));
    by_types.max(by_scopes(ctx, &a.scopes, &b.scopes)).max(by_scopes(ctx, &b.scopes, &a.scopes))
}

/// Two tags alias if one lies on the other's way to the root, or if their roots differ.
fn by_types(ctx: &Context, a: Md, b: Md) -> Apart {
    match (way_to_root(ctx, a), way_to_root(ctx, b)) {
        _ if a == b => Apart::No,
        (Some(a), Some(b)) if a.contains(&b[0]) || b.contains(&a[0]) || a.last() != b.last() => Apart::No,
        (Some(_), Some(_)) => Apart::Yes,
        _ => Apart::Perhaps,
    }
}

/// The types that an access goes through, from its base type on, each with the offset in it.
fn way_to_root(ctx: &Context, tag: Md) -> Option<Vec<(Md, u64)>> {
    let &[base, _, offset, ..] = ctx.md_operands(tag) else { return None };
    let mut way = vec![(base, number(ctx, offset)?)];
    while way.len() < MAX_TYPE_DEPTH {
        let (ty, offset) = way[way.len() - 1];
        let Some((name, members)) = ctx.md_operands(ty).split_first() else { return Some(way) };
        name.as_symbol()?;
        if members.is_empty() {
            return Some(way);
        }
        let start = |member: &[Md]| member.get(1).and_then(|&start| number(ctx, start)).unwrap_or(0);
        let member = members.chunks(2).rfind(|member| start(member) <= offset)?;
        way.push((member[0], offset - start(member)));
    }
    None
}

/// Whether, in some domain, `b` excludes every scope that `a` is in.
fn by_scopes(ctx: &Context, a: &Scopes, b: &Scopes) -> Apart {
    let domain = |scope: &Scope| (ctx.md_operands(scope.name).get(1).copied(), scope.activation);
    let exclusion = |scope: &Scope| {
        let is_undeclared = |other: &Scope| other.name == scope.name && other.generation + scope.generation == 0;
        if b.excluded.contains(scope) {
            Apart::Yes
        } else if b.excluded.iter().any(is_undeclared) {
            // It is open whether such a scope spans several calls.
            Apart::Perhaps
        } else {
            Apart::No
        }
    };
    let in_domain_of = |first: &Scope| a.own.iter().filter(|scope| domain(scope) == domain(first)).map(exclusion).min();
    a.own.iter().filter_map(in_domain_of).max().unwrap_or(Apart::No)
}
