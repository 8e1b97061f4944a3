//! Splits a program's mutable state into 32 classes, so that a write to one leaves what is known of the others.

use super::CallGraph;
use reed_mir::*;
use std::ops::Range;

/// A set of classes, one bit each.
pub(crate) type Classes = u32;

/// Changes with every write to any memory.
const MEMORY: u32 = 0;
/// The statics and the stack slots.
const OBJECTS: Range<u32> = 1..9;
const GLOBALS: Range<u32> = 9..14;
const FIELDS: Range<u32> = 14..24;
const ELEMENTS: Range<u32> = 24..31;
const TABLES: u32 = 31;
const ALL_MEMORY: Classes = (1 << OBJECTS.end) - 1;

fn one_of(classes: Range<u32>, number: usize) -> u32 {
    classes.start + (number % classes.len()) as u32
}

/// What the instructions of one module read and write.
pub(crate) struct State {
    /// For each struct type, a number that it shares with every type that one of its objects can also have.
    families: Vec<u32>,
    written_by: Vec<Classes>,
}

impl State {
    /// Takes every call to write everything.
    pub fn local(module: &Module) -> State {
        // Types that are the same under different ids have the same place in their recursion groups.
        let (mut families, mut place) = (Vec::<u32>::with_capacity(module.types.len()), 0);
        for def in module.types.values() {
            place = if def.joins_group { place + 1 } else { 0 };
            families.push(def.supertype.map_or(place, |supertype| families[supertype.index()]));
        }
        State { families, written_by: vec![Classes::MAX; module.funcs.len()] }
    }

    /// Works out what each function writes.
    pub fn new(module: &Module, graph: &CallGraph) -> State {
        let mut state = State::local(module);
        let own = module.map_bodies(|_, body| {
            let writers = body.placed().filter(|&inst| super::direct_callee(body, inst).is_none());
            writers.fold(0, |all, inst| {
                all | if body.op(inst).is_tail_call() { Classes::MAX } else { state.writes(module, body, inst) }
            })
        });
        own.into_iter().for_each(|(func, classes)| state.written_by[func.index()] = classes);
        graph.propagate(&mut state.written_by);
        state
    }

    /// The class that the result of `inst`, which reads state, depends on; `None` if what it reads never changes.
    #[inline]
    pub fn reads(&self, module: &Module, body: &Body, inst: Value) -> Option<u32> {
        match (body.op(inst).effects().region, body.imm(inst)) {
            (_, Imm::Global(global)) => {
                // Two imports may be one global.
                let data = &module.globals[global];
                data.mutable.then(|| one_of(GLOBALS, if data.init.is_some() { global.index() } else { 0 }))
            }
            (_, Imm::Field(ty, index)) => self.field(module, ty, index),
            (Region::Element, Imm::Def(ty) | Imm::DefPair(ty, _) | Imm::DefData(ty, _) | Imm::DefElem(ty, _)) => {
                let element = module.element(ty)?;
                let kind = match element.storage {
                    Storage::I8 => 0,
                    Storage::I16 => 1,
                    Storage::Value(Type::I32) => 2,
                    Storage::Value(Type::I64) => 3,
                    Storage::Value(Type::F64) => 4,
                    Storage::Value(Type::F32 | Type::V128) => 5,
                    Storage::Value(_) => 6,
                };
                element.mutable.then_some(one_of(ELEMENTS, kind))
            }
            (Region::Memory, _) => match accessed_object(module, body, inst) {
                Some(Imm::Static(id, _)) => module.statics[id].mutable.then_some(one_of(OBJECTS, id.index())),
                Some(Imm::Slot(slot, _)) => Some(one_of(OBJECTS, OBJECTS.len() - 1 + 3 * slot.index())),
                _ => Some(MEMORY),
            },
            _ => Some(TABLES),
        }
    }

    /// The class of a struct field, if it can change.
    pub fn field(&self, module: &Module, ty: TypeId, index: u32) -> Option<u32> {
        let class = one_of(FIELDS, 3 * self.families[ty.index()] as usize + index as usize);
        module.fields(ty)?[index as usize].mutable.then_some(class)
    }

