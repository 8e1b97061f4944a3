//! Chains of small sums and comparisons, from which a prover gathers ranges and relations that it then relies on.

use super::super::tree::Binary::*;
use super::super::tree::Overflow::{Checked, Wrapping};
use super::super::tree::{Node, Op, Scalar, Ty, U32};
use super::{Generator, when};

impl Generator {
    /// Appends a definition, a guard with more of the same under it, or something that the facts so far may settle.
    pub(super) fn relation(&mut self, out: &mut Vec<Node>) {
        self.budget -= 1;
        match self.rng.u8(..16) {
            0..4 => {
                let term = self.term();
                out.push(self.bind(term, false));
            }
            4..7 if self.budget >= 0 => {
                let (test, then) = (self.comparison(), self.relations());
                out.push(Node::statement(
                    Op::If,
                    [test, then, if self.chance(50) { self.relations() } else { Node::block([]) }],
                ));
            }
            7 => out.push(when(
                self.comparison(),
                [Node::statement(Op::Return, [self.hash.clone().cast(self.result, Wrapping)])],
            )),
            8 if self.budget >= 0 && self.loops.len() < 2 => {
                let (start, sequence) = (self.known(), self.sequence());
                let end = match self.chance(50) {
                    true => start.clone().with(Add(self.overflow()), self.rng.i128(1..9)),
                    false => self.known().cast(start.ty.scalar(), Wrapping),
                };
                let inclusive = self.chance(25);
                out.push(self.range_loop([start, end], inclusive, &sequence, Self::relations));
            }
            9..11 => {
                let element = self.sequence().index(if self.chance(50) { self.known() } else { self.term() });
                self.observe(&self.hash.clone(), element, out);
            }
            11 => {
                let dividend = self.known();
                let divisor = self.known().cast(dividend.ty.scalar(), Wrapping).with(Or, self.pick(&[0, 1, 1]));
                for op in self.pick(&[[Div, Rem], [Rem, Div]]) {
                    self.observe(&self.hash.clone(), dividend.clone().binary(op, divisor.clone()), out);
                }
            }
            _ => {
                let value = if self.chance(50) { self.comparison() } else { self.term() };
                self.observe(&self.hash.clone(), value, out);
            }
        }
    }

    fn relations(&mut self) -> Node {
        let (scope, mut statements) = (self.scope.len(), Vec::new());
        (0..self.rng.usize(2..=4)).for_each(|_| self.relation(&mut statements));
        self.scope.truncate(scope);
        Node::block(statements)
    }

    /// An integer local, about which something may be known.
    fn known(&mut self) -> Node {
        let is_local = |node: &Node| matches!((&node.op, node.ty), (Op::Local(_), Ty::Scalar(Scalar::Int { .. })));
        self.variable(|variable| is_local(&variable.node)).expect("the first parameter is one")
    }

    fn term(&mut self) -> Node {
        let (left, overflow) = (self.known(), self.overflow());
        let ty = left.ty.scalar();
        let right =
            if self.chance(50) { self.literal(ty) } else { self.known().cast(ty, self.pick(&[Wrapping, Checked])) };
        match self.rng.u8(..16) {
            0..3 => left.cast(self.any_int(), overflow),
            3 => left.with(self.pick(&[Shl, Shr]), self.rng.i128(0..ty.bits().into())),
            4 => Node::new(Op::Choose, ty, [self.comparison(), left, right]),
            5 => left.clone().binary(Mul(overflow), left),
            6..10 => left.binary(self.pick(&[And, And, Or, Xor, Min, Max, Rem, Rem, Div, Shr]), right),
            _ => left.binary(self.pick(&[Add, Add, Sub, Sub, Mul])(overflow), right),
        }
    }

    fn comparison(&mut self) -> Node {
        let left = if self.chance(75) { self.known() } else { self.term() };
        let right = match self.rng.u8(..8) {
            0..3 => self.literal(left.ty.scalar()),
            3 => self.sequence().length().cast(self.pick(&[U32, left.ty.scalar()]), Wrapping),
            _ => self.known(),
        };
        let test = left.binary(self.pick(&[Lt, Lt, Le, Le, Gt, Ge, Eq, Ne]), right);
        if self.chance(20) {
            Node::new(self.pick(&[Op::AndThen, Op::OrElse]), test.ty, [test, self.comparison()])
        } else {
            test
        }
    }
}
