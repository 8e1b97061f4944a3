//! Gives an address that a loop computes with a product, as in a walk down a column, a counter of its own.

use super::Nest;
use super::strip::Simple;
use crate::dead;
use crate::prove::wrapping_op;
use crate::util::{Cursor, operands};
use reed_mir::arith::Binary;
use reed_mir::*;

/// Each new counter takes a register.
const MAX_COUNTERS: usize = 4;
const MAX_DEPTH: u32 = 6;

pub(crate) fn run(module: &mut Module, _: &Context) {
    module.update_bodies(|module, _, body| {
        let Some(nest) = Nest::prepared(body) else { return };
        let mut changed = false;
        for shape in nest.innermost(body) {
            let simple = Simple::find(body, &nest, shape).filter(|simple| simple.exits.is_empty());
            changed |= simple.is_some_and(|simple| reduce(body, &simple));
        }
        if changed {
            dead::sweep(module, body);
        }
    });
}

fn reduce(body: &mut Body, simple: &Simple) -> bool {
    let accesses: Vec<Value> =
        simple.work.iter().copied().filter(|&inst| body.op(inst).access_size().is_some()).collect();
    let mut addresses: Vec<Value> = Vec::new();
    for address in accesses.iter().map(|&access| body.args(access)[0]).filter(|&address| body.ty(address) == Type::I32)
    {
        if !addresses.contains(&address) && has_product(body, simple, address, MAX_DEPTH) == Some(true) {
            addresses.push(address);
        }
    }
    if addresses.is_empty() || addresses.len() > MAX_COUNTERS {
        return false;
    }
    let (shape, c) = (&simple.shape, &mut Cursor::new(body));
    let second = simple.advanced(c, &simple.first, 1);
    let mut rounds = [simple.bind(&simple.first), simple.bind(&second)];
    for address in addresses {
        let [first, second] = rounds.each_mut().map(|round| simple.compute(c, round, address));
        let step = c.op(Op::I32Sub, &[second, first]);
        c.append_to(shape.preheader);
        let counter = c.body.add_param(shape.header, Type::I32);
        let next = c.op(Op::I32Add, &[counter, step]);
        c.append_to(shape.latch);
        c.body.blocks[shape.preheader].edges[0].args.push(first);
        c.body.blocks[shape.latch].edges[0].args.push(next);
        for &access in &accesses {
            c.body.args_mut(access).iter_mut().take(1).filter(|arg| **arg == address).for_each(|arg| *arg = counter);
        }
    }
    true
}

/// If each round adds the same to `value`: whether that amount is known only at run time, through a product.
fn has_product(body: &Body, simple: &Simple, value: Value, depth: u32) -> Option<bool> {
    if simple.is_invariant(value) || simple.counter(value).is_some() {
        return Some(false);
    }
    let op = body.op(value);
    let op = Binary::of_exact(op).or(wrapping_op(op)).or((op == Op::I32Shl).then_some(Binary::Mul))?;
    let ([a, b], depth) = (operands(body, value), depth.checked_sub(1)?);
    match op {
        Binary::Mul if simple.is_invariant(b) => Some(has_product(body, simple, a, depth)? || body.as_int(b).is_none()),
        Binary::Mul if simple.is_invariant(a) && body.op(value) != Op::I32Shl => {
            has_product(body, simple, b, depth).map(|_| true)
        }
        Binary::Mul => None,
        _ => Some(has_product(body, simple, a, depth)? | has_product(body, simple, b, depth)?),
    }
}
