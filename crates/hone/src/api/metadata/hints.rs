//! The nodes that tell passes about types of memory, scopes, ranges, branches and loops.

use std::ops::RangeInclusive;

use hone_ir::{ApInt, Md};

use super::{Metadata, MetadataBuilder, Operand};
use crate::error::require;
use crate::{Error, Result, Type};

/// What the source asks of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoopHint {
    /// To go round for ever without a side effect is undefined behaviour.
    MustProgress,
    /// Leave it rolled.
    NoUnroll,
    /// Unroll it so many times.
    Unroll(u32),
    /// Unroll it until no loop is left.
    UnrollFully,
    /// Vectorize it even if that does not seem to pay, or leave it scalar.
    Vectorize(bool),
    /// Use so many lanes.
    VectorWidth(u32),
    /// Work on so many vectors in each round.
    Interleave(u32),
    /// Any other property, such as `!{!"llvm.loop.distribute.enable", i1 true}`.
    Other(Metadata),
}

/// Hints and promises, each for the attachment that it names.
impl MetadataBuilder<'_> {
    fn offset(self, bytes: u64) -> Result<Operand<'static>> {
        Ok(self.0.context.int(Type::I64, bytes.into())?.into())
    }

    /// The root of a tree of types for type-based alias analysis. Accesses under different roots may alias.
    pub fn tbaa_root(self, name: &str) -> Result<Metadata> {
        self.tuple(&[name.into()])
    }

    /// A scalar type. An access to it aliases only those to itself, its ancestors and its descendants.
    pub fn tbaa_scalar(self, name: &str, parent: Metadata) -> Result<Metadata> {
        require!(self.is_tbaa_scalar(self.0.sound_node(parent)?), "the parent must be a root or a scalar type");
        self.tuple(&[name.into(), parent.into(), self.offset(0)?])
    }

    /// A struct type, from the type and the offset in bytes of each field, in order.
    pub fn tbaa_struct(self, name: &str, fields: &[(Metadata, u64)]) -> Result<Metadata> {
        require!(!fields.is_empty(), "a struct type needs a field");
        require!(fields.is_sorted_by(|a, b| a.1 < b.1), "the offsets of the fields must ascend");
        let mut operands = vec![name.into()];
        for &(ty, offset) in fields {
            operands.extend([ty.into(), self.offset(offset)?]);
        }
        self.tuple(&operands)
    }

    /// For `tbaa`: an access to a scalar type, or to the scalar that a path of field numbers leads to in a struct.
    pub fn tbaa_access(self, base: Metadata, path: &[usize]) -> Result<Metadata> {
        let ctx = self.0.ir.ctx();
        let step = |(ty, offset): (Md, u64), &index: &usize| {
            let [field, start] = *ctx.md_operands(ty).get(1..)?.as_chunks().0.get(index)?;
            Some((field, offset.checked_add(ctx.md_as_int(start)?.to_u64()?)?))
        };
        let end = path.iter().try_fold((self.0.sound_node(base)?, 0), step);
        let end = end.filter(|&(ty, _)| self.is_tbaa_scalar(ty) && ctx.md_operands(ty).len() > 1);
        let (ty, offset) = end.ok_or_else(|| Error::misuse(format!("the path {path:?} leads to no scalar type")))?;
        self.tuple(&[base.into(), self.0.wrap_node(ty).into(), self.offset(offset)?])
    }

    /// Whether a tag's base type has its access type at its offset. The verifier lets older forms pass too.
    pub(super) fn is_access_tag(self, tag: Md) -> bool {
        let ctx = self.0.ir.ctx();
        let number = |md| ctx.md_as_int(md)?.to_u64();
        let &[base, access, offset, ..] = ctx.md_operands(tag) else { return false };
        // In the format with sizes, a type starts with its parent.
        if matches!(ctx.md_operands(access), [parent, _, _, ..] if parent.is_node()) {
            return base.is_node();
        }
        let field_at = |&(ty, offset): &(Md, u64)| {
            let fields = ctx.md_operands(ty).get(1..)?.as_chunks().0;
            fields.iter().rev().find_map(|&[field, start]| Some((field, offset.checked_sub(number(start)?)?)))
        };
        let path = std::iter::successors(number(offset).map(|offset| (base, offset)), field_at);
        let is_scalar = self.is_tbaa_scalar(access) && ctx.md_operands(access).len() > 1;
        is_scalar && path.take(ctx.node_bound()).any(|step| step == (access, 0))
    }

    /// A root counts as one.
    fn is_tbaa_scalar(self, ty: Md) -> bool {
        let ctx = self.0.ir.ctx();
        let parent = |&ty: &Md| match *ctx.md_operands(ty) {
            [_, parent] => Some(parent),
            [_, parent, offset] if ctx.md_as_int(offset)?.is_zero() => Some(parent),
            _ => None,
        };
        let top = std::iter::successors(Some(ty), parent).take(ctx.node_bound()).last().unwrap_or(ty);
        matches!(ctx.md_operands(top), [name] if name.as_symbol().is_some())
    }

    fn self_naming(self, rest: &[Operand<'_>]) -> Result<Metadata> {
        Ok(self.0.wrap_node(self.0.ir.ctx().self_naming_tuple(self.raw_operands(rest)?)))
    }

    /// A new domain of alias scopes.
    pub fn alias_domain(self, name: &str) -> Result<Metadata> {
        self.self_naming(&[name.into()])
    }

    /// A new alias scope. `alias.scope` and `noalias` each take a [`tuple`](Self::tuple) of them.
    pub fn alias_scope(self, name: &str, domain: Metadata) -> Result<Metadata> {
        self.self_naming(&[domain.into(), name.into()])
    }

    /// For `range`: a load or call of this integer type gives one of these values, or poison. The ends are signed or
    /// unsigned numbers, and some value must lie outside.
    pub fn range(self, ty: Type, values: RangeInclusive<i128>) -> Result<Metadata> {
        let (ctx, context) = (self.0.ir.ctx(), self.0.context);
        let end = |end| Ok::<_, Error>(ctx.as_int(context.int(ty, end)?.raw).expect("it is an integer"));
        let (first, last) = (end(*values.start())?, end(*values.end())?);
        let greatest = u128::MAX >> 128u32.saturating_sub(first.width());
        let is_proper = !values.is_empty() && values.end().abs_diff(*values.start()) < greatest;
        require!(is_proper, "a range cannot be empty or full");
        let bounds = [first, &last + &ApInt::from_u64(last.width(), 1)];
        self.0.new_node(ctx.tuple(&bounds.map(|bound| ctx.md_const(ctx.scalar_int(&bound)))))
    }

    /// For `prof`: how often each of the [successors](crate::Function::successors) is taken, relative to the others.
    pub fn branch_weights(self, weights: &[u32]) -> Result<Metadata> {
        let weights = weights.iter().map(|&weight| weight.into());
        self.tuple(&std::iter::once("branch_weights".into()).chain(weights).collect::<Vec<_>>())
    }

    /// For `llvm.loop`, on each branch that goes back to the header of one loop.
    pub fn loop_hints(self, hints: &[LoopHint]) -> Result<Metadata> {
        let counted = |name: &str, count: u32| {
            require!(count > 0, "{name} cannot be 0");
            self.tuple(&[name.into(), count.into()])
        };
        let property = |hint: &LoopHint| match *hint {
            LoopHint::MustProgress => self.tuple(&["llvm.loop.mustprogress".into()]),
            LoopHint::NoUnroll => self.tuple(&["llvm.loop.unroll.disable".into()]),
            LoopHint::Unroll(count) => counted("llvm.loop.unroll.count", count),
            LoopHint::UnrollFully => self.tuple(&["llvm.loop.unroll.full".into()]),
            LoopHint::Vectorize(is_on) => {
                self.tuple(&["llvm.loop.vectorize.enable".into(), self.0.context.bool(is_on).into()])
            }
            LoopHint::VectorWidth(lanes) => counted("llvm.loop.vectorize.width", lanes),
            LoopHint::Interleave(count) => counted("llvm.loop.interleave.count", count),
            LoopHint::Other(node) => Ok(node),
        };
        self.self_naming(&hints.iter().map(|hint| property(hint).map(Operand::Node)).collect::<Result<Vec<_>>>()?)
    }
}
