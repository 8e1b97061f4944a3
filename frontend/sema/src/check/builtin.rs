//! The built-in functions, but for printing and bulk operations.

use ast::BuiltinCall;
use reed_mir::arith::{Binary, Direction};

use super::operators::by_precision;
use super::report::counted;
use super::*;

#[derive(Clone, Copy)]
enum Builtin {
    /// An operation on one float, with its `f32` and `f64` ops.
    Float([Op; 2]),
    Abs,
    /// An operation on two numbers of one type, with its ops for floats.
    Pair([Op; 2]),
    Count(fn(&mut Checker, IntType, Scalar) -> Scalar),
    Rotate(Direction),
    Overflowing(Binary),
    Bitcast,
    Measure(fn(Layout) -> u64),
    /// A question about types.
    Ask(fn(&[Ty]) -> bool),
    Threaded,
    HeapBase,
    Copy,
    Fill,
    Print(print::Sink),
    Assert,
    Panic,
    Unreachable,
}

/// Each built-in's name, meaning, number of type arguments, and number of arguments unless it checks that itself.
const BUILTINS: &[(&str, Builtin, usize, Option<usize>)] = &[
    ("print", Builtin::Print(print::Sink::Output), 0, None),
    ("assert", Builtin::Assert, 0, None),
    ("min", Builtin::Pair([Op::F32Min, Op::F64Min]), 0, Some(2)),
    ("max", Builtin::Pair([Op::F32Max, Op::F64Max]), 0, Some(2)),
    ("abs", Builtin::Abs, 0, Some(1)),
    ("panic", Builtin::Panic, 0, Some(1)),
    ("format", Builtin::Print(print::Sink::Text), 0, None),
    ("eprint", Builtin::Print(print::Sink::Error), 0, None),
    ("unreachable", Builtin::Unreachable, 0, Some(0)),
    ("copy", Builtin::Copy, 0, Some(5)),
    ("fill", Builtin::Fill, 0, Some(4)),
    ("sqrt", Builtin::Float([Op::F32Sqrt, Op::F64Sqrt]), 0, Some(1)),
    ("floor", Builtin::Float([Op::F32Floor, Op::F64Floor]), 0, Some(1)),
    ("ceil", Builtin::Float([Op::F32Ceil, Op::F64Ceil]), 0, Some(1)),
    ("trunc", Builtin::Float([Op::F32Trunc, Op::F64Trunc]), 0, Some(1)),
    ("nearest", Builtin::Float([Op::F32Nearest, Op::F64Nearest]), 0, Some(1)),
    ("copysign", Builtin::Pair([Op::F32Copysign, Op::F64Copysign]), 0, Some(2)),
    ("clz", Builtin::Count(|c, ty, value| arith::leading_zeros(c, ty, value)), 0, Some(1)),
    ("ctz", Builtin::Count(|c, ty, value| arith::trailing_zeros(c, ty, value)), 0, Some(1)),
    ("popcnt", Builtin::Count(|c, ty, value| arith::count_ones(c, ty, value)), 0, Some(1)),
    ("rotl", Builtin::Rotate(Direction::Left), 0, Some(2)),
    ("rotr", Builtin::Rotate(Direction::Right), 0, Some(2)),
    ("add_overflow", Builtin::Overflowing(Binary::Add), 0, Some(2)),
    ("sub_overflow", Builtin::Overflowing(Binary::Sub), 0, Some(2)),
    ("mul_overflow", Builtin::Overflowing(Binary::Mul), 0, Some(2)),
    ("bitcast", Builtin::Bitcast, 1, Some(1)),
    ("sizeof", Builtin::Measure(|layout| layout.size), 1, Some(0)),
    ("alignof", Builtin::Measure(|layout| layout.align.into()), 1, Some(0)),
    ("heap_base", Builtin::HeapBase, 0, Some(0)),
    ("same_type", Builtin::Ask(|types| types[0] == types[1]), 2, Some(0)),
    ("is_integer", Builtin::Ask(|types| matches!(types[0], Ty::Int(_))), 1, Some(0)),
    ("is_float", Builtin::Ask(|types| types[0].is_float()), 1, Some(0)),
    ("is_enum", Builtin::Ask(|types| matches!(types[0], Ty::Enum(..))), 1, Some(0)),
    ("threaded", Builtin::Threaded, 0, Some(0)),
];

/// The names of the built-in functions, without their `@`.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    BUILTINS.iter().map(|&(name, ..)| name)
}

