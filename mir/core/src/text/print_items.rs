//! Prints everything in a module but the bodies.

use super::Labels;
use super::spell::{Name, Quoted, list, optional, when};
use crate::*;
use std::fmt::{self, Display, Formatter};

/// The lines that come before the functions.
pub(super) fn items(labels: &Labels) -> String {
    fmt::from_fn(|f| {
        settings(f, labels.module)?;
        types(f, labels)?;
        state(f, labels)?;
        segments(f, labels)?;
        interface(f, labels)
    })
    .to_string()
}

fn settings(f: &mut Formatter<'_>, module: &Module) -> fmt::Result {
    writeln!(f, "mir {FORMAT_VERSION}")?;
    if !module.name.is_empty() {
        writeln!(f, "module {}", Name(&module.name))?;
    }
    f.write_str(when(module.traps == Traps::Exact, "traps exact\n"))?;
    let Layout { stack_size, memory_base, threads, placed } = module.layout;
    if module.layout != Layout::default() {
        let placed = optional(" placed=", placed.map(|(start, end)| format!("{start}:{end}")));
        let base = optional(" memory_base=", memory_base);
        writeln!(f, "layout stack_size={stack_size}{base}{}{placed}", when(threads, " threads"))?;
    }
    Ok(())
}

fn types(f: &mut Formatter<'_>, labels: &Labels) -> fmt::Result {
    for (id, source) in &labels.module.sources {
        let hash = (source.hash != 0).then(|| format!("{:#010x}", source.hash));
        writeln!(f, "{}{}", labels.describe(id), optional(" hash=", hash))?;
    }
    for (id, def) in &labels.module.types {
        let supertype = optional(" extends ", def.supertype.map(|supertype| labels.of(supertype)));
        let (joined, open) = (when(def.joins_group, "and "), when(!def.is_final, " open"));
        write!(f, "{joined}{} ={open} ", labels.describe(id))?;
        match &def.composite {
            Composite::Func(it) => write!(f, "func({}){}", labels.types(&it.params), labels.results(&it.results)),
            Composite::Struct(fields) => write!(f, "struct({})", list(fields.iter().map(|it| field(labels, it)))),
            Composite::Array(element) => write!(f, "array({})", field(labels, element)),
        }?;
        writeln!(f, "{supertype}")?;
    }
    Ok(())
}

fn field(labels: &Labels, field: &Field) -> impl Display {
    fmt::from_fn(move |f| {
        if !field.name.is_empty() {
            write!(f, "{}: ", Name(&field.name))?;
        }
        f.write_str(when(field.mutable, "mut "))?;
        match field.storage {
            Storage::I8 => f.write_str("i8"),
            Storage::I16 => f.write_str("i16"),
            Storage::Value(ty) => labels.ty(ty).fmt(f),
        }
    })
}

fn limits(Limits { min, max, is_64 }: Limits) -> String {
    format!("min={min}{}{}", optional(" max=", max), when(is_64, " addr64"))
}

fn expression(labels: &Labels, steps: &[ConstOp], ty: Type) -> impl Display {
    let step = move |&ConstOp { op, imm, count }: &ConstOp| {
        fmt::from_fn(move |f| match op {
            _ if op.effects().floats() => labels.constant(op, imm, ty).fmt(f),
            Op::ArrayNewFixed => write!(f, "{} count={count}", labels.op(op, imm, None)),
            _ => labels.op(op, imm, None).fmt(f),
        })
    };
    fmt::from_fn(move |f| match steps {
        [only] => step(only).fmt(f),
        _ => write!(f, "[{}]", list(steps.iter().map(step))),
    })
}

fn state(f: &mut Formatter<'_>, labels: &Labels) -> fmt::Result {
    let module = labels.module;
    for (id, memory) in &module.memories {
        writeln!(f, "{} {}{}", labels.describe(id), limits(memory.limits), when(memory.shared, " shared"))?;
    }
    for (id, table) in &module.tables {
        let init = optional(" = ", table.init.as_ref().map(|init| expression(labels, init, table.ty)));
        writeln!(f, "{}: {} {}{init}", labels.describe(id), labels.ty(table.ty), limits(table.limits))?;
    }
    for (id, global) in &module.globals {
        let init = optional(" = ", global.init.as_ref().map(|init| expression(labels, init, global.ty)));
        writeln!(f, "{}: {}{}{init}", labels.describe(id), when(global.mutable, "mut "), labels.ty(global.ty))?;
    }
    for (id, tag) in &module.tags {
        let payload = labels.types(&module.signature(tag.ty).params);
        writeln!(f, "{}({payload}){}", labels.describe(id), stated_type(labels, tag.ty))?;
    }
    Ok(())
}

