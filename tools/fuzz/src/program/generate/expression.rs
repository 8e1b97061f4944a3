//! Random expressions and places.

use super::super::tree::Binary::*;
use super::super::tree::Overflow::{Checked, Saturating, Wrapping};
use super::super::tree::{Binary, I32, Node, Number, Op, Overflow, Scalar, Ty, U32, Unary};
use super::{Generator, spare_item, whole};

impl Generator {
    /// A value of any type but a fixed array, nested up to `depth`.
    pub(super) fn value(&mut self, ty: Ty, depth: u32) -> Node {
        let deeper = depth.saturating_sub(1);
        if depth > 0 && ty != Ty::Record && self.chance(5) {
            let args = [self.condition(deeper), self.value(ty, deeper), self.value(ty, deeper)];
            return Node::new(Op::Choose, ty, args);
        }
        let variable = self.variable(|variable| variable.node.ty == ty).filter(|_| self.chance(70));
        match (ty, variable) {
            (Ty::Scalar(ty), _) => self.number(ty, depth),
            (Ty::Slice(element), _) => self.slice(element),
            (_, Some(variable)) => variable,
            (Ty::Array(_), _) if self.objects && self.chance(20) && self.program.fields.contains(&ty) => {
                self.field(Ty::Struct, ty, deeper).expect("the struct has such a field")
            }
            (Ty::Array(element), _) => {
                Node::new(Op::NewArray, ty, [self.size().with(Max, 1), self.number(element, deeper)])
            }
            (Ty::Struct, _) if depth == 0 => spare_item(),
            (Ty::Struct, _) if self.chance(15) => Node::new(Op::Unwrap, ty, [self.value(Ty::Nullable, deeper)]),
            (Ty::Struct, _) if self.chance(15) => {
                Node::new(Op::Fallback, ty, [self.value(Ty::Nullable, deeper), self.value(ty, deeper)])
            }
            (Ty::Record, _) if self.chance(20) => Node::new(Op::Deref, ty, [self.value(Ty::RecordPointer, deeper)]),
            (Ty::Struct | Ty::Record, _) => self.object(ty, |this, field| this.value(field, deeper)),
            (Ty::Nullable, _) if depth == 0 => Node::new(Op::Null, ty, []),
            (Ty::Nullable, _) if self.chance(50) => {
                self.field(Ty::Struct, ty, deeper).expect("the struct has such a field")
            }
            (Ty::Nullable, _) => Node::new(
                Op::Choose,
                ty,
                [self.condition(deeper), Node::new(Op::Null, ty, []), self.value(Ty::Struct, deeper)],
            ),
            (Ty::Pointer(element), _) if self.chance(50) => {
                Node::new(Op::Address, ty, [self.slice(element).index(Node::literal(U32, 0))])
            }
            (Ty::Pointer(element), _) => self.address(ty, element.into()),
            _ => self.address(ty, Ty::Record),
        }
    }

    fn address(&mut self, ty: Ty, target: Ty) -> Node {
        let place = self.variable(|variable| variable.addressable && variable.node.ty == target);
        Node::new(Op::Address, ty, [place.expect("there is a static of each such type")])
    }

    /// All or part of a slice or fixed array.
    fn slice(&mut self, element: Scalar) -> Node {
        let is_source = |ty| matches!(ty, Ty::Slice(of) | Ty::Fixed(of, _) if of == element);
        let source = self.variable(|variable| is_source(variable.node.ty)).unwrap_or_else(|| {
            let index = self.program.globals.iter().position(|global| is_source(global.value.ty));
            let index = index.expect("there is a static of each element type");
            Node::new(Op::Global(index), self.program.globals[index].value.ty, [])
        });
        if self.chance(50) { whole(source) } else { self.part(source) }
    }

    pub(super) fn part(&mut self, sequence: Node) -> Node {
        let start = if self.chance(70) { Node::literal(U32, self.rng.i128(0..2)) } else { self.size() };
        let end = self.chance(50).then(|| self.bound_near(&sequence));
        sequence.range(start, end)
    }

