//! Threads beyond the first, from the job server of make or cargo.

use std::num::NonZeroUsize;
use std::thread;

use jobserver::{Client, FromEnvErrorKind};

use crate::process::held;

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
}

impl Tokens {
    pub fn is_empty(&self) -> bool {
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
