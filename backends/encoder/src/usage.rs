//! Which values are needed, and how often.

use crate::refill;
use reed_mir::*;

const NOWHERE: u32 = u32::MAX;

/// What is known about one value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) uses: u32,
    /// Those of its uses that are operands in its own block.
    pub(crate) own_uses: u32,
    /// The index of its block; [`NOWHERE`] for a constant.
    block: u32,
    /// 1 for a parameter, and for an instruction its place in the block plus 2.
    pub(crate) rank: u32,
}

impl Entry {
    #[inline]
    pub(crate) fn is_in(self, block: Block) -> bool {
        self.block == block.as_u32()
    }

    #[inline]
    pub(crate) fn is_constant(self) -> bool {
        self.block == NOWHERE
    }
}

/// The block and the number of uses of each value. Uses by instructions that are not needed do not count.
#[derive(Debug, Default)]
pub struct Usage {
    entries: Vec<Entry>,
}

impl Usage {
    /// Analyses the reachable part of `body` in one backward sweep, reusing the buffer.
    pub fn compute(&mut self, body: &Body, cfg: &Cfg) {
        refill(&mut self.entries, body.value_count(), Entry { uses: 0, own_uses: 0, block: NOWHERE, rank: 1 });
        let entries = &mut self.entries[..];
        for &block in cfg.order().iter().rev() {
            let BlockData { params, insts, edges, .. } = &body.blocks[block];
            for edge in edges.iter().filter(|edge| !edge.args.is_empty()) {
                // The uses of a header's parameters are not all known yet.
                let leads_back = cfg.rank(edge.target) <= cfg.rank(block);
                for (arg, param) in edge.args.iter().zip(&body.blocks[edge.target].params) {
                    entries[arg.index()].uses += u32::from(leads_back || entries[param.index()].uses > 0);
                }
            }
            // Before the sweep reaches a definition, `own_uses` counts uses in the block whose complement is `rank`.
            for (place, &inst) in insts.iter().enumerate().rev() {
                if define(&mut entries[inst.index()], block, place as u32 + 2) || must_run(body.op(inst)) {
                    for arg in body.args(inst) {
                        let entry = &mut entries[arg.index()];
                        entry.uses += 1;
                        entry.own_uses = if entry.rank == !block.as_u32() { entry.own_uses + 1 } else { 1 };
                        entry.rank = !block.as_u32();
                    }
                }
            }
            params.iter().for_each(|param| _ = define(&mut entries[param.index()], block, 1));
        }
    }

    #[inline]
    pub(crate) fn entry(&self, value: Value) -> Entry {
        self.entries[value.index()]
    }

    /// The number of operands and edge arguments that are `value`. It may include arguments that a loop ignores.
    #[inline]
    pub fn uses(&self, value: Value) -> u32 {
        self.entry(value).uses
    }

    /// Whether an instruction has to be emitted.
    #[inline]
    pub fn is_needed(&self, body: &Body, inst: Value) -> bool {
        self.uses(inst) > 0 || must_run(body.op(inst))
    }

    /// The block that defines `value`; `None` for a constant.
    #[inline]
    pub fn home(&self, value: Value) -> Option<Block> {
        let entry = self.entry(value);
        (!entry.is_constant()).then(|| Block::from_u32(entry.block))
    }
}

/// Completes the entry of a value whose uses are all counted, and tells whether it has any.
#[inline]
fn define(entry: &mut Entry, block: Block, rank: u32) -> bool {
    let own_uses = if entry.rank == !block.as_u32() { entry.own_uses } else { 0 };
    *entry = Entry { uses: entry.uses, own_uses, block: block.as_u32(), rank };
    entry.uses > 0
}

/// Dropping a trap is the optimiser's decision, never a backend's.
#[inline]
fn must_run(op: Op) -> bool {
    let effects = op.effects();
    effects.is_observable() || effects.traps()
}
