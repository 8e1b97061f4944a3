//! Moves the constant part of an address into the offset of its load or store.
//!
//! An offset is added without wrapping, so the address that is left must be known not to have wrapped.

use crate::loops::Form;
use crate::util::operands;
use reed_mir::*;

/// How far back in a block an access looks for a neighbour, and how far past it it may lie.
const MAX_NEIGHBOURS: usize = 24;
const MAX_DISTANCE: i32 = 1 << 16;

pub(crate) fn run(module: &mut Module, _: &Context) {
    if module.traps == Traps::Exact {
        return;
    }
    module.update_bodies(|module, _, body| {
        for block in body.blocks.keys() {
            let mut accessed: Vec<(Form, Value, Access)> = Vec::new();
            for index in 0..body.blocks[block].insts.len() {
                let inst = body.blocks[block].insts[index];
                let Imm::Access(access) = body.imm(inst) else { continue };
                let mut args = Values::from_slice(body.args(inst));
                if module.memories[access.memory].limits.is_64 || body.op(args[0]).effects().floats() {
                    continue;
                }
                let mut form = Form::of(body, args[0]);
                form.constant = form.constant.wrapping_add(access.offset as u32);
                // What lies a little past a valid address is in the same stretch of memory, which does not wrap.
                let neighbour = accessed.iter().rev().take(MAX_NEIGHBOURS).find_map(|(other, base, theirs)| {
                    let distance = form.distance_from(other).filter(|distance| (0..MAX_DISTANCE).contains(distance))?;
                    (theirs.memory == access.memory).then_some((*base, theirs.offset + distance as u64))
                });
                let (base, offset) = neighbour.unwrap_or_else(|| split(body, args[0], access.offset));
                let Some(moved) = (offset <= u32::MAX.into()).then_some(Access { offset, ..access }) else { continue };
                args[0] = base;
                body.replace(inst, body.op(inst), Imm::Access(moved), &args);
                if neighbour.is_none() {
                    accessed.push((form, base, moved));
                }
            }
        }
    });
}

/// Takes the constants out of sums that are known not to wrap.
fn split(body: &Body, mut base: Value, mut offset: u64) -> (Value, u64) {
    while body.op(base) == Op::AddExact && body.imm(base) == Imm::Int(IntType::U32) {
        let [a, b] = operands(body, base);
        let parts =
            [(a, b), (b, a)].into_iter().find_map(|(rest, constant)| Some((rest, body.as_int(constant)? as u32)));
        let Some((rest, constant)) = parts else { break };
        (base, offset) = (rest, offset + u64::from(constant));
    }
    (base, offset)
}
