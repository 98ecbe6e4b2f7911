//! What `threads.rs` does, on the calling thread alone.

pub use std::iter::IntoIterator as Items;

pub fn thread_count() -> usize {
    1
}

pub fn join<A, B>(first: impl FnOnce() -> A, second: impl FnOnce() -> B) -> (A, B) {
    (first(), second())
}

pub fn spread<I: Items, T>(items: I, work: impl Fn(I::Item) -> T) -> Vec<T> {
    items.into_iter().map(work).collect()
}

pub fn queue<T>(items: Vec<T>, work: impl Fn(T)) {
    items.into_iter().for_each(work);
}

pub fn find_first<I: Items, State, T>(
    items: I,
    new_state: impl Fn() -> State,
    find: impl Fn(&mut State, I::Item) -> Option<T>,
) -> Option<T> {
    let mut state = new_state();
    items.into_iter().find_map(|item| find(&mut state, item))
}
