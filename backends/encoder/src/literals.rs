//! Array literals that are too long for one `array.new_fixed`.
//!
//! In code, such an array is made from a data segment that holds its constant numbers, or from its first item, and
//! the other items are then set one by one. A constant expression can do neither, so a global that holds one gets its
//! value at the beginning of the start function.

use crate::limits::FIXED_ARRAY;
use reed_mir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;

/// Refuses a body that has a long literal.
pub(crate) fn check(body: &Body) -> Result<(), BackendError> {
    let may_have_one = body.ops().fold(false, |found, op| found | (op == Op::ArrayNewFixed));
    match may_have_one.then(|| body.placed().find(|&inst| is_oversized(body, inst))).flatten() {
        Some(inst) => Err(FIXED_ARRAY.exceeded("an array literal", body.args(inst).len())),
        None => Ok(()),
    }
}

/// A copy of the module with its long literals rewritten, if it has any.
pub(crate) fn split_oversized(module: &Module, features: Features) -> Result<Option<Module>, BackendError> {
    let mut module = Cow::Borrowed(module);
    if module.globals.values().flat_map(|global| &global.init).flatten().any(is_oversized_step) {
        defer_globals(module.to_mut());
    }

    for (id, _) in module.map_bodies(|_, body| check(body).is_err()).into_iter().filter(|&(_, found)| found) {
        let module = module.to_mut();
        if let Some(mut body) = module.funcs[id].body.take() {
            split_in_body(module, &mut body, features)?;
            module.funcs[id].body = Some(body);
        }
    }
    Ok(matches!(module, Cow::Owned(_)).then(|| module.into_owned()))
}

fn is_oversized_step(step: &ConstOp) -> bool {
    step.count as usize > FIXED_ARRAY.most
}

fn is_oversized(body: &Body, inst: Value) -> bool {
    body.op(inst) == Op::ArrayNewFixed && body.args(inst).len() > FIXED_ARRAY.most
}

fn split_in_body(module: &mut Module, body: &mut Body, features: Features) -> Result<(), BackendError> {
    for &block in Cfg::new(body).order() {
        let insts = std::mem::take(&mut body.blocks[block].insts);
        let places: FxHashMap<Value, usize> = insts.iter().copied().zip(1..).collect();
        let mut placed = Vec::with_capacity(insts.len());
        for (place, &inst) in (1..).zip(&insts) {
            if !is_oversized(body, inst) {
                placed.push((place, inst));
                continue;
            }
            // Each step follows its last operand, so that the items are not all alive at once.
            let steps = split(module, body, inst, features)?;
            let ready =
                |step: Value| body.args(step).iter().filter(|&&arg| arg != inst).flat_map(|arg| places.get(arg)).max();
            let after_picks = |mut place: usize| {
                while body.op(insts[place]) == Op::Pick {
                    place += 1;
                }
                place
            };
            let earliest = ready(inst).map_or(0, |&place| after_picks(place));
            placed.push((earliest, inst));
            placed.extend(steps.iter().map(|&step| (ready(step).map_or(0, |&at| after_picks(at)).max(earliest), step)));
        }
        placed.sort_by_key(|&(place, _)| place);
        body.blocks[block].insts = placed.into_iter().map(|(_, inst)| inst).collect();
    }
    Ok(())
}

/// Turns `array` into an allocation, and returns the instructions that set the items which that leaves out.
fn split(module: &mut Module, body: &mut Body, array: Value, features: Features) -> Result<Vec<Value>, BackendError> {
    let items = body.args(array).to_vec();
    let Imm::Def(ty) = body.imm(array) else { unreachable!("`array.new_fixed` names its type") };
    let &Field { storage, mutable, .. } = module.element(ty).expect("`array.new_fixed` names an array type");
    let length = body.constant(Const::I32(items.len() as i32));
    let width = width(storage).filter(|_| features.has(Feature::BulkMemory));
    let width = width.filter(|_| items.iter().any(|&item| body.as_const(item).is_some()));
    if let Some(width) = width {
        let bytes = items
            .iter()
            .flat_map(|&item| body.as_const(item).map_or([0; 16], Const::to_le_bytes).into_iter().take(width))
            .collect();
        let data = module.data.push(DataSegment { name: String::new(), active: None, bytes });
        let start = body.constant(Const::I32(0));
        body.replace(array, Op::ArrayNewData, Imm::DefData(ty, data), &[start, length]);
    } else {
        body.replace(array, Op::ArrayNew, Imm::Def(ty), &[items[0], length]);
    }
    let mut sets = Vec::new();
    for (index, &item) in (0..).zip(&items) {
        if if width.is_some() { body.as_const(item).is_none() } else { item != items[0] } {
            let index = body.constant(Const::I32(index));
            sets.push(body.add(Op::ArraySet, Imm::Def(ty), &[array, index, item], Type::Void, body.position(array)));
        }
    }
    if !mutable && !sets.is_empty() {
        return Err(FIXED_ARRAY.exceeded("an immutable array that is not made of constant numbers", items.len()));
    }
    Ok(sets)
}

