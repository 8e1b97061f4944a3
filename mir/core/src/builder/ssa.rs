//! SSA construction.
//!
//! Within a block a read finds the last assignment at once, as in Braun and others (2013). The other reads are
//! settled at the end, a variable at a time: its iterated dominance frontier (Cytron and others, 1991) says where a
//! block parameter may be needed, a binary search finds the nearest dominating definition, and a parameter is made
//! only when a read reaches it. No read walks the graph, so many variables across many blocks stay near-linear.

use crate::*;
use cranelift_entity::EntityRef;

/// An assignable variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Variable(u32);
cranelift_entity::entity_impl!(Variable, "var");

struct VariableData {
    ty: Type,
    name: Option<TextId>,
    /// The index of its latest entry in `writes` or `reads`.
    latest: Latest,
}

#[derive(Clone, Copy)]
enum Latest {
    None,
    Write(u32),
    Read(u32),
}

#[derive(Clone, Copy)]
struct Mention {
    variable: Variable,
    block: Block,
    value: Value,
}

/// Records assignments and reads, in program order within each block, and then rewrites them to SSA.
#[derive(Default)]
pub struct Variables {
    variables: Vec<VariableData>,
    /// What each block leaves in each variable. Of several for one block, the last counts.
    writes: Vec<Mention>,
    /// Placeholders for what a variable held when the block was entered or taken up again.
    reads: Vec<(Mention, u32)>,
}

impl Variables {
    /// Makes room for `count` more assignments and as many reads.
    pub(super) fn reserve(&mut self, count: usize) {
        self.writes.reserve(count);
        self.reads.reserve(count);
    }

    /// Adds a variable.
    #[inline]
    pub fn declare(&mut self, ty: Type, name: Option<TextId>) -> Variable {
        self.variables.push(VariableData { ty, name, latest: Latest::None });
        Variable::new(self.variables.len() - 1)
    }

    /// Records an assignment in `block`.
    #[inline]
    pub fn set(&mut self, body: &mut Body, block: Block, variable: Variable, value: Value) {
        let data = &mut self.variables[variable.index()];
        if let Some(name) = data.name {
            body.names.push((value, name));
        }
        data.latest = Latest::Write(self.writes.len() as u32);
        self.writes.push(Mention { variable, block, value });
    }

    /// The variable's value at this point of `block`; `None` stands for dead code.
    #[inline]
    pub fn get(&mut self, body: &mut Body, block: Option<Block>, variable: Variable) -> Value {
        let data = &mut self.variables[variable.index()];
        let latest = match data.latest {
            Latest::None => None,
            Latest::Write(index) => Some(self.writes[index as usize]),
            Latest::Read(index) => Some(self.reads[index as usize].0),
        };
        if let Some(latest) = latest.filter(|latest| Some(latest.block) == block) {
            return latest.value;
        }
        let value = body.add(Op::Param, Imm::None, &[], data.ty, Position::NONE);
        if let Some(block) = block {
            data.latest = Latest::Read(self.reads.len() as u32);
            self.reads.push((Mention { variable, block, value }, self.writes.len() as u32));
        }
        value
    }

    /// Adds the block parameters and edge arguments that the reads need.
    pub fn resolve(self, body: &mut Body, cfg: &Cfg) {
        self.resolve_within(body, cfg, usize::MAX);
    }

    /// Gives up, and says so with `false`, once there are more than `max_arguments` edge arguments.
    pub(super) fn resolve_within(mut self, body: &mut Body, cfg: &Cfg, max_arguments: usize) -> bool {
        self.reads.retain(|(read, _)| cfg.is_reachable(read.block));
        if self.reads.is_empty() {
            return true;
        }
        let dominators = Dominators::new(cfg);
        let count = self.variables.len();
        let writes = self.writes.iter().zip(0..).filter(|(write, _)| cfg.is_reachable(write.block));
        let writes = Groups::new(count, writes.map(|(write, order)| (write.variable.index(), order)));
        let reads = Groups::new(count, self.reads.iter().zip(0..).map(|((read, _), at)| (read.variable.index(), at)));
        let mut resolver = Resolver::new(cfg, &dominators);
        for (index, data) in self.variables.iter().enumerate().filter(|&(index, _)| !reads.get(index).is_empty()) {
            let write = |order: u32| (order, self.writes[order as usize]);
            let own_reads = reads.get(index).iter().map(|&read| self.reads[read as usize]);
            resolver.place(writes.get(index).iter().copied().map(write), own_reads.clone());
            for (read, order) in own_reads {
                let value = resolver.read(body, data, read.block, order);
                body.replace(read.value, Op::Alias, Imm::None, &[value]);
            }
            resolver.fill_arguments(body, data);
            if resolver.arguments > max_arguments {
                return false;
            }
        }
        body.resolve_aliases();
        true
    }
}

/// A block in which the current variable changes.
struct Definition {
    block: Block,
    /// Whether different values may meet on entry, and the parameter once a read has asked for it.
    merges: bool,
    param: Option<Value>,
    /// Its assignments, as a range of `Resolver::assigned`.
    assigned: std::ops::Range<usize>,
    /// The nearest definition that strictly dominates it.
    parent: Option<usize>,
}

