//! Runs the first or the last round of a loop apart where the loop asks whether it is in that round, as a stencil
//! does at its edges. The other rounds then know the answer.

use super::peel::peel;
use super::{Copies, Counted, Form, Nest, Shape};
use crate::util::{Cursor, operands};
use reed_mir::arith::Compare;
use reed_mir::*;

/// The largest loop that is copied, in instructions.
const MAX_SIZE: usize = 160;

/// Puts the first round before the loop.
pub(super) fn split_first(body: &mut Body, nest: &Nest, copies: &mut Copies, shape: &Shape) -> Option<()> {
    let Counted { counter, ty, .. } = ascending(body, nest, shape)?;
    let answers = answers(body, shape, ty, &[[(counter.first, 0), (counter.param, 0)]])?;
    peel(body, copies, shape, 1);
    settle(body, &answers);
    Some(())
}

/// Stops the loop one round early, and puts that round after it.
pub(super) fn split_last(body: &mut Body, nest: &Nest, copies: &mut Copies, shape: &Shape) -> Option<()> {
    let Counted { counter, ty, bound, .. } = ascending(body, nest, shape)?;
    // The header runs twice for the last round.
    let is_repeatable = |&inst: &Value| !body.op(inst).effects().writes() && !body.op(inst).effects().allocates();
    Some(()).filter(|()| body.blocks[shape.header].insts.iter().all(is_repeatable))?;
    let answers = answers(body, shape, ty, &[[(counter.param, 1), (bound, 0)], [(counter.param, 0), (bound, -1)]])?;
    let stays = usize::from(!nest.loops.contains(shape.id, body.blocks[shape.header].edges[0].target));

    let [last, beyond] = [(); 2].map(|()| copies.duplicate(body, &shape.blocks));
    let back = body.blocks[last.block(shape.latch)].edges.iter_mut();
    back.filter(|edge| edge.target == last.block(shape.header)).for_each(|e| e.target = beyond.block(shape.header));
    settle(body, &[(body.terminator(beyond.block(shape.header)), stays == 1)]);
    settle(body, &answers);

    let (entry, header) = (shape.entry(body).clone(), body.blocks[shape.header].clone());
    let (c, before) = (&mut Cursor::new(body), shape.preheader);
    c.position = c.body.position(c.body.terminator(shape.header));
    let (preheader, runs) = (c.body.add_block(), c.op(Compare::Lt.op(ty), &[counter.first, bound]));
    c.body.blocks[before].insts.pop();
    c.terminate(before, Op::Branch, &[runs], [preheader.into(), Edge::new(last.block(shape.header), &entry.args)]);
    let one = c.int(ty, 1);
    let earlier = c.emit(Op::SubExact, Imm::Int(ty), &[bound, one]);
    c.jump(preheader, shape.header, &entry.args);
    let goes_on = c.op(Compare::Lt.op(ty), &[counter.param, earlier]);
    c.body.blocks[shape.header].insts.pop();
    let edges = [header.edges[stays].clone(), Edge::new(last.block(shape.header), &header.params)];
    c.terminate(shape.header, Op::Branch, &[goes_on], edges);
    Some(())
}

/// A loop whose header lets a 32-bit counter go up by one while it is below a bound, so that it never wraps.
fn ascending(body: &Body, nest: &Nest, shape: &Shape) -> Option<Counted> {
    let counted = Counted::find(body, nest, shape).filter(|_| shape.size(body) <= MAX_SIZE)?;
    let is_plain = counted.test == shape.header && counted.how == Compare::Lt && counted.offset == 0;
    (is_plain && counted.ty.repr() == Type::I32 && counted.counter.stride(body) == Some(1)).then_some(counted)
}

/// A value plus a constant.
type Sum = (Value, i32);

/// The branches and selects that test one of `pairs`, each with its answer in the rounds that stay. In those, the
/// first of a pair is less than the second in `ty`; in the round that is split off, they are equal.
fn answers(body: &mut Body, shape: &Shape, ty: IntType, pairs: &[[Sum; 2]]) -> Option<Vec<(Value, bool)>> {
    let after_test = shape.blocks[1..].iter().flat_map(|&block| &body.blocks[block].insts);
    let choices: Vec<Value> =
        after_test.copied().filter(|&at| matches!(body.op(at), Op::Branch | Op::Select)).collect();
    let answer = |choice: Value| {
        let (condition, zero) = (*body.args(choice).last()?, body.zero(Type::I32));
        let (how, [a, b]) = match Compare::of(body.op(condition)) {
            Some((how, own)) if own == ty => (how, operands(body, condition)),
            Some((how @ (Compare::Eq | Compare::Ne), own)) if own.repr() == Type::I32 => {
                (how, operands(body, condition))
            }
            _ if body.op(condition) == Op::I32Eqz => (Compare::Eq, [body.args(condition)[0], zero]),
            _ => (Compare::Ne, [condition, zero]),
        };
        let mut is = |value, (base, offset)| Form::of(body, value).distance_from(&Form::of(body, base)) == Some(offset);
        let how = pairs.iter().find_map(|&[less, more]| match () {
            () if is(a, less) && is(b, more) => Some(how),
            () => (is(b, less) && is(a, more)).then(|| how.swapped()),
        })?;
        (how.holds(0, 1) != how.holds(1, 1)).then_some((choice, how.holds(0, 1)))
    };
    Some(choices.into_iter().filter_map(answer).collect::<Vec<_>>()).filter(|answers| !answers.is_empty())
}

fn settle(body: &mut Body, answers: &[(Value, bool)]) {
    for &(choice, answer) in answers {
        let condition = body.args(choice).len() - 1;
        body.args_mut(choice)[condition] = body.constant(Const::I32(answer.into()));
    }
}
