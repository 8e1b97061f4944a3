//! Procedures and functions, and calls to them.

use std::rc::Rc;

use reed_mir::{Builder, FuncId, Imm, Item, Op, Type, Value};

use crate::lexer::{Kind, Token};
use crate::places::{Home, Place};
use crate::scope::Symbol;
use crate::types::Ty;
use crate::{Compiler, Result, codes, fail};

pub struct Routine {
    id: FuncId,
    params: Vec<Parameter>,
    pub result: Option<Ty>,
}

#[derive(Clone)]
struct Parameter {
    ty: Ty,
    /// `var`, `out`, `constref`, `const` or nothing.
    mode: &'static str,
}

impl Parameter {
    fn is_reference(&self) -> bool {
        !matches!(self.mode, "" | "const")
    }
}

impl<'a> Compiler<'a> {
    /// `NAME [(PARAMETERS)] [: TYPE];` and then `DECLARATIONS begin ... end;` or `external 'MODULE' [name 'N'];`
    pub fn routine(&mut self, is_function: bool) -> Result<()> {
        let name = self.tokens.name()?;
        let (names, params): (Vec<_>, Vec<_>) = self.parameters()?.into_iter().unzip();
        let result = if is_function { Some(self.result_type()?) } else { None };
        self.tokens.expect(";")?;

        let types: Vec<_> =
            params.iter().map(|param| if param.is_reference() { Type::I32 } else { param.ty.repr() }).collect();
        let symbol = if self.source.is_some() { name.text.to_owned() } else { format!("std.{}", name.text) };
        let id = self.module.add_function(&symbol, &types, result.as_ref().map(Ty::repr).as_slice(), None);
        if self.source.is_none() {
            self.runtime.insert(name.text, id);
        }
        let routine = Rc::new(Routine { id, params, result });
        self.scopes.declare(name, Symbol::Routine(routine.clone()))?;
        if self.tokens.eat("external") {
            let (module, field) = (self.tokens.string()?, self.link_name()?);
            self.module.import(&module, field.as_deref().unwrap_or(name.text), Item::Func(id));
            return Ok(());
        }

        self.begin_body(name.text, name.span, Builder::new(&types));
        self.scopes.nest();
        self.result = routine.result.clone().map(|ty| (id, self.local("Result", ty, None)));
        if let Some((_, place)) = &self.result {
            self.scopes.declare(Token { text: "Result", ..name }, Symbol::Variable(place.clone()))?;
        }
        self.scopes.nest();
        for (index, (name, param)) in names.into_iter().zip(&routine.params).enumerate() {
            let (ty, value) = (param.ty.clone(), self.builder.param(index));
            let home = if param.is_reference() {
                Home::Address(value)
            } else {
                self.local(name.text, ty.clone(), Some(value)).home
            };
            self.scopes
                .declare(name, Symbol::Variable(Place { ty, home, writable: !param.mode.starts_with("const") }))?;
        }
        self.declarations()?;
        self.block()?;
        let returned = self.result.take().map(|(_, place)| self.load(&place));
        self.builder.ret(returned.as_slice());
        self.module.funcs[id].body = Some(self.end_body());
        self.scopes.unnest();
        self.scopes.unnest();
        self.tokens.expect(";")
    }

    fn parameters(&mut self) -> Result<Vec<(Token<'a>, Parameter)>> {
        let mut params = Vec::new();
        if !self.tokens.eat("(") || self.tokens.eat(")") {
            return Ok(params);
        }
        loop {
            // `out` and `constref` are names when no other name follows.
            let modes: &[_] =
                if self.tokens.second().kind == Kind::Name { &["var", "const", "out", "constref"] } else { &[] };
            let mode = self.tokens.eat_any(modes).map_or("", |(mode, _)| mode);
            let names = self.tokens.names()?;
            self.tokens.expect(":")?;
            let param = Parameter { ty: self.ty()?, mode };
            params.extend(names.into_iter().map(|name| (name, param.clone())));
            if !self.tokens.eat(";") {
                return self.tokens.expect(")").map(|()| params);
            }
        }
    }

    fn result_type(&mut self) -> Result<Ty> {
        self.tokens.expect(":")?;
        let span = self.tokens.peek().span;
        match self.ty()? {
            Ty::Array { .. } => fail(codes::TYPE, span, "a function cannot return an array"),
            ty => Ok(ty),
        }
    }

    /// The result variable that a function's name stands for in its own body, unless arguments follow.
    pub fn own_result(&self, routine: &Routine) -> Option<Place> {
        self.result.clone().filter(|(id, _)| *id == routine.id && !self.tokens.peek().is("(")).map(|(_, place)| place)
    }

    /// The arguments after a routine's name, and the call.
    pub fn call(&mut self, name: Token, routine: &Routine) -> Result<Option<Value>> {
        let mut args = Vec::new();
        let miscounted =
            || fail(codes::TYPE, name.span, format!("`{}` takes {} argument(s)", name.text, routine.params.len()));
        if self.tokens.eat("(") && !self.tokens.eat(")") {
            while args.is_empty() || self.tokens.eat(",") {
                let Some(param) = routine.params.get(args.len()) else { return miscounted() };
                args.push(if param.is_reference() { self.reference(param)? } else { self.expression_of(&param.ty)? });
            }
            self.tokens.expect(")")?;
        }
        if args.len() < routine.params.len() {
            return miscounted();
        }
        self.locate(name.span);
        let results = routine.result.as_ref().map(Ty::repr);
        Ok(self.builder.call(Op::Call, Imm::Func(routine.id), &args, results.as_slice()).first().copied())
    }

    fn reference(&mut self, Parameter { ty, mode }: &Parameter) -> Result<Value> {
        let name = self.tokens.name()?;
        let place = self.place(name, *mode != "constref")?;
        let Ok(address) = self.address(place.home) else {
            return fail(codes::WASM_GLOBAL, name.span, format!("a `wasmglobal` cannot be passed as `{mode}`"));
        };
        if place.ty != *ty {
            return fail(codes::TYPE, name.span, format!("expected a variable of type `{ty}`, found `{}`", place.ty));
        }
        Ok(address)
    }
}
