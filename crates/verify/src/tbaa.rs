//! The access tags of type-based alias analysis.

use hone_ir::Md;

use crate::{Checked, Verifier, require};

/// Longer chains of types are taken to be cycles.
const MAX_TYPE_DEPTH: usize = 1 << 16;

impl Verifier<'_> {
    pub(crate) fn access_tag(&self, tag: Md) -> Checked {
        let (ctx, operands) = (self.ctx, self.ctx.md_operands(tag));
        // A tag that starts with a name is a scalar type, as old producers wrote it.
        let &[base, access, offset, ref rest @ ..] = operands else {
            return require(!operands.is_empty(), "an access tag cannot be empty");
        };
        if !base.is_node() {
            return Ok(());
        }
        let has_sizes = matches!(ctx.md_operands(access), [parent, _, _, ..] if parent.is_node());
        // After the offset comes a size if types have sizes, and then perhaps a flag.
        let least = usize::from(has_sizes);
        let is_number = |&md: &Md| ctx.md_as_int(md).is_some();
        let has_numbers = (least..=least + 1).contains(&rest.len()) && is_number(&offset) && rest.iter().all(is_number);
        let fits = access.is_node() && has_numbers;
        require(fits, "an access tag holds a base type, an access type, an offset and perhaps a size and a flag")?;
        let mut ancestors = std::iter::successors(Some(access), |&ty| {
            ctx.md_operands(ty).get(1).copied().filter(|parent| parent.is_node())
        });
        require(has_sizes || ancestors.nth(MAX_TYPE_DEPTH).is_none(), "the type of an access must lead to a root")
    }
}
