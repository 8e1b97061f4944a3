//! Which values are needed, and how often.

use crate::refill;
use reed_mir::*;

#[derive(Clone, Copy, Debug)]
struct Entry {
    uses: u32,
    block: Block,
    /// Its place among the block's instructions, or among its parameters.
    index: u32,
}

/// The place and the number of uses of each value. Uses by unneeded values, such as a dead cycle, do not count.
#[derive(Debug, Default)]
pub struct Usage {
    entries: Vec<Entry>,
    work: Vec<Value>,
    constants: Vec<Value>,
}

impl Usage {
    /// Analyses the reachable part of `body`, reusing the buffers.
    pub fn compute(&mut self, body: &Body, cfg: &Cfg) {
        refill(&mut self.entries, body.value_count(), Entry { uses: 0, block: Block::ENTRY, index: u32::MAX });
        self.constants.clear();
        for &block in cfg.order() {
            let BlockData { params, insts, .. } = &body.blocks[block];
            for (index, &param) in (0..).zip(params) {
                self.entries[param.index()] = Entry { uses: 0, block, index };
            }
            for (index, &inst) in (0..).zip(insts) {
                self.entries[inst.index()] = Entry { uses: 0, block, index };
                if must_run(body.op(inst)) {
                    self.work.push(inst);
                }
            }
        }
        while let Some(value) = self.work.pop() {
            if body.op(value) != Op::Param {
                body.args(value).iter().for_each(|&arg| self.count(body, arg));
                continue;
            }
            let Entry { block, index, .. } = self.entries[value.index()];
            for from in cfg.predecessors(block) {
                if let Some(&arg) = body.blocks[from.block].edges[from.edge as usize].args.get(index as usize) {
                    self.count(body, arg);
                }
            }
        }
    }

    #[inline]
    fn count(&mut self, body: &Body, value: Value) {
        let entry = &mut self.entries[value.index()];
        entry.uses += 1;
        if entry.uses > 1 {
            return;
        }
        if entry.index == u32::MAX {
            self.constants.push(value);
        } else if !must_run(body.op(value)) {
            self.work.push(value);
        }
    }

    /// The number of operands and edge arguments that are `value`.
    #[inline]
    pub fn uses(&self, value: Value) -> u32 {
        self.entries[value.index()].uses
    }

    /// The constants that are used.
    pub(crate) fn constants(&self) -> &[Value] {
        &self.constants
    }

    /// Whether an instruction has to be emitted.
    #[inline]
    pub fn is_needed(&self, body: &Body, inst: Value) -> bool {
        self.uses(inst) > 0 || must_run(body.op(inst))
    }

    /// The block that defines `value` and its place there; `None` for a constant.
    #[inline]
    pub fn place(&self, value: Value) -> Option<(Block, usize)> {
        let Entry { block, index, .. } = self.entries[value.index()];
        (index != u32::MAX).then_some((block, index as usize))
    }
}

/// Dropping a trap is the optimiser's decision, never a backend's.
#[inline]
fn must_run(op: Op) -> bool {
    let effects = op.effects();
    effects.is_observable() || effects.traps()
}
