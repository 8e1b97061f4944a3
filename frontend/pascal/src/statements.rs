//! Statements, as blocks and branches.

use reed_mir::arith::{self, Compare};
use reed_mir::{Emit, IntType, Static, Value};

use crate::lexer::Kind;
use crate::places::{Home, Place};
use crate::scope::Symbol;
use crate::types::Ty;
use crate::{Compiler, Result, codes, fail};

impl Compiler<'_> {
    pub fn block(&mut self) -> Result<()> {
        self.tokens.expect("begin")?;
        self.statements_until("end")
    }

    fn statements_until(&mut self, end: &'static str) -> Result<()> {
        self.statement()?;
        while self.tokens.eat(";") {
            self.statement()?;
        }
        if self.tokens.eat(end) { Ok(()) } else { self.tokens.unexpected(&format!("`;` or `{end}`")) }
    }

    fn statement(&mut self) -> Result<()> {
        self.nested(|this| match this.tokens.eat_any(&["begin", "if", "while", "repeat", "for"]) {
            Some(("begin", _)) => this.statements_until("end"),
            Some(("if", _)) => this.if_statement(),
            Some(("while", _)) => this.while_statement(),
            Some(("repeat", _)) => this.repeat_statement(),
            Some(_) => this.for_statement(),
            None if this.tokens.peek().kind == Kind::Name => this.call_or_assignment(),
            None => Ok(()),
        })
    }

    fn if_statement(&mut self) -> Result<()> {
        let done = self.builder.block();
        // Each round is an `else if`.
        loop {
            let condition = self.expression_of(&Ty::Boolean)?;
            let (then, otherwise) = (self.builder.block(), self.builder.block());
            self.builder.branch(condition, then, otherwise);
            self.builder.switch_to(then);
            self.tokens.expect("then")?;
            self.statement()?;
            self.builder.jump(done, &[]);
            self.builder.switch_to(otherwise);
            if !self.tokens.eat("else") {
                break;
            } else if !self.tokens.eat("if") {
                self.statement()?;
                break;
            }
        }
        self.builder.jump(done, &[]);
        self.builder.switch_to(done);
        Ok(())
    }

    fn while_statement(&mut self) -> Result<()> {
        let [test, body, done] = [(); 3].map(|()| self.builder.block());
        self.builder.jump(test, &[]);
        self.builder.switch_to(test);
        let condition = self.expression_of(&Ty::Boolean)?;
        self.builder.branch(condition, body, done);
        self.builder.switch_to(body);
        self.tokens.expect("do")?;
        self.statement()?;
        self.builder.jump(test, &[]);
        self.builder.switch_to(done);
        Ok(())
    }

    fn repeat_statement(&mut self) -> Result<()> {
        let [body, done] = [(); 2].map(|()| self.builder.block());
        self.builder.jump(body, &[]);
        self.builder.switch_to(body);
        self.statements_until("until")?;
        let condition = self.expression_of(&Ty::Boolean)?;
        self.builder.branch(condition, done, body);
        self.builder.switch_to(done);
        Ok(())
    }

    /// The counter is a builder variable, which `finish` turns into a block parameter. It never steps past the last
    /// value, so a loop up to `MaxInt` ends.
    fn for_statement(&mut self) -> Result<()> {
        let name = self.tokens.name()?;
        let place = self.variable(name, true)?;
        let Ty::Int(int) = place.ty else { return fail(codes::TYPE, name.span, "`for` needs an integer variable") };
        self.tokens.expect(":=")?;
        let first = self.expression_of(&place.ty)?;
        let (enter, go_on, step) = match self.tokens.eat_any(&["to", "downto"]) {
            Some(("to", _)) => (Compare::Le, Compare::Lt, 1),
            Some(_) => (Compare::Ge, Compare::Gt, -1),
            None => return self.tokens.unexpected("`to` or `downto`"),
        };
        let last = self.expression_of(&place.ty)?;
        self.tokens.expect("do")?;

        let [body, next, done] = [(); 3].map(|()| self.builder.block());
        let counter = self.builder.variable(int.repr(), Some(name.text));
        self.builder.set(counter, first);
        let has_rounds = arith::compare(self, enter, int, first, int, last);
        self.builder.branch(has_rounds, body, done);

        self.builder.switch_to(body);
        let current = self.builder.get(counter);
        self.store(&place, current);
        self.scopes.nest();
        self.scopes.declare(name, Symbol::Variable(Place { writable: false, ..place }))?;
        self.statement()?;
        self.scopes.unnest();
        let has_more = arith::compare(self, go_on, int, current, int, last);
        self.builder.branch(has_more, next, done);

        self.builder.switch_to(next);
        let stepped = arith::offset(self, int, current, step);
        self.builder.set(counter, stepped);
        self.builder.jump(body, &[]);
        self.builder.switch_to(done);
        Ok(())
    }

    fn call_or_assignment(&mut self) -> Result<()> {
        let name = self.tokens.take();
        match self.scopes.find(name)? {
            Symbol::Routine(routine) if !self.tokens.peek().is(":=") => self.call(name, &routine).map(drop),
            Symbol::Standard(routine @ ("write" | "writeln")) => {
                if self.tokens.eat("(") && !self.tokens.eat(")") {
                    self.write_argument()?;
                    while self.tokens.eat(",") {
                        self.write_argument()?;
                    }
                    self.tokens.expect(")")?;
                }
                if routine == "writeln" {
                    self.call_runtime("NewLine", &[]);
                }
                Ok(())
            }
            _ => {
                let place = self.place(name, true)?;
                self.tokens.expect(":=")?;
                let value = self.expression_of(&place.ty)?;
                self.store(&place, value);
                Ok(())
            }
        }
    }

    /// `STRING[:WIDTH]` or `EXPRESSION[:WIDTH[:DECIMALS]]`
    fn write_argument(&mut self) -> Result<()> {
        let (routine, mut args) = if let Some(text) = self.string_constant()? {
            let (size, init) = (text.len() as u32, text.into_bytes());
            let home = Home::Static(self.module.statics.push(Static { size, align: 1, init, ..Static::default() }));
            ("WriteText", self.address(home).into_iter().chain([self.int(IntType::U32, size.into())]).collect())
        } else {
            let operand = self.expression()?;
            let (routine, ty) = match operand.ty {
                Ty::Int(IntType::U64) => ("WriteUnsigned", Ty::Int(IntType::U64)),
                Ty::Int(_) => ("WriteSigned", Ty::Int(IntType::I64)),
                Ty::Single | Ty::Double => ("WriteReal", Ty::Double),
                Ty::Boolean => ("WriteBoolean", Ty::Boolean),
                ty => return fail(codes::TYPE, operand.span, format!("cannot write a value of type `{ty}`")),
            };
            (routine, vec![self.convert(&operand, &ty)?])
        };
        args.push(self.format_field()?);
        if routine == "WriteReal" {
            args.push(self.format_field()?);
        }
        self.call_runtime(routine, &args);
        Ok(())
    }

    fn string_constant(&mut self) -> Result<Option<String>> {
        let token = self.tokens.peek();
        if token.kind == Kind::Name
            && let Symbol::String(text) = self.scopes.find(token)?
        {
            self.tokens.take();
            return Ok(Some(text));
        }
        (token.kind == Kind::String).then(|| self.tokens.string()).transpose()
    }

    /// A width or a number of decimals; -1 if there is none.
    fn format_field(&mut self) -> Result<Value> {
        if self.tokens.eat(":") { self.expression_of(&Ty::Int(IntType::I32)) } else { Ok(self.int(IntType::I32, -1)) }
    }
}
