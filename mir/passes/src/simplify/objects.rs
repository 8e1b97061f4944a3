//! What is known about references, and about the contents of objects, globals and statics.

use super::fold::{Folded, change, is_narrow};
use super::{Key, Walk};
use crate::util::{Cursor, operands};
use reed_mir::*;

pub(super) fn fold(walk: &mut Walk, c: &mut Cursor, inst: Value) -> Option<Folded> {
    let (module, op, imm) = (walk.scene.module, c.body.op(inst), c.body.imm(inst));
    if let (Op::GlobalGet, Imm::Global(global)) = (op, imm) {
        let &[ConstOp { op, imm, .. }] = constant_init(module, global)? else { return None };
        return match op {
            _ if op.effects().floats() => Some(Folded::To(c.body.floating(op, imm))),
            Op::RefFunc => Some(Folded::To(c.inst(op, imm, &[], typing::signature(module, op, imm, &[])?.results[0]))),
            _ => None,
        };
    }
    let (&first, &last) = c.body.args(inst).first().zip(c.body.args(inst).last())?;
    let flag = |c: &mut Cursor, holds: bool| Some(Folded::To(c.int(IntType::I32, holds.into())));
    let never_null = matches!(c.body.ty(first), Type::Ref(_));
    match (op, imm) {
        (Op::RefIsNull, _) if never_null || c.body.op(first) == Op::RefNull => flag(c, !never_null),
        (Op::RefEq, _) if first == last => flag(c, true),
        (Op::CheckNull | Op::RefAsNonNull, _) if never_null => Some(Folded::To(first)),
        (Op::CheckNull, _) if walk.tested(c.body, Op::RefIsNull, Imm::None, first) == Some(false) => {
            change(c.body, inst, Op::RefAsNonNull, Imm::None, &[first])
        }
        (Op::RefTest, Imm::Type(ty)) if module.is_subtype(c.body.ty(first), ty) => flag(c, true),
        (Op::RefCast | Op::CastSafe, Imm::Type(ty)) if module.is_subtype(c.body.ty(first), ty) => {
            Some(Folded::To(first))
        }
        (Op::CastSafe, _) if walk.tested(c.body, Op::RefTest, imm, first) == Some(true) => {
            change(c.body, inst, Op::RefCast, imm, &[first])
        }
        (Op::CallRef | Op::ReturnCallRef, Imm::Def(ty)) => {
            let (Op::RefFunc, Imm::Func(func)) = (c.body.op(last), c.body.imm(last)) else { return None };
            let args = Values::from_slice(c.body.args(inst).split_last()?.1);
            let direct = if op == Op::CallRef { Op::Call } else { Op::ReturnCall };
            (module.funcs[func].ty == ty).then(|| change(c.body, inst, direct, Imm::Func(func), &args))?
        }
        (Op::ArrayLen, _) => length(module, c, first).map(Folded::To),
        (Op::I32Store8 | Op::I32Store16, _) => drop_wrap(c.body, inst, op.access_size()? * 8),
        (Op::ArraySet | Op::StructSet, _) => drop_wrap(c.body, inst, packed_types(module, imm)?[0].bits()),
        (_, Imm::Access(access)) if module.traps == Traps::WhenUsed => access_object(module, c, inst, access),
        _ => None,
    }
}

fn constant_init(module: &Module, global: GlobalId) -> Option<&[ConstOp]> {
    module.globals[global].init.as_deref().filter(|_| !module.globals[global].mutable)
}

