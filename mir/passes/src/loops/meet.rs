//! Gives a fixed bound to a loop whose two counters run toward each other, as in reversing an array.

use super::{Counter, Nest, Shape};
use crate::prove::true_op;
use crate::util::{Cursor, int_type, operands};
use reed_mir::arith::{self, Binary, Compare, Direction};
use reed_mir::*;

/// If the counters take equal steps and cannot wrap, their sum stays the same. One is then below the other just while
/// it is below their mean.
pub(super) fn bound_by_mean(body: &mut Body, nest: &Nest, shape: &Shape) -> Option<()> {
    let branch = Some(body.terminator(shape.header)).filter(|&last| body.op(last) == Op::Branch)?;
    let test = Some(body.args(branch)[0]).filter(|&test| nest.home(test) == Some(shape.header))?;
    let (how, ty) = Compare::of(body.op(test))?;
    let (how, low, high) = match (how, operands(body, test)) {
        (Compare::Lt | Compare::Ge, [low, high]) => (how, low, high),
        (Compare::Gt | Compare::Le, [high, low]) => (how.swapped(), low, high),
        _ => return None,
    };
    let start_and_step = |param: Value| {
        let counter =
            Counter::of(body, nest, shape, param).filter(|counter| true_op(body.op(counter.next)).is_some())?;
        let own = Some(int_type(body, counter.next)).filter(|own| own.is_signed() == ty.is_signed())?;
        let step = own.value_of(body.as_const(counter.step)?)?;
        Some((counter.first, if counter.subtracts { -step } else { step }))
    };
    let ((a, up), (b, down)) = (start_and_step(low)?, start_and_step(high)?);
    if up <= 0 || up != -down {
        return None;
    }
    // The mean, rounded up, without a sum that could overflow.
    let c = &mut Cursor::new(body);
    let [either, differing] = [Binary::Or, Binary::Xor].map(|op| c.op(op.op(ty), &[a, b]));
    let one = c.int(ty, 1);
    let half = arith::shift(c, Direction::Right, false, ty, differing, ty, one);
    let mean = c.op(Binary::Sub.op(ty), &[either, half]);
    c.append_to(shape.preheader);
    body.replace(test, how.op(ty), Imm::None, &[low, mean]);
    Some(())
}
