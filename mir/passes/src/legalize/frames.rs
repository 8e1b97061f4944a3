//! Gives a function its frame on the shadow stack, and turns symbolic addresses into real ones.

use super::checks::Sites;
use super::layout::{Allocator, Limit, MemoryMap, STACK_ALIGN, Stack};
use crate::util::Cursor;
use reed_mir::*;

/// Where a function's slots go.
pub(super) struct Frame {
    offsets: Vec<u32>,
    size: u32,
    /// The `panic_if` for running out of stack, which has no condition yet.
    overflow: Value,
}

impl Frame {
    /// Lays out the slots that the code uses, if there are any.
    pub fn plan(body: &mut Body, sites: &mut Sites) -> Option<Frame> {
        if body.slots.is_empty() {
            return None;
        }
        let mut offsets = vec![None; body.slots.len()];
        let mut allocator = Allocator { next: 0 };
        body.for_each_live(|value| {
            if let Imm::Slot(slot, _) = body.imm(value) {
                let SlotData { size, align, .. } = body.slots[slot];
                offsets[slot.index()].get_or_insert_with(|| allocator.take(size.into(), align.into()));
            }
        });
        body.slots.clear();
        offsets.iter().flatten().next()?;
        let size = u32::try_from(allocator.next.next_multiple_of(STACK_ALIGN)).unwrap_or(u32::MAX);
        let mut cursor = Cursor::new(body);
        cursor.position = cursor.body.declared_at.unwrap_or(Position::NONE);
        let open = cursor.int(IntType::I32, 1);
        let overflow = sites.add(&mut cursor, open, Panic::Kind(PanicKind::StackOverflow), &[]);
        Some(Frame { offsets: offsets.into_iter().map(Option::unwrap_or_default).collect(), size, overflow })
    }

    /// Emits the prologue, and returns the frame's address.
    fn open(&self, c: &mut Cursor, stack: Stack, caller: Value) -> Value {
        let size = c.int(IntType::U32, self.size.into());
        c.body.args_mut(self.overflow)[0] = match stack.limit {
            Limit::Fixed(limit) => {
                arith::with_constant(c, Op::I32LtU, IntType::U32, caller, limit.saturating_add(self.size).into())
            }
            Limit::PerThread(limit) => {
                let limit = c.get_global(limit);
                let room = c.op(Op::I32Sub, &[caller, limit]);
                c.op(Op::I32LtU, &[room, size])
            }
        };
        c.insts.push(self.overflow);
        c.op(Op::I32Sub, &[caller, size])
    }
}

pub(super) fn lower(c: &mut Cursor, frame: Option<&Frame>, map: &MemoryMap) {
    let mut address = None;
    if let Some(stack) = map.stack {
        let landings = handler_landings(c.body);
        if frame.is_some() || !landings.is_empty() {
            address = Some(manage_stack(c, frame, stack, &landings));
        }
    }
    if frame.is_none() && map.tls_base.is_none() {
        return;
    }
    // The base and offset that a slot's or a thread-local's address consists of.
    let split = |c: &mut Cursor, value: Value| match (c.body.imm(value), frame.zip(address), map.tls_base) {
        (Imm::Slot(slot, offset), Some((frame, address)), _) => {
            Some((address, frame.offsets[slot.index()].wrapping_add(offset)))
        }
        (Imm::Static(id, offset), _, Some(base)) => {
            Some((c.get_global(base), map.addresses[id.index()].wrapping_add(offset)))
        }
        _ => None,
    };
    let compute = |c: &mut Cursor, value: Value| match split(c, value) {
        Some((base, offset)) => arith::offset(c, IntType::U32, base, offset.into()),
        None => value,
    };
    for block in c.body.blocks.keys() {
        let mut edges = std::mem::take(&mut c.body.blocks[block].edges);
        let last = c.body.blocks[block].insts.last().copied();
        c.rewrite(block, |c, inst| {
            if let Imm::Access(access) = c.body.imm(inst)
                && let Some((base, offset)) = split(c, c.body.args(inst)[0])
            {
                let mut args = Values::from_slice(c.body.args(inst));
                let folded = u32::try_from(access.offset + u64::from(offset)).ok().filter(|_| offset as i32 >= 0);
                args[0] = if folded.is_some() { base } else { arith::offset(c, IntType::U32, base, offset.into()) };
                let access = Access { offset: folded.map_or(access.offset, u64::from), ..access };
                c.body.replace(inst, c.body.op(inst), Imm::Access(access), &args);
            }
            for index in 0..c.body.args(inst).len() {
                c.body.args_mut(inst)[index] = compute(c, c.body.args(inst)[index]);
            }
            if Some(inst) == last {
                edges.iter_mut().flat_map(|edge| &mut edge.args).for_each(|arg| *arg = compute(c, *arg));
            }
            true
        });
        c.body.blocks[block].edges = edges;
    }
}

/// The blocks that exceptions lead to.
pub(super) fn handler_landings(body: &Body) -> Vec<Block> {
    let edges = body.blocks.values().flat_map(|block| &block.edges);
    edges.filter(|edge| edge.catch.is_some()).map(|edge| edge.target).collect()
}

/// Moves the stack pointer on the way in and out, and puts it back wherever an exception lands, since the frames
/// that the exception passed did not. Returns the frame's address.
fn manage_stack(c: &mut Cursor, frame: Option<&Frame>, stack: Stack, landings: &[Block]) -> Value {
    let caller = c.get_global(stack.pointer);
    let own = frame.map_or(caller, |frame| frame.open(c, stack, caller));
    // Nothing can run below a function that calls nothing, so it leaves the pointer alone.
    let moves = frame.is_some() && c.body.placed().any(|inst| c.body.op(inst).is_call());
    if moves {
        c.set_global(stack.pointer, own);
    }
    c.prepend_to(Block::ENTRY);
    for &landing in landings {
        c.set_global(stack.pointer, if moves { own } else { caller });
        c.prepend_to(landing);
    }
    for block in c.body.blocks.keys().filter(|_| moves) {
        let last = c.body.blocks[block].insts.last().map(|&last| c.body.op(last));
        if last.is_some_and(|op| op == Op::Return || op.is_tail_call()) {
            c.set_global(stack.pointer, caller);
            c.append_to(block);
        }
    }
    own
}
