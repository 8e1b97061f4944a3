//! Random statements.

use super::super::tree::Binary::*;
use super::super::tree::Overflow::Wrapping;
use super::super::tree::{I32, Node, Op, Ty, U32, U64};
use super::{Generator, TRACE, when, whole};

impl Generator {
    /// Appends a statement, or a few that belong together.
    pub(super) fn statement(&mut self, out: &mut Vec<Node>) {
        self.budget -= 1;
        let nests = self.budget >= 0;
        let statement = match self.rng.u8(..40) {
            0..11 if nests && self.loops.len() < 3 && (self.loops.is_empty() || self.chance(45)) => {
                return self.any_loop(out);
            }
            11..15 => self.declaration(),
            15..17 if nests => {
                let (condition, then) = (self.condition(2), self.block());
                Node::statement(Op::If, [condition, then, if self.chance(40) { self.block() } else { Node::block([]) }])
            }
            17..20 => return self.guarded_access(out),
            20 if nests => self.switch(),
            21..23 => self.jump(),
            23..26 if self.exceptions && nests => self.try_statement(),
            26 if self.exceptions => self.throw(),
            27 => self.rare_statement(),
            28 => self.bulk(),
            29..31 => {
                let variable = self.variable(|variable| variable.mutable && !matches!(variable.node.ty, Ty::Fixed(..)));
                self.assignment(variable.expect("a global is one"))
            }
            31 if self.objects => {
                let ty = self.pick(&self.program.fields.clone());
                let field = self.field(Ty::Struct, ty, 1).expect("the struct has such a field");
                self.assignment(field)
            }
            32..36 => {
                let hash = if self.chance(25) { Node::new(Op::Global(TRACE), U64, []) } else { self.hash.clone() };
                let ty = self.scalar();
                let value = if self.chance(25) { self.call(1) } else { self.number(ty, 2) };
                return self.observe(&hash, value, out);
            }
            _ => {
                let place = self.place(1);
                self.assignment(place)
            }
        };
        out.push(statement);
    }

    pub(super) fn block(&mut self) -> Node {
        let (scope, mut statements) = (self.scope.len(), Vec::new());
        (0..self.rng.usize(1..=3)).for_each(|_| self.statement(&mut statements));
        self.scope.truncate(scope);
        Node::block(statements)
    }

    /// A variable that points into memory is never assigned to, so it cannot outlive its target.
    fn declaration(&mut self) -> Node {
        let ty = match self.rng.u8(..10) {
            0..3 if self.objects => self.pick(&[Ty::Struct, Ty::Struct, Ty::Nullable, Ty::Record]),
            3..6 => self.parameter_type(),
            _ => self.scalar().into(),
        };
        let value = match self.value(ty, 2) {
            array if matches!(ty, Ty::Array(_)) && self.chance(10) => self.part(array),
            value => value,
        };
        let points = matches!(ty, Ty::Slice(_) | Ty::Pointer(_) | Ty::RecordPointer);
        let mutable = ty == Ty::Record || (!points && self.chance(60));
        self.bind(value, mutable)
    }

    pub(super) fn assignment(&mut self, place: Node) -> Node {
        match place.ty {
            Ty::Scalar(ty) if self.chance(50) => {
                let op = self.operator(ty);
                Node::statement(Op::Update(op), [place, self.right_operand(op, ty, 2)])
            }
            ty => Node::statement(Op::Assign, [place, self.value(ty, 2)]),
        }
    }

    /// An access under a test of its index that is right, or off by one, or made stale before the access.
    fn guarded_access(&mut self, out: &mut Vec<Node>) {
        let sequence = self.sequence();
        let value = self.index_into(&sequence, 1);
        let index = Node::new(Op::Local(self.locals), value.ty, []);
        out.push(self.bind(value, true));
        let mut guard = index.clone().binary(self.pick(&[Lt, Lt, Lt, Lt, Le, Ne]), self.bound_near(&sequence));
        if index.ty.scalar().limits().0 < 0 && self.chance(70) {
            guard = Node::new(Op::AndThen, guard.ty, [index.clone().with(Ge, self.pick(&[0, 0, 0, -1])), guard]);
        }
        let (scope, mut body) = (self.scope.len(), Vec::new());
        if self.chance(25) {
            self.statement(&mut body);
        }
        let offset = self.pick(&[Add, Sub])(self.overflow());
        let element = sequence.index(if self.chance(15) { index.with(offset, 1) } else { index });
        if self.chance(50) {
            body.push(self.assignment(element))
        } else {
            self.observe(&self.hash.clone(), element, &mut body)
        }
        self.scope.truncate(scope);
        out.push(when(guard, body));
    }

