//! Random loops: bounds that are right or nearly so, counters that wrap, and bodies that can become vector code.

use super::super::tree::Binary::*;
use super::super::tree::Overflow::{Checked, Wrapping};
use super::super::tree::{I32, Node, Op, Scalar, Ty, U32, U64};
use super::{Generator, Loop, Style, when, whole};

impl Generator {
    pub(super) fn any_loop(&mut self, out: &mut Vec<Node>) {
        let sequence = self.sequence();
        match self.rng.u8(..28) {
            0..6 => self.kernel(sequence, out),
            6..11 => out.push(self.counted(&sequence, Self::block)),
            11..15 => self.stepped(sequence, out),
            15..17 => self.grid(out),
            20..23 => self.stencil(sequence, out),
            23.. => self.scan(sequence, out),
            17 if self.objects => self.list_walk(out),
            _ => {
                let (label, scope) = (self.locals, self.scope.len());
                let index = self.declare(U32.into(), false);
                self.declare(sequence.ty.scalar().into(), false);
                let body = self.inside(label, Some((index, sequence.clone().length())), Some(&sequence), Self::block);
                self.scope.truncate(scope);
                out.push(Node::statement(Op::Each(label), [whole(sequence), body]));
            }
        }
    }

    fn inside(
        &mut self,
        label: usize,
        counter: Option<(Node, Node)>,
        sequence: Option<&Node>,
        body: impl FnOnce(&mut Self) -> Node,
    ) -> Node {
        self.loops.push(Loop { label, counter, sequence: sequence.cloned() });
        let body = body(self);
        self.loops.pop();
        body
    }

    /// A `for` over about the indices of `sequence`.
    fn counted(&mut self, sequence: &Node, body: impl FnOnce(&mut Self) -> Node) -> Node {
        let (ty, overflow) = (self.counter_type(), self.overflow());
        let start = match self.rng.u8(..12) {
            0..2 => Node::literal(ty, 1),
            2 => self.counter().cast(ty, overflow),
            3 if ty.limits().0 < 0 => Node::literal(ty, -1),
            _ => Node::literal(ty, 0),
        };
        let end = if self.chance(10) { self.counter() } else { self.bound_near(sequence) }.cast(ty, overflow);
        let inclusive = self.chance(12);
        self.range_loop([start, end], inclusive, sequence, body)
    }

    pub(super) fn range_loop(
        &mut self,
        [start, end]: [Node; 2],
        inclusive: bool,
        sequence: &Node,
        body: impl FnOnce(&mut Self) -> Node,
    ) -> Node {
        let (local, scope) = (self.locals, self.scope.len());
        let counter = self.declare(end.ty, false);
        let body = self.inside(local, Some((counter, end.clone())), Some(sequence), body);
        self.scope.truncate(scope);
        Node::statement(Op::For { local, inclusive }, [start, end, body])
    }

    fn counter_type(&mut self) -> Scalar {
        match self.rng.u8(..10) {
            0..2 => self.any_int(),
            2..4 => I32,
            _ => U32,
        }
    }

    /// A `while` whose counter goes up or down by any step, and may wrap or be changed by the body.
    fn stepped(&mut self, sequence: Node, out: &mut Vec<Node>) {
        let (ty, overflow) = (if self.chance(40) { self.any_int() } else { self.counter_type() }, self.overflow());
        let ((least, greatest), far) = (ty.limits(), self.bound_near(&sequence).cast(ty, overflow));
        let (near, edge) = (Node::literal(ty, self.pick(&[0, 0, 0, 1])), self.rng.i128(0..20));
        let (start, comparison, bound, op) = match self.rng.u8(..12) {
            0..3 => (far, self.pick(&[Gt, Gt, Ge, Ne]), near, Sub(overflow)),
            3 => (far, self.pick(&[Gt, Ne]), near, self.pick(&[Shr, Div])),
            4 => (Node::literal(ty, 1), self.pick(&[Lt, Le]), far, self.pick(&[Shl, Mul(overflow)])),
            5 => (Node::literal(ty, greatest - edge), self.pick(&[Ne, Gt, Ge]), far, Add(Wrapping)),
            6 => {
                let end = Node::literal(ty, greatest - self.rng.i128(0..3));
                (Node::literal(ty, greatest - edge), self.pick(&[Lt, Le]), end, Add(overflow))
            }
            7 => (Node::literal(ty, least + edge), self.pick(&[Lt, Le, Ne]), far, Sub(overflow)),
            _ => (near, self.pick(&[Lt, Lt, Lt, Le, Ne]), far, Add(overflow)),
        };
        let label = self.locals;
        let counter = Node::new(Op::Local(label), ty, []);
        out.push(self.bind(start, true));
        let is_left_alone = self.chance(80);
        let declared = self.scope.last_mut().expect("the counter was just declared");
        (declared.mutable, declared.addressable) = (!is_left_alone, !is_left_alone);

        let amount = match op {
            Div | Mul(_) => Node::literal(ty, 2),
            _ if self.chance(10) => self.leaf(ty),
            _ => Node::literal(ty, self.pick(&[1, 1, 1, 1, 2, 3, 4])),
        };
        let mut body = self.inside(label, Some((counter.clone(), bound.clone())), Some(&sequence), Self::block);
        let position = if self.chance(if op == Sub(overflow) { 60 } else { 15 }) { 0 } else { body.args.len() };
        body.args.insert(position, Node::statement(Op::Update(op), [counter.clone(), amount]));
        let tested = if self.chance(12) { counter.with(Add(overflow), self.rng.i128(1..4)) } else { counter };
        out.push(Node::statement(Op::While(label), [tested.binary(comparison, bound), body]));
    }

