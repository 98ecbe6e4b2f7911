//! Threads that hand structs to each other. What it prints does not depend on the schedule.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, OnceLock, mpsc};
use std::thread::{scope, yield_now};

const THREADS: u64 = 3;
const ITEMS: u64 = 300;

/// Too large for registers, so that each move of it is a `memcpy`.
#[derive(Clone, Copy, PartialEq)]
struct Item([u64; 32]);

impl Item {
    fn new(number: u64) -> Item {
        Item(std::array::from_fn(|index| number * 31 + index as u64))
    }

    fn number(&self) -> u64 {
        self.0[0] / 31
    }

    fn is_whole(&self) -> bool {
        *self == Item::new(self.number())
    }
}

/// A queue of one item, for one producer and one consumer.
struct Ring {
    slot: UnsafeCell<MaybeUninit<Item>>,
    pushed: AtomicU64,
    popped: AtomicU64,
}

// SAFETY: the counters give the slot to one thread at a time.
unsafe impl Sync for Ring {}

impl Ring {
    fn push(&self, item: Item) {
        let count = self.pushed.load(Relaxed);
        while self.popped.load(Acquire) != count {
            yield_now();
        }
        // SAFETY: the consumer has handed the slot back.
        unsafe { (*self.slot.get()).write(item) };
        self.pushed.store(count + 1, Release);
    }

    /// With `lingers`, it waits for the next item without ordering anything, so a read that is moved too late shows.
    #[inline(never)]
    fn pop(&self, lingers: bool, out: &mut Option<Item>) {
        let count = self.popped.load(Relaxed);
        while self.pushed.load(Acquire) == count {
            yield_now();
        }
        // SAFETY: the producer has filled the slot.
        let item = unsafe { (*self.slot.get()).assume_init_read() };
        self.popped.store(count + 1, Release);
        while lingers && self.pushed.load(Relaxed) == count + 1 {}
        *out = Some(item);
    }
}

fn ring() {
    let ring = Ring { slot: UnsafeCell::new(MaybeUninit::uninit()), pushed: 0.into(), popped: 0.into() };
    let right = scope(|scope| {
        scope.spawn(|| (0..ITEMS).for_each(|number| ring.push(Item::new(number))));
        let arrives = |&number: &u64| {
            let mut item = None;
            ring.pop(number < 4, &mut item);
            item == Some(Item::new(number))
        };
        (0..ITEMS).filter(arrives).count()
    });
    println!("ring: {right} items arrived whole and in order");
}

fn channel() {
    let (sender, receiver) = mpsc::sync_channel::<Item>(4);
    let sum: u64 = scope(|scope| {
        for thread in 0..THREADS {
            let sender = sender.clone();
            scope.spawn(move || (0..ITEMS).for_each(|at| sender.send(Item::new(thread * ITEMS + at)).unwrap()));
        }
        drop(sender);
        receiver.iter().filter(Item::is_whole).map(|item| item.number()).sum()
    });
    println!("channel: the whole items add up to {sum}");
}

struct SpinLock {
    is_taken: AtomicBool,
    item: UnsafeCell<Item>,
}

// SAFETY: only the thread that has set `is_taken` touches the item.
unsafe impl Sync for SpinLock {}

impl SpinLock {
    fn advance(&self) -> Item {
        while self.is_taken.compare_exchange_weak(false, true, Acquire, Relaxed).is_err() {
            yield_now();
        }
        // SAFETY: the lock is held.
        let old = unsafe { self.item.get().replace(Item::new((*self.item.get()).number() + 1)) };
        self.is_taken.store(false, Release);
        old
    }
}

fn locks() {
    let spin = SpinLock { is_taken: false.into(), item: Item::new(0).into() };
    let (total, changed) = (Mutex::new((0, 0)), Condvar::new());
    let work = || {
        let sum: u64 = (0..ITEMS).map(|_| spin.advance()).filter(Item::is_whole).map(|item| item.number()).sum();
        let mut total = total.lock().unwrap();
        *total = (total.0 + 1, total.1 + sum);
        changed.notify_one();
    };
    scope(|scope| {
        (0..THREADS).for_each(|_| drop(scope.spawn(work)));
        let total = changed.wait_while(total.lock().unwrap(), |total| total.0 < THREADS).unwrap();
        println!("locks: the tickets add up to {}", total.1);
    });
}

static DROPPED: AtomicUsize = AtomicUsize::new(0);

struct Counted(Item);

impl Drop for Counted {
    fn drop(&mut self) {
        DROPPED.fetch_add(self.0.is_whole().into(), Relaxed);
        self.0 = Item([1; 32]);
    }
}

fn reference_counts() {
    static FIRST: OnceLock<Item> = OnceLock::new();
    let shared: Vec<Arc<Counted>> = (0..ITEMS).map(|number| Arc::new(Counted(Item::new(number)))).collect();
    let take = |counted: Arc<Counted>| counted.0;
    let work = |own: Vec<Arc<Counted>>| {
        let items = own.into_iter().map(take).filter(Item::is_whole);
        items.map(|item| item.number() + FIRST.get_or_init(|| Item::new(7)).number()).sum::<u64>()
    };
    let sum: u64 = scope(|scope| {
        let copies = vec![shared; THREADS as usize];
        let threads: Vec<_> = copies.into_iter().map(|own| scope.spawn(move || work(own))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    println!("reference counts: read {sum}, dropped {}", DROPPED.load(Relaxed));
}

fn main() {
    ring();
    channel();
    locks();
    reference_counts();
}
