//! Scratch memory: each worker keeps the small blocks that it has freed last, and takes those first.
//!
//! Passes make and drop short lists all the time. Such a block is still in the processor's cache, and costs a few
//! instructions. All else is the system's, which packs bodies closer than an allocator with size classes does.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

/// Sizes count in grains, which are also the alignment of blocks.
const GRAIN: usize = 16;
/// A block ends this far short of a whole grain, which is where `malloc` tends to keep its header.
const HEADER: usize = 8;
/// The sizes of blocks are like floats with so many bits after the first, which wastes a sixteenth at most.
const PRECISION: u32 = 4;
const LARGEST: usize = 4 * 1024 - HEADER;
const SHELVES: usize = shelf_of(LARGEST).0 + 1;
/// A shelf that holds so much takes no more.
const SHELF_BYTES: usize = 16 * 1024;

/// A stack of free blocks of one size. Each starts with the address of the one below it.
struct Shelf {
    top: Cell<*mut u8>,
    bytes: Cell<usize>,
}

impl Shelf {
    #[inline(always)]
    fn pop(&self, size: usize) -> Option<*mut u8> {
        self.bytes.set(self.bytes.get().checked_sub(size)?);
        // SAFETY: the shelf is not empty, and `push` has put an address at the start of its top block.
        let below = unsafe { self.top.get().cast::<*mut u8>().read() };
        Some(self.top.replace(below))
    }

    /// Takes a free block of this shelf's size, unless the shelf is full.
    #[inline(always)]
    unsafe fn push(&self, block: *mut u8, size: usize) -> Option<()> {
        (self.bytes.get() < SHELF_BYTES).then(|| {
            unsafe { block.cast::<*mut u8>().write(self.top.replace(block)) };
            self.bytes.set(self.bytes.get() + size);
        })
    }
}

struct Shelves([Shelf; SHELVES]);

impl Shelves {
    const fn new() -> Shelves {
        Shelves([const { Shelf { top: Cell::new(ptr::null_mut()), bytes: Cell::new(0) } }; SHELVES])
    }

    fn drain(&self) {
        let mut request = 1;
        while request <= LARGEST {
            let (shelf, size) = shelf_of(request);
            while let Some(block) = self.0[shelf].pop(size) {
                // SAFETY: this is the rounded layout of every block on the shelf.
                unsafe { System.dealloc(block, Layout::from_size_align_unchecked(size, GRAIN)) };
            }
            request = size + 1;
        }
    }
}

/// The wrappers start and end a thread for each module of a link.
impl Drop for Shelves {
    fn drop(&mut self) {
        self.drain();
    }
}

thread_local! {
    static OWN: Shelves = const { Shelves::new() };
}

/// The shelf for a request, and the size of its blocks.
#[inline(always)]
const fn shelf_of(size: usize) -> (usize, usize) {
    // The system's `malloc` may align a block of less than a grain badly.
    let more_grains = if size < GRAIN { 1 } else { (size + HEADER - 1) / GRAIN };
    let exponent = (more_grains | 1 << PRECISION).ilog2() - PRECISION;
    let mantissa = more_grains >> exponent;
    (((exponent as usize) << PRECISION) + mantissa, ((mantissa + 1) << exponent) * GRAIN - HEADER)
}

#[inline(always)]
fn shelf_for(layout: Layout) -> Option<(usize, usize)> {
    (layout.size() <= LARGEST && layout.align() <= GRAIN).then(|| shelf_of(layout.size()))
}

/// What the system is asked for, so that a block can serve any request of its shelf.
#[inline(always)]
fn rounded(layout: Layout) -> Layout {
    shelf_for(layout).and_then(|(_, size)| Layout::from_size_align(size, GRAIN).ok()).unwrap_or(layout)
}

/// `None` also if no shelf holds such blocks, or the thread is ending.
#[inline(always)]
fn with_shelf<T>(layout: Layout, work: impl FnOnce(&Shelf, usize) -> Option<T>) -> Option<T> {
    let (shelf, size) = shelf_for(layout)?;
    OWN.try_with(|shelves| work(&shelves.0[shelf], size)).ok()?
}

pub struct Recycler;

// SAFETY: every block comes from `System` with the rounded layout and goes back with it, on whichever thread. One that
// lies on a shelf has no other owner.
unsafe impl GlobalAlloc for Recycler {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        with_shelf(layout, Shelf::pop).unwrap_or_else(|| unsafe { System.alloc(rounded(layout)) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let Some(block) = with_shelf(layout, Shelf::pop) else {
            return unsafe { System.alloc_zeroed(rounded(layout)) };
        };
        unsafe { block.write_bytes(0, layout.size()) };
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if with_shelf(layout, |shelf, size| unsafe { shelf.push(block, size) }).is_none() {
            unsafe { System.dealloc(block, rounded(layout)) };
        }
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

    #[test]
    fn a_block_has_room_for_every_request_of_its_shelf() {
        for (size, align) in (1..LARGEST + 2 * GRAIN).flat_map(|size| [1, 8, 16, 64].map(|align| (size, align))) {
            let block = rounded(Layout::from_size_align(size, align).unwrap());
            assert!(block.size() >= size && block.align() >= align);
            assert_eq!(shelf_for(block), shelf_for(Layout::from_size_align(size, align).unwrap()));
        }
    }

    #[test]
    fn a_shelf_has_blocks_of_one_size() {
        for size in 1..LARGEST {
            let (smaller, larger) = (shelf_of(size), shelf_of(size + 1));
            assert!(smaller == larger || smaller.0 < larger.0);
        }
    }

    #[test]
    fn draining_empties_every_shelf() {
        let shelves = Shelves::new();
        for request in 1..=LARGEST {
            let (shelf, size) = shelf_of(request);
            if shelves.0[shelf].bytes.get() <= size {
                let block = unsafe { System.alloc(Layout::from_size_align(size, GRAIN).unwrap()) };
                unsafe { shelves.0[shelf].push(block, size) }.unwrap();
            }
        }
        shelves.drain();
        assert!(shelves.0.iter().all(|shelf| shelf.bytes.get() == 0));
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
