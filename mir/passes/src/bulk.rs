//! Turns a short copy or fill into loads and stores, since engines make a call of the bulk ops.

use crate::util::{Cursor, operands};
use reed_mir::*;

/// The most bytes that are written out, for speed and for size.
const LIMITS: [u32; 2] = [128, 8];

pub(crate) fn run(module: &mut Module, context: &Context) {
    module.update_bodies(|_, _, body| {
        let is_bulk = |op: Op| matches!(op, Op::MemoryCopy | Op::MemoryFill);
        Cursor::new(body).rewrite_all(|c, inst| !is_bulk(c.body.op(inst)) || expand(context, c, inst).is_none());
    });
}

fn expand(context: &Context, c: &mut Cursor, inst: Value) -> Option<()> {
    let [to, source, count] = operands(c.body, inst);
    let Const::I32(count) = c.known(count)? else { return None };
    let count =
        Some(count as u32).filter(|&count| count > 0 && count <= LIMITS[usize::from(context.goal != Goal::Speed)])?;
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
