//! Threads for work that may crash or never end.
//!
//! These are plain threads: one of rayon's that waits for the compiler's own pool would take up other work meanwhile.

use std::num::NonZeroUsize;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Builder};
use std::time::Duration;

use reed_mir::Crash;

/// The native stack for a program's calls.
pub(crate) const CALL_STACK_BYTES: usize = 1 << 20;
const STACK_BYTES: usize = 16 << 20;

/// Runs `work`, or says that it crashed or took too long. In that case its thread is left behind.
pub(crate) fn within<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, String> {
    let (running, ended) = mpsc::channel::<()>();
    let thread = Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let _running = running;
        work()
    });
    let thread = thread.map_err(|cause| format!("cannot start: {cause}"))?;
    if ended.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
        return Err(format!("has not ended after {limit:?}"));
    }
    thread.join().map_err(|payload| format!("crashed: {}", Crash::from_payload(payload).message))
}

/// Gives each item to `work`, on `jobs` threads or one for each processor.
pub fn in_parallel<T>(items: impl Iterator<Item = T> + Send, jobs: Option<NonZeroUsize>, work: impl Fn(T) + Sync) {
    let items = Mutex::new(items);
    let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || std::iter::from_fn(next).for_each(&work);
    let jobs = jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    thread::scope(|scope| {
        let started = (0..jobs).map_while(|_| Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain).ok());
        if started.count() == 0 {
            drain();
        }
    });
}
