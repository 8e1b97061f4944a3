//! Gives each variable a local.
//!
//! The two ends of a copy join one *web* unless they are alive at the same point, hottest edges first. The webs then
//! share locals by a linear scan over their hulls.
//!
//! A constant that edges pass is *preset*, once and before their branches, where its parameter's web is free.

use super::Input;
use super::ranges::{Literal, Ranges, Transfer};
use super::segments::{Segment, Segments};
use crate::{Listing, refill};
use reed_mir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Web {
    /// The web that it has joined, or itself.
    parent: u32,
    /// Its entry of `Locals::segments`, once it has one.
    segments: u32,
    end: u32,
    local: u32,
    /// The next web that ends at the same point.
    next_to_end: u32,
}

impl Web {
    fn new(number: u32, hull: Segment) -> Web {
        Web { parent: number, segments: NONE, end: hull.end, local: NONE, next_to_end: NONE }
    }
}

#[derive(Debug, Default)]
pub(super) struct Locals {
    by_value: Vec<u32>,
    /// One for each variable.
    webs: Vec<Web>,
    /// Only the first `lists` are in use.
    segments: Vec<Segments>,
    lists: usize,
    /// The variables by their starts.
    order: Vec<u32>,
    /// For each point, the first web that ends there.
    ending: Vec<u32>,
    free: FxHashMap<Type, Vec<u32>>,
    names: Vec<Option<Option<TextId>>>,
    /// The block at whose end each preset happens, and one of its literals; in the order of the graph.
    presets: Vec<(u32, Literal)>,
    preset_literals: FxHashSet<Literal>,
}

impl Locals {
    pub(super) fn compute(&mut self, input: Input, ranges: &mut Ranges, listing: &mut Listing) {
        self.webs.clear();
        self.webs.extend((0..).zip(&ranges.variables).map(|(number, variable)| Web::new(number, variable.hull)));
        self.coalesce(input, ranges);
        self.preset_constants(input, ranges);
        self.scan(input, ranges, listing);
        if input.unit.names_locals() {
            self.name(input.body, listing);
        }
    }

    /// The local of a value, unless it is a constant or only ever on the stack.
    #[inline]
    pub(super) fn of(&self, value: Value) -> Option<u32> {
        Some(self.by_value[value.index()]).filter(|&local| local != NONE)
    }

    /// The constants to store just before a block branches, each with its local.
    pub(super) fn presets(&self, input: Input, block: Block) -> impl Iterator<Item = (Value, u32)> {
        let number = input.graph.number(block);
        let own = self.presets[self.presets.partition_point(|&(home, _)| home < number)..].iter();
        own.take_while(move |&&(home, _)| home == number)
            .map(|(_, literal)| (literal.value, self.by_value[literal.to.index()]))
    }

    /// Whether the parameter's local holds the constant before the edge is taken.
    #[inline]
    pub(super) fn is_preset(&self, literal: Literal) -> bool {
        self.preset_literals.contains(&literal)
    }

    fn coalesce(&mut self, input: Input, ranges: &mut Ranges) {
        self.lists = 0;
        ranges.transfers.sort_by_key(|transfer| Reverse(transfer.priority));
        for index in 0..ranges.transfers.len() {
            let Transfer { from, to, .. } = ranges.transfers[index];
            let same_type = input.body.ty(ranges.variables[from as usize].value) == input.body.ty(to);
            if let Some(to) = ranges.number(to).filter(|_| same_type) {
                self.join(input, ranges, from, to);
            }
        }
    }

