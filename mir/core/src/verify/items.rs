//! The rules for items other than types and code.

use super::ids::each;
use super::{Level, Verdict, immediates, require};
use crate::text::Labels;
use crate::*;
use rustc_hash::FxHashSet;

pub(super) fn check(labels: &Labels, level: Level) -> Vec<String> {
    let module = labels.module;
    let mut faults = Vec::new();
    let mut imported = FxHashSet::default();
    for import in module.imports.iter().filter(|import| !imported.insert(import.item)) {
        faults.push(format!("in import {:?}: the item is already imported", import.name));
    }
    let mut exported = FxHashSet::default();
    for export in module.exports.iter().filter(|export| !exported.insert(&export.name)) {
        faults.push(format!("two exports are named {:?}", export.name));
    }
    let items = Items { labels, level, imported };
    each(labels, &module.funcs, &mut faults, |id, func| items.func(id, func));
    each(labels, &module.globals, &mut faults, |id, global| items.global(id, global));
    each(labels, &module.memories, &mut faults, |_, memory| items.memory(memory));
    each(labels, &module.tables, &mut faults, |id, table| items.table(id, table));
    each(labels, &module.statics, &mut faults, |_, data| items.static_data(data));
    each(labels, &module.elems, &mut faults, |_, segment| items.elem(segment));
    each(labels, &module.data, &mut faults, |_, segment| match &segment.active {
        Some((memory, at)) => items.expression(at, module.memories[*memory].limits.address_type(), usize::MAX),
        None => Ok(()),
    });
    faults
}

struct Items<'a> {
    labels: &'a Labels<'a>,
    level: Level,
    imported: FxHashSet<Item>,
}

impl Items<'_> {
    fn origin(&self, item: Item, is_defined: bool, definition: &str) -> Verdict {
        let imported = self.imported.contains(&item);
        require!(!(imported && is_defined), "it is imported and also has {definition}");
        require!(imported || is_defined, "it needs {definition} or an import");
        Ok(())
    }

    fn func(&self, id: FuncId, func: &Function) -> Verdict {
        use Type::{I32, I64};
        let module = self.labels.module;
        let Signature { params, results } = module.signature(func.ty);
        let takes = |wanted: &[Type]| params == wanted && results.is_empty();
        require!(module.start != Some(id) || takes(&[]), "the start function has no parameters or results");
        require!(
            module.panic_handler != Some(id) || takes(&[I32, I32, I64, I64, I64, I32, I32, I32, I32]),
            "the panic handler takes (i32, i32, i64, i64, i64, i32, i32, i32, i32) and has no results"
        );
        self.origin(Item::Func(id), func.body.is_some(), "a body")
    }

    fn global(&self, id: GlobalId, global: &Global) -> Verdict {
        require!(global.ty.is_value(), "no value has the type {}", self.labels.ty(global.ty));
        self.origin(Item::Global(id), global.init.is_some(), "a first value")?;
        global.init.as_ref().map_or(Ok(()), |init| self.expression(init, global.ty, id.index()))
    }

    fn memory(&self, memory: &Memory) -> Verdict {
        let bounded = !memory.shared || memory.limits.max.is_some() || self.level == Level::Valid;
        require!(bounded, "a shared memory needs a maximum size");
        limits(memory.limits, if memory.limits.is_64 { 1 << 48 } else { 1 << 16 })
    }

    fn table(&self, id: TableId, table: &Table) -> Verdict {
        require!(table.ty.heap().is_some(), "a table holds references");
        if table.init.is_some() || matches!(table.ty, Type::Ref(_)) {
            self.origin(Item::Table(id), table.init.is_some(), "a first value")?;
        }
        table.init.as_ref().map_or(Ok(()), |init| self.expression(init, table.ty, 0))?;
        limits(table.limits, if table.limits.is_64 { u64::MAX } else { u32::MAX.into() })
    }

    fn static_data(&self, data: &Static) -> Verdict {
        require!(data.align.is_power_of_two(), "its alignment is not a power of two");
        require!(data.init.len() <= data.size as usize, "its first value is longer than its size");
        for &Relocation { at, target, .. } in &data.relocations {
            require!(u64::from(at) + 4 <= data.size.into(), "the address at {at} does not lie inside it");
            require!(!self.labels.module.statics[target].thread_local, "it holds the address of a thread-local");
        }
        Ok(())
    }

    fn elem(&self, segment: &ElemSegment) -> Verdict {
        let module = self.labels.module;
        require!(segment.ty.heap().is_some(), "an element segment holds references");
        if let ElemMode::Active(id, at) = &segment.mode {
            let table = &module.tables[*id];
            require!(module.is_subtype(segment.ty, table.ty), "its items do not fit the table {}", self.labels.of(*id));
            self.expression(at, table.limits.address_type(), usize::MAX)?;
        }
        segment.items.iter().try_for_each(|item| self.expression(item, segment.ty, usize::MAX))
    }

    /// Checks a constant expression that may read imported globals and the first `globals` others.
    fn expression(&self, expression: &[ConstOp], wanted: Type, globals: usize) -> Verdict {
        let (labels, module) = (self.labels, self.labels.module);
        let mut stack = typing::Types::new();
        for &ConstOp { op, imm, count } in expression {
            let name = op.name();
            require!(is_constant(op), "`{name}` cannot be in a constant expression");
            require!(self.level == Level::Valid || !op.needs_legalizing(), "`legalize` has to remove `{name}`");
            if let Imm::Global(id) = imm {
                let visible = id.index() < globals || self.imported.contains(&Item::Global(id));
                require!(visible, "{} has no value yet", labels.of(id));
                require!(!module.globals[id].mutable, "{} is mutable", labels.of(id));
            }
            if let Imm::Static(id, _) = imm {
                require!(!module.statics[id].thread_local, "the address of a thread-local is not constant");
            }
            require!(count == 0 || op == Op::ArrayNewFixed, "`{name}` takes no count");
            let generic = if op == Op::ArrayNewFixed { count as usize } else { stack.len().min(1) };
            require!(generic <= stack.len(), "`{name}` has too few operands");
            let signature = typing::signature(module, op, imm, &stack[stack.len() - generic..]);
            let Some(signature) = signature.filter(|_| imm.is_of_kind(op.info().imm)) else {
                return Err(format!("the immediate or operand does not suit `{name}`"));
            };
            immediates::check(labels, op, imm)?;
            let rest = stack.len().saturating_sub(signature.params.len());
            immediates::check_types(labels, &format!("operand of `{name}`"), &stack[rest..], &signature.params)?;
            stack.truncate(rest);
            stack.extend(signature.results);
        }
        immediates::check_types(labels, "result", &stack, &[wanted])
    }
}

fn limits(Limits { min, max, .. }: Limits, most: u64) -> Verdict {
    require!(max.is_none_or(|max| min <= max), "its minimum size is above its maximum");
    require!(max.unwrap_or(min) <= most, "its size is above the limit of {most}");
    Ok(())
}

fn is_constant(op: Op) -> bool {
    use Op::*;
    matches!(op, Const | RefNull | RefFunc | RefI31 | GlobalGet | StaticAddr | HeapBase)
        || matches!(op, I32Add | I32Sub | I32Mul | I64Add | I64Sub | I64Mul | AnyConvertExtern | ExternConvertAny)
        || matches!(op, StructNew | StructNewDefault | ArrayNew | ArrayNewDefault | ArrayNewFixed)
}
