//! Makes a loop that changes some of the elements it reads store all of them, the others as they were.
//!
//! Its branches then only choose a value, which `select` and SIMD lanes can do.

use super::{Form, Nest, Shape};
use crate::util::{Cursor, is_plain_access};
use reed_mir::*;

/// The largest loop that is likely to end up without branches.
const MAX_SIZE: usize = 40;

pub(crate) fn run(module: &mut Module, _: &Context) {
    // Another thread could see a store that changes nothing, by losing its own.
    let is_shared = module.layout.threads || module.memories.values().any(|memory| memory.shared);
    if module.traps == Traps::Exact || is_shared {
        return;
    }
    module.update_bodies(|_, _, body| {
        let Some(nest) = Nest::prepared(body) else { return };
        nest.innermost(body).for_each(|shape| _ = blend(body, &nest, &shape));
    });
}

fn blend(body: &mut Body, nest: &Nest, shape: &Shape) -> Option<()> {
    if shape.size(body) > MAX_SIZE || shape.latch == shape.header {
        return None;
    }
    // Each store is the last thing on a way to the latch, so a round makes at most one, after all its tests.
    let mut stores: Vec<(Block, Value)> = Vec::new();
    let mut loads: Values = Values::new();
    for &block in shape.blocks.iter().filter(|&&block| block != shape.latch) {
        let (data, always_runs) = (&body.blocks[block], nest.dominators.dominates(block, shape.latch));
        let (_, insts) = data.insts.split_last()?;
        for &inst in insts {
            let (op, effects) = (body.op(inst), body.op(inst).effects());
            let is_last =
                insts.last() == Some(&inst) && matches!(&data.edges[..], [only] if only.target == shape.latch);
            match (is_plain_access(op), effects.writes(), always_runs) {
                (true, true, false) if is_last => stores.push((block, inst)),
                (true, false, true) => loads.push(inst),
                (_, false, true) => {}
                // A branch around anything else would stay.
                _ if effects.is_pure() || op == Op::Narrow || arith::Binary::of_exact(op).is_some() => {}
                _ => return None,
            }
        }
    }
    let &(_, model) = stores.first()?;
    let (op, imm, address, ty) = (body.op(model), body.imm(model), body.args(model)[0], body.ty(body.args(model)[1]));
    let is_there = |inst: Value| {
        (body.imm(inst), body.args(inst)[0], body.op(inst).access_size()) == (imm, address, op.access_size())
    };
    let loaded = loads.into_iter().find(|&load| is_there(load) && body.ty(load) == ty)?;
    let is_one_place = stores.iter().all(|&(_, store)| body.op(store) == op && is_there(store));
    if !is_one_place
        || body.ty(address) != Type::I32
        || Form::of(body, address).stride(body, nest, shape)? != op.access_size()? as i32
    {
        return None;
    }

    for &from in nest.cfg.predecessors(shape.latch) {
        let store = stores.iter().find(|&&(block, _)| block == from.block).map(|&(_, store)| store);
        let value = store.map_or(loaded, |store| body.args(store)[1]);
        body.blocks[from.block].insts.retain(|&inst| Some(inst) != store);
        body.edge_mut(from).args.push(value);
    }
    let value = body.add_param(shape.latch, ty);
    let c = &mut Cursor::new(body);
    c.position = c.body.position(model);
    c.emit(op, imm, &[address, value]);
    c.prepend_to(shape.latch);
    Some(())
}
