//! Lifts WebAssembly modules to the Reed MIR.
//!
//! The input is any valid core module of WebAssembly 3.0, with atomics. The result keeps its exact semantics
//! ([`Traps::Exact`](reed_mir::Traps::Exact)), its imports, exports and names, and its custom sections but for those
//! that hold code offsets.
//!
//! ```
//! use reed_diag::{FileId, SourceFile};
//!
//! let file = SourceFile::new("twice.wat", "(func (param i32) (result i32) (i32.add (local.get 0) (local.get 0)))");
//! let lifted = reed_lift::lift_text(FileId(0), &file)?;
//! assert!(reed_mir::text::print(&lifted.module).contains("%1 = i32.add %0, %0!"));
//! # Ok::<(), reed_diag::Diagnostic>(())
//! ```

mod code;
mod custom;
mod items;
mod operators;
mod refusal;
mod text;
mod types;

use rayon::prelude::*;
use reed_diag::{Diagnostic, FileId, SourceFile};
use reed_mir::{EntityRef, FuncId, Module, Traps, in_function};
use refusal::Refusal;
use wasmparser::{BinaryReaderError, FuncValidatorAllocations, Parser, ValidPayload, Validator, WasmFeatures};

/// What the lifter reads. In `wasmparser`, this set includes atomics.
const FEATURES: WasmFeatures = WasmFeatures::WASM3;

type Parsed<T> = Result<T, BinaryReaderError>;

/// A lifted module.
#[derive(Clone, Debug)]
pub struct Lifted {
    /// The module.
    pub module: Module,
    /// Warnings about what was left out.
    pub notices: Vec<Diagnostic>,
}

/// Lifts a binary module, its functions in parallel.
pub fn lift(bytes: &[u8]) -> Result<Lifted, Diagnostic> {
    read(bytes).map_err(|error| error.explain(bytes).with_note(format!("at offset {:#x}", error.offset())))
}

/// Lifts a module in the text format.
pub fn lift_text(id: FileId, file: &SourceFile) -> Result<Lifted, Diagnostic> {
    let bytes = text::assemble(id, file)?;
    read(&bytes).map_err(|error| {
        let diagnostic = error.explain(&bytes);
        match refusal::locate(&bytes, error.offset()).and_then(|place| text::span(id, file, &place)) {
            Some(span) => diagnostic.at(span),
            None => diagnostic,
        }
    })
}

fn read(bytes: &[u8]) -> Result<Lifted, Refusal> {
    let mut validator = Validator::new_with_features(FEATURES);
    let mut parser = Parser::new(0);
    parser.set_features(FEATURES);
    let (mut sections, mut bodies, mut types) = (Vec::new(), Vec::new(), types::TypeMap::default());
    for payload in parser.parse_all(bytes) {
        let payload = payload?;
        match validator.payload(&payload)? {
            ValidPayload::Func(func, body) => bodies.push((func, body)),
            ValidPayload::End(validated) => types = types::TypeMap::new(validated.as_ref()),
            _ => sections.push(payload),
        }
    }
    let mut module = Module { traps: Traps::Exact, ..Module::default() };
    sections.iter().try_for_each(|section| items::add(&mut module, &types, section))?;
    let extras = custom::read(&mut module, &types, &sections);

    let first = module.funcs.len() - bodies.len();
    let lift_body = |allocations: &mut FuncValidatorAllocations, (func, body): (wasmparser::FuncToValidate<_>, _)| {
        let id = FuncId::new(func.index as usize);
        let mut validator = func.into_validator(std::mem::take(allocations));
        validator.validate(&body)?;
        *allocations = validator.into_allocations();
        in_function(&module.funcs[id].name, || code::lift(&module, &types, &extras, id, &body))
    };
    // Every result is kept, so that the error is the first one whatever the threads do.
    let lifted: Vec<_> = reed_mir::in_batches(bodies.into_par_iter()).map_init(Default::default, lift_body).collect();
    for (func, body) in module.funcs.values_mut().skip(first).zip(lifted) {
        func.body = Some(body?);
    }
    Ok(Lifted { module, notices: extras.notices })
}