    /// Puts two variables in one web, unless their webs overlap.
    fn join(&mut self, input: Input, ranges: &mut Ranges, a: u32, b: u32) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        if a == b {
            return true;
        }
        let mut pair = [a, b].map(|web| (web as usize, self.list(input, ranges, web)));
        pair.sort_by_key(|&(_, list)| self.segments[list].len());
        let [(small, small_list), (large, large_list)] = pair;
        let [few, many] = self.segments.get_disjoint_mut([small_list, large_list]).expect("two webs, two lists");
        if few.iter().any(|segment| many.overlaps(segment)) {
            return false;
        }
        few.iter().for_each(|segment| many.insert(segment));
        self.webs[small].parent = large as u32;
        self.webs[large].end = self.webs[large].end.max(self.webs[small].end);
        true
    }

    fn preset_constants(&mut self, input: Input, ranges: &mut Ranges) {
        self.presets.clear();
        if !self.preset_literals.is_empty() {
            self.preset_literals = FxHashSet::default();
        }
        // Ids may not decide the order, so a group is known by its first edge.
        let mut groups: FxHashMap<(Value, Value), usize> = FxHashMap::default();
        let mut literals = std::mem::take(&mut ranges.literals);
        for (place, literal) in literals.iter().enumerate() {
            groups.entry((literal.to, literal.value)).or_insert(place);
        }
        literals.sort_by_cached_key(|literal| groups[&(literal.to, literal.value)]);
        let mut groups: Vec<&[Literal]> = literals.chunk_by(|a, b| (a.to, a.value) == (b.to, b.value)).collect();
        groups.sort_by_key(|group| Reverse(group.len()));
        groups.into_iter().for_each(|group| self.preset(input, ranges, group));
        self.presets.sort_by_key(|&(home, _)| home);
        ranges.literals = literals;
    }

    /// Tries one preset for all these edges, and failing that for each half of them.
    fn preset(&mut self, input: Input, ranges: &mut Ranges, literals: &[Literal]) {
        if let Some((home, param)) = preset_home(input, ranges, literals).zip(ranges.number(literals[0].to)) {
            let number = ranges.add_preset(input, home, literals);
            self.webs.push(Web::new(number, ranges.variables[number as usize].hull));
            if self.join(input, ranges, number, param) {
                self.presets.push((input.graph.number(home), literals[0]));
                return self.preset_literals.extend(literals);
            }
            ranges.variables.pop();
            self.webs.pop();
        }
        if literals.len() > 1 {
            let (first, second) = literals.split_at(literals.len() / 2);
            self.preset(input, ranges, first);
            self.preset(input, ranges, second);
        }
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

    fn list(&mut self, input: Input, ranges: &mut Ranges, web: u32) -> usize {
        if self.webs[web as usize].segments == NONE {
            if self.lists == self.segments.len() {
                self.segments.push(Segments::default());
            }
            self.segments[self.lists].clear();
            ranges.segments(input, web, &mut self.segments[self.lists]);
            self.webs[web as usize].segments = self.lists as u32;
            self.lists += 1;
        }
        self.webs[web as usize].segments as usize
    }

    fn scan(&mut self, Input { unit, body, .. }: Input, ranges: &Ranges, listing: &mut Listing) {
        refill(&mut self.by_value, body.value_count(), NONE);
        refill(&mut self.ending, ranges.points as usize + 1, NONE);
        self.free.retain(|ty, locals| {
            locals.clear();
            ty.heap().is_none()
        });
        let mut point = 0;
        let start = |&number: &u32| ranges.variables[number as usize].hull.start;
        self.order.clear();
        self.order.extend(0..ranges.variables.len() as u32);
        if !self.presets.is_empty() {
            self.order.sort_by_key(start);
        }
        for index in 0..self.order.len() {
            let number = self.order[index];
            let (root, variable) = (self.root(number), &ranges.variables[number as usize]);
            if self.webs[root as usize].local == NONE {
                while point < variable.hull.start {
                    point += 1;
                    self.release(body, ranges, self.ending[point as usize]);
                }
                let (ty, is_param) = (body.ty(variable.value), (number as usize) < body.params().len());
                let web = &mut self.webs[root as usize];
                web.local = if is_param {
                    number
                } else {
                    self.free.get_mut(&ty).and_then(Vec::pop).unwrap_or_else(|| listing.add_local(ty))
                };
                // A debugger shows a parameter under its name all the way.
                if !is_param || unit.options.goal != Goal::Debug {
                    web.next_to_end = std::mem::replace(&mut self.ending[web.end as usize], root);
                }
            }
            self.by_value[variable.value.index()] = self.webs[root as usize].local;
        }
    }

    #[inline]
    fn release(&mut self, body: &Body, ranges: &Ranges, mut web: u32) {
        while let Some(&Web { local, next_to_end, .. }) = self.webs.get(web as usize) {
            self.free.entry(body.ty(ranges.variables[web as usize].value)).or_default().push(local);
            web = next_to_end;
        }
    }

    /// Names the parameters, and the locals that hold only one source variable.
    fn name(&mut self, body: &Body, listing: &mut Listing) {
        self.names.clear();
        for &(value, name) in &body.names {
            let Some(local) = self.of(value).map(|local| local as usize) else { continue };
            if body.params().get(local) == Some(&value) {
                listing.name_local(local as u32, name);
            } else if local >= body.params().len() {
                self.names.resize(self.names.len().max(local + 1), None);
                let agreed = self.names[local].unwrap_or(Some(name));
                self.names[local] = Some(agreed.filter(|&other| body.text(other) == body.text(name)));
            }
        }
        for (local, name) in (0..).zip(&self.names) {
            name.flatten().into_iter().for_each(|name| listing.name_local(local, name));
        }
    }
}

/// The nearest block that ends in a choice and dominates the literals' edges, if a preset there would save anything.
fn preset_home(Input { body, graph, .. }: Input, ranges: &mut Ranges, literals: &[Literal]) -> Option<Block> {
    let chooses = |block: Block| matches!(body.op(body.terminator(block)), Op::Branch | Op::Switch);
    let mut home = literals[0].from;
    if literals.len() == 1 && !chooses(home) && body.blocks[home].insts.len() > 1 {
        return None;
    }
    for literal in literals {
        while !chooses(home) || !graph.dominators.dominates(home, literal.from) {
            home = graph.dominators.parent(home).filter(|_| ranges.spend(1))?;
        }
    }
    Some(home)
}