/// The bytes that a number takes in a data segment.
fn width(storage: Storage) -> Option<usize> {
    match storage {
        Storage::I8 => Some(1),
        Storage::I16 => Some(2),
        Storage::Value(Type::I32 | Type::F32) => Some(4),
        Storage::Value(Type::I64 | Type::F64) => Some(8),
        Storage::Value(Type::V128) => Some(16),
        Storage::Value(_) => None,
    }
}

/// Moves into a new start function the initialisers with long literals, and those that read them. That changes the
/// globals' types, so nothing moves if the host or a segment can see one, and the literal is then refused.
fn defer_globals(module: &mut Module) {
    let mut deferred = FxHashSet::default();
    let reads =
        |deferred: &FxHashSet<GlobalId>, step: &ConstOp| matches!(step.imm, Imm::Global(id) if deferred.contains(&id));
    for (id, global) in &module.globals {
        if global.init.iter().flatten().any(|step| is_oversized_step(step) || reads(&deferred, step)) {
            deferred.insert(id);
        }
    }
    let items = module.elems.values().flat_map(|segment| &segment.items);
    let mut elsewhere = items.chain(module.tables.values().flat_map(|table| &table.init)).flatten();
    let is_exported = |export: &Export| matches!(export.item, Item::Global(id) if deferred.contains(&id));
    if module.exports.iter().any(is_exported) || elsewhere.any(|step| reads(&deferred, step)) {
        return;
    }

    let mut builder = Builder::new(&[]);
    for (id, global) in module.globals.iter().filter(|(id, _)| deferred.contains(id)) {
        let value = evaluate(module, &mut builder, global.init.iter().flatten());
        builder.inst(Op::GlobalSet, Imm::Global(id), &[value], Type::Void);
    }
    if let Some(start) = module.start {
        builder.call(Op::Call, Imm::Func(start), &[], &[]);
    }
    builder.ret(&[]);
    module.start = Some(module.add_function("__reed_literals", &[], &[], Some(builder.finish())));

    for (_, global) in module.globals.iter_mut().filter(|(id, _)| deferred.contains(id)) {
        (global.ty, global.mutable) = (global.ty.nullable(), true);
        global.init = Some(vec![ConstOp::new(Op::RefNull, Imm::Type(global.ty))]);
    }
    module.update_bodies(|_, _, body| assert_reads_non_null(body, &deferred));
}

/// Builds the code of a constant expression.
fn evaluate<'a>(module: &Module, builder: &mut Builder, steps: impl Iterator<Item = &'a ConstOp>) -> Value {
    let mut stack: Vec<Value> = Vec::new();
    for &ConstOp { op, imm, count } in steps {
        let top = stack.iter().rev().take(if op == Op::ArrayNewFixed { count as usize } else { 1 });
        let top: Vec<Type> = top.map(|&value| builder.body.ty(value)).collect();
        let signature = typing::signature(module, op, imm, &top).expect("a valid constant expression");
        let args = stack.split_off(stack.len() - signature.params.len());
        stack.push(if op.effects().floats() {
            builder.body.floating(op, imm)
        } else {
            builder.inst(op, imm, &args, signature.results[0])
        });
    }
    stack[0]
}

/// Gives each read of a global that has become nullable its former type again.
fn assert_reads_non_null(body: &mut Body, deferred: &FxHashSet<GlobalId>) {
    for block in body.blocks.keys() {
        for inst in std::mem::take(&mut body.blocks[block].insts) {
            if let (Op::GlobalGet, imm @ Imm::Global(id), ty @ Type::Ref(_)) =
                (body.op(inst), body.imm(inst), body.ty(inst))
                && deferred.contains(&id)
            {
                let read = body.add(Op::GlobalGet, imm, &[], ty.nullable(), body.position(inst));
                body.blocks[block].insts.push(read);
                body.replace(inst, Op::RefAsNonNull, Imm::None, &[read]);
            }
            body.blocks[block].insts.push(inst);
        }
    }
}
