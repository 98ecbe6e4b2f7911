//! What the alias analysis remembers during one run of a pass.

use std::cell::{OnceCell, RefCell};

use hone_ir::{Block, Body, Map, Md, SideTable, Value};

use super::Location;
use super::escape::Escape;

/// A numbering of the reachable blocks that bounds which can run after which.
pub struct BlockOrder {
    /// The position in reverse post-order, counted from 1; 0 for a block that has none.
    rank: SideTable<Block, u32>,
    /// For a block that may be in a cycle, the least rank that can be reached from it.
    cycle_start: SideTable<Block, u32>,
}

impl BlockOrder {
    pub fn new(body: &Body, reverse_post_order: &[Block]) -> BlockOrder {
        let mut rank = SideTable::with_len(body.block_bound());
        let mut cycle_start = SideTable::default();
        reverse_post_order.iter().zip(1u32..).for_each(|(&block, own)| rank[block] = own);
        // Each edge that leads back spans an interval of ranks; those that overlap are merged.
        let (mut start, mut end) = (u32::MAX, 0);
        for &block in reverse_post_order.iter().rev() {
            let own = rank[block];
            if let Some(target) = body.successors(block).map(|next| rank[next]).filter(|&next| next <= own).min() {
                (start, end) = (start.min(target), end.max(own));
            }
            if start == own {
                for &block in &reverse_post_order[start as usize - 1..end as usize] {
                    cycle_start[block] = start;
                }
                (start, end) = (u32::MAX, 0);
            }
        }
        BlockOrder { rank, cycle_start }
    }

    /// The position in reverse post-order, counted from 1. It is 0 for a block that is unreachable or new.
    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.rank[block]
    }

    #[inline]
    pub fn may_repeat(&self, block: Block) -> bool {
        self.cycle_start[block] != 0
    }

    /// No block of a lower rank can run after this one.
    #[inline]
    pub fn least_reachable(&self, block: Block) -> u32 {
        if self.may_repeat(block) { self.cycle_start[block] } else { self.rank[block] }
    }
}

/// It stays true while instructions are erased, replaced by equal values or moved, as long as no edge is added and no
/// object escapes earlier than it did.
pub struct AliasCache {
    pub order: BlockOrder,
    /// For each instruction or argument, its place in `locations` counted from 1.
    slots: RefCell<Vec<u32>>,
    constant_slots: RefCell<Map<Value, u32>>,
    locations: RefCell<Vec<Location>>,
    pub(super) escapes: RefCell<Map<Value, Escape>>,
    pub(super) tags: RefCell<Map<(Md, Md), bool>>,
    pub(super) returns_twice: OnceCell<bool>,
}

impl AliasCache {
    pub fn new(body: &Body, reverse_post_order: &[Block]) -> AliasCache {
        AliasCache {
            order: BlockOrder::new(body, reverse_post_order),
            slots: RefCell::new(vec![0; body.row_count()]),
            constant_slots: RefCell::default(),
            locations: RefCell::new(Vec::with_capacity(body.inst_count() / 8)),
            escapes: RefCell::default(),
            tags: RefCell::default(),
            returns_twice: OnceCell::new(),
        }
    }

    #[inline]
    pub(super) fn location(&self, pointer: Value) -> Option<Location> {
        let slot = match pointer.row() {
            Some(row) => *self.slots.borrow().get(row)?,
            None => *self.constant_slots.borrow().get(&pointer)?,
        };
        self.locations.borrow().get((slot as usize).wrapping_sub(1)).copied()
    }

    pub(super) fn set_location(&self, pointer: Value, location: Location) {
        let mut locations = self.locations.borrow_mut();
        locations.push(location);
        if let Some(row) = pointer.row() {
            let mut slots = self.slots.borrow_mut();
            if slots.len() <= row {
                slots.resize((row + 1).next_power_of_two().max(64), 0);
            }
            slots[row] = locations.len() as u32;
        } else {
            self.constant_slots.borrow_mut().insert(pointer, locations.len() as u32);
        }
    }

    /// To be called when an object's address gains a use through which it may escape, or loses one.
    pub fn forget_escape(&self, object: Value) {
        self.escapes.borrow_mut().remove(&object);
    }
}
