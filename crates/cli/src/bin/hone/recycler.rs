//! Scratch memory: each worker keeps the small blocks that it has freed last, and takes those first.
//!
//! Passes make and drop short lists all the time. Such a block is still in the processor's cache, and costs a few
//! instructions. All else is the system's, which packs bodies closer than an allocator with size classes does.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

/// The step between two sizes of blocks, and their alignment.
const GRAIN: usize = 16;
/// A block ends a word short of a step, where `malloc` tends to keep its header.
const SMALLEST: usize = 2 * GRAIN - size_of::<usize>();
const SHELVES: usize = 128;
const BLOCKS_PER_SHELF: usize = 32;

/// A stack of free blocks of one size. Each starts with the address of the one below it.
struct Shelf {
    top: Cell<*mut u8>,
    len: Cell<usize>,
}

thread_local! {
    // It has no destructor, which would allocate. Workers live as long as the process.
    static OWN: [Shelf; SHELVES] =
        const { [const { Shelf { top: Cell::new(ptr::null_mut()), len: Cell::new(0) } }; SHELVES] };
}

#[inline(always)]
fn shelf_for(layout: Layout) -> Option<usize> {
    let shelf = layout.size().saturating_sub(SMALLEST).div_ceil(GRAIN);
    (shelf < SHELVES && layout.align() <= GRAIN).then_some(shelf)
}

/// What the system is asked for, so that a block can serve any request of its shelf.
#[inline(always)]
fn rounded(layout: Layout) -> Layout {
    let of_shelf = |shelf| Layout::from_size_align(SMALLEST + shelf * GRAIN, GRAIN).ok();
    shelf_for(layout).and_then(of_shelf).unwrap_or(layout)
}

#[inline(always)]
fn take(layout: Layout) -> Option<*mut u8> {
    let shelf = shelf_for(layout)?;
    OWN.with(|shelves| {
        let Shelf { top, len } = &shelves[shelf];
        len.set(len.get().checked_sub(1)?);
        // SAFETY: the shelf is not empty, and `dealloc` has put an address at the start of its top block.
        Some(top.replace(unsafe { top.get().cast::<*mut u8>().read() }))
    })
}

pub struct Recycler;

// SAFETY: every block comes from `System` with the rounded layout and goes back with it, on whichever thread. One that
// lies on a shelf has no other owner.
unsafe impl GlobalAlloc for Recycler {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        take(layout).unwrap_or_else(|| unsafe { System.alloc(rounded(layout)) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let Some(block) = take(layout) else { return unsafe { System.alloc_zeroed(rounded(layout)) } };
        unsafe { block.write_bytes(0, layout.size()) };
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        OWN.with(|shelves| match shelf_for(layout).map(|shelf| &shelves[shelf]) {
            Some(Shelf { top, len }) if len.get() < BLOCKS_PER_SHELF => {
                unsafe { block.cast::<*mut u8>().write(top.replace(block)) };
                len.set(len.get() + 1);
            }
            _ => unsafe { System.dealloc(block, rounded(layout)) },
        });
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        let new = unsafe { Layout::from_size_align_unchecked(size, old.align()) };
        if shelf_for(old).is_none() && shelf_for(new).is_none() {
            return unsafe { System.realloc(block, old, size) };
        }
        if shelf_for(old) == shelf_for(new) {
            return block;
        }
        let moved = unsafe { self.alloc(new) };
        if !moved.is_null() {
            unsafe {
                moved.copy_from_nonoverlapping(block, size.min(old.size()));
                self.dealloc(block, old);
            }
        }
        moved
    }
}

// These run on the allocator of their own process.
#[cfg(test)]
mod tests {
    use super::*;

    const LARGEST: usize = SMALLEST + (SHELVES - 1) * GRAIN;

    #[test]
    fn a_block_has_room_for_every_request_of_its_shelf() {
        for (size, align) in (1..LARGEST + 2 * GRAIN).flat_map(|size| [1, 8, 16, 64].map(|align| (size, align))) {
            let block = rounded(Layout::from_size_align(size, align).unwrap());
            assert!(block.size() >= size && block.align() >= align);
            assert_eq!(rounded(block), block);
        }
    }

    #[test]
    fn the_last_freed_block_comes_back_and_is_cleared_on_request() {
        let dirty = vec![0xff_u8; 100];
        let address = std::hint::black_box(dirty.as_ptr());
        drop(dirty);
        let clean = std::hint::black_box(vec![0_u8; 99]);
        assert_eq!(clean.as_ptr(), address);
        assert!(clean.iter().all(|&byte| byte == 0));
    }

    #[test]
    fn contents_survive_growing_shrinking_and_a_change_of_thread() {
        let mut bytes = Vec::new();
        for index in 0..2 * LARGEST {
            bytes.reserve_exact(1);
            bytes.push(index as u8);
        }
        let shrink = move || {
            while let Some(last) = bytes.pop() {
                assert_eq!(last, bytes.len() as u8);
                bytes.shrink_to_fit();
            }
        };
        std::thread::spawn(shrink).join().unwrap();
    }
}
