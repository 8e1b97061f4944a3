//! What WebAssembly asks of an op's immediate beyond giving it a signature.

use super::types::is_substorage;
use super::{Verdict, require};
use crate::text::Labels;
use crate::*;

/// Checks that values of the types `given` can stand where `wanted` are. `what` names one of them.
pub(super) fn check_types(labels: &Labels, what: &str, given: &[Type], wanted: &[Type]) -> Verdict {
    let (count, needed) = (given.len(), wanted.len());
    require!(count == needed, "{what} count is {count}, not {needed}");
    for (number, (&given, &wanted)) in (1..).zip(given.iter().zip(wanted)) {
        let fits = labels.module.is_subtype(given, wanted);
        require!(fits, "{what} {number} has type {}, where {} is wanted", labels.ty(given), labels.ty(wanted));
    }
    Ok(())
}

/// Checks an immediate for which [`typing::signature`] has an answer.
pub(super) fn check(labels: &Labels, op: Op, imm: Imm) -> Verdict {
    let module = labels.module;
    let fits = |sub: Type, sup: Type| {
        require!(module.is_subtype(sub, sup), "{} cannot be stored as {}", labels.ty(sub), labels.ty(sup));
        Ok(())
    };
    match imm {
        Imm::Access(access) => check_access(module, op, access)?,
        Imm::Index(lane) => {
            if let ImmKind::Lane(lanes) = op.info().imm {
                require!(lane < lanes.into(), "there are only {lanes} lanes");
            }
        }
        Imm::Const(lanes) if op == Op::I8x16Shuffle => {
            let in_range = matches!(lanes, Const::V128(lanes) if lanes.iter().all(|&lane| lane < 32));
            require!(in_range, "a shuffle takes 16 lane numbers below 32");
        }
        Imm::Int(ty) => require!(op != Op::Narrow || ty.bits() <= 32, "an `i32` cannot hold a `{}`", ty.name()),
        Imm::Global(id) => require!(op != Op::GlobalSet || module.globals[id].mutable, "the global is immutable"),
        Imm::Indirect(_, table) => {
            let callable = module.is_subtype(module.tables[table].ty, Type::RefNull(HeapType::Func));
            require!(callable, "the table does not hold functions");
        }
        Imm::TablePair(to, from) => fits(module.tables[from].ty, module.tables[to].ty)?,
        Imm::TableElem(table, elem) => fits(module.elems[elem].ty, module.tables[table].ty)?,
        Imm::Field(ty, index) => {
            module.fields(ty).map_or(Ok(()), |fields| check_field(op, &fields[index as usize]))?;
        }
        Imm::Def(ty) | Imm::DefPair(ty, _) | Imm::DefData(ty, _) | Imm::DefElem(ty, _) => {
            if op == Op::StructNewDefault {
                module.fields(ty).unwrap_or_default().iter().try_for_each(|field| check_field(op, field))?;
            }
            let Some(element) = module.element(ty) else { return Ok(()) };
            check_field(op, element)?;
            match imm {
                Imm::DefPair(_, from) => require!(
                    module.element(from).is_some_and(|from| is_substorage(module, from.storage, element.storage)),
                    "the elements of the source do not fit the destination"
                ),
                Imm::DefData(..) => require!(element.storage.unpacked().heap().is_none(), "data holds no references"),
                Imm::DefElem(_, elem) => fits(module.elems[elem].ty, element.storage.unpacked())?,
                _ => {}
            }
        }
        _ => {}
    }
    Ok(())
}

fn check_access(module: &Module, op: Op, access: Access) -> Verdict {
    let (size, lanes) = match op.info().imm {
        ImmKind::AccessLane(size) => (size, 16 / size),
        ImmKind::Access(size) => (size, 1),
        _ => return Ok(()),
    };
    let natural = size.ilog2() as u8;
    require!(access.align <= natural, "the alignment is above the size of the access, {size}");
    require!(access.align == natural || op.effects() != Effects::ATOMIC, "an atomic access is aligned to its size");
    require!(access.lane < lanes, "there is no lane {}", access.lane);
    let reachable = module.memories[access.memory].limits.is_64 || access.offset <= u32::MAX.into();
    require!(reachable, "the offset does not fit a 32-bit memory");
    Ok(())
}

fn check_field(op: Op, field: &Field) -> Verdict {
    let packed = !matches!(field.storage, Storage::Value(_));
    match op {
        Op::StructGet | Op::ArrayGet => require!(!packed, "a packed field is read with `get_s` or `get_u`"),
        Op::StructGetS | Op::StructGetU | Op::ArrayGetS | Op::ArrayGetU => require!(packed, "the field is not packed"),
        Op::StructNewDefault | Op::ArrayNewDefault => {
            require!(!matches!(field.storage, Storage::Value(Type::Ref(_))), "a field has no default value");
        }
        _ => require!(field.mutable || !op.effects().writes(), "the field is immutable"),
    }
    Ok(())
}
