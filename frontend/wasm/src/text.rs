//! Assembles the text format, and finds where an operator of the result was written.

use crate::refusal::Place;
use reed_diag::{Diagnostic, FileId, SourceFile, Span};
use reed_mir::codes;
use wast::Wat;
use wast::core::{FuncKind, ModuleField, ModuleKind};
use wast::lexer::Lexer;
use wast::parser::{ParseBuffer, parse};

fn tokens(file: &SourceFile) -> Result<ParseBuffer<'_>, wast::Error> {
    let mut lexer = Lexer::new(file.text());
    // The format allows any character in names and comments.
    lexer.allow_confusing_unicode(true);
    ParseBuffer::new_with_lexer(lexer)
}

pub fn assemble(id: FileId, file: &SourceFile) -> Result<Vec<u8>, Diagnostic> {
    tokens(file).and_then(|tokens| parse::<Wat>(&tokens)?.encode()).map_err(|error| {
        let message = format!("invalid WebAssembly text: {}", error.message());
        Diagnostic::error(codes::INVALID_WASM, message).at(word_at(id, file, error.span().offset()))
    })
}

/// The instruction at `place`, or the start of its function if that is the implied `end`.
pub fn span(id: FileId, file: &SourceFile, place: &Place) -> Option<Span> {
    let mut tokens = tokens(file).ok()?;
    tokens.track_instr_spans(true);
    let Wat::Module(module) = parse::<Wat>(&tokens).ok()? else { return None };
    let ModuleKind::Text(fields) = &module.kind else { return None };
    let mut bodies = fields.iter().filter_map(|field| match field {
        ModuleField::Func(wast::core::Func { span, kind: FuncKind::Inline { expression, .. }, .. }) => {
            Some((span, expression))
        }
        _ => None,
    });
    let (start, expression) = bodies.nth(place.body)?;
    let written = expression.instr_spans.as_ref().and_then(|spans| spans.get(place.operator));
    Some(word_at(id, file, written.unwrap_or(start).offset()))
}

fn word_at(id: FileId, file: &SourceFile, offset: usize) -> Span {
    let start = file.text().floor_char_boundary(offset);
    let word =
        file.text()[start..].split(|it: char| it.is_whitespace() || "()".contains(it)).next().unwrap_or_default();
    Span::new(id, start as u32, (start + word.len()) as u32)
}
