//! Turns a short copy or fill into loads and stores, since engines make a call of the bulk ops.
//! Stores that clear a local piece by piece count as a fill.

use crate::util::{Cursor, is_plain_access, operands};
use reed_mir::*;
use std::ops::Range;

/// The most bytes that are written out, for speed and for size.
const LIMITS: [u32; 2] = [128, 8];

pub(crate) fn run(module: &mut Module, context: &Context) {
    module.update_bodies(|_, _, body| {
        if !body.slots.is_empty() {
            body.blocks.keys().for_each(|block| join_clears(body, block, most_bytes(context)));
        }
        let is_bulk = |op: Op| matches!(op, Op::MemoryCopy | Op::MemoryFill);
        Cursor::new(body).rewrite_all(|c, inst| !is_bulk(c.body.op(inst)) || expand(context, c, inst).is_none());
    });
}

fn most_bytes(context: &Context) -> u32 {
    LIMITS[usize::from(context.goal != Goal::Speed)]
}

/// The slot, and the bytes of it, to which `inst` stores zeros.
fn cleared(body: &Body, inst: Value) -> Option<(Slot, Range<u32>)> {
    let (op, &[address, value]) = (body.op(inst), body.args(inst)) else { return None };
    let (Imm::Access(Access { memory: MemoryId::MAIN, offset: 0, .. }), Imm::Slot(slot, start)) =
        (body.imm(inst), body.imm(address))
    else {
        return None;
    };
    let is_zero = is_plain_access(op) && body.as_const(value) == Const::zero(body.ty(value));
    is_zero.then_some((slot, start..start.checked_add(op.access_size()?)?))
}

fn join_clears(body: &mut Body, block: Block, most: u32) {
    // The first store of the current run, and what the run has cleared.
    let mut run: Option<(Value, Slot, Range<u32>)> = None;
    Cursor::new(body).rewrite(block, |c, inst| match (&mut run, cleared(c.body, inst)) {
        (Some((first, slot, bytes)), Some((own, more)))
            if (own, more.start) == (*slot, bytes.end) && more.end - bytes.start <= most =>
        {
            bytes.end = more.end;
            let args =
                [c.body.args(*first)[0], c.int(IntType::I32, 0), c.int(IntType::U32, (bytes.end - bytes.start).into())];
            c.body.replace(*first, Op::MemoryFill, Imm::Memory(MemoryId::MAIN), &args);
            false
        }
        (run, own) => {
            *run = own.map(|(slot, bytes)| (inst, slot, bytes));
            true
        }
    });
}

fn expand(context: &Context, c: &mut Cursor, inst: Value) -> Option<()> {
    let [to, source, count] = operands(c.body, inst);
    let Const::I32(count) = c.known(count)? else { return None };
    let count = Some(count as u32).filter(|count| (1..=most_bytes(context)).contains(count))?;
    let widest = if context.features.has(Feature::Simd) { 16 } else { 8 };
    let size = widest.min(1 << count.ilog2());
    // The last piece may overlap the one before. It goes first, so that nothing is written if any is out of bounds.
    let offsets: Vec<u32> = (0..count.div_ceil(size)).rev().map(|piece| (piece * size).min(count - size)).collect();
    let (load, store) = match size {
        1 => (Op::I32Load8U, Op::I32Store8),
        2 => (Op::I32Load16U, Op::I32Store16),
        4 => (Op::I32Load, Op::I32Store),
        8 => (Op::I64Load, Op::I64Store),
        _ => (Op::V128Load, Op::V128Store),
    };
    let access = |memory, offset: u32| Imm::Access(Access { memory, offset: offset.into(), align: 0, lane: 0 });
    let (memory, values): (_, Vec<Value>) = match c.body.imm(inst) {
        Imm::MemoryPair(memory, from) => {
            (memory, offsets.iter().map(|&offset| c.emit(load, access(from, offset), &[source])).collect())
        }
        Imm::Memory(memory) => {
            let byte = c.body.as_int(source)? as u8;
            let pattern = match size {
                16 => Const::V128([byte; 16]),
                8 => Const::I64(i64::from_le_bytes([byte; 8])),
                _ => Const::I32(i32::from_le_bytes([byte; 4])),
            };
            (memory, vec![c.constant(pattern); offsets.len()])
        }
        _ => return None,
    };
    offsets.into_iter().zip(values).for_each(|(offset, value)| _ = c.emit(store, access(memory, offset), &[to, value]));
    Some(())
}
