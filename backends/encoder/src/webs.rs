//! Shares locals among variables.
//!
//! The two ends of a copy join one *web* unless they are alive at the same point. The webs then get locals by a
//! linear scan over their hulls.

use crate::segments::{Segment, Segments};
use crate::{Listing, refill};
use reed_mir::Type;
use rustc_hash::FxHashMap;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Web {
    ty: Type,
    /// The web that it has joined, or itself.
    parent: u32,
    /// Its entry of `Webs::segments`, once it has one.
    segments: u32,
    hull: Segment,
    local: u32,
    /// The next web that ends at the same point.
    next_to_end: u32,
}

/// Variables, numbered as they are added. The first are the function's parameters, which are alive at point 0.
#[derive(Debug, Default)]
pub struct Webs {
    webs: Vec<Web>,
    /// Only the first `used` belong to a web.
    segments: Vec<Segments>,
    used: usize,
    /// The webs that have joined no other, by their starts.
    roots: Vec<u32>,
    /// For each point, the first web that ends there.
    ending: Vec<u32>,
    free: FxHashMap<Type, Vec<u32>>,
}

impl Webs {
    /// Forgets all variables, keeping the buffers.
    pub fn clear(&mut self) {
        self.webs.clear();
        self.used = 0;
    }

    /// Adds a variable that is alive nowhere outside `hull`.
    #[inline]
    pub fn add(&mut self, ty: Type, hull: Segment) -> u32 {
        let parent = self.webs.len() as u32;
        self.webs.push(Web { ty, parent, segments: NONE, hull, local: NONE, next_to_end: NONE });
        parent
    }

    /// Takes back the last variable, which has joined no other.
    pub(crate) fn pop(&mut self) {
        self.webs.pop();
    }

    #[inline]
    fn root(&mut self, mut web: u32) -> u32 {
        while self.webs[web as usize].parent != web {
            let grandparent = self.webs[self.webs[web as usize].parent as usize].parent;
            self.webs[web as usize].parent = grandparent;
            web = grandparent;
        }
        web
    }

    /// Puts two variables in one web, unless their types differ or their webs overlap. `describe` is asked, once
    /// at most for each variable, to add the segments in which it is alive.
    pub fn join(&mut self, a: u32, b: u32, mut describe: impl FnMut(u32, &mut Segments)) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        if a == b || self.webs[a as usize].ty != self.webs[b as usize].ty {
            return a == b;
        }
        let mut pair = [a, b].map(|web| (web as usize, self.described(web, &mut describe)));
        pair.sort_by_key(|&(_, segments)| self.segments[segments].len());
        let [(small, few), (large, many)] = pair;
        let [few, many] = self.segments.get_disjoint_mut([few, many]).expect("two webs have two sets");
        if few.iter().any(|segment| many.overlaps(segment)) {
            return false;
        }
        few.iter().for_each(|segment| many.insert(segment));
        let (hull, other) = (self.webs[large].hull, self.webs[small].hull);
        self.webs[large].hull = Segment { start: hull.start.min(other.start), end: hull.end.max(other.end) };
        self.webs[small].parent = large as u32;
        true
    }

    fn described(&mut self, web: u32, describe: &mut impl FnMut(u32, &mut Segments)) -> usize {
        if self.webs[web as usize].segments == NONE {
            if self.used == self.segments.len() {
                self.segments.push(Segments::default());
            }
            self.segments[self.used].clear();
            describe(web, &mut self.segments[self.used]);
            self.webs[web as usize].segments = self.used as u32;
            self.used += 1;
        }
        self.webs[web as usize].segments as usize
    }

    /// Gives each web a local. With `keep_params`, no other web takes over a parameter's.
    pub fn assign(&mut self, listing: &mut Listing, keep_params: bool) {
        for param in 0..listing.params() {
            let root = self.root(param);
            self.webs[root as usize].local = param;
        }
        self.roots.clear();
        self.roots
            .extend((0..).zip(&self.webs).filter(|(number, web)| web.parent == *number).map(|(number, _)| number));
        self.roots.sort_by_key(|&root| self.webs[root as usize].hull.start);
        let points = self.webs.iter().map(|web| web.hull.end).max().unwrap_or_default();
        refill(&mut self.ending, points as usize + 1, NONE);
        self.free.retain(|ty, locals| {
            locals.clear();
            ty.heap().is_none()
        });

        let mut point = 0;
        for &root in &self.roots {
            while point < self.webs[root as usize].hull.start {
                point += 1;
                let mut ended = self.ending[point as usize];
                while let Some(web) = self.webs.get(ended as usize) {
                    self.free.entry(web.ty).or_default().push(web.local);
                    ended = web.next_to_end;
                }
            }
            let web = &mut self.webs[root as usize];
            if web.local == NONE {
                web.local = self.free.get_mut(&web.ty).and_then(Vec::pop).unwrap_or_else(|| listing.add_local(web.ty));
            } else if keep_params {
                continue;
            }
            web.next_to_end = std::mem::replace(&mut self.ending[web.hull.end as usize], root);
        }
    }

    /// The local that [`assign`](Self::assign) gave to a variable.
    #[inline]
    pub fn local(&mut self, variable: u32) -> u32 {
        let root = self.root(variable);
        self.webs[root as usize].local
    }
}
