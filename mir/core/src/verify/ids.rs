//! Every id is in range. The later layers index without looking.

use super::{Fault, Verdict, require};
use crate::text::{Labelled, Labels};
use crate::*;
use cranelift_entity::PrimaryMap;

/// The first id in `holder` that the module has no item for.
pub(crate) fn missing_item(module: &Module, mut holder: impl Refers) -> Option<String> {
    let mut missing = None;
    holder.references(&mut |reference| {
        let (kind, index, count) = match reference {
            Reference::Type(id) => ("type", id.index(), module.types.len()),
            Reference::Func(id) => ("func", id.index(), module.funcs.len()),
            Reference::Global(id) => ("global", id.index(), module.globals.len()),
            Reference::Memory(id) => ("memory", id.index(), module.memories.len()),
            Reference::Table(id) => ("table", id.index(), module.tables.len()),
            Reference::Tag(id) => ("tag", id.index(), module.tags.len()),
            Reference::Data(id) => ("data", id.index(), module.data.len()),
            Reference::Elem(id) => ("elem", id.index(), module.elems.len()),
            Reference::Static(id) => ("static", id.index(), module.statics.len()),
            Reference::Source(id) => ("source", id.index(), module.sources.len()),
        };
        if index >= count && missing.is_none() {
            missing = Some(format!("there is no {kind} {index}"));
        }
    });
    missing
}

fn exists(module: &Module, holder: impl Refers) -> Verdict {
    missing_item(module, holder).map_or(Ok(()), Err)
}

fn type_exists(module: &Module, ty: TypeId) -> Verdict {
    exists(module, Imm::Def(ty))
}

/// Checks each item of one kind, and adds the faults under the item's name.
pub(super) fn each<K: Labelled, V>(
    labels: &Labels,
    items: &PrimaryMap<K, V>,
    faults: &mut Vec<String>,
    check: impl Fn(K, &V) -> Verdict,
) {
    let fault = |(id, item)| check(id, item).err().map(|problem| format!("in {}: {problem}", labels.describe(id)));
    faults.extend(items.iter().filter_map(fault));
}

pub(super) fn check_items(labels: &Labels) -> Vec<String> {
    let module = labels.module;
    let mut faults = Vec::new();
    each(labels, &module.types, &mut faults, |_, def| exists(module, def.clone()));
    each(labels, &module.funcs, &mut faults, |_, func| type_exists(module, func.ty));
    each(labels, &module.tags, &mut faults, |_, tag| type_exists(module, tag.ty));
    each(labels, &module.globals, &mut faults, |_, global| exists(module, global.clone()));
    each(labels, &module.tables, &mut faults, |_, table| exists(module, table.clone()));
    each(labels, &module.elems, &mut faults, |_, segment| exists(module, segment.clone()));
    each(labels, &module.statics, &mut faults, |_, data| {
        data.relocations.iter().try_for_each(|relocation| exists(module, Imm::Static(relocation.target, 0)))
    });
    each(labels, &module.data, &mut faults, |_, segment| match &segment.active {
        Some((memory, offset)) => exists(module, Imm::Memory(*memory)).and(exists(module, offset.clone())),
        None => Ok(()),
    });
    let imports = module.imports.iter().map(|import| ("import", import.name.as_str(), import.item));
    let exports = module.exports.iter().map(|export| ("export", export.name.as_str(), export.item));
    let special = [("start", module.start), ("panic_handler", module.panic_handler)];
    let special = special.into_iter().filter_map(|(role, func)| Some(("the module's", role, Item::Func(func?))));
    for (kind, name, item) in imports.chain(exports).chain(special) {
        faults.extend(missing_item(module, item).map(|problem| format!("in {kind} {name:?}: {problem}")));
    }
    faults
}

pub(super) fn check_body(module: &Module, body: &Body) -> Vec<Fault> {
    if let Err(problem) = check_tables(module, body) {
        return vec![Fault { place: None, problem }];
    }
    let mut faults = Vec::new();
    for (block, data) in &body.blocks {
        if let Some(index) = data.edges.iter().position(|edge| !body.blocks.is_valid(edge.target)) {
            let problem = format!("edge {} leads to no block of this function", index + 1);
            faults.push(Fault { place: Some((block, data.insts.last().copied())), problem });
        }
    }
    if !faults.is_empty() {
        return faults;
    }
    for &block in Cfg::new(body).order() {
        let data = &body.blocks[block];
        let mut note = |value: Option<Value>, verdict: Verdict| {
            faults.extend(verdict.err().map(|problem| Fault { place: Some((block, value)), problem }));
        };
        for &value in data.params.iter().chain(&data.insts) {
            note(Some(value), check_value(module, body, value).and(check_operands(module, body, body.args(value))));
        }
        for edge in &data.edges {
            let tag = edge.catch.and_then(|catch| catch.tag).map(Imm::Tag);
            note(data.insts.last().copied(), exists(module, tag).and(check_operands(module, body, &edge.args)));
        }
    }
    faults
}

/// Everything in a body but its instructions.
fn check_tables(module: &Module, body: &Body) -> Verdict {
    require!(body.is_well_stored(), "the columns that store its instructions do not fit together");
    require!(body.blocks.is_valid(Block::ENTRY), "it has no entry block");
    let listed = body.blocks.values().flat_map(|block| block.params.iter().chain(&block.insts));
    for value in listed.chain(body.names.iter().map(|(value, _)| value)) {
        require!(value.index() < body.value_count(), "there is no value {}", value.index());
    }
    let variables = body.names.iter().map(|&(_, name)| name).chain(body.slots.values().filter_map(|slot| slot.name));
    variables.chain(body.scopes.values().map(|scope| scope.name)).try_for_each(|name| check_text(body, name))?;
    for (slot, data) in &body.slots {
        require!(data.align.is_power_of_two() && data.align <= 16, "the alignment of {slot} is not 1, 2, 4, 8 or 16");
    }
    for (scope, data) in &body.scopes {
        require!(module.sources.is_valid(data.source), "there is no source {}", data.source.index());
        let placed = data.caller.map_or(scope == Scope::ROOT, |caller| caller.scope < scope);
        require!(placed, "{scope}: the first scope has no caller, and each other is called from an earlier one");
    }
    body.declared_at.map_or(Ok(()), |position| check_position(body, position))
}

fn check_text(body: &Body, text: TextId) -> Verdict {
    require!(text.index() < body.text_count(), "there is no text {}", text.index());
    Ok(())
}

fn check_position(body: &Body, Position { scope, .. }: Position) -> Verdict {
    require!(scope == Scope::ROOT || body.scopes.is_valid(scope), "there is no {scope}");
    Ok(())
}

fn check_operands(module: &Module, body: &Body, operands: &[Value]) -> Verdict {
    for &operand in operands {
        require!(operand.index() < body.value_count(), "an operand is no value of this function");
        if body.op(operand).effects().floats() {
            check_value(module, body, operand)?;
        }
    }
    Ok(())
}

fn check_value(module: &Module, body: &Body, value: Value) -> Verdict {
    let (op, imm) = (body.op(value), body.imm(value));
    require!(imm.is_of_kind(op.info().imm), "`{}` takes an immediate of kind {:?}", op.name(), op.info().imm);
    match imm {
        Imm::Slot(slot, _) => require!(body.slots.is_valid(slot), "there is no {slot}"),
        Imm::Panic(Panic::Text(text)) => check_text(body, text)?,
        _ => exists(module, imm)?,
    }
    exists(module, body.ty(value))?;
    check_position(body, body.position(value))
}
