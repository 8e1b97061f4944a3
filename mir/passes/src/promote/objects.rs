//! Replaces a struct or a short array that is only read and written with a variable for each field.
//!
//! No edge carries such an object, so every use means the one that its `new` made last.

use crate::util::Cursor;
use reed_mir::*;
use rustc_hash::FxHashMap;

const MAX_ELEMENTS: usize = 16;

pub(super) fn promote(module: &Module, body: &mut Body) -> bool {
    let new = body.placed().filter(|&inst| body.op(inst).effects().allocates());
    let mut objects: FxHashMap<Value, Vec<Storage>> =
        new.filter_map(|new| Some((new, shape(module, body, new)?))).collect();
    if objects.is_empty() {
        return false;
    }
    for block in body.blocks.values() {
        for &inst in &block.insts {
            for (position, arg) in body.args(inst).iter().enumerate() {
                let inside =
                    |fields: &Vec<Storage>| position == 0 && field_index(body, inst).is_some_and(|i| i < fields.len());
                if body.op(*arg).effects().allocates() && !objects.get(arg).is_none_or(inside) {
                    objects.remove(arg);
                }
            }
        }
        block.edges.iter().flat_map(|edge| &edge.args).for_each(|arg| _ = objects.remove(arg));
    }
    if objects.is_empty() {
        return false;
    }

    let cfg = Cfg::new(body);
    let mut variables = Variables::default();
    let mut fields: FxHashMap<Value, Vec<(Variable, Storage)>> = FxHashMap::default();
    let mut cursor = Cursor::new(body);
    for &block in cfg.order() {
        cursor.rewrite(block, |c, inst| {
            let (op, args) = (c.body.op(inst), Values::from_slice(c.body.args(inst)));
            if let Some(shape) = objects.get(&inst) {
                let declare = |(index, &storage): (usize, &Storage)| {
                    let value = match op {
                        Op::StructNew | Op::ArrayNewFixed => args[index],
                        Op::ArrayNew => args[0],
                        _ => c.body.zero(storage.unpacked()),
                    };
                    let variable = variables.declare(storage.unpacked(), None);
                    variables.set(c.body, block, variable, value);
                    (variable, storage)
                };
                fields.insert(inst, shape.iter().enumerate().map(declare).collect());
                return false;
            }
            let Some(fields) = args.first().and_then(|object| fields.get(object)) else { return true };
            let (variable, storage) = fields[field_index(c.body, inst).expect("only accesses are left")];
            if op.effects().writes() {
                variables.set(c.body, block, variable, args[args.len() - 1]);
                return false;
            }
            let bits = variables.get(c.body, Some(block), variable);
            let ty = match (storage, matches!(op, Op::StructGetS | Op::ArrayGetS)) {
                (Storage::I8, signed) => [IntType::U8, IntType::I8][usize::from(signed)],
                (Storage::I16, signed) => [IntType::U16, IntType::I16][usize::from(signed)],
                (Storage::Value(_), _) => IntType::I32,
            };
            let value = arith::wrap(c, ty, bits);
            c.body.alias(inst, value);
            false
        });
    }
    variables.resolve(body, &cfg);
    body.resolve_aliases();
    true
}

/// How each field of a new object is stored, if there are few enough.
fn shape(module: &Module, body: &Body, new: Value) -> Option<Vec<Storage>> {
    let Imm::Def(ty) = body.imm(new) else { return None };
    if let Some(fields) = module.fields(ty) {
        return Some(fields.iter().map(|field| field.storage).collect());
    }
    let args = body.args(new);
    let count = if body.op(new) == Op::ArrayNewFixed { args.len() } else { body.as_int(*args.last()?)? as usize };
    (count <= MAX_ELEMENTS).then(|| Some(vec![module.element(ty)?.storage; count]))?
}

/// The field or element that `inst` reads or writes, if it is known.
fn field_index(body: &Body, inst: Value) -> Option<usize> {
    match (body.op(inst), body.imm(inst)) {
        (_, Imm::Field(_, index)) => Some(index as usize),
        (Op::ArrayGet | Op::ArrayGetS | Op::ArrayGetU | Op::ArraySet, _) => {
            Some(body.as_int(body.args(inst)[1])? as u32 as usize)
        }
        _ => None,
    }
}
