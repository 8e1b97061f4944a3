//! Lists of items by dense key, in two flat vectors.

/// For each key below a count, the items that were given with it, in their order.
#[derive(Clone, Debug)]
pub struct Groups<T> {
    /// Key `k` has `items[starts[k]..starts[k + 1]]`.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Groups<T> {
    /// Sorts `entries` by key with a counting sort, which runs the iterator twice.
    pub fn new(keys: usize, entries: impl Iterator<Item = (usize, T)> + Clone) -> Groups<T> {
        let mut starts = vec![0u32; keys + 2];
        let mut any = None;
        entries.clone().for_each(|(key, item)| {
            starts[key + 2] += 1;
            any = Some(item);
        });
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items = any.map_or(Vec::new(), |item| vec![item; starts[keys + 1] as usize]);
        entries.for_each(|(key, item)| {
            items[starts[key + 1] as usize] = item;
            starts[key + 1] += 1;
        });
        Groups { starts, items }
    }

    /// The items of a key.
    #[inline]
    pub fn get(&self, key: usize) -> &[T] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}
