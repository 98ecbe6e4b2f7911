//! LLVM's text format. Both directions work on function bodies in parallel, on the current rayon pool.

mod conventions;
mod floats;
mod print;
mod read;
mod words;

pub use print::{Describer, Listing, attribute_text, global_name, print, print_function, type_name};
pub use read::{ReadError, read, read_attributes, read_convention};

/// Cuts a list into runs whose sizes each add up to `enough`, which is what makes a parallel task worthwhile.
fn tasks<T>(items: &[T], enough: usize, size: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let mut total = 0;
    let ends_task = |item: &T| {
        total = if total >= enough { 0 } else { total } + size(item);
        total >= enough
    };
    items.split_inclusive(ends_task).collect()
}
