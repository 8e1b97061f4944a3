//! One limit on all that an instance allocates: its memories, its GC heap and its tables.

use wasmtime::{ResourceLimiter, Result};

pub(crate) struct MemoryLimit {
    left: usize,
    /// Whether it has refused something since this was last cleared.
    pub reached: bool,
}

impl MemoryLimit {
    pub fn new(bytes: Option<u64>) -> MemoryLimit {
        MemoryLimit { left: bytes.and_then(|bytes| bytes.try_into().ok()).unwrap_or(usize::MAX), reached: false }
    }

    pub fn left(&self) -> usize {
        self.left
    }

    fn grow(&mut self, current: usize, desired: usize, maximum: Option<usize>, unit: usize) -> bool {
        if maximum.is_some_and(|maximum| desired > maximum) {
            return false;
        }
        let left = self.left.checked_sub(desired.saturating_sub(current).saturating_mul(unit));
        self.reached |= left.is_none();
        self.left = left.unwrap_or(self.left);
        left.is_some()
    }
}

impl ResourceLimiter for MemoryLimit {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        Ok(self.grow(current, desired, maximum, 1))
    }

    fn table_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        Ok(self.grow(current, desired, maximum, size_of::<usize>()))
    }
}
