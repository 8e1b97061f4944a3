//! `const` and `param`, and expressions that have to be known at compile time.

use reed_mir::spelling::parse_integer;

use super::*;
use crate::program::facts::Constant;

impl Checker<'_> {
    pub(super) fn constant_fact(&mut self, declared: ast::Constant, is_param: bool) -> Fact {
        let mut constant = self.constant_value(declared);
        if is_param {
            constant = constant.and_then(|default| self.param_value(default, declared));
        }
        constant.map_or(Fact::None, |constant| Fact::Constant(Box::new(constant)))
    }

    pub(super) fn constant_value(&mut self, declared: ast::Constant) -> Option<Constant> {
        let mut value = match declared.ty.map(|ty| self.value_type(ty)) {
            Some(ty) => self.expr_as(declared.value, ty),
            None => self.expr(declared.value, Want::Any),
        };
        if let Repr::Untyped(node) = value.repr {
            if let Some(constant) = self.untyped_constant(node, value.ty) {
                return Some(constant);
            }
            value = self.typed(value);
        }
        Some(Constant::Typed(value.ty, self.require_known(value, declared.value, "a constant")?))
    }

    /// A constant as an operand, where it is named at `range`.
    pub(super) fn constant_operand(&mut self, constant: &Constant, range: TextRange) -> Operand {
        match *constant {
            Constant::Integer(value) => self.integer_literal(value, range),
            Constant::Complement(value) => {
                let inner = self.integer_literal(value, range);
                self.untyped_unary(ast::UnaryOp::BitNot, inner, range, range)
            }
            Constant::Float(double, single) => self.float_literal(double, single, range),
            Constant::Typed(ty, ref known) => Operand::known(ty, known.clone()),
        }
    }

    /// The value of `operand`, or an error that says `what` needs it at compile time.
    pub(super) fn require_known(&mut self, operand: Operand, expr: ExprId, what: &str) -> Option<Known> {
        match operand.repr {
            Repr::Known(known) => return Some(known),
            Repr::Missing if operand.ty != Ty::Never => {}
            _ if self.has_failed_within(self.range(expr)) => {}
            _ => {
                let error = self.problem(codes::NOT_CONSTANT, expr, format!("{what} needs a compile-time value"));
                self.report(error.with_note("this is known only at run time"));
            }
        }
        None
    }

    /// Whether the latest report is of a failed check in `range`, whose result is then missing.
    fn has_failed_within(&self, range: TextRange) -> bool {
        let failed = self.report.diagnostics.last().filter(|error| error.code == codes::CHECK_FAILS);
        failed.and_then(Diagnostic::span).is_some_and(|span| (range.start..range.end).contains(&span.start))
    }

    /// The value of an expression that has to be a compile-time integer that fits `ty`.
    pub(super) fn known_integer(&mut self, expr: ExprId, ty: IntType, what: &str) -> Option<i128> {
        let value = self.expr(expr, Want::Like(Ty::Int(ty)));
        let value = if let Ty::Int(_) = value.ty { value } else { self.coerce(value, Ty::Int(ty), expr) };
        let own = value.ty.held_in()?;
        let Known::Scalar(constant) = self.require_known(value, expr, what)? else { return None };
        let value = own.value_of(constant)?;
        if !ty.fits(value) {
            self.out_of_range(value, ty, self.range(expr));
        }
        ty.fits(value).then_some(value)
    }

    fn param_value(&mut self, default: Constant, declared: ast::Constant) -> Option<Constant> {
        let ty = match default {
            Constant::Integer(_) | Constant::Complement(_) => Ty::Integer,
            Constant::Float(..) => Ty::Float,
            Constant::Typed(ty, _) => ty,
        };
        if !ty.is_untyped() && !ty.is_number() && !matches!(ty, Ty::Bool | Ty::Enum(..)) {
            let range = declared.ty.map_or(self.range(declared.value), |ty| self.range(ty));
            let message = format!("a `param` is an integer, a float, a `bool` or an enum, not `{}`", self.spell(ty));
            self.advise(codes::INVALID_TYPE, range, message, "declare it as a `const`");
            return None;
        }
        let (name, options) = (self.item.name(), self.p.options);
        let given = |list: &[(String, String)]| list.iter().rfind(|(key, _)| key == name).map(|(_, text)| text.clone());
        let sources = [(given(&options.defines), "`-D`"), (given(&options.defaults), "`reed.ron`")];
        let mut found = sources.into_iter().filter_map(|(text, source)| Some((text?, source)));
        let Some((text, source)) = found.next().filter(|_| !self.p.is_std(self.tree.file())) else {
            return Some(default);
        };
        self.parse_value(text.trim(), ty).or_else(|| {
            let message = format!("{source} sets `{name}` to `{text}`, which is not a value of `{}`", self.spell(ty));
            self.error(codes::BAD_DEFINE, self.item.syntax.name, message);
            None
        })
    }

    fn parse_value(&mut self, text: &str, ty: Ty) -> Option<Constant> {
        let typed = |constant| Constant::Typed(ty, Known::Scalar(constant));
        let digits = text.replace('_', "");
        Some(match ty {
            Ty::Integer => {
                Constant::Integer(parse_integer(text).filter(|value| value.unsigned_abs() <= u64::MAX.into())?)
            }
            Ty::Int(int) => typed(int.constant(parse_integer(text).filter(|&value| int.fits(value))?)),
            Ty::Float => Constant::Float(digits.parse().ok()?, digits.parse().ok()?),
            Ty::F32 => typed(Const::F32(digits.parse::<f32>().ok()?.to_bits())),
            Ty::F64 => typed(Const::F64(digits.parse::<f64>().ok()?.to_bits())),
            Ty::Bool => typed(Const::I32(text.parse::<bool>().ok()?.into())),
            Ty::Enum(item, repr) => {
                let name = text.strip_prefix(self.p.item(item).name()).and_then(|rest| rest.strip_prefix('.'));
                let (name, members) = (self.p.files.names.get(name.unwrap_or(text))?, self.enumeration(item)?);
                typed(repr.constant(members.values[*members.by_name.get(&name)? as usize]))
            }
            _ => return None,
        })
    }
}
