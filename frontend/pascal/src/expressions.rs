//! Expressions. Integers are computed in 64 bits and checked when they are narrowed; reals are computed as `Double`.

use reed_diag::Span;
use reed_mir::arith::{self, Binary, Compare, Overflow};
use reed_mir::{Const, Edge, Emit, IntType, Op, Type, Value};

use crate::lexer::{Kind, Token};
use crate::scope::Symbol;
use crate::types::Ty;
use crate::{Compiler, Result, codes, fail};

const INT64: Ty = Ty::Int(IntType::I64);

pub struct Operand {
    pub ty: Ty,
    pub value: Value,
    pub span: Span,
}

impl Compiler<'_> {
    pub fn expression_of(&mut self, ty: &Ty) -> Result<Value> {
        let operand = self.expression()?;
        self.convert(&operand, ty)
    }

    pub fn expression(&mut self) -> Result<Operand> {
        let left = self.simple_expression()?;
        let Some((sign, _)) = self.tokens.eat_any(&["=", "<>", "<", "<=", ">", ">="]) else { return Ok(left) };
        let right = self.simple_expression()?;
        let (how, real) = match sign {
            "=" => (Compare::Eq, Op::F64Eq),
            "<>" => (Compare::Ne, Op::F64Ne),
            "<" => (Compare::Lt, Op::F64Lt),
            "<=" => (Compare::Le, Op::F64Le),
            ">" => (Compare::Gt, Op::F64Gt),
            _ => (Compare::Ge, Op::F64Ge),
        };
        let value = match (&left.ty, &right.ty) {
            (&Ty::Int(a), &Ty::Int(b)) => arith::compare(self, how, a, left.value, b, right.value),
            (Ty::Boolean | Ty::Pointer(_), _) => {
                let other = self.convert(&right, &left.ty)?;
                self.op(how.op(IntType::U32), &[left.value, other])
            }
            _ => self.real(real, &left, &right)?,
        };
        Ok(Operand { ty: Ty::Boolean, value, span: left.span.to(right.span) })
    }

    pub fn simple_expression(&mut self) -> Result<Operand> {
        self.chain(&["+", "-", "or", "xor"], |this| this.chain(&["*", "/", "div", "mod", "and"], Self::factor))
    }

    /// Operands joined by operators of one precedence.
    fn chain(&mut self, signs: &[&'static str], operand: fn(&mut Self) -> Result<Operand>) -> Result<Operand> {
        let mut left = operand(self)?;
        while let Some((sign, at)) = self.tokens.eat_any(signs) {
            if left.ty == Ty::Boolean && matches!(sign, "and" | "or") {
                left = self.short_circuit(sign == "and", left, operand)?;
            } else {
                let right = operand(self)?;
                self.locate(at);
                let (ty, value) = self.binary(sign, &left, &right)?;
                left = Operand { ty, value, span: left.span.to(right.span) };
            }
        }
        Ok(left)
    }

    fn short_circuit(
        &mut self,
        is_and: bool,
        left: Operand,
        operand: fn(&mut Self) -> Result<Operand>,
    ) -> Result<Operand> {
        let [rest, done] = [(); 2].map(|()| self.builder.block());
        let value = self.builder.body.add_param(done, Type::I32);
        let (go_on, settled) = (Edge::from(rest), Edge::new(done, &[left.value]));
        let (then, otherwise) = if is_and { (go_on, settled) } else { (settled, go_on) };
        self.builder.branch(left.value, then, otherwise);
        self.builder.switch_to(rest);
        let right = operand(self)?;
        let last = self.convert(&right, &Ty::Boolean)?;
        self.builder.jump(done, &[last]);
        self.builder.switch_to(done);
        Ok(Operand { ty: Ty::Boolean, value, span: left.span.to(right.span) })
    }

    fn binary(&mut self, sign: &str, left: &Operand, right: &Operand) -> Result<(Ty, Value)> {
        let (integer, real) = match sign {
            "+" => (Binary::Add, Some(Op::F64Add)),
            "-" => (Binary::Sub, Some(Op::F64Sub)),
            "*" => (Binary::Mul, Some(Op::F64Mul)),
            "/" => return Ok((Ty::Double, self.real(Op::F64Div, left, right)?)),
            "div" => (Binary::Div, None),
            "mod" => (Binary::Rem, None),
            "and" => (Binary::And, None),
            "or" => (Binary::Or, None),
            _ => (Binary::Xor, None),
        };
        let either = |ty| left.ty == ty || right.ty == ty;
        if let Some(op) = real.filter(|_| either(Ty::Single) || either(Ty::Double)) {
            return Ok((Ty::Double, self.real(op, left, right)?));
        }
        let (ty, int) = match integer {
            Binary::Xor if left.ty == Ty::Boolean => (Ty::Boolean, IntType::U8),
            _ if either(Ty::Int(IntType::U64)) => (Ty::Int(IntType::U64), IntType::U64),
            _ => (INT64, IntType::I64),
        };
        let at = self.builder.position;
        let (a, b) = (self.convert(left, &ty)?, self.convert(right, &ty)?);
        self.builder.position = at;
        Ok((ty, arith::binary(self, integer, self.overflow(), int, a, b)))
    }

    fn real(&mut self, op: Op, left: &Operand, right: &Operand) -> Result<Value> {
        let args = [self.convert(left, &Ty::Double)?, self.convert(right, &Ty::Double)?];
        Ok(self.op(op, &args))
    }

    fn overflow(&self) -> Overflow {
        if self.checked { Overflow::Check } else { Overflow::Wrap }
    }

    /// The operand as a value of type `to`, as in an assignment.
    pub fn convert(&mut self, &Operand { ref ty, value, span }: &Operand, to: &Ty) -> Result<Value> {
        self.locate(span);
        Ok(match (ty, to) {
            (&Ty::Int(from), &Ty::Int(int)) => match arith::known_int(self, from, value) {
                Some(known) if !int.fits(known) => {
                    return fail(codes::CONSTANT, span, format!("{known} does not fit `{to}`"));
                }
                _ => arith::cast(self, self.overflow(), from, int, value),
            },
            (&Ty::Int(from), Ty::Single | Ty::Double) => arith::int_to_float(self, from, to.repr(), value),
            (Ty::Single, Ty::Double) => self.op(Op::F64PromoteF32, &[value]),
            (Ty::Double, Ty::Single) => self.op(Op::F32DemoteF64, &[value]),
            (Ty::Pointer(None), Ty::Pointer(_)) | (Ty::Pointer(_), Ty::Pointer(None)) => value,
            _ if ty == to => value,
            _ => return fail(codes::TYPE, span, format!("expected `{to}`, found `{ty}`")),
        })
    }

    fn factor(&mut self) -> Result<Operand> {
        let token = self.tokens.peek();
        let (ty, value) =
            self.nested(|this| match (this.tokens.eat_any(&["(", "nil", "@", "+", "-", "not"]), token.kind) {
                (Some(("(", _)), _) => {
                    let inner = this.expression()?;
                    this.tokens.expect(")").map(|()| (inner.ty, inner.value))
                }
                (Some(("nil", _)), _) => Ok((Ty::Pointer(None), this.int(IntType::U32, 0))),
                (Some(("@", _)), _) => {
                    let name = this.tokens.name()?;
                    let place = this.place(name, false)?;
                    let address = this.address(place.home).map(|address| (Ty::Pointer(None), address));
                    address.or_else(|_| fail(codes::WASM_GLOBAL, name.span, "a `wasmglobal` has no address"))
                }
                (Some((sign, _)), _) => this.factor().and_then(|operand| this.unary(sign, token, &operand)),
                (None, Kind::Name) => this.named(),
                (None, Kind::Integer | Kind::Real) => this.number(),
                _ => this.tokens.unexpected("an expression"),
            })?;
        Ok(Operand { ty, value, span: token.span })
    }

    fn number(&mut self) -> Result<(Ty, Value)> {
        let Token { kind, text, span } = self.tokens.take();
        let integer = text.strip_prefix('$').map_or_else(|| text.parse(), |hex| u64::from_str_radix(hex, 16));
        match (integer, text.parse::<f64>()) {
            (Ok(value), _) => {
                let int = if IntType::I64.fits(value.into()) { IntType::I64 } else { IntType::U64 };
                Ok((Ty::Int(int), self.int(int, value.into())))
            }
            (_, Ok(value)) if kind == Kind::Real && value.is_finite() => {
                Ok((Ty::Double, self.constant(Const::F64(value.to_bits()))))
            }
            _ => fail(codes::CONSTANT, span, "this number is too large"),
        }
    }

    /// A prefix operator or a standard function.
    fn unary(&mut self, name: &str, token: Token, operand: &Operand) -> Result<(Ty, Value)> {
        let (overflow, value) = (self.overflow(), operand.value);
        Ok(match (name, &operand.ty) {
            ("not", &Ty::Int(int)) => (Ty::Int(int), arith::not(self, int, value)),
            ("not", _) => (Ty::Boolean, self.convert(operand, &Ty::Boolean).map(|flag| self.op(Op::I32Eqz, &[flag]))?),
            ("+", Ty::Int(_)) | ("abs", Ty::Int(IntType::U64)) => (operand.ty.clone(), value),
            ("-", &Ty::Int(int)) if arith::known_int(self, int, value) == Some(1 << 63) => (INT64, value),
            ("-" | "abs", Ty::Int(_)) => {
                let (zero, wide) = (self.int(IntType::I64, 0), self.convert(operand, &INT64)?);
                self.locate(token.span);
                match name {
                    "-" => (INT64, arith::binary(self, Binary::Sub, overflow, IntType::I64, zero, wide)),
                    _ => (INT64, arith::abs(self, overflow, IntType::I64, wide)),
                }
            }
            _ => {
                let real = self.convert(operand, &Ty::Double)?;
                self.locate(token.span);
                match name {
                    "+" => (Ty::Double, real),
                    "-" => (Ty::Double, self.op(Op::F64Neg, &[real])),
                    "abs" => (Ty::Double, self.op(Op::F64Abs, &[real])),
                    "sqrt" => (Ty::Double, self.op(Op::F64Sqrt, &[real])),
                    _ => {
                        let whole = if name == "round" { self.op(Op::F64Nearest, &[real]) } else { real };
                        (INT64, arith::float_to_int(self, overflow == Overflow::Check, Type::F64, IntType::I64, whole))
                    }
                }
            }
        })
    }

    /// A constant, a variable or a call.
    fn named(&mut self) -> Result<(Ty, Value)> {
        let name = self.tokens.take();
        match self.scopes.find(name)? {
            Symbol::Constant(ty, value) => Ok((ty, self.constant(value))),
            Symbol::Standard(function) if !function.starts_with("write") => {
                self.tokens.expect("(")?;
                let operand = self.expression()?;
                self.tokens.expect(")")?;
                self.unary(function, name, &operand)
            }
            Symbol::Routine(routine) if self.own_result(&routine).is_none() => {
                let result = routine.result.clone().zip(self.call(name, &routine)?);
                result.map_or_else(|| fail(codes::TYPE, name.span, format!("`{}` has no result", name.text)), Ok)
            }
            _ => {
                let place = self.place(name, false)?;
                Ok((place.ty.clone(), self.load(&place)))
            }
        }
    }
}
