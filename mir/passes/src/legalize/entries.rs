//! Gives the host the whole stack again after a trap, which runs no code that could put the stack pointer back.
//!
//! A call from the host sets the pointer from a base. The base is lowered for as long as the host's own code runs,
//! so that a call back into the module leaves the outer frames alone.

use super::frames::handler_landings;
use super::layout::Stack;
use super::{Generate, add_exported_global, get_global};
use crate::util::{CallGraph, Cursor};
use reed_mir::*;

pub(super) struct Entries {
    pointer: GlobalId,
    base: GlobalId,
    /// The exported and kept functions that may use the stack.
    entered: Vec<FuncId>,
    /// Whether a call through a reference or a table may run the host's code.
    foreign_references: bool,
}

impl Entries {
    /// Under threads the host sets the stack pointer itself, so there is no base.
    pub fn plan(module: &mut Module, framed: &[FuncId], stack: Stack) -> Option<Entries> {
        let exported = module.exports.iter().filter(|export| export.name != names::COMMAND);
        let mut entered: Vec<FuncId> = exported.filter_map(|export| function(export.item)).collect();
        entered.extend(module.funcs.iter().filter(|(_, func)| func.keep).map(|(id, _)| id));
        entered.retain(|&func| module.funcs[func].body.is_some());
        if module.layout.threads || entered.is_empty() {
            return None;
        }
        let graph = CallGraph::new(module);
        let mut uses_stack: Vec<bool> = module.funcs.keys().map(|func| graph.calls(func).indirect).collect();
        framed.iter().copied().chain(callbacks(module)).for_each(|func| uses_stack[func.index()] = true);
        graph.propagate(&mut uses_stack);
        entered.retain(|func| uses_stack[func.index()]);
        entered.sort_unstable();
        entered.dedup();
        entered.first()?;
        let foreign_references = takes_functions(module);
        let base = add_exported_global(module, panic::STACK_BASE_GLOBAL, true, Const::I32(stack.top as i32));
        Some(Entries { pointer: stack.pointer, base, entered, foreign_references })
    }

    /// Lowers the base around a body's indirect calls, and puts it back where an exception lands.
    pub fn protect(&self, c: &mut Cursor) {
        let mut resumed = handler_landings(c.body);
        let is_foreign = |body: &Body, inst: Value| {
            let op = body.op(inst);
            self.foreign_references && (op.is_call() || op.is_tail_call()) && !matches!(body.imm(inst), Imm::Func(_))
        };
        if resumed.is_empty() && !(self.foreign_references && c.body.placed().any(|inst| is_foreign(c.body, inst))) {
            return;
        }
        let saved = c.get_global(self.base);
        c.prepend_to(Block::ENTRY);
        for block in c.body.blocks.keys() {
            let mut lowered = false;
            c.rewrite(block, |c, inst| {
                if c.body.op(inst) != Op::Pick && std::mem::take(&mut lowered) {
                    c.set_global(self.base, saved);
                }
                if is_foreign(c.body, inst) {
                    let pointer = c.get_global(self.pointer);
                    c.set_global(self.base, pointer);
                    lowered = true;
                }
                true
            });
            resumed.extend(c.body.blocks[block].edges.first().filter(|_| lowered).map(|edge| edge.target));
        }
        for block in resumed {
            c.set_global(self.base, saved);
            c.prepend_to(block);
        }
    }

    /// Puts a function around each entry and each import that may call back.
    pub fn wrap(self, module: &mut Module) {
        let mut imported: Vec<FuncId> = module.funcs.keys().collect();
        // The wrapper of an import takes its id, so that every call and reference goes through it.
        for func in callbacks(module).collect::<Vec<_>>() {
            imported[func.index()] = module.funcs.push(module.funcs[func].clone());
            module.funcs[func].body = Some(self.around(module, imported[func.index()], self.pointer, self.base));
            module.funcs[func].name.insert_str(0, &format!("{}call_", panic::RESERVED_PREFIX));
            module.funcs[func].keep = false;
        }
        let mut exported = imported.clone();
        for &func in &self.entered {
            let body = Some(self.around(module, func, self.base, self.pointer));
            let inner = &mut module.funcs[func];
            let mut wrapper = Function::new(format!("{}enter_{}", panic::RESERVED_PREFIX, inner.name), inner.ty, body);
            // Code that is merged in later finds a kept function by its name.
            if std::mem::take(&mut inner.keep) {
                wrapper = Function { name: inner.name.clone(), keep: true, inline: inner.inline, ..wrapper };
                inner.name.insert_str(0, &format!("{}entered_", panic::RESERVED_PREFIX));
            }
            exported[func.index()] = module.funcs.push(wrapper);
        }
        let retarget =
            |item: &mut Item, to: &[FuncId]| *item = function(*item).map_or(*item, |f| Item::Func(to[f.index()]));
        module.imports.iter_mut().for_each(|import| retarget(&mut import.item, &imported));
        module.exports.iter_mut().for_each(|export| retarget(&mut export.item, &exported));
    }

    /// A body that copies the global `from` to `to`, calls `callee`, and leaves both as they then should be.
    fn around(&self, module: &Module, callee: FuncId, from: GlobalId, to: GlobalId) -> Body {
        let Signature { params, results } = module.func_signature(callee);
        let mut b = Builder::new(params);
        let outer_base = (to == self.base).then(|| get_global(&mut b, self.base, Type::I32));
        let top = get_global(&mut b, from, Type::I32);
        b.set_global(to, top);
        let args = Values::from_slice(b.body.params());
        let results = b.call(Op::Call, Imm::Func(callee), &args, results);
        // A trap in a callback leaves the pointer low, and an indirect tail call leaves the base low.
        if outer_base.is_some() || self.foreign_references {
            b.set_global(from, top);
        }
        if let Some(outer_base) = outer_base {
            b.set_global(self.base, outer_base);
        }
        b.ret(&results);
        b.finish()
    }
}

fn function(item: Item) -> Option<FuncId> {
    if let Item::Func(func) = item { Some(func) } else { None }
}

/// The imported functions that may call back, which WASI's never do.
fn callbacks(module: &Module) -> impl Iterator<Item = FuncId> {
    module.imports.iter().filter(|import| import.module != names::WASI).filter_map(|import| function(import.item))
}

/// Whether the host can hand the module one of its own functions.
fn takes_functions(module: &Module) -> bool {
    let is_function = |ty: Type| ty.heap().is_some_and(|heap| module.top(heap) == HeapType::Func);
    let objects_hold_functions = module.types.keys().any(|ty| {
        let mut fields = module.fields(ty).into_iter().flatten().chain(module.element(ty));
        fields.any(|field| is_function(field.storage.unpacked()))
    });
    let carries = |&ty: &Type| is_function(ty) || (objects_hold_functions && ty.heap().is_some());
    let signature = |ty: TypeId| module.signature(ty).params.iter().chain(&module.signature(ty).results).any(carries);
    module.interface().any(|item| match item {
        Item::Func(id) => signature(module.funcs[id].ty),
        Item::Tag(id) => signature(module.tags[id].ty),
        Item::Global(id) => carries(&module.globals[id].ty),
        Item::Table(id) => carries(&module.tables[id].ty),
        Item::Memory(_) => false,
    })
}
