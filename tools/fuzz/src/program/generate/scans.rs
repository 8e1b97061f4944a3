//! Loops that stop when their data says so: searches, insertions, and counters that run toward each other.

use super::super::tree::Binary::*;
use super::super::tree::Overflow::{Checked, Wrapping};
use super::super::tree::{I32, Node, Op, Scalar, U32};
use super::{Generator, when};

impl Generator {
    pub(super) fn scan(&mut self, sequence: Node, out: &mut Vec<Node>) {
        let (sequence, ty) = (self.named(sequence, out), self.pick(&[U32, U32, U32, I32]));
        let len = if self.chance(80) { sequence.clone().length() } else { self.bound_near(&sequence) };
        let end = self.named(len.cast(ty, Checked), out);
        let found = match self.rng.u8(..8) {
            0..4 => self.search(&sequence, &end, out),
            4 => self.insertion(&sequence, &end, out),
            5 => self.place_of_extreme(&sequence, &end, out),
            _ => self.reversal(&sequence, &end, out),
        };
        self.observe(&self.hash.clone(), found, out);
    }

    /// A variable that only the loop being made changes.
    fn cursor(&mut self, start: Node, out: &mut Vec<Node>) -> Node {
        let cursor = Node::new(Op::Local(self.locals), start.ty, []);
        out.push(self.bind(start, true));
        let declared = self.scope.last_mut().expect("it was just declared");
        (declared.mutable, declared.addressable) = (false, false);
        cursor
    }

    fn early_cursor(&mut self, ty: Scalar, out: &mut Vec<Node>) -> Node {
        let start = Node::literal(ty, self.pick(&[0, 0, 0, 1, 3]));
        self.cursor(start, out)
    }

    /// One of the elements, or something that may be none of them.
    fn needle(&mut self, sequence: &Node, out: &mut Vec<Node>) -> Node {
        let last = sequence.clone().length().with(Sub(Checked), 1);
        let index = if self.chance(50) { last } else { self.size().binary(Min, last) };
        let needle = if self.chance(70) { sequence.clone().index(index) } else { self.leaf(sequence.ty.scalar()) };
        self.named(needle, out)
    }

    fn step(&mut self, cursor: &Node, amount: i128) -> Node {
        let overflow = self.pick(&[Checked, Checked, Checked, Wrapping]);
        let op = if amount > 0 { Add(overflow) } else { Sub(overflow) };
        Node::statement(Op::Update(op), [cursor.clone(), Node::literal(cursor.ty.scalar(), amount.abs())])
    }

    fn search(&mut self, sequence: &Node, end: &Node, out: &mut Vec<Node>) -> Node {
        let (needle, label) = (self.needle(sequence, out), self.locals);
        let at = self.early_cursor(end.ty.scalar(), out);
        let element = sequence.clone().index(at.clone());
        let holds = match self.rng.u8(..6) {
            0 => element.binary(Eq, self.sequence_of(sequence.ty.scalar()).index(at.clone())),
            1 => element.binary(self.pick(&[Ne, Le]), sequence.clone().index(at.clone().with(Add(Checked), 1))),
            _ => element.binary(self.pick(&[Ne, Ne, Ne, Le, Ge, Lt]), needle),
        };
        let inside = at.clone().binary(self.pick(&[Lt, Lt, Lt, Lt, Le]), end.clone());
        let amount = self.pick(&[1, 1, 1, 1, 2]);
        let round = Node::block([self.step(&at, amount)]);
        out.push(Node::statement(Op::While(label), [Node::new(Op::AndThen, inside.ty, [inside, holds]), round]));
        let (asked, then) = (at.clone().binary(self.pick(&[Eq, Eq, Ne, Lt, Le, Gt, Ge]), end.clone()), self.block());
        out.push(Node::statement(Op::If, [asked, then, Node::block([])]));
        at
    }

    fn insertion(&mut self, sequence: &Node, end: &Node, out: &mut Vec<Node>) -> Node {
        let (needle, label) = (self.needle(sequence, out), self.locals);
        let start = end.clone().with(Sub(Checked), self.pick(&[1, 1, 1, 1, 2, 0]));
        let at = self.cursor(start, out);
        let before = sequence.clone().index(at.clone().with(Sub(Checked), 1));
        let holds = before.clone().binary(self.pick(&[Gt, Ge, Ne, Ne]), needle);
        let inside = at.clone().with(self.pick(&[Gt, Gt, Gt, Gt, Ge]), 0);
        let shift = Node::statement(Op::Assign, [sequence.clone().index(at.clone()), before]);
        let (test, round) = match self.chance(70) {
            true => (Node::new(Op::AndThen, inside.ty, [inside, holds]), vec![shift, self.step(&at, -1)]),
            false => (inside, vec![shift, when(holds, [Node::statement(Op::Break(label), [])]), self.step(&at, -1)]),
        };
        out.push(Node::statement(Op::While(label), [test, Node::block(round)]));
        at
    }

    fn place_of_extreme(&mut self, sequence: &Node, end: &Node, out: &mut Vec<Node>) -> Node {
        let best = self.early_cursor(end.ty.scalar(), out);
        out.push(self.range_loop([Node::literal(end.ty.scalar(), 1), end.clone()], false, sequence, |this| {
            let [own, other] = [this.innermost_counter(), best.clone()].map(|at| sequence.clone().index(at));
            let take = Node::statement(Op::Assign, [best.clone(), this.innermost_counter()]);
            Node::block([when(own.binary(this.pick(&[Lt, Le, Gt]), other), [take])])
        }));
        best
    }

    fn reversal(&mut self, sequence: &Node, end: &Node, out: &mut Vec<Node>) -> Node {
        let label = self.locals;
        let low = self.early_cursor(end.ty.scalar(), out);
        let last = end.clone().with(Sub(Checked), self.pick(&[1, 1, 1, 2, 0]));
        let high = self.cursor(last, out);
        let (scope, mut round) = (self.scope.len(), Vec::new());
        let [first, second] = [&low, &high].map(|at| sequence.clone().index(at.clone()));
        let kept = self.named(first.clone(), &mut round);
        round.push(Node::statement(Op::Assign, [first, second.clone()]));
        round.push(Node::statement(Op::Assign, [second, kept]));
        let (up, down) = self.pick(&[(1, -1), (1, -1), (1, -1), (2, -2), (1, -2)]);
        round.extend([self.step(&low, up), self.step(&high, down)]);
        self.scope.truncate(scope);
        let test = match self.pick(&[Lt, Lt, Le, Gt, Ge]) {
            how @ (Lt | Le) => low.clone().binary(how, high),
            how => high.binary(how, low.clone()),
        };
        out.push(Node::statement(Op::While(label), [test, Node::block(round)]));
        low
    }
}
