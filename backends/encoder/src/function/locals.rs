//! Gives each variable a local, so that as few edges as possible have to copy anything, hottest edges first.
//!
//! A constant that edges pass is *preset*, once and before their branches, where its parameter's web is free.

use super::Input;
use super::ranges::{Literal, Ranges, Transfer};
use crate::{Listing, Webs, refill};
use reed_mir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

const NONE: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(super) struct Locals {
    by_value: Vec<u32>,
    /// One variable for each of the ranges'.
    webs: Webs,
    names: Vec<Option<Option<TextId>>>,
    /// By value: whether it has had its first name, which is the one that counts.
    named: Vec<bool>,
    /// The block at whose end each preset happens, and one of its literals; in the order of the graph.
    presets: Vec<(u32, Literal)>,
    preset_literals: FxHashSet<Literal>,
}

impl Locals {
    pub(super) fn compute(&mut self, input: Input, ranges: &mut Ranges, listing: &mut Listing) {
        self.webs.clear();
        ranges.variables.iter().for_each(|variable| _ = self.webs.add(input.body.ty(variable.value), variable.hull));
        ranges.transfers.sort_by_key(|transfer| Reverse(transfer.priority));
        for index in 0..ranges.transfers.len() {
            let Transfer { from, to, .. } = ranges.transfers[index];
            self.join(input, ranges, from, to);
        }
        self.preset_constants(input, ranges);
        // A debugger shows a parameter under its name all the way.
        self.webs.assign(listing, input.unit.options.goal == Goal::Debug);
        refill(&mut self.by_value, input.body.value_count(), NONE);
        for (number, variable) in (0..).zip(&ranges.variables) {
            self.by_value[variable.value.index()] = self.webs.local(number);
        }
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

    fn join(&mut self, input: Input, ranges: &mut Ranges, variable: u32, param: Value) -> bool {
        let param = ranges.number(param).expect("a parameter that is used and not on the stack is a variable");
        self.webs.join(variable, param, |number, segments| ranges.segments(input, number, segments))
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
        if let Some(home) = preset_home(input, ranges, literals) {
            let number = ranges.add_preset(input, home, literals);
            self.webs.add(input.body.ty(literals[0].to), ranges.variables[number as usize].hull);
            if self.join(input, ranges, number, literals[0].to) {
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

    /// Names the parameters, and the locals that hold only one source variable.
    fn name(&mut self, body: &Body, listing: &mut Listing) {
        self.names.clear();
        self.named.clear();
        self.named.resize(body.value_count(), false);
        for &(value, name) in &body.names {
            let Some(local) = self.of(value).map(|local| local as usize) else { continue };
            // A constant is shared by all its uses, so it is no one variable.
            if body.op(value).effects().floats() || std::mem::replace(&mut self.named[value.index()], true) {
                continue;
            }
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
