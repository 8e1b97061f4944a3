//! The text form, which `docs/mir.md` describes. It reads back to a module that compiles to the same bytes.
//!
//! ```
//! let module = reed_mir::text::parse_str(
//!     "export func next(%x: i32) -> i32 {
//!        %sum = add_safe.u8 %x, 1
//!        return %sum
//!      }",
//! )?;
//! assert!(reed_mir::text::print(&module).contains("%1 = add_safe.u8 %0!, 1"));
//! # Ok::<(), String>(())
//! ```

mod cursor;
mod labels;
mod last_uses;
mod listing;
mod print_items;
mod read_atoms;
mod read_body;
mod read_items;
mod spell;

pub(crate) use labels::{Labelled, Labels};
pub(crate) use listing::Listing;

use crate::typing::OpSignature;
use crate::*;
use rayon::prelude::*;
use reed_diag::{Diagnostic, FileId, SourceFile, SourceMap, render_human};

/// The whole module.
pub fn print(module: &Module) -> String {
    print_part(module, &module.funcs.keys().collect::<Vec<_>>())
}

/// The module without its other functions.
pub fn print_part(module: &Module, funcs: &[FuncId]) -> String {
    let labels = Labels::new(module);
    let funcs: Vec<String> = crate::in_batches(funcs.par_iter()).map(|&func| function(&labels, func)).collect();
    let mut text = print_items::items(&labels);
    for func in funcs {
        text.push('\n');
        text.push_str(&func);
    }
    text
}

/// One function.
pub fn print_function(module: &Module, func: FuncId) -> String {
    function(&Labels::new(module), func)
}

fn function(labels: &Labels, func: FuncId) -> String {
    match &labels.module.funcs[func].body {
        Some(body) => Listing::new(labels, func, body).function(),
        None => print_items::imported_function(labels, func),
    }
}

/// Each function's graph for Graphviz. An imported function has an empty one.
pub fn dot(module: &Module, funcs: &[FuncId]) -> String {
    let labels = Labels::new(module);
    funcs.par_iter().map(|&func| digraph(&labels, func)).collect()
}

fn digraph(labels: &Labels, func: FuncId) -> String {
    let graph = labels.module.funcs[func].body.as_ref().map(|body| Listing::new(labels, func, body).graph());
    let name = listing::dot_escape(&labels.describe(func));
    format!("digraph \"{name}\" {{\n  node [shape=box, fontname=monospace];\n{}}}\n", graph.unwrap_or_default())
}

/// Reads and verifies a module. Blocks that nothing leads to are dropped.
pub fn parse(id: FileId, file: &SourceFile) -> Result<Module, Vec<Diagnostic>> {
    read_items::module(id, file.text())
}

/// Like [`parse`], for text that is in no file. The error is the rendered diagnostics.
pub fn parse_str(text: &str) -> Result<Module, String> {
    let mut sources = SourceMap::new();
    let id = sources.add(SourceFile::new("input.mir", text));
    parse(id, &sources[id]).map_err(|errors| errors.iter().map(|error| render_human(error, &sources, false)).collect())
}

/// [`typing::signature`] within a function, which settles `return` too.
pub(crate) fn signature_in(module: &Module, func: &Signature, op: Op, imm: Imm, args: &[Type]) -> Option<OpSignature> {
    match op {
        Op::Return => Some(OpSignature { params: func.results[..].into(), results: typing::Types::new() }),
        _ => typing::signature(module, op, imm, args),
    }
}

/// What text leaves unsaid about an instruction: the types of its literal operands, and its own type.
///
/// The printer and the parser both work it out here. In `args`, a number has [`Type::Void`].
fn implied(module: &Module, func: &Signature, body: &Body, inst: Value, args: &[Type]) -> (typing::Types, Type) {
    let signature = |inst: Value, args: &[Type]| {
        let imm = body.imm(inst);
        let known = verify::missing_item(module, imm).is_none();
        known.then(|| signature_in(module, func, body.op(inst), imm, args)).flatten()
    };
    if let (Op::Pick, Imm::Index(index), &[call]) = (body.op(inst), body.imm(inst), body.args(inst)) {
        let results = (call.index() < body.value_count()).then(|| signature(call, &[])).flatten().map(|it| it.results);
        return (typing::Types::new(), results.and_then(|it| it.get(index as usize).copied()).unwrap_or(Type::Void));
    }
    match signature(inst, args) {
        Some(signature) if body.op(inst).is_tail_call() => (signature.params, Type::Void),
        Some(signature) => (signature.params, Type::of_results(&signature.results)),
        None => (typing::Types::new(), Type::Void),
    }
}
