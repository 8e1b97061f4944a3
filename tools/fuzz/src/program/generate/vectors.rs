//! Loops that are tidy enough to become vector code, over data that fills its lanes.

use super::super::tree::Binary::*;
use super::super::tree::Overflow::{Checked, Saturating, Wrapping};
use super::super::tree::{I32, Node, Op, Scalar, U32, Unary};
use super::{Generator, when, whole};

impl Generator {
    /// Takes views of sequences, which may overlap, and runs one loop over them all.
    pub(super) fn vector_loop(&mut self, out: &mut Vec<Node>) {
        self.budget -= 4;
        let mut views = Vec::new();
        for _ in 0..self.rng.usize(1..=3) {
            let start = match self.rng.u8(..6) {
                0 => Node::new(Op::Local(0), U32, []).with(And, self.pick(&[1, 7, 31])),
                1 => self.small(U32),
                _ => Node::literal(U32, 0),
            };
            let view = match self.sequence() {
                array if self.gc_share == 100 => whole(array),
                memory => memory.range(start, None),
            };
            views.push(Node::new(Op::Local(self.locals), view.ty, []));
            out.push(self.bind(view, false));
        }
        let shortest = views.iter().map(|view| view.clone().length()).reduce(|a, b| a.binary(Min, b));
        let margin = self.pick(&[0, 0, 0, 1, 2]);
        let end = match self.rng.u8(..8) {
            0 => self.size(),
            1 => views[0].clone().length(),
            _ => shortest.expect("there is a view").with(Sub(Saturating), margin),
        };
        let ty = self.lane_type(views[0].ty.scalar());
        let (first, total) = (self.literal(ty), Node::new(Op::Local(self.locals), ty, []));
        out.push(self.bind(first, true));
        let start = Node::literal(U32, self.pick(&[0, 0, margin]));
        out.push(self.range_loop([start, end], false, &views[0], |this| {
            let lanes = Lanes { views: &views, margin };
            Node::block((0..this.pick(&[1, 1, 1, 2])).map(|_| this.vector_step(&lanes, &total)).collect::<Vec<_>>())
        }));
        self.observe(&self.hash.clone(), total, out);
    }

    /// The elements' own type, or one that they are widened to.
    fn lane_type(&mut self, element: Scalar) -> Scalar {
        match self.rng.u8(..10) {
            0..2 => self.pick(&[I32, U32]),
            2 => Scalar::Int { bits: (element.bits() * 2).min(64), signed: self.rng.bool() },
            3 if self.chance(30) => Scalar::F32,
            _ => element,
        }
    }

    fn vector_step(&mut self, lanes: &Lanes<'_>, total: &Node) -> Node {
        let (target, depth) = (self.lane(lanes), self.rng.u32(0..=2));
        let (element, total_type) = (target.ty.scalar(), total.ty.scalar());
        let ty = self.lane_type(element);
        let (value, overflow) =
            (self.lane_value(lanes, ty, depth), self.pick(&[Wrapping, Wrapping, Saturating, Checked]));
        let assign = |place: &Node, value| Node::statement(Op::Assign, [place.clone(), value]);
        match self.rng.u8(..12) {
            0..4 if total_type.is_int() => {
                let op =
                    self.pick(&[Add(Wrapping), Add(Wrapping), Add(Checked), Sub(Wrapping), Min, Max, And, Or, Xor]);
                assign(total, total.clone().binary(op, value.cast(total_type, Wrapping)))
            }
            4 if total_type.is_int() => {
                when(self.lane_test(lanes, ty), [assign(total, total.clone().with(Add(overflow), 1))])
            }
            5 => when(self.lane_test(lanes, ty), [assign(&target, value.cast(element, overflow))]),
            _ => assign(&target, value.cast(element, overflow)),
        }
    }

    fn lane_value(&mut self, lanes: &Lanes<'_>, ty: Scalar, depth: u32) -> Node {
        if depth == 0 {
            return match self.rng.u8(..12) {
                0 => self.innermost_counter().cast(ty, Wrapping),
                1 => Node::new(Op::Local(0), U32, []).cast(ty, Wrapping),
                2 => self.literal(ty),
                _ => self.lane(lanes).cast(ty, Wrapping),
            };
        }
        let (left, right) = (self.lane_value(lanes, ty, depth - 1), self.lane_value(lanes, ty, depth - 1));
        let overflow = if ty.is_int() { self.pick(&[Wrapping, Wrapping, Checked, Saturating]) } else { Checked };
        match self.rng.u8(..16) {
            0..2 => Node::new(Op::Choose, ty, [self.lane_test(lanes, ty), left, right]),
            2..4 => left.binary(self.pick(&[Min, Max]), right),
            4 if ty.is_float() => {
                Node::new(Op::Unary(self.pick(&[Unary::Negate, Unary::Abs, Unary::Sqrt, Unary::Floor])), ty, [left])
            }
            4 if ty.limits().0 < 0 => Node::new(Op::Unary(self.pick(&[Unary::Negate, Unary::Abs])), ty, [left]),
            4..7 if ty.is_int() => left.with(self.pick(&[Shl, Shr, Shr]), self.rng.i128(0..ty.bits().into())),
            7 => left.with(Div, self.pick(&[2, 3, 4, 5, 7, 9, 10, 100, 255])),
            8..10 if ty.is_int() => left.binary(self.pick(&[And, Or, Xor]), right),
            10 => left.cast(self.any_int(), overflow).cast(ty, Wrapping),
            11 => self.lane_test(lanes, ty).cast(ty, Checked),
            _ => left.binary(self.pick(&[Add, Add, Sub, Mul])(overflow), right),
        }
    }

    fn lane_test(&mut self, lanes: &Lanes<'_>, ty: Scalar) -> Node {
        let depth = self.pick(&[0, 0, 0, 1]);
        let left = self.lane_value(lanes, ty, depth);
        let right = if self.chance(50) { self.literal(ty) } else { self.lane_value(lanes, ty, 0) };
        left.binary(self.pick(&[Lt, Le, Gt, Ge, Eq, Ne]), right)
    }

    fn lane(&mut self, lanes: &Lanes<'_>) -> Node {
        let (view, counter) = (self.pick(lanes.views), self.innermost_counter());
        view.index(match self.rng.i128(0..=lanes.margin) {
            0 => counter,
            offset => counter.with(Add(Checked), offset),
        })
    }
}

/// The sequences of a loop, and how far past its counter they may be indexed.
struct Lanes<'a> {
    views: &'a [Node],
    margin: i128,
}
