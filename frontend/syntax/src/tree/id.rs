//! Typed 32-bit handles to one node, and to a run of nodes, of a [`Tree`](super::Tree).

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Range;

/// A node of type `T`. An `Option` of it is no larger.
#[derive(Clone, Copy)]
pub struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    #[inline]
    pub(crate) fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32), PhantomData)
    }

    /// The node's place in [`Tree::all`](super::Tree::all).
    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl<T> PartialEq for Id<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0.get() - 1)
    }
}

/// Consecutive nodes of type `T`.
#[derive(Clone, Copy)]
pub struct List<T> {
    start: u32,
    end: u32,
    node: PhantomData<fn() -> T>,
}

impl<T> List<T> {
    /// The list of nothing, which is valid in every tree.
    pub const EMPTY: Self = Self::new(0..0);

    #[inline]
    pub(crate) const fn new(indices: Range<usize>) -> Self {
        Self { start: indices.start as u32, end: indices.end as u32, node: PhantomData }
    }

    #[inline]
    pub(crate) fn indices(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The number of nodes.
    #[inline]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// The id of each node.
    pub fn ids(self) -> impl DoubleEndedIterator<Item = Id<T>> + ExactSizeIterator {
        self.indices().map(Id::new)
    }
}

impl<T> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}..{}", self.start, self.end)
    }
}
