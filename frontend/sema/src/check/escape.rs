//! Finds the results that are the address of a local, also where that has passed through variables.
//!
//! It works on the finished body, whose variables have become block parameters. A result is refused if a slot's address
//! reaches it and nothing else does but null, so a variable that may have been pointed elsewhere is let through.

use reed_mir::Body;
use rustc_hash::{FxHashMap, FxHashSet};

use super::*;

impl Checker<'_> {
    /// Reports a result that is evidently a local's address, and notes any other for [`Self::check_returned`].
    pub(super) fn note_returned(&mut self, result: &Operand, range: TextRange) {
        if result.note == Note::Frame {
            self.escapes(range);
        } else if self.live() && !self.b.body.slots.is_empty() && matches!(result.repr, Repr::One(_) | Repr::Many(_)) {
            let mut is_address = Vec::new();
            self.address_leaves(result.ty, &mut is_address);
            let addresses = self.values(result).into_iter().zip(is_address).filter(|&(_, is_address)| is_address);
            self.flow.returned.extend(addresses.map(|(value, _)| (value, range)));
        }
    }

    /// Says of each leaf of `ty` whether it is a pointer or the start of a slice.
    fn address_leaves(&mut self, ty: Ty, is_address: &mut Vec<bool>) {
        if let Ty::Slice { .. } = ty {
            is_address.extend([true, false]);
        } else if !ty.is_compound() || self.is_large(ty) {
            is_address.push(matches!(ty, Ty::Pointer { .. }));
        } else if self.layout(ty).scalars > 0 {
            self.for_each_part(ty, |this, part, _| this.address_leaves(part, is_address));
        }
    }

    pub(super) fn check_returned(&mut self, body: &mut Body) {
        let mut returned = std::mem::take(&mut self.flow.returned);
        if returned.is_empty() {
            return;
        }
        returned.iter_mut().for_each(|(value, _)| *value = body.resolve(*value));
        let is_local = only_local(body, returned.iter().map(|&(value, _)| value).collect());
        returned.retain(|(value, _)| is_local.contains(value));
        returned.dedup_by_key(|&mut (_, range)| range);
        returned.into_iter().for_each(|(_, range)| self.escapes(range));
    }

    #[cold]
    fn escapes(&mut self, range: TextRange) {
        let message = "this returns the address of a local, which ends with the function";
        let help = "return the value itself, or let the caller pass the memory";
        self.advise(codes::ESCAPING_ADDRESS, range, message, help);
    }
}

/// Those of `wanted`, and of what they are made from, that point into a slot whenever they are not null.
fn only_local(body: &Body, mut wanted: Vec<Value>) -> FxHashSet<Value> {
    let mut incoming: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    for edge in body.blocks.values().flat_map(|block| &block.edges) {
        // An exception's payload comes before the edge's own arguments.
        let pairs = body.blocks[edge.target].params.iter().rev().zip(edge.args.iter().rev());
        pairs.for_each(|(&param, &arg)| incoming.entry(param).or_default().push(arg));
    }
    let mut users: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    let (mut seen, mut local, mut other) = (FxHashSet::default(), Vec::new(), Vec::new());
    while let Some(value) = wanted.pop() {
        if !seen.insert(value) {
            continue;
        }
        let sources = match body.op(value) {
            Op::I32Add | Op::I32Sub => &body.args(value)[..1],
            _ => incoming.get(&value).map_or(&[][..], Vec::as_slice),
        };
        if body.op(value) == Op::SlotAddr {
            local.push(value);
        } else if sources.is_empty() && body.as_int(value) != Some(0) {
            other.push(value);
        }
        sources.iter().for_each(|&source| users.entry(source).or_default().push(value));
        wanted.extend(sources);
    }
    let [local, other] = [local, other].map(|mut open| {
        let mut reached: FxHashSet<Value> = open.iter().copied().collect();
        while let Some(value) = open.pop() {
            open.extend(users.get(&value).into_iter().flatten().filter(|&&user| reached.insert(user)));
        }
        reached
    });
    &local - &other
}
