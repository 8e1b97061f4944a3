//! A one-pass compiler for a small Pascal: the worked example of `docs/extending.md`, which states the subset.
//!
//! It uses nothing but the public API of `reed-mir` and `reed-diag`. It parses, checks and emits at once, keeps every
//! variable in memory, and leaves the rest to the MIR's passes. It stops at the first error.

pub mod codes;
mod declarations;
mod expressions;
mod lexer;
mod places;
mod routines;
mod scope;
mod statements;
mod types;
mod wasm_globals;

use std::collections::{HashMap, HashSet};

use reed_diag::{Diagnostic, FileId, SourceFile, Span};
use reed_mir::panic::FLUSH_FUNCTION;
use reed_mir::{Builder, Const, Emit, FuncId, Imm, Item, Memory, Module, Op, Position, Source, SourceId, Value};

use lexer::{Kind, Tokens};
use places::Place;
use scope::Scopes;

/// The deepest nesting of statements, expressions or types.
pub const MAX_DEPTH: u32 = 250;

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// Compiles a program to a WASI command. With `checked`, overflow, range, index and `nil` errors are panics.
pub fn compile(id: FileId, file: &SourceFile, checked: bool) -> Result<Module> {
    let mut module = Module::default();
    let source = module.sources.push(Source { path: file.path().into(), hash: file.content_hash() as u32 });
    let memory = module.memories.push(Memory::default());
    module.export("memory", Item::Memory(memory));

    let mut compiler = Compiler {
        tokens: Tokens::new(id, include_str!("runtime.pas"))?,
        source: None,
        checked: false,
        module,
        builder: Builder::new(&[]),
        result: None,
        scopes: Scopes::standard(),
        runtime: HashMap::new(),
        exported: ["memory", reed_mir::names::COMMAND].map(String::from).into(),
        program_name: "Program",
        depth: 0,
    };
    compiler.scopes.nest();
    compiler.declarations()?;
    compiler.module.panic_handler = Some(compiler.runtime["Panic"]);
    compiler.module.export(FLUSH_FUNCTION, Item::Func(compiler.runtime["Flush"]));
    compiler.scopes.unnest();

    (compiler.tokens, compiler.source, compiler.checked) =
        (Tokens::new(id, file.text())?, Some((source, file)), checked);
    compiler.scopes.nest();
    compiler.program()?;
    Ok(compiler.module)
}

struct Compiler<'a> {
    tokens: Tokens<'a>,
    /// The user's file; `None` while the runtime is compiled, which has no positions.
    source: Option<(SourceId, &'a SourceFile)>,
    checked: bool,
    module: Module,
    /// The routine that is being compiled. Outside one, constant expressions are folded in a body that is thrown away.
    builder: Builder,
    /// The function that is being compiled, and its result variable.
    result: Option<(FuncId, Place)>,
    scopes: Scopes,
    /// The routines of `runtime.pas`, which programs cannot name.
    runtime: HashMap<&'a str, FuncId>,
    exported: HashSet<String>,
    program_name: &'a str,
    depth: u32,
}

impl Compiler<'_> {
    /// `[program NAME [(NAME, ...)];] DECLARATIONS begin ... end.`
    fn program(&mut self) -> Result<()> {
        if self.tokens.eat("program") {
            self.program_name = self.tokens.name()?.text;
            if self.tokens.eat("(") {
                self.tokens.names()?;
                self.tokens.expect(")")?;
            }
            self.tokens.expect(";")?;
        }
        self.declarations()?;
        self.begin_body(self.program_name, self.tokens.peek().span, Builder::new(&[]));
        self.block()?;
        self.tokens.expect(".")?;
        if self.tokens.peek().kind != Kind::End {
            return self.tokens.unexpected("the end of the file");
        }
        self.call_runtime("Flush", &[]);
        self.builder.ret(&[]);
        let body = self.end_body();
        let main = self.module.add_function(self.program_name, &[], &[], Some(body));
        self.module.export(reed_mir::names::COMMAND, Item::Func(main));
        Ok(())
    }

    fn begin_body(&mut self, name: &str, declared_at: Span, builder: Builder) {
        self.builder = builder;
        self.locate(declared_at);
        if let Some((source, _)) = self.source {
            self.builder.set_source(name, source, self.builder.position);
        }
    }

    fn end_body(&mut self) -> reed_mir::Body {
        std::mem::replace(&mut self.builder, Builder::new(&[])).finish()
    }

    /// Gives the instructions that follow the position that a panic or trace shows for them.
    fn locate(&mut self, span: Span) {
        if let Some((_, file)) = self.source {
            let at = file.line_column(span.start);
            self.builder.position = Position::new(at.line, at.column);
        }
    }

    fn call_runtime(&mut self, name: &str, args: &[Value]) {
        self.builder.call(Op::Call, Imm::Func(self.runtime[name]), args, &[]);
    }

    /// Parses something that can hold more of its kind.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return fail(codes::LIMIT, self.tokens.peek().span, format!("nesting is limited to {MAX_DEPTH} levels"));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}

/// Folds what the MIR's evaluator can, so that constant expressions need no code of their own.
impl Emit for Compiler<'_> {
    type Value = Value;

    fn emit(&mut self, op: Op, imm: Imm, args: &[Value]) -> Value {
        let known: Option<Vec<Const>> = args.iter().map(|&arg| self.known(arg)).collect();
        match known.and_then(|args| reed_mir::eval(op, imm, &args).ok()) {
            Some(constant) => self.constant(constant),
            None => self.builder.emit(op, imm, args),
        }
    }

    fn constant(&mut self, constant: Const) -> Value {
        self.builder.constant(constant)
    }

    fn known(&self, value: Value) -> Option<Const> {
        self.builder.known(value)
    }
}

fn fail<T>(code: &'static reed_diag::Code, span: Span, message: impl Into<String>) -> Result<T> {
    Err(Box::new(Diagnostic::error(code, message).at(span)))
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/extending.md")]
struct Guide;
