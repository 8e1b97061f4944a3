//! Replaces everything that WebAssembly does not have, once for all backends.
//!
//! Bodies are visited twice. The first visit expands checks and finds out what each body needs. The module then gets
//! its panic functions, addresses and stack, and the second visit fills those in.

mod checks;
mod entries;
mod frames;
mod irreducible;
mod layout;
mod panics;
mod threads;

pub(crate) use layout::place_statics;

use crate::util::Cursor;
use reed_mir::*;

pub(crate) fn run(module: &mut Module, context: &Context) {
    let mut needs = module.update_bodies(|_, func, body| {
        body.warm_up();
        let (checks, has_addresses) = body.ops().fold((0, false), |(checks, has_addresses), op| {
            (checks + usize::from(op.effects().is_check()), has_addresses | matches!(op, Op::StaticAddr | Op::HeapBase))
        });
        let cfg = irreducible::fix(body);
        let mut sites = checks::expand(body, &cfg, checks, context.features);
        let frame = frames::Frame::plan(body, &mut sites);
        Needs { func, sites, frame, has_addresses }
    });
    let panics = panics::Panics::add(module, &mut needs, context);
    let framed: Vec<FuncId> = needs.iter().filter(|needs| needs.frame.is_some()).map(|needs| needs.func).collect();
    let Some(memory) = layout::finish(module, !framed.is_empty(), context) else { return };
    let entries = memory.stack.and_then(|stack| entries::Entries::plan(module, &framed, stack));

    let mut by_func: Vec<Option<&Needs>> = vec![None; module.funcs.len()];
    needs.iter().for_each(|needs| by_func[needs.func.index()] = Some(needs));
    module.update_bodies(|_, func, body| {
        let needs = by_func[func.index()];
        let mut cursor = Cursor::new(body);
        if let Some(needs) = needs {
            panics.connect(cursor.body, needs);
        }
        if needs.is_none_or(|needs| needs.has_addresses) {
            layout::resolve_addresses(cursor.body, &memory, true);
        }
        frames::lower(&mut cursor, needs.and_then(|needs| needs.frame.as_ref()), &memory);
        if let Some(entries) = &entries {
            entries.protect(&mut cursor);
        }
    });
    if let Some(entries) = entries {
        entries.wrap(module);
    }
    module.statics.clear();
}

/// What the first visit leaves open in one body.
struct Needs {
    func: FuncId,
    sites: checks::Sites,
    frame: Option<frames::Frame>,
    has_addresses: bool,
}

/// Adds a global with a constant first value.
fn add_global(module: &mut Module, name: &str, mutable: bool, init: Const) -> GlobalId {
    module.globals.push(Global { name: name.into(), ty: init.ty(), mutable, init: Some(vec![init.into()]) })
}

/// Adds a global that the host can reach by its name.
fn add_exported_global(module: &mut Module, name: &str, mutable: bool, init: Const) -> GlobalId {
    let global = add_global(module, name, mutable, init);
    export_once(module, name, Item::Global(global));
    global
}

/// The program's own export of that name, if it has one, comes first.
fn export_once(module: &mut Module, name: &str, item: Item) {
    if module.exports.iter().all(|export| export.name != name) {
        module.export(name, item);
    }
}

/// What the generated functions are written with.
trait Generate: Emit<Value = Value> {
    fn word(&mut self, value: u32) -> Value {
        self.constant(Const::I32(value as i32))
    }

    fn set_global(&mut self, global: GlobalId, value: Value) {
        self.emit(Op::GlobalSet, Imm::Global(global), &[value]);
    }

    fn access(&mut self, op: Op, offset: u64, args: &[Value]) -> Value {
        self.emit(op, Imm::Access(Access::natural(op, offset)), args)
    }
}

impl Generate for Builder {}

fn get_global(builder: &mut Builder, global: GlobalId, ty: Type) -> Value {
    builder.inst(Op::GlobalGet, Imm::Global(global), &[], ty)
}
