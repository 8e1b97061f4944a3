//! The standard sections other than the code. An empty section is left out.

use crate::listing::Code;
use crate::{Unit, instruction};
use reed_mir::*;
use wasm_encoder::{self as wasm, Section};

/// Appends everything that stands before the code section.
pub(crate) fn before_code(unit: &Unit, codes: &[Code], bytes: &mut Vec<u8>) -> Result<(), BackendError> {
    macro_rules! append {
        ($($section:expr),*) => {$(
            let section = $section;
            if !section.is_empty() {
                section.append_to(bytes);
            }
        )*};
    }
    append!(types(unit), imports(unit), functions(unit), tables(unit)?, memories(unit), tags(unit));
    append!(globals(unit)?, exports(unit));
    if let Some(start) = unit.module.start {
        wasm::StartSection { function_index: unit.funcs.index(start) }.append_to(bytes);
    }
    append!(elements(unit, codes)?);
    if codes.iter().any(|code| code.names_data) {
        wasm::DataCountSection { count: unit.module.data.len() as u32 }.append_to(bytes);
    }
    Ok(())
}

/// Appends the data section.
pub(crate) fn data(unit: &Unit, bytes: &mut Vec<u8>) -> Result<(), BackendError> {
    let mut section = wasm::DataSection::new();
    for segment in unit.module.data.values() {
        let contents = segment.bytes.iter().copied();
        match &segment.active {
            Some((memory, offset)) => section.active(unit.memories.index(*memory), &constant(unit, offset)?, contents),
            None => section.passive(contents),
        };
    }
    if !section.is_empty() {
        section.append_to(bytes);
    }
    Ok(())
}

fn types(unit: &Unit) -> wasm::TypeSection {
    let mut section = wasm::TypeSection::new();
    for group in unit.module.types.values().as_slice().chunk_by(|_, next| next.joins_group) {
        match group {
            [only] => section.ty().subtype(&sub_type(unit, only)),
            _ => section.ty().rec(group.iter().map(|def| sub_type(unit, def))),
        }
    }
    for results in &unit.block_results {
        section.ty().function([], results.iter().map(|&ty| unit.val_type(ty)));
    }
    section
}

fn sub_type(unit: &Unit, def: &TypeDef) -> wasm::SubType {
    let field = |field: &Field| wasm::FieldType {
        element_type: match field.storage {
            Storage::I8 => wasm::StorageType::I8,
            Storage::I16 => wasm::StorageType::I16,
            Storage::Value(ty) => wasm::StorageType::Val(unit.val_type(ty)),
        },
        mutable: field.mutable,
    };
    let value = |&ty: &Type| unit.val_type(ty);
    let inner = match &def.composite {
        Composite::Func(Signature { params, results }) => {
            wasm::CompositeInnerType::Func(wasm::FuncType::new(params.iter().map(value), results.iter().map(value)))
        }
        Composite::Struct(fields) => {
            wasm::CompositeInnerType::Struct(wasm::StructType { fields: fields.iter().map(field).collect() })
        }
        Composite::Array(element) => wasm::CompositeInnerType::Array(wasm::ArrayType(field(element))),
    };
    wasm::SubType {
        is_final: def.is_final,
        supertype_idx: def.supertype.map(TypeId::as_u32),
        composite_type: wasm::CompositeType { inner, shared: false, descriptor: None, describes: None },
    }
}

fn imports(unit: &Unit) -> wasm::ImportSection {
    let mut section = wasm::ImportSection::new();
    for Import { module, name, item } in &unit.module.imports {
        let ty = match *item {
            Item::Func(id) => wasm::EntityType::Function(unit.module.funcs[id].ty.as_u32()),
            Item::Global(id) => global_type(unit, id).into(),
            Item::Memory(id) => memory_type(unit, id).into(),
            Item::Table(id) => table_type(unit, id).into(),
            Item::Tag(id) => tag_type(unit, id).into(),
        };
        section.import(module, name, ty);
    }
    section
}

fn global_type(unit: &Unit, id: GlobalId) -> wasm::GlobalType {
    let Global { ty, mutable, .. } = unit.module.globals[id];
    wasm::GlobalType { val_type: unit.val_type(ty), mutable, shared: false }
}

fn memory_type(unit: &Unit, id: MemoryId) -> wasm::MemoryType {
    let Memory { limits, shared, .. } = unit.module.memories[id];
    wasm::MemoryType { minimum: limits.min, maximum: limits.max, memory64: limits.is_64, shared, page_size_log2: None }
}

fn table_type(unit: &Unit, id: TableId) -> wasm::TableType {
    let Table { ty, limits: Limits { min, max, is_64 }, .. } = unit.module.tables[id];
    wasm::TableType { element_type: unit.ref_type(ty), table64: is_64, minimum: min, maximum: max, shared: false }
}

fn tag_type(unit: &Unit, id: TagId) -> wasm::TagType {
    wasm::TagType { kind: wasm::TagKind::Exception, func_type_idx: unit.module.tags[id].ty.as_u32() }
}

