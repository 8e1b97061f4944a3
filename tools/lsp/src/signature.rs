//! The signature of the call around the cursor. It reads tokens, since the call is usually unfinished.

use lsp_types::{
    Documentation, ParameterInformation, ParameterLabel, SignatureHelp, SignatureHelpParams, SignatureInformation,
};
use reed_diag::TextRange;
use reed_syntax::{BinaryOp, Interner, Token, TokenKind, WASM_PREFIX, tokenize};

use crate::builtins;
use crate::names::ROOT;
use crate::workspace::Workspace;
use crate::{Answer, convert};

pub(crate) fn help(workspace: &mut Workspace, params: SignatureHelpParams) -> Answer<SignatureHelp> {
    let (file, offset) = workspace.cursor(&params.text_document_position_params)?;
    let tokens = tokenize(file.text(), TextRange::new(0, offset), &mut Interner::new());
    let Some((callee, argument)) = open_call(&tokens) else { return Ok(None) };
    let (label, documentation) = if callee.kind == TokenKind::Ident {
        let names = workspace.names(&file);
        let is_use = |name: &&reedc_core::sema::Occurrence| name.span != name.definition;
        let Some(name) = names.starting_at(ROOT, callee.range.start).iter().find(is_use) else { return Ok(None) };
        (name.detail.clone(), names.documentation(name.definition))
    } else {
        let prefix = if callee.kind == TokenKind::Wasm { WASM_PREFIX } else { "@" };
        let name = TextRange::new(callee.range.start + prefix.len() as u32, callee.range.end);
        let Some(builtin) = builtins::at(&file, name) else { return Ok(None) };
        (builtin.signature, Some(builtin.summary.into()))
    };
    let parameters = parameters(&label);
    let is_variadic = label.contains("...)");
    let active = if is_variadic { argument.min(parameters.len().saturating_sub(1) as u32) } else { argument };
    let documentation = documentation.map(|text| Documentation::MarkupContent(convert::markdown(text)));
    let signature = SignatureInformation { label, documentation, parameters: Some(parameters), active_parameter: None };
    Ok(Some(SignatureHelp { signatures: vec![signature], active_signature: Some(0), active_parameter: Some(active) }))
}

/// The name before the innermost call that is open at the end of `tokens`, and the number of arguments so far.
fn open_call(tokens: &[Token]) -> Option<(Token, u32)> {
    use TokenKind::*;
    let (mut closed, mut commas) = (0u32, 0);
    for (index, token) in tokens.iter().enumerate().rev() {
        match token.kind {
            CloseParen | CloseBracket | CloseBrace => closed += 1,
            OpenParen | OpenBracket | OpenBrace if closed > 0 => closed -= 1,
            Comma if closed == 0 => commas += 1,
            Func if closed == 0 => return None,
            OpenParen if let Some(callee) = callee(&tokens[..index]) => return Some((callee, commas)),
            OpenParen | OpenBracket | OpenBrace => commas = 0,
            _ => {}
        }
    }
    None
}

/// The name at the end of `tokens`, before any `::<types>`.
fn callee(mut tokens: &[Token]) -> Option<Token> {
    if let TokenKind::Op(BinaryOp::Gt | BinaryOp::Shr) = tokens.last()?.kind {
        let in_type =
            |token: &Token| !matches!(token.kind, TokenKind::ColonColon | TokenKind::Semicolon | TokenKind::OpenBrace);
        let start = tokens.iter().rposition(|token| !in_type(token))?;
        tokens = (tokens[start].kind == TokenKind::ColonColon).then(|| &tokens[..start])?;
    }
    tokens.last().copied().filter(|name| matches!(name.kind, TokenKind::Ident | TokenKind::Builtin | TokenKind::Wasm))
}

/// The parts of the first list in parentheses, without `self`.
fn parameters(signature: &str) -> Vec<ParameterInformation> {
    let Some(open) = signature.find('(') else { return Vec::new() };
    let column = |at: usize| signature[..at].encode_utf16().count() as u32;
    let (mut found, mut depth, mut start) = (Vec::new(), 0u32, open + 1);
    for (at, byte) in signature.bytes().enumerate().skip(start) {
        match byte {
            b'(' | b'[' | b'<' => depth += 1,
            b'>' if signature[..at].ends_with('-') => {}
            b')' | b']' | b'>' if depth > 0 => depth -= 1,
            b',' | b')' if depth == 0 => {
                let text = signature[start..at].trim_start();
                if !text.is_empty() && text != "self" {
                    let label = ParameterLabel::LabelOffsets([column(at - text.len()), column(at)]);
                    found.push(ParameterInformation { label, documentation: None });
                }
                if byte == b')' {
                    break;
                }
                start = at + 1;
            }
            _ => {}
        }
    }
    found
}