struct Resolver<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    frontiers: Frontiers<'a>,
    /// Assignments as (preorder number of the block, order, value); a merge is order 0 with no value.
    assigned: Vec<(u32, u32, Block, Option<Value>)>,
    definitions: Vec<Definition>,
    /// From this preorder number on, the nearest dominating definition is this one.
    spans: Vec<(u32, Option<usize>)>,
    unfilled: Vec<Block>,
    /// The edge arguments so far, of all variables.
    arguments: usize,
}

impl<'a> Resolver<'a> {
    fn new(cfg: &'a Cfg, dominators: &'a Dominators) -> Self {
        Resolver {
            cfg,
            dominators,
            frontiers: Frontiers::new(cfg, dominators),
            assigned: Vec::new(),
            definitions: Vec::new(),
            spans: Vec::new(),
            unfilled: Vec::new(),
            arguments: 0,
        }
    }

    /// Starts on a variable: finds its definitions, and which of them reaches which blocks.
    fn place(
        &mut self,
        writes: impl Iterator<Item = (u32, Mention)> + Clone,
        mut reads: impl Iterator<Item = (Mention, u32)>,
    ) {
        let dominators = self.dominators;
        let number = |block: Block| dominators.span(block).start;
        // If one assignment comes before every read, what happens outside the blocks that it dominates cannot matter.
        let first = writes.clone().min_by_key(|&(order, write)| (number(write.block), order));
        let first = first.filter(|&(order, Mention { block, .. })| {
            reads.all(|(read, after)| dominators.dominates(block, read.block) && (read.block != block || order < after))
        });
        let root = first.map_or(Block::ENTRY, |(_, write)| write.block);
        let merges = self.frontiers.iterated(writes.clone().map(|(_, write)| write.block), root);
        self.assigned.clear();
        self.assigned.extend(merges.iter().map(|&merge| (number(merge), 0, merge, None)));
        self.assigned.extend(writes.map(|(order, w)| (number(w.block), order + 1, w.block, Some(w.value))));
        self.assigned.sort_unstable_by_key(|&(preorder, order, ..)| (preorder, order));

        self.definitions.clear();
        self.spans.clear();
        let mut open: Option<usize> = None;
        let mut start = 0;
        for run in self.assigned.chunk_by(|a, b| a.0 == b.0) {
            let (preorder, _, block, first) = run[0];
            close_until(preorder, &mut open, &self.definitions, &mut self.spans, dominators);
            let assigned = start + usize::from(first.is_none())..start + run.len();
            start += run.len();
            self.definitions.push(Definition { block, merges: first.is_none(), param: None, assigned, parent: open });
            open = Some(self.definitions.len() - 1);
            self.spans.push((preorder, open));
        }
        close_until(u32::MAX, &mut open, &self.definitions, &mut self.spans, dominators);
    }

    /// The value in `block` after the assignments up to number `order`.
    fn read(&mut self, body: &mut Body, variable: &VariableData, block: Block, order: u32) -> Value {
        let preorder = self.dominators.span(block).start;
        let span = self.spans.partition_point(|&(start, _)| start <= preorder);
        let mut nearest = span.checked_sub(1).and_then(|span| self.spans[span].1);
        while let Some(index) = nearest {
            let definition = &mut self.definitions[index];
            let limit = if definition.block == block { order } else { u32::MAX };
            let assigned = &self.assigned[definition.assigned.clone()];
            if let Some(&(.., Some(value))) = assigned[..assigned.partition_point(|entry| entry.1 <= limit)].last() {
                return value;
            }
            if definition.merges {
                return *definition.param.get_or_insert_with(|| {
                    self.unfilled.push(definition.block);
                    let param = body.add_param(definition.block, variable.ty);
                    body.names.extend(variable.name.map(|name| (param, name)));
                    param
                });
            }
            nearest = definition.parent;
        }
        body.zero(variable.ty)
    }

    /// Gives each edge into a block that got a parameter its argument, which may ask for more parameters.
    fn fill_arguments(&mut self, body: &mut Body, variable: &VariableData) {
        while let Some(block) = self.unfilled.pop() {
            self.arguments += self.cfg.predecessors(block).len();
            for &from in self.cfg.predecessors(block) {
                let value = self.read(body, variable, from.block, u32::MAX);
                body.edge_mut(from).args.push(value);
            }
        }
    }
}

/// Ends the open definitions whose dominator subtrees lie before `preorder`.
fn close_until(
    preorder: u32,
    open: &mut Option<usize>,
    definitions: &[Definition],
    spans: &mut Vec<(u32, Option<usize>)>,
    dominators: &Dominators,
) {
    while let Some(definition) = open.map(|index| &definitions[index]) {
        let end = dominators.span(definition.block).end;
        if end > preorder {
            break;
        }
        *open = definition.parent;
        spans.push((end, *open));
    }
}