fn functions(unit: &Unit) -> wasm::FunctionSection {
    let mut section = wasm::FunctionSection::new();
    for &id in unit.funcs.defined() {
        section.function(unit.module.funcs[id].ty.as_u32());
    }
    section
}

fn tables(unit: &Unit) -> Result<wasm::TableSection, BackendError> {
    let mut section = wasm::TableSection::new();
    for &id in unit.tables.defined() {
        match &unit.module.tables[id].init {
            Some(init) => section.table_with_init(table_type(unit, id), &constant(unit, init)?),
            None => section.table(table_type(unit, id)),
        };
    }
    Ok(section)
}

fn memories(unit: &Unit) -> wasm::MemorySection {
    let mut section = wasm::MemorySection::new();
    for &id in unit.memories.defined() {
        section.memory(memory_type(unit, id));
    }
    section
}

fn tags(unit: &Unit) -> wasm::TagSection {
    let mut section = wasm::TagSection::new();
    for &id in unit.tags.defined() {
        section.tag(tag_type(unit, id));
    }
    section
}

fn globals(unit: &Unit) -> Result<wasm::GlobalSection, BackendError> {
    let mut section = wasm::GlobalSection::new();
    for &id in unit.globals.defined() {
        let Global { name, init, .. } = &unit.module.globals[id];
        let missing = || BackendError::Failed(format!("global `{name}` has no first value and is not imported"));
        section.global(global_type(unit, id), &constant(unit, init.as_ref().ok_or_else(missing)?)?);
    }
    Ok(section)
}

fn exports(unit: &Unit) -> wasm::ExportSection {
    let mut section = wasm::ExportSection::new();
    for Export { name, item } in &unit.module.exports {
        let (kind, index) = match *item {
            Item::Func(id) => (wasm::ExportKind::Func, unit.funcs.index(id)),
            Item::Global(id) => (wasm::ExportKind::Global, unit.globals.index(id)),
            Item::Memory(id) => (wasm::ExportKind::Memory, unit.memories.index(id)),
            Item::Table(id) => (wasm::ExportKind::Table, unit.tables.index(id)),
            Item::Tag(id) => (wasm::ExportKind::Tag, unit.tags.index(id)),
        };
        section.export(name, kind, index);
    }
    section
}

fn elements(unit: &Unit, codes: &[Code]) -> Result<wasm::ElementSection, BackendError> {
    let mut section = wasm::ElementSection::new();
    for segment in unit.module.elems.values() {
        let items = element_items(unit, segment)?;
        match &segment.mode {
            ElemMode::Active(table, offset) => {
                let table = Some(unit.tables.index(*table)).filter(|&index| index != 0);
                section.active(table, &constant(unit, offset)?, items)
            }
            ElemMode::Passive => section.passive(items),
            ElemMode::Declared => section.declared(items),
        };
    }
    let undeclared = undeclared_functions(unit, codes);
    if !undeclared.is_empty() {
        section.declared(wasm::Elements::Functions(undeclared.into()));
    }
    Ok(section)
}

/// A list of functions has a short form, which is also the only one in WebAssembly 1.0.
fn element_items(unit: &Unit, segment: &ElemSegment) -> Result<wasm::Elements<'static>, BackendError> {
    let function = |item: &ConstExpr| match item[..] {
        [ConstOp { imm: Imm::Func(id), .. }] => Some(unit.funcs.index(id)),
        _ => None,
    };
    if unit.expressible(segment.ty).heap() == Some(HeapType::Func)
        && let Some(functions) = segment.items.iter().map(function).collect::<Option<Vec<_>>>()
    {
        return Ok(wasm::Elements::Functions(functions.into()));
    }
    let items: Result<Vec<_>, _> = segment.items.iter().map(|item| constant(unit, item)).collect();
    Ok(wasm::Elements::Expressions(unit.ref_type(segment.ty), items?.into()))
}

/// The functions that code takes a reference to, and that nothing outside the code mentions.
fn undeclared_functions(unit: &Unit, codes: &[Code]) -> Vec<u32> {
    let module = unit.module;
    let mut wanted = vec![false; module.funcs.len()];
    codes.iter().flat_map(|code| &code.referenced).for_each(|id| wanted[id.index()] = true);
    let initialisers = module.globals.values().flat_map(|global| &global.init);
    for step in initialisers.chain(module.elems.values().flat_map(|segment| &segment.items)).flatten() {
        if let Imm::Func(id) = step.imm {
            wanted[id.index()] = false;
        }
    }
    for export in &module.exports {
        if let Item::Func(id) = export.item {
            wanted[id.index()] = false;
        }
    }
    (0..).zip(unit.funcs.all()).filter(|(_, id)| wanted[id.index()]).map(|(index, _)| index).collect()
}

fn constant(unit: &Unit, steps: &[ConstOp]) -> Result<wasm::ConstExpr, BackendError> {
    let mut bytes = Vec::new();
    for &ConstOp { op, imm, count } in steps {
        crate::limits::FIXED_ARRAY.check("an array in a constant expression", count as usize)?;
        instruction::encode(unit, op, imm, count as usize, &mut bytes)?;
    }
    Ok(wasm::ConstExpr::raw(bytes))
}
