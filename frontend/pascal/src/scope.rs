//! What names stand for.

use std::collections::HashMap;
use std::rc::Rc;

use reed_diag::{Diagnostic, did_you_mean};
use reed_mir::{Const, IntType};

use crate::lexer::Token;
use crate::places::Place;
use crate::routines::Routine;
use crate::types::{INTEGERS, Ty};
use crate::{Result, codes, fail};

#[derive(Clone)]
pub enum Symbol {
    Constant(Ty, Const),
    String(String),
    Type(Ty),
    Variable(Place),
    Routine(Rc<Routine>),
    /// A routine that the compiler expands, by its name in lower case.
    Standard(&'static str),
}

/// The scopes around the cursor, innermost last, with names in lower case.
pub struct Scopes(Vec<HashMap<String, Symbol>>);

impl Scopes {
    pub fn standard() -> Scopes {
        let others = [("boolean", Ty::Boolean), ("single", Ty::Single), ("double", Ty::Double), ("real", Ty::Double)];
        let types = INTEGERS.map(|(name, int)| (name, Ty::Int(int))).into_iter().chain(others);
        let types = types.chain([("pointer", Ty::Pointer(None))]).map(|(name, ty)| (name, Symbol::Type(ty)));
        let constants =
            [("false", Ty::Boolean, 0), ("true", Ty::Boolean, 1), ("maxint", Ty::Int(IntType::I32), i32::MAX)];
        let constants = constants.map(|(name, ty, value)| (name, Symbol::Constant(ty, Const::I32(value))));
        let routines = ["write", "writeln", "abs", "sqrt", "trunc", "round"].map(|name| (name, Symbol::Standard(name)));
        let all = types.chain(constants).chain(routines);
        Scopes(vec![all.map(|(name, symbol)| (name.to_ascii_lowercase(), symbol)).collect()])
    }

    pub fn nest(&mut self) {
        self.0.push(HashMap::new());
    }

    pub fn unnest(&mut self) {
        self.0.pop();
    }

    /// Whether the cursor is in a routine: the standard names and the program's come before its own.
    pub fn is_local(&self) -> bool {
        self.0.len() > 2
    }

    pub fn declare(&mut self, name: Token, symbol: Symbol) -> Result<()> {
        match self.0.last_mut().and_then(|scope| scope.insert(name.text.to_ascii_lowercase(), symbol)) {
            Some(_) => fail(codes::NAME, name.span, format!("`{}` is declared twice", name.text)),
            None => Ok(()),
        }
    }

    pub fn find(&self, name: Token) -> Result<Symbol> {
        let key = name.text.to_ascii_lowercase();
        self.0.iter().rev().find_map(|scope| scope.get(&key).cloned()).ok_or_else(|| {
            let mut error = Diagnostic::error(codes::NAME, format!("`{}` is not declared", name.text)).at(name.span);
            let mut known: Vec<&str> = self.0.iter().flat_map(HashMap::keys).map(String::as_str).collect();
            known.sort_unstable();
            error.help.extend(did_you_mean(&key, known).map(|near| format!("did you mean `{near}`?")));
            Box::new(error)
        })
    }
}
