//! The final order and types of the locals.

use super::{Inst, Label, Listing, Mark};
use crate::{Unit, names, refill};
use reed_mir::*;
use std::cmp::Reverse;
use wasm_encoder::{Encode, NameMap};

/// The locals with an index below this take one byte to name.
const SHORT_INDICES: usize = 128;

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    index: u32,
    uses: u32,
    /// Whether its type is non-nullable, but a validator would not see that it is set before each read.
    demoted: bool,
    initialised: bool,
}

#[derive(Debug, Default)]
pub(super) struct Locals {
    entries: Vec<Entry>,
    /// The locals that are declared, in their final order.
    declared: Vec<u32>,
}

impl Locals {
    /// `blocks` are the listing's, in the order in which they open.
    pub(super) fn arrange(&mut self, unit: &Unit, listing: &Listing, blocks: &[(Mark, Label)]) {
        refill(&mut self.entries, listing.locals.len(), Entry::default());
        for inst in &listing.insts {
            if let Inst::Get(local, _) | Inst::Tee(local, _) | Inst::Set(local) = *inst {
                self.entries[local as usize].uses += 1;
            }
        }
        if listing.locals[listing.params..].iter().any(|local| matches!(unit.expressible(local.ty), Type::Ref(_))) {
            self.demote(listing, blocks);
        }

        let mut declared = std::mem::take(&mut self.declared);
        declared.clear();
        declared
            .extend((listing.params as u32..listing.locals.len() as u32).filter(|&local| self.entry(local).uses > 0));
        let short = SHORT_INDICES.saturating_sub(listing.params).min(declared.len());
        if short < declared.len() {
            declared.sort_by_key(|&local| Reverse(self.entry(local).uses));
        }
        let (frequent, rare) = declared.split_at_mut(short);
        for part in [frequent, rare] {
            part.sort_unstable_by_key(|&local| (sort_key(self.ty(listing, local)), local));
        }
        for (index, local) in (0..).zip((0..listing.params as u32).chain(declared.iter().copied())) {
            self.entries[local as usize].index = index;
        }
        self.declared = declared;
    }

    /// Follows the validator, for which a local is unset again at the end of the construct that set it.
    fn demote(&mut self, listing: &Listing, blocks: &[(Mark, Label)]) {
        for (index, (entry, local)) in self.entries.iter_mut().zip(&listing.locals).enumerate() {
            entry.initialised = index < listing.params || !matches!(local.ty, Type::Ref(_));
        }
        let mut blocks = blocks.iter().peekable();
        let (mut set, mut heights) = (Vec::new(), Vec::new());
        for (place, inst) in (0..).zip(&listing.insts) {
            while blocks.next_if(|(start, _)| *start == Mark(place)).is_some() {
                heights.push(set.len());
            }
            match *inst {
                Inst::Get(local, _) => self.entries[local as usize].demoted |= !self.entry(local).initialised,
                Inst::Set(local) | Inst::Tee(local, _) if !self.entry(local).initialised => {
                    self.entries[local as usize].initialised = true;
                    set.push(local);
                }
                Inst::Loop(_) | Inst::If(..) | Inst::Try(..) => heights.push(set.len()),
                Inst::Else | Inst::End(_) => {
                    let height = heights.pop().expect("every end has its opening");
                    set.drain(height..).for_each(|local| self.entries[local as usize].initialised = false);
                    heights.extend((*inst == Inst::Else).then_some(height));
                }
                _ => {}
            }
        }
    }

    #[inline]
    fn entry(&self, local: u32) -> Entry {
        self.entries[local as usize]
    }

    fn ty(&self, listing: &Listing, local: u32) -> Type {
        let ty = listing.locals[local as usize].ty;
        if self.is_demoted(local) { ty.nullable() } else { ty }
    }

    #[inline]
    pub(super) fn index(&self, local: u32) -> u32 {
        self.entry(local).index
    }

    /// Whether the local is declared nullable although its values never are.
    #[inline]
    pub(super) fn is_demoted(&self, local: u32) -> bool {
        self.entry(local).demoted
    }

    /// The number of locals, with the parameters.
    pub(super) fn count(&self, listing: &Listing) -> usize {
        listing.params + self.declared.len()
    }

    pub(super) fn declare(&self, unit: &Unit, listing: &Listing, bytes: &mut Vec<u8>) {
        let runs = || self.declared.chunk_by(|&a, &b| self.ty(listing, a) == self.ty(listing, b));
        runs().count().encode(bytes);
        for run in runs() {
            run.len().encode(bytes);
            unit.val_type(self.ty(listing, run[0])).encode(bytes);
        }
    }

    pub(super) fn names(&self, listing: &Listing, body: &Body) -> Option<NameMap> {
        let all = (0..listing.params as u32).chain(self.declared.iter().copied());
        names::in_order(all.map(|local| listing.locals[local as usize].name.map_or("", |name| body.text(name))))
    }
}

/// Brings equal types together.
fn sort_key(ty: Type) -> (u8, u32) {
    let heap = |heap| if let HeapType::Def(id) = heap { id.as_u32() } else { u32::MAX };
    match ty {
        Type::Void | Type::Tuple | Type::I32 => (0, 0),
        Type::I64 => (1, 0),
        Type::F32 => (2, 0),
        Type::F64 => (3, 0),
        Type::V128 => (4, 0),
        Type::Ref(to) => (5, heap(to)),
        Type::RefNull(to) => (6, heap(to)),
    }
}
