//! Work that runs side by side, and a measure of how much more threads could shorten it.

#[cfg_attr(feature = "threads", path = "parallel/threads.rs")]
#[cfg_attr(not(feature = "threads"), path = "parallel/serial.rs")]
mod engine;

use std::cell::Cell;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

pub use engine::{Items, find_first, join, queue, spread, thread_count};

/// How long something would take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    /// On one thread.
    pub work: Duration,
    /// On any number: its serial parts, and the longest job of each parallel part.
    pub longest_path: Duration,
}

thread_local! {
    /// While this thread measures: its parallel parts so far, and the time that it spent waiting for them.
    static PARTS: Cell<Option<(Span, Duration)>> = const { Cell::new(None) };
}

/// Counts the parallel parts that this very thread starts. Measures do not nest.
pub fn measure<T>(run: impl FnOnce() -> T) -> (T, Span) {
    PARTS.set(Some(Default::default()));
    let (start, result) = (Instant::now(), run());
    let (parts, waited) = PARTS.take().unwrap_or_default();
    let serial = start.elapsed().saturating_sub(waited);
    (result, Span { work: serial + parts.work, longest_path: serial + parts.longest_path })
}

/// The jobs of one parallel part.
pub struct Part(Option<Mutex<Span>>);

impl Part {
    pub fn run<T>(start_jobs: impl FnOnce(&Part) -> T) -> T {
        // Parts within the jobs that this thread takes belong to those jobs.
        let before = PARTS.take().map(|before| (before, Instant::now()));
        let part = Part(before.map(|_| Mutex::default()));
        let result = start_jobs(&part);
        PARTS.set(before.zip(part.0).map(|(((parts, waited), start), own)| {
            let own = own.into_inner().unwrap_or_else(PoisonError::into_inner);
            let all = Span { work: parts.work + own.work, longest_path: parts.longest_path + own.longest_path };
            (all, waited + start.elapsed())
        }));
        result
    }

    pub fn job<T>(&self, work: impl FnOnce() -> T) -> T {
        self.piece(&mut Duration::default(), work)
    }

    /// A piece of a job that takes turns with others on its thread. `so_far` is the time of that job's pieces.
    #[inline]
    pub fn piece<T>(&self, so_far: &mut Duration, work: impl FnOnce() -> T) -> T {
        let timer = self.0.as_ref().map(|span| (span, Instant::now()));
        let result = work();
        if let Some((span, start)) = timer {
            let time = start.elapsed();
            *so_far += time;
            let mut span = span.lock().unwrap_or_else(PoisonError::into_inner);
            *span = Span { work: span.work + time, longest_path: span.longest_path.max(*so_far) };
        }
        result
    }
}

/// Cuts a list into runs that are each worth a task: their sizes add up to `least`, except for the last run's.
pub fn tasks<T>(items: &[T], least: usize, size: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let mut sum = 0;
    let ends_task = |item: &T| {
        sum = if sum >= least { 0 } else { sum } + size(item);
        sum >= least
    };
    items.split_inclusive(ends_task).collect()
}

/// [`spread`] as a measured part.
pub fn map<I: Items, T: Send>(items: I, work: impl Fn(I::Item) -> T + Sync) -> Vec<T> {
    Part::run(|part| spread(items, |item| part.job(|| work(item))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_longest_job_of_a_part_is_on_the_path() {
        let time = |work: &dyn Fn()| (Instant::now(), work()).0.elapsed();
        let nap = || time(&|| std::thread::sleep(Duration::from_millis(2)));
        let ((serial, jobs), span) = measure(|| (nap(), map(0..3, |_| nap())));
        let (sum, longest) = (jobs.iter().sum::<Duration>(), *jobs.iter().max().unwrap());
        assert!(span.work >= serial + sum && span.longest_path >= serial + longest);
        assert!(span.work - span.longest_path >= Duration::from_millis(4));
    }
}
