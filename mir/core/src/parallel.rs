//! Sharing work among threads.

use rayon::iter::{IndexedParallelIterator, MaxLen};

const BATCHES_PER_THREAD: usize = 48;
/// Starting a batch may allocate its buffers.
const SMALLEST_BATCH: usize = 8;

/// Cuts the work on many functions into small batches. Left to itself, rayon makes a few large ones, and the other
/// threads then wait for the last of them.
pub fn in_batches<I: IndexedParallelIterator>(work: I) -> MaxLen<I> {
    let size = work.len() / (BATCHES_PER_THREAD * rayon::current_num_threads());
    work.with_max_len(size.max(SMALLEST_BATCH))
}
