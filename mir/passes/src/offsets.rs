//! Moves the constant part of an address into the offset of its load or store.
//!
//! An offset is added without wrapping, so the address that is left must be known not to have wrapped.

use crate::loops::Form;
use crate::util::{Cursor, operands};
use reed_mir::*;

/// How far back an access looks for a neighbour, and how far from it it may lie.
const MAX_NEIGHBOURS: usize = 24;
const MAX_DISTANCE: u32 = 1 << 16;

/// An access that has run, and so had a valid address.
#[derive(Clone)]
struct Neighbour {
    address: Form,
    base: Value,
    access: Access,
}

pub(crate) fn run(module: &mut Module, context: &Context) {
    if module.traps == Traps::Exact {
        return;
    }
    module.update_bodies(|module, _, body| {
        if !body.ops().any(|op| op.access_size().is_some()) {
            return;
        }
        let cfg = Cfg::new(body);
        let mut at_end: Vec<Vec<Neighbour>> = vec![Vec::new(); body.blocks.len()];
        let mut cursor = Cursor::new(body);
        for &block in cfg.order() {
            let mut seen = match *cfg.predecessors(block) {
                [only] if !cursor.body.has_handlers(only.block) => at_end[only.block.index()].clone(),
                _ => Vec::new(),
            };
            cursor.rewrite(block, |c, inst| {
                move_offset(module, context.goal, c, inst, &mut seen);
                true
            });
            at_end[block.index()] = seen;
        }
    });
}

fn move_offset(module: &Module, goal: Goal, c: &mut Cursor, inst: Value, seen: &mut Vec<Neighbour>) -> Option<()> {
    let Imm::Access(access) = c.body.imm(inst) else { return None };
    let mut args = Values::from_slice(c.body.args(inst));
    if module.memories[access.memory].limits.is_64 || c.body.op(args[0]).effects().floats() {
        return None;
    }
    let address = Form::of_access(c.body, args[0], access);
    // What lies a little past a valid address is in the same stretch of memory, which does not wrap.
    let near = seen.iter().rev().filter(|other| other.access.memory == access.memory).filter_map(|other| {
        let distance = address.distance_from(&other.address).filter(|by| by.unsigned_abs() < MAX_DISTANCE)?;
        Some((other.base, other.access.offset as i64 + i64::from(distance)))
    });
    let shared = near.clone().find(|&(_, offset)| offset >= 0);
    let is_scaled = goal == Goal::Speed && address.terms.iter().any(|&(_, factor)| factor != 1);
    let (base, offset) = match (shared, near.clone().next()) {
        (Some((base, offset)), _) => (base, offset as u64),
        // No offset is negative, but one sum is less than a sum and a product.
        (None, Some((base, below))) if is_scaled => (arith::offset(c, IntType::U32, base, below.into()), 0),
        _ => split(c.body, args[0], access.offset),
    };
    let access = (offset <= u32::MAX.into()).then_some(Access { offset, ..access })?;
    args[0] = base;
    c.body.replace(inst, c.body.op(inst), Imm::Access(access), &args);
    if shared.is_none() {
        seen.drain(..seen.len().saturating_sub(MAX_NEIGHBOURS - 1));
        seen.push(Neighbour { address, base, access });
    }
    Some(())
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