impl Checker<'_> {
    pub(super) fn builtin(&mut self, call: BuiltinCall, range: TextRange, want: Want) -> Operand {
        let (name, args) = (self.tree.name(call.name), &self.tree[call.args]);
        let site = TextRange::new(range.start, self.range(call.name).end);
        let Some(&(_, builtin, type_count, count)) = BUILTINS.iter().find(|(known, ..)| *known == name) else {
            let error = self.problem(codes::UNKNOWN_BUILTIN, site, format!("there is no built-in `@{name}`"));
            self.report(match name {
                "println" => error.with_help("write `@print`, and end the text with `\\n`"),
                _ => suggest(error, name, self.tree.span(call.name), names()),
            });
            return self.ignore(args.iter().copied());
        };
        let types = self.type_list(call.type_args);
        let counts_fit = self.count_is(type_count, call.type_args.len(), "type argument", site)
            && self.count_is(count.unwrap_or(args.len()), args.len(), "argument", site);
        let (Some(types), true) = (types.map(|types| self.p.list(types)), counts_fit) else {
            return self.ignore(args.iter().copied());
        };
        match builtin {
            Builtin::Float(_) | Builtin::Abs | Builtin::Count(_) | Builtin::Rotate(_) => {
                self.on_number(builtin, args, site, want)
            }
            Builtin::Pair(_) | Builtin::Overflowing(_) => self.on_numbers(builtin, args, site, want),
            Builtin::Bitcast => self.bitcast(types[0], args[0], site),
            Builtin::Measure(measure) => {
                let written = self.tree[call.type_args][0];
                if !self.require_storable(types[0], written) || !self.fits_memory(types[0], written) {
                    return Operand::missing(Ty::U32);
                }
                Operand::int(IntType::U32, measure(self.layout(types[0])).into())
            }
            Builtin::Ask(question) => Operand::bool(question(types)),
            Builtin::Threaded => Operand::bool(self.p.options.layout.threads),
            Builtin::HeapBase => {
                self.needs_memory |= self.live();
                Operand::one(Ty::U32, self.b.body.floating(Op::HeapBase, Imm::None))
            }
            Builtin::Copy => self.copy(args, site),
            Builtin::Fill => self.fill(args, site),
            Builtin::Print(sink) => self.print(sink, args, site),
            Builtin::Assert => self.assert(args, site),
            Builtin::Panic | Builtin::Unreachable => {
                let panic =
                    args.first().map_or(Panic::Kind(PanicKind::Unreachable), |&message| self.panic_text(message));
                self.at(site);
                self.b.panic(panic);
                self.diverge()
            }
        }
    }

    /// Whether the built-in at `site` is given as many of something as it takes.
    pub(super) fn count_is(&mut self, wanted: usize, given: usize, noun: &str, site: TextRange) -> bool {
        if wanted != given {
            self.error(
                codes::ARGUMENT_COUNT,
                site,
                format!("`{}` takes {}, but is given {given}", self.text(site), counted(wanted, noun)),
            );
        }
        wanted == given
    }

    /// Gives an untyped operand the type that is wanted of the result, if it can have it.
    fn settled(&mut self, value: Operand, needs_float: bool, want: Want, id: ExprId) -> Operand {
        if !value.ty.is_untyped() {
            return value;
        }
        let from = if needs_float { Ty::Float } else { value.ty };
        let ty = want.ty().filter(|&ty| ty.is_number() && self.converts(from, ty)).unwrap_or(from.or_default());
        self.coerce(value, ty, id)
    }

    fn on_number(&mut self, builtin: Builtin, args: &[ExprId], site: TextRange, want: Want) -> Operand {
        let value = self.expr(args[0], want.of_operand());
        let value = self.settled(value, matches!(builtin, Builtin::Float(_)), want, args[0]);
        let (count, ty, operand) = (args.get(1).and_then(|&count| self.integer(count)), value.ty, self.scalar(&value));
        self.at(site);
        let result = match (builtin, ty, count) {
            (Builtin::Float(ops), Ty::F32 | Ty::F64, _) => self.op(by_precision(ty, ops), &[operand]),
            (Builtin::Abs, Ty::F32 | Ty::F64, _) => self.op(by_precision(ty, [Op::F32Abs, Op::F64Abs]), &[operand]),
            (Builtin::Abs, Ty::Int(int), _) => arith::abs(self, self.overflow_of(&[operand]), int, operand),
            (Builtin::Count(count), Ty::Int(int), _) => count(self, int, operand),
            (Builtin::Rotate(direction), Ty::Int(int), Some(count)) => {
                arith::rotate(self, direction, int, operand, count.0, count.1)
            }
            (Builtin::Rotate(_), Ty::Int(_), None) => return Operand::missing(ty),
            _ => return self.bad_operand(self.text(site), ty, site),
        };
        self.outcome(ty, result, site)
    }

    fn on_numbers(&mut self, builtin: Builtin, args: &[ExprId], site: TextRange, mut want: Want) -> Operand {
        if let (Builtin::Overflowing(_), Some(Ty::Tuple(types))) = (builtin, want.ty()) {
            want = self.p.list(types).first().map_or(Want::Any, |&ty| Want::Like(ty));
        }
        let mut left = self.expr(args[0], want.of_operand());
        let right = self.expr(args[1], if left.ty.is_number() { Want::Like(left.ty) } else { want.of_operand() });
        if right.ty.is_untyped() {
            left = self.settled(
                left,
                right.ty == Ty::Float || matches!(builtin, Builtin::Pair([Op::F32Copysign, _])),
                want,
                args[0],
            );
        }
        let sides = [(left, self.range(args[0])), (right, self.range(args[1]))];
        let [left, right] = sides;
        let Some((ty, a, b)) = self.unify(self.text(site), left, right, site) else { return Operand::ERROR };
        self.at(site);
        let result = match (builtin, ty) {
            (Builtin::Pair(ops), Ty::F32 | Ty::F64) => self.op(by_precision(ty, ops), &[a, b]),
            (Builtin::Pair([Op::F32Min, _]), Ty::Int(int)) => arith::min(self, int, a, b),
            (Builtin::Pair([Op::F32Max, _]), Ty::Int(int)) => arith::max(self, int, a, b),
            (Builtin::Overflowing(op), Ty::Int(int)) => {
                let (bits, overflowed) = arith::overflowing(self, op, int, a, b);
                let parts =
                    vec![Operand::scalar(ty, arith::wrap(self, int, bits)), Operand::scalar(Ty::Bool, overflowed)];
                return self.compound(Ty::Tuple(self.p.intern_list(&[ty, Ty::Bool])), parts);
            }
            _ => return self.bad_operand(self.text(site), ty, site),
        };
        Operand::scalar(ty, result)
    }

    fn bitcast(&mut self, to: Ty, id: ExprId, site: TextRange) -> Operand {
        let (size, value) = (self.layout(to).size, self.expr(id, Want::Any));
        let value = match value.ty {
            Ty::Float if size == 4 => self.coerce(value, Ty::F32, id),
            Ty::Integer => {
                let is_negative = matches!(value.repr, Repr::Untyped(node) if self.exact(node).is_some_and(|n| n < 0));
                let fitting = IntType::ALL
                    .into_iter()
                    .find(|ty| u64::from(ty.bits()) == size * 8 && ty.is_signed() == is_negative);
                self.coerce(value, fitting.map_or(Ty::I32, Ty::Int), id)
            }
            _ => self.typed(value),
        };
        let from = value.ty;
        if from.is_absent() || !self.require_storable(from, id) || !self.require_storable(to, site) {
            return Operand::missing(to);
        } else if self.layout(from).size != size || from == Ty::Null {
            let sizes = [from, to]
                .map(|ty| format!("`{}` has {}", self.spell(ty), counted(self.layout(ty).size as usize, "byte")));
            self.error(codes::BAD_CAST, site, format!("`@bitcast` keeps the size, but {} and {}", sizes[0], sizes[1]));
            return Operand::missing(to);
        } else if matches!(to, Ty::Bool | Ty::Enum(..)) {
            let message = format!("not all bits are a value of `{}`", self.spell(to));
            self.advise(codes::BAD_CAST, site, message, "use `as` for an enum, and `!= 0` for a `bool`");
            return Operand::missing(to);
        }
        self.at(site);
        if from.is_compound() || to.is_compound() {
            let stricter = if self.layout(from).align > self.layout(to).align { from } else { to };
            let slot = self.temporary(stricter);
            self.write(slot, &value);
            return self.read(Address { frozen: true, ..slot }, to);
        }
        let bits = self.scalar(&value);
        let bits = match (wasm_type(from), wasm_type(to)) {
            (Type::F32, Type::I32) => self.op(Op::I32ReinterpretF32, &[bits]),
            (Type::F64, Type::I64) => self.op(Op::I64ReinterpretF64, &[bits]),
            (Type::I32, Type::F32) => self.op(Op::F32ReinterpretI32, &[bits]),
            (Type::I64, Type::F64) => self.op(Op::F64ReinterpretI64, &[bits]),
            _ => to.held_in().map_or(bits, |int| arith::wrap(self, int, bits)),
        };
        Operand::scalar(to, bits)
    }

    fn panic_text(&mut self, id: ExprId) -> Panic {
        let message = self.expr_as(id, Ty::STR);
        match self.require_known(message, id, "the message of a panic") {
            Some(Known::Text(text)) => Panic::Text(self.b.body.add_text(&String::from_utf8_lossy(&text))),
            _ => Panic::Kind(PanicKind::Unreachable),
        }
    }

    /// `@assert(condition)`, or with a message of its own.
    fn assert(&mut self, args: &[ExprId], site: TextRange) -> Operand {
        if !self.count_is(args.len().clamp(1, 2), args.len(), "argument", site) {
            return self.ignore(args.iter().copied());
        }
        let mut failed = Label::default();
        let (was_live, known) = (self.live(), self.test(args[0], false, &mut failed));
        let panic = args.get(1).map_or(Panic::Kind(PanicKind::AssertionFailed), |&message| self.panic_text(message));
        let passed = self.b.suspend();
        self.enter(failed);
        self.at(site);
        self.b.panic(panic);
        // What follows an assertion that always fails is still checked as live code.
        let next = passed.or_else(|| (was_live && known).then(|| self.b.block()));
        next.into_iter().for_each(|block| self.b.switch_to(block));
        Operand::UNIT
    }
}