    /// The classes that `inst` may change.
    #[inline]
    pub fn writes(&self, module: &Module, body: &Body, inst: Value) -> Classes {
        let effects = body.op(inst).effects();
        if !effects.writes() {
            return 0;
        }
        match (effects.region, body.imm(inst)) {
            (Region::All, Imm::Func(func)) => self.written_by[func.index()],
            (Region::All, _) => Classes::MAX,
            (Region::Memory, _) => match self.reads(module, body, inst) {
                Some(MEMORY) | None => ALL_MEMORY,
                Some(object) => 1 << object | 1 << MEMORY,
            },
            _ => self.reads(module, body, inst).map_or(0, |class| 1 << class),
        }
    }

    /// For each loop, the classes that it may change.
    pub fn loop_writes(&self, module: &Module, body: &Body, loops: &Loops) -> Vec<Classes> {
        let mut written = vec![0; loops.all.len()];
        for (id, data) in loops.all.iter() {
            let insts = loops.own_blocks(id).iter().flat_map(|&block| &body.blocks[block].insts);
            written[id.index()] |= insts.fold(0, |all, &inst| all | self.writes(module, body, inst));
            if let Some(parent) = data.parent {
                written[parent.index()] |= written[id.index()];
            }
        }
        written
    }
}

/// The static or slot that a load, a store or the destination of a fill or copy is known to stay inside.
pub(crate) fn accessed_object(module: &Module, body: &Body, inst: Value) -> Option<Imm> {
    let memory = match (body.op(inst), body.imm(inst)) {
        (_, Imm::Access(access)) => access.memory,
        (Op::MemoryFill, Imm::Memory(memory)) | (_, Imm::MemoryPair(memory, _)) => memory,
        _ => return None,
    };
    if module.traps == Traps::Exact || memory != MemoryId::MAIN {
        return None;
    }
    base_object(body, body.args(inst)[0])
}

/// The static or slot that an address is computed from.
pub(crate) fn base_object(body: &Body, mut address: Value) -> Option<Imm> {
    // Frontends put the base first. A distance between two objects, added to one of them, leads outside it.
    for _ in 0..6 {
        match body.op(address) {
            Op::StaticAddr | Op::SlotAddr => return Some(body.imm(address)),
            Op::I32Add | Op::AddExact => address = body.args(address)[0],
            _ => return None,
        }
    }
    None
}

/// The size of the static or slot that `object` names.
pub(crate) fn object_size(module: &Module, body: &Body, object: Imm) -> Option<u32> {
    match object {
        Imm::Static(id, _) => Some(module.statics[id].size),
        Imm::Slot(slot, _) => Some(body.slots[slot].size),
        _ => None,
    }
}

/// Whether `inst` is sure not to trap, wherever it runs.
pub(crate) fn cannot_trap(module: &Module, body: &Body, inst: Value) -> bool {
    let (op, args) = (body.op(inst), body.args(inst));
    match op {
        _ if !op.effects().traps() => true,
        Op::I32DivU | Op::I64DivU | Op::I32RemU | Op::I64RemU | Op::I32RemS | Op::I64RemS => {
            body.as_int(args[1]).is_some_and(|divisor| divisor != 0)
        }
        Op::I32DivS | Op::I64DivS => body.as_int(args[1]).is_some_and(|divisor| divisor != 0 && divisor != -1),
        Op::ArrayLen | Op::StructGet | Op::StructGetS | Op::StructGetU | Op::I31GetS | Op::I31GetU => {
            // A type can say that a value is not null only because a cast, which does not move, came first.
            matches!(body.ty(args[0]), Type::Ref(_))
        }
        _ => match (body.imm(inst), args.first().map(|&address| body.imm(address))) {
            (Imm::Access(access), Some(object)) if !op.effects().writes() && access.memory == MemoryId::MAIN => {
                let (Imm::Static(_, offset) | Imm::Slot(_, offset)) = object else { return false };
                let end = access.offset.saturating_add(u64::from(offset) + u64::from(op.access_size().unwrap_or(0)));
                object_size(module, body, object).is_some_and(|size| end <= size.into())
            }
            _ => false,
        },
    }
}
