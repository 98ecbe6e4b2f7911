//! Work that a signal must not cut short.

use std::ffi::c_int;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use libc::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

/// Those that end a process from outside.
const DEFERRED: [c_int; 9] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ];

/// A bit for each signal that has come.
static RECEIVED: AtomicU32 = AtomicU32::new(0);

extern "C" fn note(signal: c_int) {
    RECEIVED.fetch_or(1 << signal, Ordering::SeqCst);
}

/// Runs `work` to its end. A signal that comes meanwhile, to any thread, has its usual effect afterwards.
#[allow(unsafe_code)]
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: all zeros are a valid `sigaction`, and the handler touches only an atomic.
    let usual = DEFERRED.map(|signal| unsafe {
        let [mut noting, mut usual]: [libc::sigaction; 2] = std::mem::zeroed();
        (noting.sa_sigaction, noting.sa_flags) = (note as *const () as usize, libc::SA_RESTART);
        libc::sigaction(signal, &noting, &mut usual);
        usual
    });
    let result = work();
    for (signal, usual) in DEFERRED.into_iter().zip(usual) {
        // SAFETY: the action is the one that was in place.
        unsafe { libc::sigaction(signal, &usual, std::ptr::null_mut()) };
    }
    let received = RECEIVED.swap(0, Ordering::SeqCst);
    // With `SIGXFSZ` a write has failed, which says more.
    for signal in DEFERRED.into_iter().filter(|&signal| received >> signal & 1 == 1 && signal != SIGXFSZ) {
        let _ = signal_hook::low_level::raise(signal);
    }
    result
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;

    use super::*;

    #[test]
    fn a_signal_waits_for_the_end_of_the_work() {
        let is_handled = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register(SIGUSR1, is_handled.clone()).unwrap();
        uninterrupted(|| {
            signal_hook::low_level::raise(SIGUSR1).unwrap();
            assert!(!is_handled.load(Ordering::SeqCst));
        });
        assert!(is_handled.load(Ordering::SeqCst));
    }
}