    /// Two loops over a matrix that is stored row by row, in a sequence of about the right size.
    fn grid(&mut self, out: &mut Vec<Node>) {
        let [rows, columns] = [(); 2].map(|()| {
            let (size, side) =
                (self.size().with(Rem, self.rng.i128(4..12)), Node::new(Op::Local(self.locals), U32, []));
            out.push(self.bind(size, false));
            side
        });
        let mut sequence = self.sequence();
        if self.chance(self.gc_share) {
            let len = rows.clone().binary(Mul(Checked), columns.clone()).with(Add(Checked), self.pick(&[0, 0, 1, 3]));
            let (element, local) = (self.element(), self.locals);
            let matrix = Node::new(Op::NewArray, Ty::Array(element), [len, self.leaf(element)]);
            sequence = Node::new(Op::Local(local), matrix.ty, []);
            out.push(self.bind(matrix, false));
        }
        let zero = Node::literal(U32, 0);
        let inclusive = [(); 2].map(|()| self.chance(6));
        out.push(self.range_loop([zero.clone(), rows], inclusive[0], &sequence, |this| {
            let row = this.innermost_counter();
            Node::block([this.range_loop([zero, columns.clone()], inclusive[1], &sequence, |this| {
                let index = row.binary(Mul(Checked), columns).binary(Add(Checked), this.innermost_counter());
                let first = this.assignment(sequence.clone().index(index));
                Node::block(if this.chance(50) { vec![first] } else { vec![first, this.block()] })
            })])
        }));
    }

    fn list_walk(&mut self, out: &mut Vec<Node>) {
        let (head, cursor) = (self.value(Ty::Nullable, 3), Node::new(Op::Local(self.locals), Ty::Nullable, []));
        out.push(self.bind(head, true));
        let (label, scope) = (self.locals, self.scope.len());
        let item = self.declare(Ty::Struct, false);
        let mut body = self.inside(label, None, None, Self::block);
        self.scope.truncate(scope);
        let next = Node::new(Op::Field(self.program.fields.len() - 1), Ty::Nullable, [item]);
        body.args.insert(0, Node::statement(Op::Assign, [cursor.clone(), next]));
        out.push(Node::statement(Op::WhileLet(label), [cursor, body]));
    }

    /// A loop that maps, reduces, searches, fills or copies, over sequences that may overlap.
    fn kernel(&mut self, sequence: Node, out: &mut Vec<Node>) {
        let element = sequence.ty.scalar();
        let total_type = if element.is_int() && self.chance(40) { self.any_int() } else { element };
        let (start, total) = (self.small(total_type), Node::new(Op::Local(self.locals), total_type, []));
        out.push(self.bind(start, true));
        out.push(self.counted(&sequence, |this| {
            let statements: Vec<_> =
                (0..this.pick(&[1, 1, 1, 2])).map(|_| this.kernel_step(&sequence, &total)).collect();
            Node::block(statements)
        }));
        self.observe(&self.hash.clone(), total, out);
    }

