//! Where the values that need a local are alive.
//!
//! A *point* is the start of a block or one of its steps, counted in the order of the graph. Every variable gets its
//! hull, from its definition to the last point at which it may be alive. Those that an edge copies can also get their
//! exact ranges, by a walk back from their uses, for as long as a budget that is linear in the function lasts.

use super::Input;
use super::schedule::{Schedule, Step};
use crate::{Segment, Segments, refill};
use reed_mir::*;

const NONE: u32 = u32::MAX;
/// The edges that the walks may follow: at first, and more for each point and for each variable that is asked about.
const FIRST_BUDGET: usize = 1 << 18;
const BUDGET_PER_ITEM: usize = 32;

/// A value that needs a local.
#[derive(Clone, Copy, Debug)]
pub(super) struct Variable {
    pub(super) value: Value,
    pub(super) hull: Segment,
    block: Block,
    /// The end of its range in its own block, as far as uses there decide it.
    near_end: u32,
    /// The head of its list in `Ranges::far_uses`.
    far: u32,
}

#[derive(Clone, Copy, Debug)]
struct FarUse {
    block: Block,
    point: u32,
    next: u32,
}

/// An argument that an edge would copy from one variable to another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transfer {
    pub(super) from: u32,
    pub(super) to: Value,
    /// Greater for an edge that is likely to run more often.
    pub(super) priority: u32,
}

/// A constant that an edge passes to a parameter in a local.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Literal {
    pub(super) from: Block,
    pub(super) value: Value,
    pub(super) to: Value,
}

#[derive(Debug, Default)]
pub(super) struct Ranges {
    /// In the order of their definitions, so the function's parameters are first; presets follow all others.
    pub(super) variables: Vec<Variable>,
    pub(super) transfers: Vec<Transfer>,
    pub(super) literals: Vec<Literal>,
    numbers: Vec<u32>,
    far_uses: Vec<FarUse>,
    /// The points of each block.
    extents: Vec<Segment>,
    /// For each block's number, the last walk that found its variable alive at the start, and up to which point.
    reached: Vec<(u32, u32)>,
    /// The numbers of the blocks that the walk has reached.
    visited: Vec<u32>,
    walks: u32,
    budget: usize,
}

impl Ranges {
    pub(super) fn compute(&mut self, input: Input, schedule: &Schedule) {
        let Input { body, graph, usage, .. } = input;
        self.variables.clear();
        self.transfers.clear();
        self.far_uses.clear();
        self.literals.clear();
        self.walks = 0;
        refill(&mut self.numbers, body.value_count(), NONE);
        refill(&mut self.reached, body.blocks.len(), (NONE, 0));
        refill(&mut self.extents, body.blocks.len(), Segment { start: 0, end: 0 });
        for (number, &block) in (0..).zip(&graph.order) {
            let steps = &schedule.piece(block).steps;
            self.extents[block.index()] = Segment { start: steps.start + number, end: steps.end + number + 1 };
        }

        self.budget = FIRST_BUDGET + BUDGET_PER_ITEM * (schedule.steps.len() + graph.order.len());

        for &block in &graph.order {
            let (piece, Segment { start, end }) = (schedule.piece(block), self.extents[block.index()]);
            for (index, &param) in body.blocks[block].params.iter().enumerate() {
                if block == Block::ENTRY || (usage.uses(param) > 0 && !piece.lands && piece.result != Some(index)) {
                    self.define(param, block, start);
                }
            }
            if block == Block::ENTRY {
                schedule.shared.iter().for_each(|&constant| self.define(constant, block, start));
            }
            for (point, step) in
                (start + 1..).zip(&schedule.steps[piece.steps.start as usize..piece.steps.end as usize])
            {
                match *step {
                    Step::Set(value) | Step::Tee(value, _) => self.define(value, block, point),
                    Step::Get(value, _) => self.read(input, self.numbers[value.index()], block, point),
                    _ => {}
                }
            }
            self.read_arguments(input, schedule, block, end);
        }
    }

    fn read_arguments(&mut self, input: Input, schedule: &Schedule, block: Block, point: u32) {
        let Input { body, graph, usage, .. } = input;
        let edges = &body.blocks[block].edges;
        for edge in edges.iter().filter(|edge| !edge.args.is_empty()) {
            let depth = graph.loops.depth(block).min(graph.loops.depth(edge.target));
            let priority = 4 * depth + 2 * u32::from(graph.leads_back(block, edge.target)) + u32::from(edges.len() > 1);
            for (index, (&arg, &param)) in edge.args.iter().zip(&body.blocks[edge.target].params).enumerate() {
                if usage.uses(param) == 0 {
                    continue;
                }
                let is_result = schedule.piece(edge.target).result == Some(index);
                let Some(from) = self.number(arg) else {
                    if !is_result && usage.home(arg).is_none() {
                        self.literals.push(Literal { from: block, value: arg, to: param });
                    }
                    continue;
                };
                if !is_result {
                    self.transfers.push(Transfer { from, to: param, priority });
                } else if body.op(body.terminator(block)) == Op::Jump {
                    continue;
                }
                self.read(input, from, block, point);
            }
        }
    }