    pub(super) fn number(&mut self, ty: Scalar, depth: u32) -> Node {
        if depth == 0 {
            return self.leaf(ty);
        }
        let deeper = depth - 1;
        match self.rng.u8(..24) {
            _ if ty == Scalar::Bool => self.condition(deeper),
            0..10 => {
                let left = self.number(ty, deeper);
                self.combine(left, deeper)
            }
            10..12 => {
                let (from, overflow) = (self.scalar(), self.overflow());
                self.number(from, deeper).cast(ty, overflow)
            }
            12 => {
                let op = match ty {
                    Scalar::Int { signed: true, .. } if self.chance(50) => self.pick(&[Unary::Negate, Unary::Abs]),
                    Scalar::Int { .. } => self.pick(&[Unary::Complement, Unary::Clz, Unary::Ctz, Unary::Popcnt]),
                    _ => self.pick(&[Unary::Negate, Unary::Abs, Unary::Sqrt, Unary::Floor]),
                };
                Node::new(Op::Unary(op), ty, [self.number(ty, deeper)])
            }
            13..15 if self.loops.len() < 2 => self.call(deeper).cast(ty, Wrapping),
            15..21 => {
                let overflow = self.overflow();
                self.place(deeper).cast(ty, overflow)
            }
            _ => self.leaf(ty),
        }
    }

    /// `left` under a random operator.
    pub(super) fn combine(&mut self, left: Node, depth: u32) -> Node {
        let ty = left.ty.scalar();
        let op = if ty != Scalar::Bool && self.chance(10) { self.pick(&[Min, Max]) } else { self.operator(ty) };
        let op = if op == Shl && self.chance(25) { Rotl } else { op };
        let right = self.right_operand(op, ty, depth);
        if left.ty == right.ty && self.chance(10) { right.binary(op, left) } else { left.binary(op, right) }
    }

    /// An operator that also has an `op=` form.
    pub(super) fn operator(&mut self, ty: Scalar) -> Binary {
        let overflow = self.overflow();
        match ty {
            Scalar::Bool => self.pick(&[And, Or, Xor]),
            Scalar::F32 | Scalar::F64 => self.pick(&[Add(Checked), Sub(Checked), Mul(Checked), Div]),
            Scalar::Int { .. } if self.chance(60) => {
                self.pick(&[Add(overflow), Add(overflow), Sub(overflow), Mul(overflow)])
            }
            Scalar::Int { .. } => self.pick(&[Div, Rem, Shl, Shr, Shr, And, And, Or, Xor]),
        }
    }

    pub(super) fn right_operand(&mut self, op: Binary, ty: Scalar, depth: u32) -> Node {
        match op {
            Shl | Shr | Rotl if self.chance(70) => Node::literal(U32, self.rng.i128(0..ty.bits().into())),
            Shl | Shr => {
                let count = self.any_int();
                self.number(count, depth)
            }
            Rotl => self.number(U32, depth),
            _ if self.chance(35) => self.literal(ty),
            _ => self.number(ty, depth),
        }
    }

    pub(super) fn overflow(&mut self) -> Overflow {
        self.pick(&[Checked, Checked, Checked, Checked, Wrapping, Wrapping, Saturating])
    }

    pub(super) fn condition(&mut self, depth: u32) -> Node {
        let deeper = depth.saturating_sub(1);
        let comparison = self.pick(&[Lt, Lt, Le, Gt, Ge, Eq, Ne]);
        match self.rng.u8(..16) {
            0..3 if depth > 0 => {
                let op = self.pick(&[Op::AndThen, Op::OrElse]);
                Node::new(op, Scalar::Bool, [self.condition(deeper), self.condition(deeper)])
            }
            3 if depth > 0 => Node::new(Op::Unary(Unary::Not), Scalar::Bool, [self.condition(deeper)]),
            4 if self.objects && depth > 0 => Node::new(Op::IsNull, Scalar::Bool, [self.value(Ty::Nullable, deeper)]),
            5..9 => self.counter().binary(comparison, self.size()),
            _ => {
                let left = if self.chance(50) { self.place(deeper) } else { self.any_variable() };
                let ty = left.ty.scalar();
                let other = if ty.is_int() && self.chance(15) { self.any_int() } else { ty };
                match ty {
                    Scalar::Bool => left,
                    _ if self.chance(50) => left.binary(comparison, self.literal(other)),
                    _ => left.binary(comparison, self.number(other, depth)),
                }
            }
        }
    }

