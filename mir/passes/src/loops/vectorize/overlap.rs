//! The test that no round of a vector reads or overwrites what another round of it writes.

use super::super::Form;
use super::super::strip::Entry;
use super::{Plan, Stream};
use crate::util::{Cursor, accessed_object};
use reed_mir::arith;
use reed_mir::*;

/// With more pairs to test at run time, a loop is left as it is.
const MAX_TESTS: usize = 12;
/// More rounds than this could make a count of bytes wrap.
const MAX_SPAN: i128 = 1 << 27;

/// `entry`'s condition with the tests added; `None` if two streams are known to overlap.
pub(super) fn guard(module: &Module, c: &mut Cursor, plan: &Plan, lanes: u32, entry: &Entry) -> Option<Value> {
    let simple = plan.simple;
    let mut mapping = simple.bind(&simple.first);
    let mut tests = vec![entry.condition];
    let object = |body: &Body, stream: &Stream| match accessed_object(module, body, stream.inst)? {
        Imm::Static(id, _) => Some(Imm::Static(id, 0)),
        Imm::Slot(slot, _) => Some(Imm::Slot(slot, 0)),
        _ => None,
    };
    let offset = |body: &Body, stream: &Stream| {
        if let Imm::Access(access) = body.imm(stream.inst) { access.offset as i32 } else { 0 }
    };
    for (index, later) in plan.streams.iter().enumerate() {
        for earlier in &plan.streams[..index] {
            let pair = [earlier, later];
            let are_apart = object(c.body, earlier).zip(object(c.body, later)).is_some_and(|(a, b)| a != b);
            if are_apart || !pair.iter().any(|stream| c.body.op(stream.inst).effects().writes()) {
                continue;
            }
            let addresses = pair.map(|stream| c.body.args(stream.inst)[0]);
            let shift = offset(c.body, later).wrapping_sub(offset(c.body, earlier));
            let in_step = earlier.stride == later.stride;
            // In step, order changes only if the later op is ahead by less than a vector.
            let reach = lanes * later.size - 1;
            let [from, to] = addresses.map(|address| Form::of(c.body, address));
            if let Some(distance) = to.distance_from(&from).filter(|_| in_step) {
                Some(()).filter(|()| distance.wrapping_add(shift).wrapping_sub(1) as u32 >= reach)?;
                continue;
            }
            let [from, to] = addresses.map(|address| simple.compute(c, &mut mapping, address));
            let ahead = c.op(Op::I32Sub, &[to, from]);
            if in_step {
                let beyond = arith::offset(c, IntType::I32, ahead, i128::from(shift) - 1);
                tests.push(arith::with_constant(c, Op::I32GeU, IntType::U32, beyond, reach.into()));
                continue;
            }
            let ahead = arith::offset(c, IntType::I32, ahead, shift.into());
            let zero = c.int(IntType::I32, 0);
            let behind = c.op(Op::I32Sub, &[zero, ahead]);
            let mut apart = arith::with_constant(c, Op::I32LtU, IntType::U32, entry.span, MAX_SPAN);
            for (stream, distance) in pair.into_iter().zip([ahead, behind]) {
                let bytes = arith::with_constant(c, Op::I32Mul, IntType::U32, entry.span, stream.stride?.into());
                let bytes = if stream.stride == Some(0) { c.int(IntType::U32, stream.size.into()) } else { bytes };
                let clear = c.op(Op::I32GeU, &[distance, bytes]);
                apart = c.op(Op::I32And, &[apart, clear]);
            }
            tests.push(apart);
        }
    }
    Some(tests).filter(|tests| tests.len() <= MAX_TESTS)?.into_iter().reduce(|a, b| c.op(Op::I32And, &[a, b]))
}
