//! Lets a load look past the stores that evidently wrote somewhere else, such as to another field of its record.

use crate::loops::Form;
use crate::util::is_plain_access;
use reed_mir::*;
use rustc_hash::FxHashMap;

/// How many stores one load looks past.
const MAX_PASSED: usize = 6;

/// A store, the class of state that its address is in, and the version of that class before it.
struct Store {
    inst: Value,
    class: u32,
    before: u32,
}

/// The stores to linear memory, by the version that each began.
#[derive(Default)]
pub(super) struct Stores(FxHashMap<u32, Store>);

impl Stores {
    pub fn record(&mut self, inst: Value, class: u32, before: u32, after: u32) {
        self.0.insert(after, Store { inst, class, before });
    }

    /// The earliest known version of `class` in which `access` would find what it finds in `version`.
    pub fn earliest(&self, body: &mut Body, access: Value, class: u32, mut version: u32) -> u32 {
        let mut own = None;
        for _ in 0..MAX_PASSED {
            let Some(store) = self.0.get(&version).filter(|store| store.class == class) else { break };
            let own = own.get_or_insert_with(|| Span::of(body, access));
            match (own, Span::of(body, store.inst)) {
                (Some(own), Some(written)) if own.is_apart_from(&written) => version = store.before,
                _ => break,
            }
        }
        version
    }
}

/// The bytes that a load or a store touches.
struct Span {
    memory: MemoryId,
    start: Form,
    size: i64,
}

impl Span {
    fn of(body: &mut Body, inst: Value) -> Option<Span> {
        let (op, Imm::Access(access)) = (body.op(inst), body.imm(inst)) else { return None };
        let address =
            Some(body.args(inst)[0]).filter(|&address| is_plain_access(op) && body.ty(address) == Type::I32)?;
        Some(Span {
            memory: access.memory,
            start: Form::of_access(body, address, access),
            size: op.access_size()?.into(),
        })
    }

    fn is_apart_from(&self, other: &Span) -> bool {
        let distance = self.start.distance_from(&other.start).filter(|_| self.memory == other.memory);
        distance.map(i64::from).is_some_and(|distance| distance >= other.size || -distance >= self.size)
    }
}