    /// A call of an earlier function, or of the host.
    pub(super) fn call(&mut self, depth: u32) -> Node {
        let helpers = self.program.funcs.iter().take_while(|func| !func.exported).count();
        let Some(func) = self.rng.choice(0..helpers).filter(|_| self.chance(90)) else {
            return Node::new(Op::Echo, I32, [self.number(I32, depth)]);
        };
        let (params, result) = (self.program.funcs[func].params.clone(), self.program.funcs[func].result);
        let mut args = vec![self.size()];
        args.extend(params[1..].iter().map(|&ty| self.value(ty, depth)));
        Node::new(Op::Call { func, indirect: self.chance(10) }, result, args)
    }

    /// A scalar that can be assigned to.
    pub(super) fn place(&mut self, depth: u32) -> Node {
        let found = match self.rng.u8(..12) {
            0..2 if self.objects => {
                let owner = self.pick(&[Ty::Struct, Ty::Struct, Ty::Record, Ty::RecordPointer]);
                let ty = self.pick(&self.fields_of(Ty::Record));
                self.field(owner, ty, depth)
            }
            2 => {
                let pointer = self.variable(|variable| matches!(variable.node.ty, Ty::Pointer(_)));
                pointer.map(|pointer| Node::new(Op::Deref, pointer.ty.scalar(), [pointer]))
            }
            0..8 => {
                let sequence = self.sequence();
                let index = self.index_into(&sequence, depth);
                Some(sequence.index(index))
            }
            _ => None,
        };
        let is_scalar = |ty| matches!(ty, Ty::Scalar(_));
        found
            .or_else(|| self.variable(|variable| variable.mutable && is_scalar(variable.node.ty)))
            .expect("a global is one")
    }

    /// A field of type `ty` in something of type `owner`.
    pub(super) fn field(&mut self, owner: Ty, ty: Ty, depth: u32) -> Option<Node> {
        let fields: Vec<_> = (0..self.program.fields.len()).filter(|&n| self.program.fields[n] == ty).collect();
        let field = self.rng.choice(fields)?;
        let owner = match owner {
            Ty::Record => self.variable(|variable| variable.node.ty == owner)?,
            _ => self.value(owner, depth),
        };
        Some(Node::new(Op::Field(field), ty, [owner]))
    }

    /// A sequence in a variable or a field, most often the one that a loop runs over.
    pub(super) fn sequence(&mut self) -> Node {
        let meant: Vec<_> = self.loops.iter().filter_map(|each| each.sequence.clone()).collect();
        if !meant.is_empty() && self.chance(55) {
            return self.pick(&meant);
        }
        let field = (self.objects && self.chance(10)).then(|| self.field(Ty::Struct, Ty::Array(self.elements[0]), 0));
        field.flatten().or_else(|| self.variable(|variable| variable.node.ty.is_sequence())).expect("a global is one")
    }

    /// An index of the kind that a prover recognises, or nearly so.
    pub(super) fn index_into(&mut self, sequence: &Node, depth: u32) -> Node {
        let (counter, len) = (self.counter(), sequence.clone().length());
        let (ty, overflow) = (counter.ty.scalar(), self.pick(&[Checked, Checked, Checked, Wrapping]));
        let step = self.pick(&[1, 1, 1, 2, 3]);
        match self.rng.u8(..24) {
            0..2 => counter.with(Add(overflow), step),
            2 => counter.with(Sub(overflow), step),
            3 => len.with(Sub(overflow), self.rng.i128(0..3).min(1)).binary(Sub(overflow), counter.cast(U32, overflow)),
            4 => counter.with(Mul(overflow), 2).with(Add(overflow), step - 1),
            5 => counter.with(self.pick(&[Div, Shr]), step),
            6 => counter.binary(Add(overflow), self.counter().cast(ty, overflow)),
            7 => self.number(ty, depth).with(And, self.pick(&[1, 3, 7, 8, 15, 16])),
            8 => self.number(U32, depth).binary(self.pick(&[Rem, Rem, Min]), len),
            9 => Node::literal(U32, self.rng.i128(0..5)),
            10 if depth > 0 => self.place(depth - 1).cast(ty, overflow),
            11..17 if self.loops.len() > 1 => self.flat_index(overflow).unwrap_or(counter),
            _ => counter,
        }
    }