    fn switch(&mut self) -> Node {
        let subject = self.counter();
        let subject = if self.chance(50) { self.combine(subject, 1) } else { subject };
        let (mut ranges, mut next) = (Vec::new(), subject.ty.scalar().limits().0.max(-2));
        for _ in 0..self.rng.usize(1..=5) {
            let low = next + self.pick(&[0, 0, 0, 1, 9]);
            next = low + self.pick(&[1, 1, 1, 2, 6]);
            ranges.push((low, next - 1));
        }
        let arms: Vec<_> =
            (0..=ranges.len()).map(|_| if self.chance(60) { self.block() } else { Node::block([]) }).collect();
        Node::statement(Op::Switch(ranges), [subject].into_iter().chain(arms).collect::<Vec<_>>())
    }

    fn jump(&mut self) -> Node {
        let jump = match self.rng.choice(&self.loops).map(|each| each.label).filter(|_| self.chance(85)) {
            Some(label) => Node::statement(self.pick(&[Op::Break(label), Op::Continue(label)]), []),
            None => {
                let value = self.hash.clone().cast(self.result, Wrapping);
                Node::statement(
                    Op::Return,
                    [if self.chance(50) { self.call(1).cast(self.result, Wrapping) } else { value }],
                )
            }
        };
        when(self.condition(1), [jump])
    }

    pub(super) fn throw(&mut self) -> Node {
        when(self.condition(1), [Node::statement(Op::Throw, [self.number(I32, 1)])])
    }

    /// A `try` around effects, something that may throw, and more effects.
    fn try_statement(&mut self) -> Node {
        let mut body = vec![self.block()];
        if self.chance(50) {
            body.push(self.throw());
        } else {
            let call = self.call(1);
            self.observe(&self.hash.clone(), call, &mut body);
        }
        body.push(self.block());
        let (local, scope) = (self.locals, self.scope.len());
        self.declare(I32.into(), false);
        let handler = self.block();
        self.scope.truncate(scope);
        Node::statement(Op::Try(local), [Node::block(body), handler])
    }

    fn rare_statement(&mut self) -> Node {
        match self.rng.u8(..6) {
            0 => Node::statement(Op::Assert, [self.condition(1)]),
            1 => Node::statement(Op::Checks(self.chance(50)), [self.block()]),
            2 if self.objects => {
                let (nullable, local, scope) = (self.value(Ty::Nullable, 2), self.locals, self.scope.len());
                self.declare(Ty::Struct, false);
                let body = self.block();
                self.scope.truncate(scope);
                Node::statement(Op::IfLet(local), [nullable, body])
            }
            3 => {
                let ty = self.any_int();
                Node::statement(Op::Discard, [self.number(ty, 2)])
            }
            _ => {
                let (value, mut action) = (self.any_variable(), Vec::new());
                self.observe(&Node::new(Op::Global(TRACE), U64, []), value, &mut action);
                Node::statement(Op::Defer, [Node::block(action)])
            }
        }
    }

    /// `@copy` or `@fill`.
    fn bulk(&mut self) -> Node {
        let target = whole(self.sequence());
        let [to, from] = [(); 2].map(|()| Node::literal(U32, self.pick(&[0, 0, 1, 2])));
        let count = if self.chance(50) { self.bound_near(&target) } else { self.small(U32) };
        let element = target.ty.scalar();
        if self.chance(40) {
            return Node::statement(Op::Fill, [target, to, count, self.number(element, 1)]);
        }
        let source = self.sequence_of(element);
        Node::statement(Op::Copy, [target, to, whole(source), from, count])
    }
}
