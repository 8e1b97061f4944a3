//! Loops that read an element's neighbours, treat the edges apart, and may write to what they read.

use super::super::tree::Binary::*;
use super::super::tree::Overflow::{Checked, Wrapping};
use super::super::tree::{I32, Node, Op, Ty, U32};
use super::{Generator, when};

impl Generator {
    pub(super) fn stencil(&mut self, sequence: Node, out: &mut Vec<Node>) {
        let (element, ty) = (sequence.ty.scalar(), self.pick(&[U32, U32, I32]));
        let source = self.named(sequence, out);
        let target = match source.ty {
            // Only the run tells whether the two are one array.
            Ty::Array(_) if self.chance(70) => {
                let fresh = Node::new(Op::NewArray, source.ty, [source.clone().length(), self.small(element)]);
                Node::new(Op::Choose, source.ty, [self.counter().with(Rem, 2).with(Eq, 0), source.clone(), fresh])
            }
            _ if self.chance(30) => source.clone(),
            _ => self.sequence_of(element),
        };
        let (target, margin) = (self.named(target, out), self.pick(&[0, 1]));
        let len = source.clone().length().binary(Min, target.clone().length()).cast(ty, Checked);
        let (start, end) = (Node::literal(ty, margin), self.named(len.with(Sub(Wrapping), margin), out));
        out.push(self.range_loop([start.clone(), end.clone()], false, &source, |this| {
            let neighbour = |this: &mut Self| source.clone().index(this.neighbour(&start, &end));
            let add = Add(if element.is_int() { Wrapping } else { Checked });
            let sum = (0..this.rng.u8(1..4)).fold(neighbour(this), |sum, _| sum.binary(add, neighbour(this)));
            let place =
                target.index(if this.chance(75) { this.innermost_counter() } else { this.neighbour(&start, &end) });
            let store = Node::statement(Op::Assign, [place, sum]);
            let mut round =
                vec![if this.chance(20) { when(neighbour(this).binary(Gt, neighbour(this)), [store]) } else { store }];
            if this.chance(30) {
                let seen = neighbour(this);
                this.observe(&this.hash.clone(), seen, &mut round);
            }
            Node::block(round)
        }));
    }

    /// A local that holds `value`, unless that would copy a fixed array.
    pub(super) fn named(&mut self, value: Node, out: &mut Vec<Node>) -> Node {
        if matches!(value.ty, Ty::Fixed(..)) {
            return value;
        }
        let name = Node::new(Op::Local(self.locals), value.ty, []);
        out.push(self.bind(value, false));
        name
    }

    /// The counter, or the index before or after it with a test for the edge that is right or nearly so.
    fn neighbour(&mut self, start: &Node, end: &Node) -> Node {
        let (counter, overflow) = (self.innermost_counter(), self.pick(&[Checked, Checked, Wrapping]));
        let [before, after] = [Sub(overflow), Add(overflow)].map(|op| counter.clone().with(op, 1));
        let last = end.clone().with(Sub(overflow), 1);
        let (mut tested, edge, inside, outside) = match self.rng.u8(..8) {
            0..2 => return counter,
            2..7 if *start != Node::literal(start.ty.scalar(), 0) => {
                return if self.chance(50) { before } else { after };
            }
            2..5 => (counter.clone(), start.clone(), before, last),
            5..7 => (after.clone(), end.clone(), after, start.clone()),
            _ => (counter.clone(), last, after, start.clone()),
        };
        let outside = if self.chance(50) { counter } else { outside };
        if self.chance(8) {
            tested = tested.with(self.pick(&[Add(Wrapping), Sub(Wrapping)]), 1);
        }
        let [a, b] = if self.chance(75) { [tested, edge] } else { [edge, tested] };
        let how = self.pick(&[Eq, Eq, Eq, Ne, Ne, Ne, Lt, Gt, Le, Ge]);
        let [then, otherwise] = if matches!(how, Eq | Le | Ge) { [outside, inside] } else { [inside, outside] };
        Node::new(Op::Choose, end.ty, [a.binary(how, b), then, otherwise])
    }
}
