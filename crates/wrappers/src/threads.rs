//! Threads beyond the first, from the job server of make or cargo.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{panic, thread};

use anyhow::Result;
use jobserver::{Client, FromEnvErrorKind};

use crate::process::held;

/// How long an idle worker waits before it asks the job server again.
const TOKEN_POLL: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub enum JobServer {
    Shared(Client),
    /// Without a server, so many more threads may run at a time.
    Limit(usize),
}

/// The right to run so many more threads, until it is dropped.
pub struct Tokens(usize);

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

impl JobServer {
    /// Must be called before any file is opened, which could take the number of a pipe that make has closed.
    #[allow(unsafe_code)]
    pub fn from_environment() -> JobServer {
        // SAFETY: the process has opened nothing, so an open descriptor is inherited. It is checked to be a pipe.
        match unsafe { Client::from_env_ext(true) }.client {
            Ok(client) => JobServer::Shared(client),
            Err(error) if matches!(error.kind(), FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver) => {
                JobServer::Limit(cores() - 1)
            }
            // There is a job server, but not for this command: other jobs have the other cores.
            Err(_) => JobServer::Limit(0),
        }
    }

    /// Takes up to `most` tokens that are free now.
    pub fn take(&self, most: usize) -> Tokens {
        let mut held = held();
        let before = held.tokens.len();
        match self {
            JobServer::Shared(client) => {
                held.tokens.extend(std::iter::from_fn(|| client.try_acquire().ok()?).take(most).map(Some));
            }
            JobServer::Limit(limit) => held.tokens.resize_with((before + most).min(*limit), || None),
        }
        Tokens(held.tokens.len() - before)
    }

    pub fn take_all(&self) -> Tokens {
        self.take(cores() - 1)
    }

    /// Repeats `step` on up to `most` threads, as tokens allow, until there is no more work or a step has failed.
    pub fn work(
        &self,
        most: usize,
        has_work: impl Fn() -> bool + Sync,
        step: impl Fn() -> Result<()> + Sync,
    ) -> Result<()> {
        let has_failed = AtomicBool::new(false);
        // The first worker runs on the token that the caller has.
        let worker = |needs_token: bool| -> Result<()> {
            while has_work() && !has_failed.load(Ordering::Relaxed) {
                let token = self.take(needs_token.into());
                if needs_token && token.is_empty() {
                    thread::sleep(TOKEN_POLL);
                } else {
                    step().inspect_err(|_| has_failed.store(true, Ordering::Relaxed))?;
                }
            }
            Ok(())
        };
        thread::scope(|scope| {
            let helpers: Vec<_> = (1..cores().min(most)).map(|_| scope.spawn(|| worker(true))).collect();
            let own = worker(false);
            let ended = helpers.into_iter().map(|it| it.join().unwrap_or_else(|panic| panic::resume_unwind(panic)));
            ended.fold(own, Result::and)
        })
    }
}

impl Tokens {
    fn is_empty(&self) -> bool {
        self.0 == 0
    }

    /// With the thread that took them.
    pub fn threads(&self) -> NonZeroUsize {
        NonZeroUsize::MIN.saturating_add(self.0)
    }
}

impl Drop for Tokens {
    fn drop(&mut self) {
        let tokens = &mut held().tokens;
        tokens.truncate(tokens.len() - self.0);
    }
}