fn segments(f: &mut Formatter<'_>, labels: &Labels) -> fmt::Result {
    let module = labels.module;
    for (id, data) in &module.statics {
        let (mutable, thread_local) = (when(data.mutable, " mut"), when(data.thread_local, " thread_local"));
        write!(f, "{} size={} align={}{mutable}{thread_local}", labels.describe(id), data.size, data.align)?;
        optional(" = ", (!data.init.is_empty()).then_some(Quoted(&data.init))).fmt(f)?;
        for &Relocation { at, target, offset } in &data.relocations {
            write!(f, ", {at}: {}", labels.constant(Op::StaticAddr, Imm::Static(target, offset), Type::I32))?;
        }
        writeln!(f)?;
    }
    for (id, segment) in &module.data {
        f.write_str(&labels.describe(id))?;
        if let Some((memory, at)) = &segment.active {
            write!(f, " in {} at {}", labels.of(*memory), expression(labels, at, Type::I32))?;
        }
        writeln!(f, " = {}", Quoted(&segment.bytes))?;
    }
    for (id, segment) in &module.elems {
        write!(f, "{}: {}", labels.describe(id), labels.ty(segment.ty))?;
        match &segment.mode {
            ElemMode::Active(table, at) => {
                write!(f, " in {} at {}", labels.of(*table), expression(labels, at, Type::I32))?
            }
            ElemMode::Declared => f.write_str(" declared")?,
            ElemMode::Passive => {}
        }
        let items = list(segment.items.iter().map(|item| expression(labels, item, segment.ty)));
        writeln!(f, "{}{items}", when(!segment.items.is_empty(), " = "))?;
    }
    Ok(())
}

fn interface(f: &mut Formatter<'_>, labels: &Labels) -> fmt::Result {
    let module = labels.module;
    let item = |item: Item| match item {
        Item::Func(id) => format!("func {}", labels.of(id)),
        Item::Global(id) => format!("global {}", labels.of(id)),
        Item::Memory(id) => format!("memory {}", labels.of(id)),
        Item::Table(id) => format!("table {}", labels.of(id)),
        Item::Tag(id) => format!("tag {}", labels.of(id)),
    };
    for import in &module.imports {
        let (from, name) = (Quoted(import.module.as_bytes()), Quoted(import.name.as_bytes()));
        writeln!(f, "import {from} {name} {}", item(import.item))?;
    }
    for export in &module.exports {
        writeln!(f, "export {} {}", Quoted(export.name.as_bytes()), item(export.item))?;
    }
    for (role, func) in [("start", module.start), ("panic_handler", module.panic_handler)] {
        func.map_or(Ok(()), |func| writeln!(f, "{role} {}", labels.of(func)))?;
    }
    let mut sections = module.custom_sections.iter();
    sections.try_for_each(|section| writeln!(f, "custom {} = {}", Name(&section.name), Quoted(&section.bytes)))
}

fn stated_type(labels: &Labels, ty: TypeId) -> impl Display {
    optional(" type ", (!labels.is_implied(ty)).then(|| labels.of(ty)))
}

/// What follows a function's parameters.
pub(super) fn results_and_attributes(labels: &Labels, func: FuncId) -> String {
    let Function { ty, inline, cold, keep, proven, .. } = labels.module.funcs[func];
    let flags = [
        when(inline == Inline::Always, " inline"),
        when(inline == Inline::Never, " noinline"),
        when(cold, " cold"),
        when(keep, " keep"),
        when(proven, " proven"),
    ];
    format!("{}{}{}", labels.results(&labels.module.signature(ty).results), stated_type(labels, ty), flags.concat())
}

pub(super) fn imported_function(labels: &Labels, func: FuncId) -> String {
    let params = labels.types(&labels.module.func_signature(func).params);
    format!("{}({params}){}\n", labels.describe(func), results_and_attributes(labels, func))
}
