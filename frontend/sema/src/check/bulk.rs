//! `@copy` and `@fill`, on any mix of GC arrays and slices.

use super::access::Integer;
use super::*;
use crate::types::TyId;

/// Whether the elements of a sequence can be set, and their type.
fn elements(sequence: Ty) -> Option<(bool, TyId)> {
    match sequence {
        Ty::Slice { mutable, element } | Ty::Ref { heap: Heap::Array { mutable, element }, .. } => {
            Some((mutable, element))
        }
        _ => None,
    }
}

impl Checker<'_> {
    /// The sequence that is written to, and the type of its elements.
    fn destination(&mut self, id: ExprId) -> (Operand, Ty) {
        let term = self.term(id, Want::Any);
        let target = self.sequence(term, id);
        if let Some((false, _)) = elements(target.ty) {
            self.refuse_change(ReadOnly::Through(target.ty), id);
        }
        let element = elements(target.ty).map_or(Ty::Error, |(_, element)| self.p.ty(element));
        (target, element)
    }

    fn check_part(&mut self, sequence: &Operand, start: Integer, count: Integer, site: TextRange) {
        if self.checked {
            let (end, len) = (self.wide_sum(start, count), self.length(sequence));
            self.check_slice(start, end, len, false, site);
        }
    }

    fn address_at(&mut self, slice: &Operand, index: Integer, element: Ty) -> Address {
        let start = self.start_address(slice);
        self.element_address(start, index, element)
    }

    pub(super) fn copy(&mut self, args: &[ExprId], site: TextRange) -> Operand {
        let ((target, element), to) = (self.destination(args[0]), self.integer(args[1]));
        let source = self.term(args[2], Want::Any);
        let mut source = self.sequence(source, args[2]);
        if matches!(target.ty, Ty::Slice { .. }) && self.fits(&source, Ty::BYTES) {
            source = self.coerce(source, Ty::BYTES, args[2]);
        }
        let (source, from, count) = (self.at_run_time(source), self.integer(args[3]), self.integer(args[4]));
        let (Some((_, target_element)), Some((_, source_element)), Some(to), Some(from), Some(count)) =
            (elements(target.ty), elements(source.ty), to, from, count)
        else {
            return Operand::UNIT;
        };
        if !self.is_subtype(self.p.ty(source_element), element) {
            let message = format!("cannot copy elements of `{}` to `{}`", self.spell(source.ty), self.spell(target.ty));
            self.error(codes::MISMATCH, args[2], message);
        }
        self.at(site);
        self.check_part(&target, to, count, site);
        self.check_part(&source, from, count, site);
        let [to_index, from_index, count] = [to, from, count].map(|integer| self.narrowed(integer));
        match (target.ty, source.ty) {
            (Ty::Slice { .. }, Ty::Slice { .. }) => {
                let (to, from, size) = (
                    self.address_at(&target, to, element),
                    self.address_at(&source, from, element),
                    self.size(element),
                );
                let bytes = self.scaled((IntType::U32, count), size);
                let bytes = self.run(bytes);
                self.copy_bytes(to, from, bytes);
            }
            (Ty::Ref { .. }, Ty::Ref { .. }) => {
                let args = [
                    self.value(&target),
                    self.run(to_index),
                    self.value(&source),
                    self.run(from_index),
                    self.run(count),
                ];
                self.b.emit(
                    Op::ArrayCopy,
                    Imm::DefPair(Defined::Array(target_element).id(), Defined::Array(source_element).id()),
                    &args,
                );
            }
            _ => self.count_up(count, |this, index| {
                let [from, to] = [(&source, from_index), (&target, to_index)].map(|(sequence, start)| {
                    let index = this.op(Op::I32Add, &[start, Scalar::Run(index)]);
                    this.element(sequence, (IntType::U32, index), site)
                });
                if let (Some(from), Some(to)) = (from, to) {
                    let value = this.load(from);
                    this.store(to, &value);
                }
            }),
        }
        Operand::UNIT
    }

    pub(super) fn fill(&mut self, args: &[ExprId], site: TextRange) -> Operand {
        let ((target, element), start, count) =
            (self.destination(args[0]), self.integer(args[1]), self.integer(args[2]));
        let value = self.expr_as(args[3], element);
        let (Some((_, interned)), Some(start), Some(count)) = (elements(target.ty), start, count) else {
            return Operand::UNIT;
        };
        self.at(site);
        self.check_part(&target, start, count, site);
        let count = self.narrowed(count);
        if let Ty::Slice { .. } = target.ty {
            let address = self.address_at(&target, start, element);
            self.fill_memory(address, count, &value);
        } else {
            let start = self.narrowed(start);
            let args = [self.value(&target), self.run(start), self.value(&value), self.run(count)];
            self.b.emit(Op::ArrayFill, Imm::Def(Defined::Array(interned).id()), &args);
        }
        Operand::UNIT
    }
}