fn length(module: &Module, c: &mut Cursor, array: Value) -> Option<Value> {
    let count = match (c.body.op(array), c.body.imm(array)) {
        (Op::ArrayNew | Op::ArrayNewDefault | Op::ArrayNewData | Op::ArrayNewElem, _) => {
            return c.body.args(array).last().copied();
        }
        (Op::ArrayNewFixed, _) => Const::I32(c.body.args(array).len() as i32),
        (Op::GlobalGet, Imm::Global(global)) => match *constant_init(module, global)? {
            [.., ConstOp { op: Op::ArrayNewFixed, count, .. }] => Const::I32(count as i32),
            [.., ConstOp { imm: Imm::Const(count), .. }, ConstOp { op: Op::ArrayNew | Op::ArrayNewDefault, .. }] => {
                count
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(c.constant(count))
}

/// The unsigned and the signed type of a size.
const BYTES: [IntType; 2] = [IntType::U8, IntType::I8];
const HALVES: [IntType; 2] = [IntType::U16, IntType::I16];

/// What the unsigned and the signed read of a packed field or element yield.
pub(crate) fn packed_types(module: &Module, imm: Imm) -> Option<[IntType; 2]> {
    let field = match imm {
        Imm::Field(ty, index) => &module.fields(ty)?[index as usize],
        Imm::Def(ty) => module.element(ty)?,
        _ => return None,
    };
    match field.storage {
        Storage::I8 => Some(BYTES),
        Storage::I16 => Some(HALVES),
        Storage::Value(_) => None,
    }
}

/// A store that keeps only the low bits needs no op to bring its value into range.
fn drop_wrap(body: &mut Body, store: Value, bits: u32) -> Option<Folded> {
    let value = *body.args(store).last()?;
    let low = (1 << bits) - 1;
    let keeps_low = match body.op(value) {
        Op::I32And => body.as_int(body.args(value)[1])? & low == low,
        op => op == Op::I32Extend16S || op == Op::Narrow || (op == Op::I32Extend8S && bits == 8),
    };
    keeps_low.then(|| {
        let [inner] = operands(body, value);
        *body.args_mut(store).last_mut()? = inner;
        Some(Folded::Changed)
    })?
}

/// Gives accesses at a known place in a static or slot one form, and reads the statics that never change.
fn access_object(module: &Module, c: &mut Cursor, inst: Value, access: Access) -> Option<Folded> {
    let mut args = Values::from_slice(c.body.args(inst));
    let (op, moved) = (c.body.op(inst), u32::try_from(access.offset).ok()?);
    let place = match c.body.imm(args[0]) {
        Imm::Static(id, offset) if moved == 0 && access.memory == MemoryId::MAIN => {
            return read_static(&module.statics[id], op, offset).map(|constant| Folded::To(c.constant(constant)));
        }
        Imm::Static(id, offset) if moved != 0 => Imm::Static(id, offset.wrapping_add(moved)),
        Imm::Slot(slot, offset) if moved != 0 => Imm::Slot(slot, offset.wrapping_add(moved)),
        _ => return None,
    };
    args[0] = c.body.floating(c.body.op(args[0]), place);
    change(c.body, inst, op, Imm::Access(Access { offset: 0, ..access }), &args)
}

fn read_static(data: &Static, op: Op, offset: u32) -> Option<Const> {
    let size = op.access_size().filter(|&size| size <= 8)?;
    if data.mutable || !data.relocations.is_empty() || offset.checked_add(size)? > data.size {
        return None;
    }
    let byte = |index: u32| u64::from(data.init.get((offset + index) as usize).copied().unwrap_or(0)) << (8 * index);
    let bits = (0..size).map(byte).sum::<u64>();
    Some(match op {
        Op::I32Load | Op::I32Load8U | Op::I32Load16U => Const::I32(bits as i32),
        Op::I32Load8S => Const::I32((bits as i8).into()),
        Op::I32Load16S => Const::I32((bits as i16).into()),
        Op::I64Load => Const::I64(bits as i64),
        Op::F32Load => Const::F32(bits as u32),
        Op::F64Load => Const::F64(bits),
        _ => return None,
    })
}

/// The load that yields `value` after `store` has written it.
pub(crate) fn load_of_stored(module: &Module, body: &Body, store: Value, value: Value) -> Option<Op> {
    let narrow = |types: [IntType; 2], unsigned: Op, signed: Op| {
        types.into_iter().zip([unsigned, signed]).find(|&(ty, _)| is_narrow(body, value, ty)).map(|(_, load)| load)
    };
    let packed = || packed_types(module, body.imm(store));
    match body.op(store) {
        Op::I32Store => Some(Op::I32Load),
        Op::I64Store => Some(Op::I64Load),
        Op::F32Store => Some(Op::F32Load),
        Op::F64Store => Some(Op::F64Load),
        Op::V128Store => Some(Op::V128Load),
        Op::I32Store8 => narrow(BYTES, Op::I32Load8U, Op::I32Load8S),
        Op::I32Store16 => narrow(HALVES, Op::I32Load16U, Op::I32Load16S),
        Op::GlobalSet => Some(Op::GlobalGet),
        Op::StructSet => packed().map_or(Some(Op::StructGet), |types| narrow(types, Op::StructGetU, Op::StructGetS)),
        Op::ArraySet => packed().map_or(Some(Op::ArrayGet), |types| narrow(types, Op::ArrayGetU, Op::ArrayGetS)),
        _ => None,
    }
}

/// Remembers what the unpacked fields of a new struct hold.
pub(super) fn remember_fields(walk: &mut Walk, body: &mut Body, new: Value) {
    let Imm::Def(ty) = body.imm(new) else { return };
    for index in 0..body.args(new).len() {
        let field = Imm::Field(ty, index as u32);
        if packed_types(walk.scene.module, field).is_none() {
            let version =
                walk.scene.state.field(walk.scene.module, ty, index as u32).map_or(0, |c| walk.versions.of(c));
            walk.known.insert(Key::new(Op::StructGet, field, &[new], version), (body.args(new)[index], walk.block));
        }
    }
}
