//! The operands of a node.

use std::ops::Deref;

use super::Md;

/// As many as a debug location has, since most nodes are those.
const INLINE: usize = 7;

#[derive(Clone, Debug)]
pub struct Operands(Storage);

#[derive(Clone, Debug)]
enum Storage {
    Inline(u8, [Md; INLINE]),
    Boxed(Box<[Md]>),
}

impl From<&[Md]> for Operands {
    #[inline]
    fn from(operands: &[Md]) -> Operands {
        if operands.len() > INLINE {
            return Operands(Storage::Boxed(operands.into()));
        }
        let padded = std::array::from_fn(|index| operands.get(index).copied().unwrap_or_default());
        Operands(Storage::Inline(operands.len() as u8, padded))
    }
}

impl Deref for Operands {
    type Target = [Md];

    #[inline]
    fn deref(&self) -> &[Md] {
        match &self.0 {
            Storage::Inline(len, operands) => &operands[..usize::from(*len).min(INLINE)],
            Storage::Boxed(operands) => operands,
        }
    }
}
