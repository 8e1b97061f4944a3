//! Variables that are WebAssembly globals.

use reed_mir::panic::RESERVED_PREFIX;
use reed_mir::{Const, Global, IntType, Item};

use crate::lexer::Token;
use crate::places::{Home, Place};
use crate::types::Ty;
use crate::{Compiler, Result, codes, fail};

/// Who else sees a global.
pub struct Linkage {
    /// The name that it is imported or exported under.
    name: Option<String>,
    imported: bool,
}

impl Compiler<'_> {
    /// The directives after a declaration, if they make it a global:
    /// `(wasmglobal [name 'N'] | section 'WebAssembly.Global'); [(external | import) [name 'N'];]`
    pub fn linkage(&mut self) -> Result<Option<Linkage>> {
        let Some(word) = self.directive(&["wasmglobal", "section"]) else { return Ok(None) };
        let span = self.tokens.peek().span;
        if word == "section" && self.tokens.string()? != "WebAssembly.Global" {
            return fail(codes::SYNTAX, span, "the only section is 'WebAssembly.Global'");
        }
        let mut linkage = Linkage { name: self.link_name()?, imported: false };
        if self.directive(&["external", "import"]).is_some() {
            linkage = Linkage { name: self.link_name()?.or(linkage.name), imported: true };
        }
        Ok(Some(linkage))
    }

    /// These words are not reserved. What follows one tells whether it is the name in the next declaration.
    fn directive(&mut self, words: &[&'static str]) -> Option<&'static str> {
        let is_declared = [":", ",", "="].iter().any(|sign| self.tokens.second().is(sign));
        if is_declared { None } else { Some(self.tokens.eat_any(words)?.0) }
    }

    /// `[name 'N'];`
    pub fn link_name(&mut self) -> Result<Option<String>> {
        let name = if self.tokens.eat("name") { Some(self.tokens.string()?) } else { None };
        self.tokens.expect(";")?;
        Ok(name)
    }

    pub fn wasm_global(
        &mut self,
        name: Token,
        ty: &Ty,
        mutable: bool,
        first: Option<Const>,
        linkage: &Linkage,
    ) -> Result<Place> {
        let refuse = |message: String| fail(codes::WASM_GLOBAL, name.span, message);
        use IntType::{I32, I64, U32, U64};
        if self.scopes.is_local() {
            return refuse("a `wasmglobal` cannot be local to a routine".into());
        } else if !matches!(ty, Ty::Int(I32 | U32 | I64 | U64) | Ty::Single | Ty::Double | Ty::Pointer(_)) {
            return refuse(format!("a `wasmglobal` cannot have the type `{ty}`"));
        } else if linkage.imported && first.is_some() {
            return refuse("an imported `wasmglobal` gets its first value from the host".into());
        }

        let mangled = || format!("U_$P${}_$$_{}", self.program_name, name.text).to_ascii_uppercase();
        let symbol =
            linkage.name.clone().unwrap_or_else(|| if linkage.imported { name.text.into() } else { mangled() });
        let init = first.or(Const::zero(ty.repr())).filter(|_| !linkage.imported).map(|value| vec![value.into()]);
        let id = self.module.globals.push(Global { name: symbol.clone(), ty: ty.repr(), mutable, init });
        if linkage.imported {
            self.module.import("env", &symbol, Item::Global(id));
        } else if linkage.name.is_some() {
            if symbol.starts_with(RESERVED_PREFIX) || !self.exported.insert(symbol.clone()) {
                return refuse(format!("the export name '{symbol}' is taken"));
            }
            self.module.export(&symbol, Item::Global(id));
        }
        Ok(Place { ty: ty.clone(), home: Home::Global(id), writable: mutable })
    }
}
