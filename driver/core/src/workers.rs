//! The threads that compile.
//!
//! Frontends recurse up to their nesting limit, so all work runs on threads with large stacks. Only the first one
//! starts at once: a small program compiles in less time than it takes to start one for each processor.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

/// The bytes of input from which more threads pay for their start.
const PARALLEL_BYTES: usize = 32 << 10;

/// A rayon pool whose stacks hold the deepest input that the compiler accepts.
pub struct Workers {
    /// `None` where there are no threads, as on `wasm32`. Work then runs on the caller's stack.
    pool: Option<ThreadPool>,
    waiting: Mutex<Vec<ThreadBuilder>>,
    input_bytes: AtomicUsize,
}

impl Workers {
    /// A pool of up to `jobs` threads, or one for each processor.
    pub fn new(jobs: Option<NonZeroUsize>) -> Workers {
        let mut waiting = Vec::new();
        let builder = ThreadPoolBuilder::new().num_threads(jobs.map_or(0, NonZeroUsize::get));
        let pool = builder.spawn_handler(|thread| {
            if thread.index() == 0 {
                return start(thread);
            }
            waiting.push(thread);
            Ok(())
        });
        Workers { pool: pool.build().ok(), waiting: Mutex::new(waiting), input_bytes: AtomicUsize::new(0) }
    }

    /// Runs `work` in the pool, and waits for it.
    pub fn run<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Counts input, and starts the remaining threads once there is enough of it.
    pub fn expect_input(&self, bytes: usize) {
        if self.input_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes >= PARALLEL_BYTES {
            // A thread that the system refuses is not missed, since work only ever goes to one that asks for it.
            let _ = self.waiting.lock().unwrap_or_else(PoisonError::into_inner).drain(..).try_for_each(start);
        }
    }
}

fn start(thread: ThreadBuilder) -> std::io::Result<()> {
    let builder = std::thread::Builder::new().name(format!("reed-{}", thread.index()));
    builder.stack_size(reed_sema::STACK_BYTES).spawn(|| thread.run()).map(drop)
}
