//! Gets a remainder from the quotient of the same numbers, so that the two take one division.

use crate::util::{Cursor, operands};
use reed_mir::arith::Binary;
use reed_mir::*;
use rustc_hash::FxHashMap;

const TYPES: [IntType; 4] = [IntType::U32, IntType::I32, IntType::U64, IntType::I64];

pub(crate) fn run(module: &mut Module, _: &Context) {
    module.update_bodies(|_, _, body| {
        if body.placed().any(|inst| division(body, inst, Binary::Rem).is_some()) {
            let mut cursor = Cursor::new(body);
            cursor.body.blocks.keys().for_each(|block| share_divisions(&mut cursor, block));
            body.resolve_aliases();
        }
    });
}

/// The type and operands of `inst`, if it is `op`. Engines have no need to divide by a constant.
fn division(body: &Body, inst: Value, op: Binary) -> Option<(IntType, [Value; 2])> {
    let ty = TYPES.into_iter().find(|&ty| op.op(ty) == body.op(inst))?;
    (body.op(body.args(inst)[1]) != Op::Const).then(|| (ty, operands(body, inst)))
}

fn share_divisions(c: &mut Cursor, block: Block) {
    // An unsigned division traps just where its remainder does, so it can be made as early as that. A signed one has
    // one more way to trap.
    let insts = c.body.blocks[block].insts.iter();
    let mut quotients: FxHashMap<_, Option<Value>> = insts
        .filter_map(|&inst| division(c.body, inst, Binary::Div).filter(|(ty, _)| !ty.is_signed()))
        .map(|key| (key, None))
        .collect();
    c.rewrite(block, |c, inst| {
        if let Some(key) = division(c.body, inst, Binary::Div) {
            let first = *quotients.entry(key).or_default().get_or_insert(inst);
            if first != inst {
                c.body.alias(inst, first);
            }
            return first == inst;
        }
        if let Some(key @ (ty, [dividend, divisor])) = division(c.body, inst, Binary::Rem)
            && let Some(quotient) = quotients.get_mut(&key)
        {
            let quotient = *quotient.get_or_insert_with(|| c.op(Binary::Div.op(ty), &[dividend, divisor]));
            let whole = c.op(Binary::Mul.op(ty), &[quotient, divisor]);
            c.body.replace(inst, Binary::Sub.op(ty), Imm::None, &[dividend, whole]);
        }
        true
    });
}
