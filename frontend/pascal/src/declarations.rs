//! `const`, `type` and `var` sections.

use std::rc::Rc;

use reed_mir::{Const, Emit, IntType, Static};

use crate::lexer::{Kind, Token};
use crate::places::{Home, Place};
use crate::scope::Symbol;
use crate::types::Ty;
use crate::{Compiler, MAX_DEPTH, Result, codes, fail};

const MAX_ARRAY_BYTES: i128 = 1 << 30;

impl Compiler<'_> {
    pub fn declarations(&mut self) -> Result<()> {
        while let Some((word, span)) = self.tokens.eat_any(&["const", "type", "var", "procedure", "function"]) {
            let declare = match word {
                "const" => Self::constant_declaration,
                "type" => Self::type_declaration,
                "var" => Self::variable_declaration,
                _ if self.scopes.is_local() => return fail(codes::SYNTAX, span, "this subset has no nested routines"),
                _ => {
                    self.routine(word == "function")?;
                    continue;
                }
            };
            declare(self)?;
            while self.tokens.peek().kind == Kind::Name {
                declare(self)?;
            }
        }
        Ok(())
    }

    /// `NAME = VALUE;`, or `NAME: TYPE = VALUE;` for a variable that cannot be assigned to.
    fn constant_declaration(&mut self) -> Result<()> {
        let name = self.tokens.name()?;
        if !self.tokens.eat("=") {
            return self.variables(&[name], false);
        }
        let symbol = if self.tokens.peek().kind == Kind::String {
            Symbol::String(self.tokens.string()?)
        } else {
            let (ty, value) = self.constant_expression(None)?;
            Symbol::Constant(ty, value)
        };
        self.scopes.declare(name, symbol)?;
        self.tokens.expect(";")
    }

    fn type_declaration(&mut self) -> Result<()> {
        let name = self.tokens.name()?;
        self.tokens.expect("=")?;
        let ty = self.ty()?;
        self.scopes.declare(name, Symbol::Type(ty))?;
        self.tokens.expect(";")
    }

    fn variable_declaration(&mut self) -> Result<()> {
        let names = self.tokens.names()?;
        self.variables(&names, true)
    }

    /// What follows the names: `: TYPE [= VALUE | absolute NAME]; [DIRECTIVE;]...`
    fn variables(&mut self, names: &[Token], writable: bool) -> Result<()> {
        self.tokens.expect(":")?;
        let ty = self.ty()?;
        let mut first = None;
        if !writable || self.tokens.peek().is("=") {
            self.tokens.expect("=")?;
            first = Some(self.constant_expression(Some(&ty))?.1);
        }
        let target = if first.is_none() && self.tokens.eat("absolute") { Some(self.tokens.name()?) } else { None };
        self.tokens.expect(";")?;
        let linkage = self.linkage()?;

        for &name in names {
            let place = match (&linkage, target) {
                (Some(_), Some(_)) => {
                    return fail(codes::WASM_GLOBAL, name.span, "a `wasmglobal` cannot be `absolute`");
                }
                (Some(linkage), None) => self.wasm_global(name, &ty, writable, first, linkage)?,
                (None, Some(target)) => self.overlay(&ty, target)?,
                (None, None) if self.scopes.is_local() => {
                    let first = first.map(|value| self.constant(value));
                    Place { writable, ..self.local(name.text, ty.clone(), first) }
                }
                (None, None) => {
                    let init =
                        first.map(|value| value.to_le_bytes()[..ty.size() as usize].to_vec()).unwrap_or_default();
                    let (name, size, align) = (name.text.into(), ty.size(), ty.align());
                    let id = self.module.statics.push(Static {
                        name,
                        size,
                        align,
                        mutable: true,
                        init,
                        ..Static::default()
                    });
                    Place { ty: ty.clone(), home: Home::Static(id), writable }
                }
            };
            self.scopes.declare(name, Symbol::Variable(place))?;
        }
        Ok(())
    }

    /// A variable that shares the memory of `target`.
    fn overlay(&mut self, ty: &Ty, target: Token) -> Result<Place> {
        match self.scopes.find(target)? {
            Symbol::Variable(Place { home: Home::Global(_), .. }) => {
                fail(codes::WASM_GLOBAL, target.span, "`absolute` cannot name a `wasmglobal`")
            }
            Symbol::Variable(place) if ty.size() <= place.ty.size() => Ok(Place { ty: ty.clone(), ..place }),
            _ => fail(codes::TYPE, target.span, format!("expected a variable that is as large as `{ty}`")),
        }
    }

    /// `NAME`, `^TYPE` or `array[LOW..HIGH, ...] of TYPE`
    pub fn ty(&mut self) -> Result<Ty> {
        let token = self.tokens.peek();
        let ty = if self.tokens.eat("^") {
            Ty::Pointer(Some(Rc::new(self.nested(Self::ty)?)))
        } else if self.tokens.eat("array") {
            self.tokens.expect("[")?;
            self.array()?
        } else if ["(", "char", "class", "object", "record", "set", "string", "variant"]
            .iter()
            .any(|word| token.is(word))
            && self.scopes.find(token).is_err()
        {
            let kind = if token.is("(") { "enumerated" } else { token.text };
            return fail(codes::SYNTAX, token.span, format!("this subset has no {kind} types"));
        } else if let Symbol::Type(ty) = self.scopes.find(self.tokens.name()?)? {
            ty
        } else {
            return fail(codes::TYPE, token.span, format!("`{}` is not a type", token.text));
        };
        if ty.depth() > MAX_DEPTH { fail(codes::LIMIT, token.span, "this type is nested too deeply") } else { Ok(ty) }
    }

    fn array(&mut self) -> Result<Ty> {
        let span = self.tokens.peek().span;
        let low = self.bound()?;
        self.tokens.expect("..")?;
        let len = i128::from(self.bound()?) - i128::from(low) + 1;
        let element = if self.tokens.eat(",") {
            self.nested(Self::array)?
        } else {
            self.tokens.expect("]")?;
            self.tokens.expect("of")?;
            self.nested(Self::ty)?
        };
        match len * i128::from(element.size()) {
            ..=0 => fail(codes::CONSTANT, span, "the upper bound is below the lower"),
            1..=MAX_ARRAY_BYTES => Ok(Ty::Array { low, len: len as u32, element: Rc::new(element) }),
            _ => fail(codes::LIMIT, span, "an array is limited to 1 GiB"),
        }
    }

    fn bound(&mut self) -> Result<i64> {
        Ok(self.constant_expression(Some(&Ty::Int(IntType::I64)))?.1.as_int().unwrap_or_default())
    }

    fn constant_expression(&mut self, wanted: Option<&Ty>) -> Result<(Ty, Const)> {
        // Checked in every mode, so that the mode does not decide what is accepted.
        let checked = std::mem::replace(&mut self.checked, true);
        let mut operand = self.simple_expression()?;
        if let Some(ty) = wanted {
            (operand.value, operand.ty) = (self.convert(&operand, ty)?, ty.clone());
        }
        self.checked = checked;
        match self.known(operand.value) {
            Some(value) => Ok((operand.ty, value)),
            None => fail(codes::CONSTANT, operand.span, "this is not constant, or it overflows or divides by zero"),
        }
    }
}
