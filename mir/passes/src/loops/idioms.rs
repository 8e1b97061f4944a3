//! Replaces a loop that only fills or copies with one bulk op, where it has enough rounds to pay for the call.

use super::strip::Simple;
use crate::util::{Cursor, accessed_object, is_plain_access, object_size};
use reed_mir::arith;
use reed_mir::*;

/// The fewest rounds for which a bulk op is used.
const MIN_ROUNDS: u32 = 32;
/// More rounds than this could make a count of bytes wrap.
const MAX_ROUNDS: i128 = 1 << 28;

pub(super) fn replace(module: &Module, context: &Context, body: &mut Body, simple: &Simple) -> Option<()> {
    let is_pure = |op: Op| op.effects().is_pure() || arith::Binary::of_exact(op).is_some();
    let effects: Vec<Value> = simple.work.iter().copied().filter(|&inst| !is_pure(body.op(inst))).collect();
    let is_plain = simple.params.len() == 1 && simple.stride == 1 && simple.exits.is_empty();
    let (&store, loads) = effects.split_last().filter(|_| is_plain)?;
    let (&value, place) = body.args(store).split_last().filter(|_| simple.counted.ty.bits() == 32)?;
    let place = Values::from_slice(place);
    let source = match *loads {
        [] if simple.is_invariant(value) => None,
        [load] if load == value => Some(load),
        _ => return None,
    };
    let c = &mut Cursor::new(body);
    c.position = c.body.position(store);
    let mut entry = simple.entry(c, 1, MIN_ROUNDS);
    let mut tests = vec![entry.condition, arith::with_constant(c, Op::I32LtU, IntType::U32, entry.span, MAX_ROUNDS)];
    let mut mapping = simple.bind(&simple.first);
    let mut start = |c: &mut Cursor, moving: Value, stride: u32| {
        (simple.stride_of(c.body, moving)? == stride as i32).then(|| simple.compute(c, &mut mapping, moving))
    };
    // A copy in rising order matches a bulk one unless it writes ahead of what it has yet to read.
    let is_not_ahead = |c: &mut Cursor, to: Value, from: Value, count: Value| {
        let ahead = c.op(Op::I32Sub, &[to, from]);
        c.op(Op::I32GeU, &[ahead, count])
    };
    let (op, imm, args): (Op, Imm, Values) = match (c.body.op(store), c.body.imm(store)) {
        (Op::ArraySet, Imm::Def(ty)) => {
            let mut span_of = |c: &mut Cursor, place: &[Value]| {
                let (array, at) = (place[0], start(c, place[1], 1)?);
                Some(()).filter(|()| simple.is_invariant(array) && matches!(c.body.ty(array), Type::Ref(_)))?;
                // A bulk op that is out of bounds writes nothing, where the loop would write some.
                let length = c.op(Op::ArrayLen, &[array]);
                let room = c.op(Op::I32Sub, &[length, at]);
                tests.extend([c.op(Op::I32LeU, &[at, length]), c.op(Op::I32LeU, &[entry.span, room])]);
                Some([array, at])
            };
            let [array, at] = span_of(c, &place)?;
            match source {
                None => (Op::ArrayFill, Imm::Def(ty), [array, at, value, entry.span].into()),
                Some(load) => {
                    let is_get = matches!(c.body.op(load), Op::ArrayGet | Op::ArrayGetS | Op::ArrayGetU);
                    let read = Values::from_slice(c.body.args(load));
                    let [from, from_at] = (is_get && c.body.imm(load) == Imm::Def(ty)).then(|| span_of(c, &read))??;
                    let same = c.op(Op::RefEq, &[array, from]);
                    let either = [c.op(Op::I32Eqz, &[same]), is_not_ahead(c, at, from_at, entry.span)];
                    tests.push(c.op(Op::I32Or, &either));
                    (Op::ArrayCopy, Imm::DefPair(ty, ty), [array, at, from, from_at, entry.span][..].into())
                }
            }
        }
        (op, Imm::Access(access)) if is_plain_access(op) && context.features.has(Feature::BulkMemory) => {
            let size = op.access_size().filter(|_| !module.memories[access.memory].limits.is_64)?;
            let room = accessed_object(module, c.body, store).and_then(|object| object_size(module, c.body, object));
            if room.is_some_and(|room| room < size * MIN_ROUNDS) {
                return None;
            }
            let mut address = |c: &mut Cursor, base: Value, access: Access| {
                let base = start(c, base, size)?;
                Some(arith::offset(c, IntType::U32, base, access.offset.into()))
            };
            let to = address(c, place[0], access)?;
            let bytes = arith::with_constant(c, Op::I32Mul, IntType::U32, entry.span, size.into());
            match source.map(|load| (load, c.body.op(load), c.body.imm(load))) {
                None => {
                    let is_zero = c.body.as_const(value) == Const::zero(c.body.ty(value));
                    let byte = if size == 1 && op == Op::I32Store8 {
                        value
                    } else {
                        is_zero.then(|| c.int(IntType::I32, 0))?
                    };
                    (Op::MemoryFill, Imm::Memory(access.memory), [to, byte, bytes][..].into())
                }
                Some((load, read, Imm::Access(from)))
                    if is_plain_access(read) && read.access_size() == Some(size) && from.memory == access.memory =>
                {
                    let from = address(c, c.body.args(load)[0], from)?;
                    tests.push(is_not_ahead(c, to, from, bytes));
                    (Op::MemoryCopy, Imm::MemoryPair(access.memory, access.memory), [to, from, bytes][..].into())
                }
                _ => return None,
            }
        }
        _ => return None,
    };
    entry.condition = tests.into_iter().reduce(|a, b| c.op(Op::I32And, &[a, b]))?;
    let (block, end) = (c.body.add_block(), simple.end(c, &entry));
    simple.divert(c, &entry, block.into());
    c.emit(op, imm, &args);
    c.jump(block, simple.shape.header, &[end]);
    Some(())
}
