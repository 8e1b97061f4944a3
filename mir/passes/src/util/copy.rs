//! Copying one body's code into another.

use reed_mir::*;

/// Copies the reachable blocks of `from` to the end of `to`, in reverse postorder, with their slots, scopes and
/// names. The code counts as inlined at `call`, if there is one. Returns the copy of the entry.
pub(crate) fn copy_body(from: &Body, to: &mut Body, call: Option<Position>) -> Block {
    let cfg = Cfg::new(from);
    let first_block = to.blocks.len();
    to.blocks.reserve(cfg.order().len());
    let first_scope = to.scopes.len();
    let call = call.map(|call| if to.scopes.is_empty() { Position::NONE } else { call });
    // A caller with no source has no scope for the callee's to hang from, so the callee's own becomes the root.
    for scope in from.scopes.values() {
        let shifted = |at: Position| Position { scope: Scope::new(first_scope + at.scope.index()), ..at };
        let caller = scope.caller.map(shifted).or(call.filter(|_| first_scope > 0));
        let name = to.add_text(from.text(scope.name));
        to.scopes.push(ScopeData { name, caller, ..*scope });
    }
    let mut copier =
        Copier { from, to, values: vec![None; from.value_count()], slots: vec![None; from.slots.len()], first_scope };
    for &block in cfg.order() {
        let data = &from.blocks[block];
        let params = data.params.iter().map(|&param| copier.value(param)).collect();
        let insts = data.insts.iter().map(|&inst| copier.value(inst)).collect();
        let edge = |edge: &Edge| Edge {
            target: Block::new(first_block + cfg.rank(edge.target) as usize),
            args: edge.args.iter().map(|&arg| copier.value(arg)).collect(),
            catch: edge.catch,
        };
        let edges = data.edges.iter().map(edge).collect();
        copier.to.blocks.push(BlockData { params, insts, edges, cold: data.cold });
    }
    for &(value, name) in &from.names {
        if let Some(copy) = copier.values[value.index()].filter(|_| !from.op(value).effects().floats()) {
            let name = copier.to.add_text(from.text(name));
            copier.to.names.push((copy, name));
        }
    }
    Block::new(first_block)
}

/// Rebuilds a body without its garbage, with ids in the order of the graph.
pub(crate) fn compact(body: &mut Body) {
    let mut fresh = Body::default();
    fresh.reserve(body.value_count());
    copy_body(body, &mut fresh, None);
    fresh.declared_at = body.declared_at;
    *body = fresh;
}

struct Copier<'a> {
    from: &'a Body,
    to: &'a mut Body,
    values: Vec<Option<Value>>,
    slots: Vec<Option<Slot>>,
    first_scope: usize,
}

impl Copier<'_> {
    /// The copy of a value, made on first sight. Definitions are seen before their uses, and constants have no
    /// operands, so this recurses one level at most.
    #[inline]
    fn value(&mut self, value: Value) -> Value {
        self.values[value.index()].unwrap_or_else(|| self.copy(value))
    }

    fn copy(&mut self, value: Value) -> Value {
        let from = self.from;
        let imm = match from.imm(value) {
            Imm::Slot(slot, offset) => Imm::Slot(self.slot(slot), offset),
            Imm::Panic(Panic::Text(text)) => Imm::Panic(Panic::Text(self.to.add_text(from.text(text)))),
            imm => imm,
        };
        let op = from.op(value);
        let copy = if op.effects().floats() {
            self.to.floating(op, imm)
        } else {
            let args: Values = from.args(value).iter().map(|&arg| self.value(arg)).collect();
            let at = from.position(value);
            let scope = Scope::new(self.first_scope + at.scope.index());
            let at = if at.is_known() && !from.scopes.is_empty() { Position { scope, ..at } } else { Position::NONE };
            self.to.add(op, imm, &args, from.ty(value), at)
        };
        self.values[value.index()] = Some(copy);
        copy
    }

    fn slot(&mut self, slot: Slot) -> Slot {
        *self.slots[slot.index()].get_or_insert_with(|| {
            let data = self.from.slots[slot];
            let name = data.name.map(|name| self.to.add_text(self.from.text(name)));
            self.to.slots.push(SlotData { name, ..data })
        })
    }
}
