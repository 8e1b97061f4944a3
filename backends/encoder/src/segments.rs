//! Sets of points, as disjoint segments.

use std::collections::BTreeMap;

/// A list with more segments than this becomes a tree, so that adding to its middle stays cheap.
const MAX_LIST: usize = 64;

/// Consecutive points of a function's code.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    /// The first point.
    pub start: u32,
    /// The point after the last.
    pub end: u32,
}

/// Disjoint segments. Each is in one of the two parts.
#[derive(Debug, Default)]
pub struct Segments {
    /// The latest additions, in order.
    list: Vec<Segment>,
    /// Ends by starts.
    tree: BTreeMap<u32, u32>,
}

impl Segments {
    pub(crate) fn clear(&mut self) {
        self.list.clear();
        self.tree.clear();
    }

    pub(crate) fn len(&self) -> usize {
        self.list.len() + self.tree.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Segment> {
        self.list.iter().copied().chain(self.tree.iter().map(|(&start, &end)| Segment { start, end }))
    }

    #[inline]
    pub(crate) fn overlaps(&self, Segment { start, end }: Segment) -> bool {
        let before = &self.list[..self.list.partition_point(|other| other.start < end)];
        before.last().is_some_and(|other| other.end > start)
            || (!self.tree.is_empty() && self.tree.range(..end).next_back().is_some_and(|(_, &other)| other > start))
    }

    /// Adds a segment that overlaps none of the others.
    #[inline]
    pub fn insert(&mut self, segment: Segment) {
        if let Some(last) = self.list.last_mut().filter(|last| last.end == segment.start) {
            last.end = segment.end;
            return;
        }
        if self.list.len() == MAX_LIST {
            self.tree.extend(self.list.drain(..).map(|Segment { start, end }| (start, end)));
        }
        match self.list.last() {
            Some(last) if last.start > segment.start => {
                self.list.insert(self.list.partition_point(|other| other.start < segment.start), segment);
            }
            _ => self.list.push(segment),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlaps_agree_with_a_table_of_points() {
        let (mut segments, mut taken) = (Segments::default(), [false; 2_010]);
        for step in 0..3_000 {
            let start = step * 1_237 % 2_003;
            let segment = Segment { start, end: start + 1 + step % 5 };
            let points = &mut taken[segment.start as usize..segment.end as usize];
            assert_eq!(segments.overlaps(segment), points.contains(&true), "{segment:?}");
            if !points.contains(&true) {
                points.fill(true);
                segments.insert(segment);
            }
        }
        assert!(segments.len() > 4 * MAX_LIST);
    }
}
