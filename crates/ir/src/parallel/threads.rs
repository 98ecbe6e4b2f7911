//! Spreads work over the rayon pool of the calling thread. `serial.rs` has the same functions.

pub use rayon::iter::IntoParallelIterator as Items;
use rayon::iter::{ParallelBridge, ParallelIterator};
pub use rayon::{current_num_threads as thread_count, join};

/// The results are in the order of the items.
pub fn spread<I: Items, T: Send>(items: I, work: impl Fn(I::Item) -> T + Sync) -> Vec<T> {
    items.into_par_iter().map(&work).collect()
}

/// The jobs start in the order of the items, each as soon as a thread is free.
pub fn queue<T: Send>(items: Vec<T>, work: impl Fn(T) + Sync) {
    items.into_iter().par_bridge().for_each(&work);
}

/// What is found for the earliest item. One state serves a run of items.
pub fn find_first<I: Items, State, T: Send>(
    items: I,
    new_state: impl Fn() -> State + Sync,
    find: impl Fn(&mut State, I::Item) -> Option<T> + Sync,
) -> Option<T> {
    items.into_par_iter().map_init(&new_state, &find).find_map_first(|found| found)
}
