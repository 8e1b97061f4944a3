//! The lexer, parser and formatter, through the public API.

mod errors;
mod format;
mod generate;
mod grammar;
mod limits;
mod properties;

use std::path::Path;
use std::sync::Arc;

use reed_diag::{FileId, SourceFile, TextRange};
use reed_syntax::*;

/// A program with every form of the grammar.
const TOUR: &str = include_str!("tour.reed");

fn source(text: &str) -> Arc<SourceFile> {
    Arc::new(SourceFile::new("demo.reed", text))
}

fn parsed(text: &str) -> Ast {
    parse(FileId(0), &source(text), &mut Interner::new())
}

#[track_caller]
fn valid(text: &str) -> Ast {
    let ast = parsed(text);
    assert_eq!(ast.diagnostics, [], "in\n{text}");
    ast
}

#[track_caller]
fn formatted(text: &str) -> String {
    format(FileId(0), &source(text)).unwrap_or_else(|errors| panic!("{errors:?} in\n{text}"))
}

/// The tokens of normalised text, without the last, empty one.
fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = tokenize(text, TextRange::new(0, text.len() as u32), &mut Interner::new());
    tokens.pop();
    tokens
}

/// Every node of a program, without the positions.
fn shape(text: &str) -> String {
    let mut dump = String::new();
    for tree in &valid(text).trees {
        macro_rules! dump {
            ($($node:ty),*) => {$(dump += &format!("{:?}\n", tree.all::<$node>());)*};
        }
        dump!(Ident, Expr, Type, Block, Stmt, IdentId, ExprId, TypeId, u8, BuiltinCall, NewCase, FieldInit, Branch);
        dump!(ForLoop, Arm, Pattern, Catch, Binding, Item, Attribute, Param, Field, Member, Case, UseName);
        dump += &format!("{:?}", tree.items());
    }
    let mut words = dump.split(' ');
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        kept.push(word);
        if matches!(word, "start:" | "end:" | "at:") {
            kept.extend(words.next().filter(|value| !value.starts_with(|c: char| c.is_ascii_digit())));
        }
    }
    kept.join(" ")
}

/// The path and text of the project's own Reed files.
fn corpus() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folders = ["conformance/fixtures", "frontend/sema/std", "docs"].map(|folder| root.join(folder));
    let entries = folders.iter().filter(|folder| folder.exists()).flat_map(walkdir::WalkDir::new);
    let paths =
        entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.extension() == Some("reed".as_ref()));
    let read = |path: &Path| SourceFile::from_bytes("", std::fs::read(path).unwrap()).ok();
    let files: Vec<_> =
        paths.filter_map(|path| Some((path.display().to_string(), read(&path)?.text().into()))).collect();
    assert!(files.len() > 400);
    files
}
