//! The threads that work for a context.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::STACK_BYTES;
use crate::{ErrorKind, Result, Settings};

/// An idle worker looks at the queue of every other, so thousands of them would do nothing else.
const MAX_THREADS: usize = 256;
/// A thread reserves its stack and about as much again in each allocator. The rest is left for the module.
const ADDRESS_SPACE_PER_THREAD: u64 = 8 * STACK_BYTES as u64;

/// A pool, and the process that started it.
#[derive(Clone)]
pub(crate) struct Workers(Arc<Mutex<(Arc<ThreadPool>, u32)>>);

impl Workers {
    /// Contexts that want all cores share one pool, so that a context for each module costs no threads.
    pub fn new(settings: &Settings) -> Result<Workers> {
        static SHARED: OnceLock<Workers> = OnceLock::new();
        if settings.threads.is_some() {
            return Workers::start(settings, ThreadPoolBuilder::new());
        }
        if let Some(shared) = SHARED.get() {
            return Ok(shared.clone());
        }
        let started = Workers::start(settings, ThreadPoolBuilder::new())?;
        Ok(SHARED.get_or_init(|| started).clone())
    }

    /// The calling thread is one of them for good, and keeps the stack that it has.
    pub fn with_current_thread(settings: &Settings) -> Result<Workers> {
        Workers::start(settings, ThreadPoolBuilder::new().use_current_thread())
    }

    fn start(settings: &Settings, builder: ThreadPoolBuilder) -> Result<Workers> {
        let wanted = settings.threads.or_else(|| std::thread::available_parallelism().ok());
        let wanted = wanted.map_or(1, NonZeroUsize::get).min(MAX_THREADS);
        let affordable = address_space().map_or(u64::MAX, |bytes| bytes / ADDRESS_SPACE_PER_THREAD).max(1);
        let pool = start_pool(builder, affordable.min(wanted as u64) as usize)?;
        Ok(Workers(Arc::new(Mutex::new((pool, std::process::id())))))
    }

    /// Runs `work` on a worker, whose parallel steps then go to the others.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool().install(work)
    }

    fn pool(&self) -> Arc<ThreadPool> {
        let mut guard = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (pool, owner) = &mut *guard;
        // The child of a `fork` has none of its parent's threads, so it can neither use nor stop them.
        if *owner != std::process::id() {
            let restarted = start_pool(ThreadPoolBuilder::new(), pool.current_num_threads());
            std::mem::forget(std::mem::replace(pool, restarted.expect("the parent could start as many threads")));
            *owner = std::process::id();
        }
        pool.clone()
    }
}

fn start_pool(builder: ThreadPoolBuilder, threads: usize) -> Result<Arc<ThreadPool>> {
    let pool = builder.num_threads(threads).stack_size(STACK_BYTES).build();
    pool.map(Arc::new).map_err(|error| ErrorKind::System.error(format!("cannot start {threads} threads: {error}")))
}

/// The bytes that the process may map, if `ulimit` restricts that.
#[cfg(unix)]
pub(crate) fn address_space() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

#[cfg(not(unix))]
pub(crate) fn address_space() -> Option<u64> {
    None
}