    /// The variable that `value` is, if it needs a local.
    #[inline]
    pub(super) fn number(&self, value: Value) -> Option<u32> {
        Some(self.numbers[value.index()]).filter(|&number| number != NONE)
    }

    #[inline]
    fn define(&mut self, value: Value, block: Block, point: u32) {
        self.numbers[value.index()] = self.variables.len() as u32;
        self.add(value, block, point);
    }

    /// Adds a variable that gets the constant of `literals` at the very end of `home`, and holds it until their edges.
    pub(super) fn add_preset(&mut self, input: Input, home: Block, literals: &[Literal]) -> u32 {
        let number = self.variables.len() as u32;
        self.add(literals[0].to, home, self.extents[home.index()].end - 1);
        for literal in literals {
            self.read(input, number, literal.from, self.extents[literal.from.index()].end);
        }
        number
    }

    /// Takes `steps` from the budget, if it has them.
    pub(super) fn spend(&mut self, steps: usize) -> bool {
        self.budget.checked_sub(steps).map(|left| self.budget = left).is_some()
    }

    #[inline]
    fn add(&mut self, value: Value, block: Block, point: u32) {
        let hull = Segment { start: point, end: point + 1 };
        self.variables.push(Variable { value, hull, block, near_end: hull.end, far: NONE });
    }

    #[inline]
    fn read(&mut self, Input { graph, .. }: Input, number: u32, block: Block, point: u32) {
        let variable = &mut self.variables[number as usize];
        variable.hull.end = variable.hull.end.max(point);
        if variable.block == block {
            variable.near_end = point;
            return;
        }
        if let Some(last) = self.far_uses.get_mut(variable.far as usize).filter(|last| last.block == block) {
            last.point = point;
            return;
        }
        self.far_uses.push(FarUse { block, point, next: variable.far });
        variable.far = self.far_uses.len() as u32 - 1;
        if let Some(id) = graph.loop_without(block, variable.block) {
            variable.hull.end = variable.hull.end.max(self.extents[graph.last_block(id).index()].end);
        }
    }

    /// Adds segments that cover every point at which a variable is alive.
    pub(super) fn segments(&mut self, Input { graph, .. }: Input, number: u32, segments: &mut Segments) {
        let Variable { hull, block: home, near_end, mut far, .. } = self.variables[number as usize];
        if far == NONE {
            return segments.insert(Segment { start: hull.start, end: near_end });
        }
        self.budget += BUDGET_PER_ITEM;
        self.walks += 1;
        self.visited.clear();
        while let Some(&FarUse { block, point, next }) = self.far_uses.get(far as usize) {
            self.reach(graph.number(block), point);
            far = next;
        }
        let mut done = 0;
        while let Some(&number) = self.visited.get(done) {
            done += 1;
            let sources = graph.cfg.predecessors(graph.order[number as usize]);
            if !self.spend(sources.len()) {
                return segments.insert(hull);
            }
            for from in sources.iter().filter(|from| from.block != home) {
                self.reach(graph.number(from.block), self.extents[from.block.index()].end);
            }
        }
        // The blocks usually lie close together, and a scan then orders them faster than a sort.
        let span = graph.number(home) + 1..=self.visited.iter().copied().max().unwrap_or_default();
        if span.clone().count() < 8 * self.visited.len() {
            self.visited.clear();
            self.visited.extend(span.filter(|&number| self.reached[number as usize].0 == self.walks));
        } else {
            self.visited.sort_unstable();
        }
        segments.insert(Segment { start: hull.start, end: self.extents[home.index()].end });
        for &number in &self.visited {
            let start = self.extents[graph.order[number as usize].index()].start;
            segments.insert(Segment { start, end: self.reached[number as usize].1 });
        }
    }

    #[inline]
    fn reach(&mut self, number: u32, point: u32) {
        let reached = &mut self.reached[number as usize];
        if reached.0 == self.walks {
            reached.1 = reached.1.max(point);
        } else {
            *reached = (self.walks, point);
            self.visited.push(number);
        }
    }
}
