//! Gives an overflow check a single comparison where its operands allow: a square, or a signed step of known direction.

use crate::prove::{Interval, Range, remove_check, transfer};
use crate::util::{Cursor, int_type, operands};
use reed_mir::arith::{self, Binary, Compare};
use reed_mir::*;

/// How many instructions are looked through for the sign of a value.
const MAX_DEPTH: u32 = 3;

pub(crate) fn run(module: &mut Module, _: &Context) {
    module.update_bodies(|_, _, body| {
        // A sign may rest on a check that is about to be rewritten, so all are found first.
        let found: Vec<(Value, Shortcut)> =
            body.placed().filter_map(|inst| Some((inst, shortcut(body, inst)?))).collect();
        if found.is_empty() {
            return;
        }
        let mut found = found.into_iter().peekable();
        Cursor::new(body).rewrite_all(|c, inst| {
            if let Some((_, shortcut)) = found.next_if(|&(check, _)| check == inst) {
                take(c, inst, shortcut);
            }
            true
        });
    });
}

#[derive(Clone, Copy)]
enum Shortcut {
    Square,
    /// A sum or difference overflows just if it is not on this side of this operand.
    Moves(Compare, Value),
}

fn shortcut(body: &Body, check: Value) -> Option<Shortcut> {
    let (op, ty) = (Binary::of_check(body.op(check))?, int_type(body, check));
    let [a, b] = operands(body, check);
    // These have a single comparison already.
    if ty.bits() < 32 || body.op(a) == Op::Const || body.op(b) == Op::Const {
        return None;
    }
    let is_natural = |value| ty.is_signed() && evident_range(body, value, MAX_DEPTH).is_natural();
    match op {
        Binary::Mul => (a == b).then_some(Shortcut::Square),
        Binary::Sub => is_natural(b).then_some(Shortcut::Moves(Compare::Le, a)),
        _ if is_natural(b) => Some(Shortcut::Moves(Compare::Ge, a)),
        _ => is_natural(a).then_some(Shortcut::Moves(Compare::Ge, b)),
    }
}

fn evident_range(body: &Body, value: Value, depth: u32) -> Range {
    let (op, ty, args) = (body.op(value), body.ty(value), body.args(value));
    match op {
        Op::MulSafe | Op::MulExact if args[0] == args[1] => {
            Range::wrapping(ty, Interval::new(0, int_type(body, value).max_value()))
        }
        _ if depth == 0 || args.is_empty() || !matches!(ty, Type::I32 | Type::I64) => Range::of(body, value),
        _ => transfer(op, body.imm(value), ty, |index| evident_range(body, args[index], depth - 1)),
    }
}

fn take(c: &mut Cursor, check: Value, shortcut: Shortcut) {
    let (ty, [a, b]) = (int_type(c.body, check), operands(c.body, check));
    let op = Binary::of_check(c.body.op(check)).expect("only these have shortcuts");
    let passes = match shortcut {
        Shortcut::Square => {
            let root = ty.max_value().isqrt();
            arith::in_range(c, ty, a, if ty.is_signed() { -root } else { 0 }, root)
        }
        Shortcut::Moves(how, from) => {
            let result = c.op(op.op(ty), &[a, b]);
            c.op(how.op(ty), &[result, from])
        }
    };
    c.emit(Op::Check, Imm::Panic(Panic::Kind(PanicKind::IntegerOverflow)), &[passes]);
    remove_check(c.body, check);
}
