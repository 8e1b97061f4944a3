//! Translates the sections that declare items. Every id but a type's is the WebAssembly index.

use crate::types::TypeMap;
use crate::{Parsed, operators};
use reed_mir::*;
use wasmparser::{DataKind, ElementItems, ElementKind, ExternalKind, Operator, Payload, TableInit, TypeRef};

/// Adds what a validated section declares.
pub fn add(module: &mut Module, types: &TypeMap, section: &Payload) -> Parsed<()> {
    macro_rules! each {
        ($reader:expr, |$entry:ident| $add:expr) => {
            for entry in $reader.clone() {
                let $entry = entry?;
                $add;
            }
        };
    }
    match section {
        Payload::TypeSection(reader) => {
            let mut first = 0;
            each!(reader, |group| {
                types.add_group(module, first, &group);
                first += group.types().len() as u32;
            });
        }
        Payload::ImportSection(reader) => {
            for import in reader.clone().into_imports() {
                let import = import?;
                let item = declare(module, types, import.ty, None);
                module.import(import.module, import.name, item);
            }
        }
        Payload::FunctionSection(reader) => each!(reader, |ty| declare(module, types, TypeRef::Func(ty), None)),
        Payload::MemorySection(reader) => each!(reader, |ty| declare(module, types, TypeRef::Memory(ty), None)),
        Payload::TagSection(reader) => each!(reader, |ty| declare(module, types, TypeRef::Tag(ty), None)),
        Payload::TableSection(reader) => each!(reader, |table| {
            let init = match &table.init {
                TableInit::RefNull => None,
                TableInit::Expr(init) => Some(expression(types, init)?),
            };
            declare(module, types, TypeRef::Table(table.ty), init)
        }),
        Payload::GlobalSection(reader) => each!(reader, |global| {
            declare(module, types, TypeRef::Global(global.ty), Some(expression(types, &global.init_expr)?))
        }),
        Payload::ExportSection(reader) => each!(reader, |export| module.export(export.name, item(&export))),
        Payload::StartSection { func, .. } => module.start = Some(FuncId::from_u32(*func)),
        Payload::ElementSection(reader) => each!(reader, |segment| module.elems.push(elem(types, segment)?)),
        Payload::DataSection(reader) => each!(reader, |segment| module.data.push(data(types, segment)?)),
        _ => {}
    }
    Ok(())
}

fn declare(module: &mut Module, types: &TypeMap, ty: TypeRef, init: Option<ConstExpr>) -> Item {
    let name = String::new();
    match ty {
        TypeRef::Func(ty) | TypeRef::FuncExact(ty) => {
            Item::Func(module.funcs.push(Function::new(name, types.id(ty), None)))
        }
        TypeRef::Tag(tag) => Item::Tag(module.tags.push(Tag { name, ty: types.id(tag.func_type_idx) })),
        TypeRef::Global(global) => {
            let ty = types.value(global.content_type);
            Item::Global(module.globals.push(Global { name, ty, mutable: global.mutable, init }))
        }
        TypeRef::Table(table) => {
            let limits = Limits { min: table.initial, max: table.maximum, is_64: table.table64 };
            Item::Table(module.tables.push(Table { name, ty: types.reference(table.element_type), limits, init }))
        }
        TypeRef::Memory(memory) => {
            let limits = Limits { min: memory.initial, max: memory.maximum, is_64: memory.memory64 };
            Item::Memory(module.memories.push(Memory { name, limits, shared: memory.shared }))
        }
    }
}

fn item(export: &wasmparser::Export) -> Item {
    match export.kind {
        ExternalKind::Func | ExternalKind::FuncExact => Item::Func(FuncId::from_u32(export.index)),
        ExternalKind::Table => Item::Table(TableId::from_u32(export.index)),
        ExternalKind::Memory => Item::Memory(MemoryId::from_u32(export.index)),
        ExternalKind::Global => Item::Global(GlobalId::from_u32(export.index)),
        ExternalKind::Tag => Item::Tag(TagId::from_u32(export.index)),
    }
}

fn elem(types: &TypeMap, segment: wasmparser::Element) -> Parsed<ElemSegment> {
    let mode = match segment.kind {
        ElementKind::Passive => ElemMode::Passive,
        ElementKind::Declared => ElemMode::Declared,
        ElementKind::Active { table_index, offset_expr } => {
            ElemMode::Active(TableId::from_u32(table_index.unwrap_or(0)), expression(types, &offset_expr)?)
        }
    };
    let (ty, items): (Type, Parsed<_>) = match segment.items {
        ElementItems::Functions(funcs) => {
            let item = |func| vec![ConstOp::new(Op::RefFunc, Imm::Func(FuncId::from_u32(func)))];
            (Type::Ref(HeapType::Func), funcs.into_iter().map(|func| func.map(item)).collect())
        }
        ElementItems::Expressions(ty, items) => {
            (types.reference(ty), items.into_iter().map(|item| expression(types, &item?)).collect())
        }
    };
    Ok(ElemSegment { name: String::new(), ty, mode, items: items? })
}

fn data(types: &TypeMap, segment: wasmparser::Data) -> Parsed<DataSegment> {
    let active = match segment.kind {
        DataKind::Passive => None,
        DataKind::Active { memory_index, offset_expr } => {
            Some((MemoryId::from_u32(memory_index), expression(types, &offset_expr)?))
        }
    };
    Ok(DataSegment { name: String::new(), active, bytes: segment.data.to_vec() })
}

fn expression(types: &TypeMap, expression: &wasmparser::ConstExpr) -> Parsed<ConstExpr> {
    let mut operators = expression.get_operators_reader();
    let mut steps = Vec::with_capacity(1);
    while !operators.is_end_then_eof() {
        let operator = operators.read()?;
        let (op, imm) = operators::translate(&operator, types);
        let count = if let Operator::ArrayNewFixed { array_size, .. } = operator { array_size } else { 0 };
        steps.push(ConstOp { op, imm, count });
    }
    Ok(steps)
}
