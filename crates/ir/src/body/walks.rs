//! Walks along the linked lists of a body. Passes spend much of their time here, and a chain of the standard adapters
//! is too large for the compiler to inline.

use super::{Body, Use, link};
use crate::{Block, Inst, Op};

#[derive(Clone)]
pub(super) struct Uses<'b> {
    pub body: &'b Body,
    pub next: u32,
}

impl Iterator for Uses<'_> {
    type Item = Use;

    #[inline(always)]
    fn next(&mut self) -> Option<Use> {
        // No slot has the index `NONE`, so one test serves for the end and for the bounds.
        let following = self.body.links.get(self.next as usize)?.next;
        Some(Use(std::mem::replace(&mut self.next, following)))
    }
}

#[derive(Clone)]
pub(super) struct Users<'b>(pub Uses<'b>);

impl Iterator for Users<'_> {
    type Item = Inst;

    #[inline(always)]
    fn next(&mut self) -> Option<Inst> {
        let link = self.0.body.links.get(self.0.next as usize)?;
        self.0.next = link.next;
        Some(Inst(link.user))
    }
}

#[derive(Clone)]
pub(super) struct Predecessors<'b>(pub Users<'b>);

impl Iterator for Predecessors<'_> {
    type Item = Block;

    #[inline(always)]
    fn next(&mut self) -> Option<Block> {
        loop {
            let terminator = self.0.next()?;
            if let Some(block) = link(self.0.0.body.row(terminator).block) {
                return Some(Block(block));
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct Insts<'b, const ONLY_PHIS: bool> {
    pub body: &'b Body,
    pub next: u32,
}

impl<const ONLY_PHIS: bool> Iterator for Insts<'_, ONLY_PHIS> {
    type Item = Inst;

    #[inline(always)]
    fn next(&mut self) -> Option<Inst> {
        let row = self.body.rows.get(self.next as usize).filter(|row| !ONLY_PHIS || row.op == Op::Phi)?;
        Some(Inst(std::mem::replace(&mut self.next, row.next)))
    }
}