    /// `row * width + column`, from two enclosing loops.
    fn flat_index(&mut self, overflow: Overflow) -> Option<Node> {
        let counters: Vec<_> = self.loops.iter().filter_map(|each| each.counter.clone()).collect();
        let [.., outer, inner] = &counters[..] else { return None };
        let ((row, _), (column, width)) = if self.chance(75) { (outer, inner) } else { (inner, outer) };
        let ty = row.ty.scalar();
        let start = row.clone().binary(Mul(overflow), width.clone().cast(ty, overflow));
        Some(start.binary(Add(overflow), column.clone().cast(ty, overflow)))
    }

    /// The counter of an enclosing loop, or else some integer.
    pub(super) fn counter(&mut self) -> Node {
        let counters: Vec<_> = self.loops.iter().filter_map(|each| Some(each.counter.as_ref()?.0.clone())).collect();
        match counters.last() {
            Some(innermost) if self.chance(65) => innermost.clone(),
            Some(_) if self.chance(70) => self.pick(&counters),
            _ => self
                .variable(|variable| matches!(variable.node.ty, Ty::Scalar(Scalar::Int { .. })))
                .expect("a global is one"),
        }
    }

    /// A `u32` that is probably small.
    pub(super) fn size(&mut self) -> Node {
        let size = match self.rng.u8(..8) {
            0..2 => return Node::literal(U32, self.length().into()),
            2..4 => self.sequence().length(),
            4..6 => Node::new(Op::Local(0), U32, []),
            _ => self.leaf(U32),
        };
        let (op, overflow) = (self.pick(&[Add, Sub]), self.overflow());
        if self.chance(20) { size.with(op(overflow), 1) } else { size }
    }

    /// The length of `sequence`, or something close to it.
    pub(super) fn bound_near(&mut self, sequence: &Node) -> Node {
        let (len, overflow) = (sequence.clone().length(), self.overflow());
        match self.rng.u8(..16) {
            0..2 => len.with(Sub(overflow), self.pick(&[1, 1, 2, 3])),
            2 => len.with(self.pick(&[Add(overflow), Div, Shr]), self.rng.i128(1..3)),
            3..5 => len.binary(self.pick(&[Min, Min, Min, Max]), self.size()),
            5..9 => self.size(),
            _ => len,
        }
    }

    pub(super) fn any_variable(&mut self) -> Node {
        self.variable(|variable| matches!(variable.node.ty, Ty::Scalar(_))).expect("a global is one")
    }

    pub(super) fn leaf(&mut self, ty: Scalar) -> Node {
        match self.variable(|variable| variable.node.ty == ty.into()) {
            Some(variable) if self.chance(75) => variable,
            _ if self.chance(30) => self.literal(ty),
            _ => {
                let overflow = self.overflow();
                self.any_variable().cast(ty, overflow)
            }
        }
    }

    pub(super) fn small(&mut self, ty: Scalar) -> Node {
        Node::literal(ty, self.rng.i128(0..9))
    }

    /// A literal that is small, near a power of two or an end of its type, or anything.
    pub(super) fn literal(&mut self, ty: Scalar) -> Node {
        if ty.is_float() && self.chance(50) {
            let value = self.pick(&[-0.0, 0.5, -1.5, 0.1, 255.9, 1e-30, 2_147_483_648.0, -1e30f32]);
            return Node::new(Op::Literal(Number::Float(value.into())), ty, []);
        }
        let ((least, greatest), nudge) = (ty.limits(), self.rng.i128(-1..=1));
        match self.rng.u8(..12) {
            0 => Node::literal(ty, self.pick(&[least, greatest]) + nudge),
            1..3 => Node::literal(ty, (1 << self.rng.u32(..ty.bits())) + nudge),
            3 => Node::literal(ty, self.rng.i128(..)),
            4 if least < 0 => Node::literal(ty, self.rng.i128(-9..0)),
            _ => self.small(ty),
        }
    }
}