    fn kernel_step(&mut self, sequence: &Node, total: &Node) -> Node {
        let (element, total_type) = (sequence.ty.scalar(), total.ty.scalar());
        let depth = self.rng.u32(0..3);
        let (target, value) = (self.lane_of(sequence.clone()), self.lanewise(element, depth));
        let overflow = self.overflow();
        let update = |op, place: &Node, value| Node::statement(Op::Update(op), [place.clone(), value]);
        match self.rng.u8(..12) {
            0..2 => update(
                Add(if total_type.is_int() { overflow } else { Checked }),
                total,
                value.cast(total_type, overflow),
            ),
            2 => {
                let op = if self.chance(50) { self.pick(&[Min, Max]) } else { self.operator(total_type) };
                Node::statement(Op::Assign, [total.clone(), total.clone().binary(op, value.cast(total_type, overflow))])
            }
            3..5 => {
                let action = match self.rng.u8(..3) {
                    0 => Node::statement(Op::Break(self.loops[self.loops.len() - 1].label), []),
                    1 => update(Add(Checked), total, Node::literal(total_type, 1)),
                    _ => Node::statement(Op::Assign, [target.clone(), self.lanewise(element, 1)]),
                };
                when(target.binary(self.pick(&[Lt, Gt, Eq, Ne]), value), [action])
            }
            5..7 => update(self.operator(element), &target, value),
            _ => Node::statement(Op::Assign, [target, value]),
        }
    }

    /// An expression of neighbouring elements, invariants and the counter.
    fn lanewise(&mut self, element: Scalar, depth: u32) -> Node {
        if depth > 0 {
            let op = if self.chance(12) { self.pick(&[Min, Max]) } else { self.operator(element) };
            let left = self.lanewise(element, depth - 1);
            let is_invariant = matches!(op, Shl | Shr | Div | Rem) || self.chance(25);
            return left.binary(
                op,
                if is_invariant { self.right_operand(op, element, 0) } else { self.lanewise(element, depth - 1) },
            );
        }
        match self.rng.u8(..12) {
            0 => self.innermost_counter().cast(element, Wrapping),
            1..3 => self.leaf(element),
            3 => {
                let (sequence, overflow) = (self.sequence(), self.overflow());
                self.lane_of(sequence).cast(element, overflow)
            }
            _ => {
                let sequence = self.sequence_of(element);
                self.lane_of(sequence)
            }
        }
    }

    fn lane_of(&mut self, sequence: Node) -> Node {
        let counter = self.innermost_counter();
        let index = match self.rng.u8(..16) {
            0 => counter.with(Add(Checked), self.pick(&[1, 1, 2, 4, 16])),
            1 => counter.with(Sub(Checked), 1),
            2 => self.index_into(&sequence, 0),
            _ => counter,
        };
        sequence.index(index)
    }

    pub(super) fn innermost_counter(&self) -> Node {
        self.loops.iter().rev().find_map(|each| each.counter.clone()).expect("a counted loop encloses this").0
    }

    pub(super) fn sequence_of(&mut self, element: Scalar) -> Node {
        let found = self.variable(|variable| variable.node.ty.is_sequence() && variable.node.ty.scalar() == element);
        found.expect("there is a global sequence of each element type")
    }

    /// A hash of the counter, in which every bit of `ty` varies.
    fn noise(&mut self, ty: Scalar) -> Node {
        let counter = self.innermost_counter().cast(U64, Checked).with(Add(Checked), self.rng.i128(0..99));
        counter
            .with(Mul(Wrapping), 0x9e37_79b9_7f4a_7c15)
            .with(Rotl, 29)
            .cast(if ty.is_int() { ty } else { I32 }, Wrapping)
            .cast(ty, Checked)
    }

    /// Declares a sequence with elements that differ, and perhaps another name for some of it.
    pub(super) fn filled_sequence(&mut self, out: &mut Vec<Node>) {
        let element = self.element();
        let value = match self.chance(self.gc_share) {
            true => Node::new(Op::NewArray, Ty::Array(element), [self.size().with(Max, 2), self.small(element)]),
            false => Node::new(Op::Repeat, Ty::Fixed(element, self.length()), [self.small(element)]),
        };
        let sequence = Node::new(Op::Local(self.locals), value.ty, []);
        let mutable = value.op == Op::Repeat || self.chance(30);
        out.push(self.bind(value, mutable));
        out.push(self.range_loop([Node::literal(U32, 0), sequence.clone().length()], false, &sequence, |this| {
            let spread = this.innermost_counter().with(Mul(Wrapping), this.pick(&[1, 7, 0x9e37_79b9]));
            let value = spread.with(Rem, this.pick(&[5, 11, 100, 0xffff_ffff])).cast(element, Wrapping);
            let value = if this.style == Style::Vectors && this.chance(70) { this.noise(element) } else { value };
            let value = if this.chance(30) { this.combine(value, 0) } else { value };
            Node::block([Node::statement(Op::Assign, [sequence.clone().index(this.innermost_counter()), value])])
        }));
        if matches!(sequence.ty, Ty::Fixed(..)) && self.chance(60) {
            let alias = self.part(sequence);
            out.push(self.bind(alias, false));
        }
    }
}
