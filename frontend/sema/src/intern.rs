//! A table that numbers keys, for many threads at once.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

/// Gives equal keys one number and one value. Reading by number takes no lock.
///
/// Numbers depend on the timing of threads, so nothing that is output may depend on their order.
pub(crate) struct Interner<K, V> {
    numbers: RwLock<FxHashMap<K, u32>>,
    entries: boxcar::Vec<(K, V)>,
}

impl<K, V> Default for Interner<K, V> {
    fn default() -> Self {
        Self { numbers: RwLock::default(), entries: boxcar::Vec::new() }
    }
}

impl<K: Clone + Eq + Hash, V> Interner<K, V> {
    /// The number of `key`. If it is new, `make` gives its entry, and must not add to this table.
    pub fn intern<Q: Eq + Hash + ?Sized>(&self, key: &Q, make: impl FnOnce() -> (K, V)) -> u32
    where
        K: Borrow<Q>,
    {
        if let Some(&number) = self.numbers.read().unwrap_or_else(PoisonError::into_inner).get(key) {
            return number;
        }
        let mut numbers = self.numbers.write().unwrap_or_else(PoisonError::into_inner);
        numbers.get(key).copied().unwrap_or_else(|| {
            let (key, value) = make();
            let number = self.entries.push((key.clone(), value)) as u32;
            numbers.insert(key, number);
            number
        })
    }

    #[inline]
    pub fn get(&self, number: u32) -> &(K, V) {
        &self.entries[number as usize]
    }

    pub fn len(&self) -> u32 {
        self.entries.count() as u32
    }
}
