//! An `i32` as a sum of other values, modulo 2^32.

use super::{Counter, Nest, Shape};
use crate::prove::{true_op, wrapping_op};
use crate::util::operands;
use reed_mir::arith::Binary;
use reed_mir::*;
use smallvec::SmallVec;

const MAX_DEPTH: u32 = 8;
const MAX_STEPS: u32 = 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Form {
    /// Values and their factors, in the order of their ids, which serves only to compare forms. A value
    /// that cancels out stays, since computing the sum still needs it.
    pub terms: SmallVec<[(Value, u32); 4]>,
    pub constant: u32,
}

impl Form {
    pub fn of(body: &mut Body, value: Value) -> Form {
        let mut form = Form::default();
        form.add(body, value, 1, MAX_DEPTH, &mut { MAX_STEPS });
        form.terms.sort_unstable();
        form
    }

    /// The address of a load or a store, with its offset.
    pub fn of_access(body: &mut Body, base: Value, access: Access) -> Form {
        let form = Form::of(body, base);
        Form { constant: form.constant.wrapping_add(access.offset as u32), ..form }
    }

    fn add(&mut self, body: &mut Body, value: Value, factor: u32, depth: u32, steps: &mut u32) {
        let op = body.op(value);
        let (atom, constant) = match body.imm(value) {
            Imm::Const(Const::I32(constant)) => (None, constant as u32),
            Imm::Static(id, offset) => (Some(body.floating(op, Imm::Static(id, 0))), offset),
            Imm::Slot(slot, offset) => (Some(body.floating(op, Imm::Slot(slot, 0))), offset),
            _ => (Some(value), 0),
        };
        self.constant = self.constant.wrapping_add(constant.wrapping_mul(factor));
        let Some(atom) = atom else { return };
        let known = body.args(value).get(1).and_then(|&second| body.as_int(second)).map(|second| second as u32);
        let factors = match (true_op(op).or(wrapping_op(op)), op) {
            _ if depth == 0 || *steps == 0 => None,
            (Some(Binary::Add), _) => Some([1, 1]),
            (Some(Binary::Sub), _) => Some([1, u32::MAX]),
            (Some(_), _) => known.map(|by| [by, 0]),
            (_, Op::I32Shl) => known.map(|count| [1u32.wrapping_shl(count), 0]),
            _ => None,
        };
        if let Some(factors) = factors {
            *steps -= 1;
            for (operand, own) in operands::<2>(body, value).into_iter().zip(factors) {
                self.add(body, operand, factor.wrapping_mul(own), depth - 1, steps);
            }
        } else if let Some(term) = self.terms.iter_mut().find(|term| term.0 == atom) {
            term.1 = term.1.wrapping_add(factor);
        } else {
            self.terms.push((atom, factor));
        }
    }

    /// What each round of a loop adds, if that is a constant.
    pub fn stride(&self, body: &Body, nest: &Nest, shape: &Shape) -> Option<i32> {
        self.terms.iter().filter(|term| !nest.is_invariant(shape.id, term.0)).try_fold(0i32, |sum, &(term, factor)| {
            let own = Counter::of(body, nest, shape, term)?.stride(body)?;
            Some(sum.wrapping_add((own as i32).wrapping_mul(factor as i32)))
        })
    }

    /// `self - other`, if it is a constant.
    pub fn distance_from(&self, other: &Form) -> Option<i32> {
        (self.terms == other.terms).then(|| self.constant.wrapping_sub(other.constant) as i32)
    }
}
