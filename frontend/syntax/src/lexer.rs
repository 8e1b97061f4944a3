//! Splits text into tokens. It reports nothing: the parser describes an [`Invalid`](TokenKind::Invalid) token when it
//! meets one, and checks a literal as it decodes it.

use reed_diag::TextRange;

use crate::BinaryOp::*;
use crate::TokenKind::{self, Op, OpAssign};
use crate::{Interner, KEYWORDS, Symbol, Token, sym};

/// The tokens of `range` in `text`, without comments, and then an [`End`](TokenKind::End).
pub fn tokenize(text: &str, range: TextRange, names: &mut Interner) -> Vec<Token> {
    let text = &text[..range.end as usize];
    let mut tokens = Vec::with_capacity(range.bytes().len() / 3 + 1);
    push_tokens(text, range.start as usize, names, &mut tokens);
    if let Some(culprit) = string_missing_its_quote(text, &tokens) {
        let start = tokens[culprit].range.start;
        let line_end = end_of_line(text.as_bytes(), start as usize);
        tokens.truncate(culprit);
        tokens.push(Token {
            kind: TokenKind::Invalid,
            range: TextRange::new(start, line_end as u32),
            symbol: sym::MISSING,
        });
        push_tokens(text, line_end, names, &mut tokens);
    }
    tokens.push(Token { kind: TokenKind::End, range: TextRange::new(range.end, range.end), symbol: sym::MISSING });
    tokens
}

/// The range of the token that starts at `offset`.
pub(crate) fn token_at(text: &str, offset: u32) -> TextRange {
    let end = if offset as usize >= text.len() { text.len() } else { scan(text, offset as usize, false).1 };
    TextRange::new(offset, end as u32)
}

fn push_tokens(text: &str, mut at: usize, names: &mut Interner, tokens: &mut Vec<Token>) {
    let mut kind = TokenKind::End;
    loop {
        let start = skip_trivia(text.as_bytes(), at);
        if start == text.len() {
            return;
        }
        (kind, at) = scan(text, start, matches!(kind, TokenKind::Dot));
        let symbol: Symbol = match kind {
            TokenKind::Ident => {
                let symbol = names.intern(&text[start..at]);
                kind = KEYWORDS.get(symbol.index()).map_or(kind, |&(_, keyword)| keyword);
                if let (TokenKind::As, Some(sign @ (b'%' | b'|'))) = (kind, text.as_bytes().get(at)) {
                    kind = if *sign == b'%' { TokenKind::AsWrap } else { TokenKind::AsSaturate };
                    at += 1;
                }
                symbol
            }
            TokenKind::Builtin => names.intern(&text[start + 1..at]),
            TokenKind::Wasm => names.intern(&text[start + WASM_PREFIX.len()..at]),
            _ => sym::MISSING,
        };
        tokens.push(Token { kind, range: TextRange::new(start as u32, at as u32), symbol });
    }
}

/// Strings may span lines, so one forgotten quote turns the rest of the file inside out and only the last string is
/// left open. The culprit is more likely the first string that runs past a line which ends as code does.
fn string_missing_its_quote(text: &str, tokens: &[Token]) -> Option<usize> {
    let last =
        tokens.last().filter(|last| last.kind == TokenKind::Invalid && text[last.range.bytes()].starts_with('"'))?;
    tokens.iter().position(|token| {
        let first_line = || text[token.range.bytes()].split_once('\n').map(|(line, _)| line.trim_end());
        token == last || token.kind == TokenKind::Str && first_line().is_some_and(|l| l.ends_with([';', ',', '{', '}']))
    })
}

/// What comes before the name in a [`Wasm`](TokenKind::Wasm) token.
pub const WASM_PREFIX: &str = "@wasm.";

#[inline]
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\t' | b'\r' | b'\x0C')
}

/// The start of the next token, or the end of the text.
#[inline]
pub(crate) fn skip_trivia(bytes: &[u8], mut at: usize) -> usize {
    while let Some(&byte) = bytes.get(at) {
        if is_space(byte) {
            at += 1;
        } else if let Some(end) = (byte == b'/').then(|| comment_end(bytes, at)).flatten() {
            at = end;
        } else {
            break;
        }
    }
    at
}

/// The end of the comment that starts at `at`, if a whole one does. A line comment leaves its line break.
#[inline]
pub(crate) fn comment_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes.get(at..at + 2)? {
        b"//" => Some(end_of_line(bytes, at)),
        b"/*" => block_comment_end(bytes, at),
        _ => None,
    }
}

fn block_comment_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0u32;
    loop {
        at += memchr::memchr2(b'/', b'*', &bytes[at..])?;
        match bytes.get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
}

fn end_of_line(bytes: &[u8], at: usize) -> usize {
    memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length)
}

/// The kind and end of the token at `start`. Every word is an `Ident` here.
#[inline(always)]
fn scan(text: &str, start: usize, after_dot: bool) -> (TokenKind, usize) {
    let bytes = text.as_bytes();
    let peek = |ahead: usize| bytes.get(start + ahead).copied().unwrap_or(0);
    let operator = |op, length| if peek(length) == b'=' { (OpAssign(op), length + 1) } else { (Op(op), length) };
    let arithmetic = |checked, wrapping, saturating| match peek(1) {
        b'%' => operator(wrapping, 2),
        b'|' => operator(saturating, 2),
        _ => operator(checked, 1),
    };
    let (kind, length) = match bytes[start] {
        b'r' if matches!(peek(1), b'"' | b'#') => return raw_string(text, start),
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => return (TokenKind::Ident, word_end(text, start + 1)),
        b'0'..=b'9' => return number(text, start, after_dot),
        b'"' => return quoted(bytes, start, bytes.len(), TokenKind::Str),
        b'\'' => return character(text, start),
        b'@' => return builtin(text, start),
        b'(' => (TokenKind::OpenParen, 1),
        b')' => (TokenKind::CloseParen, 1),
        b'[' => (TokenKind::OpenBracket, 1),
        b']' => (TokenKind::CloseBracket, 1),
        b'{' => (TokenKind::OpenBrace, 1),
        b'}' => (TokenKind::CloseBrace, 1),
        b',' => (TokenKind::Comma, 1),
        b';' => (TokenKind::Semicolon, 1),
        b'~' => (TokenKind::Tilde, 1),
        b':' if peek(1) == b':' => (TokenKind::ColonColon, 2),
        b':' => (TokenKind::Colon, 1),
        b'.' if peek(1) != b'.' => (TokenKind::Dot, 1),
        b'.' if peek(2) == b'=' => (TokenKind::DotDotEq, 3),
        b'.' => (TokenKind::DotDot, 2),
        b'=' if peek(1) == b'=' => (Op(Eq), 2),
        b'=' if peek(1) == b'>' => (TokenKind::FatArrow, 2),
        b'=' => (TokenKind::Assign, 1),
        b'!' if peek(1) == b'=' => (Op(Ne), 2),
        b'!' => (TokenKind::Bang, 1),
        b'?' if peek(1) == b'?' => (Op(Coalesce), 2),
        b'?' => (TokenKind::Question, 1),
        b'<' if peek(1) == b'<' => operator(Shl, 2),
        b'<' if peek(1) == b'=' => (Op(Le), 2),
        b'<' => (Op(Lt), 1),
        b'>' if peek(1) == b'>' => operator(Shr, 2),
        b'>' if peek(1) == b'=' => (Op(Ge), 2),
        b'>' => (Op(Gt), 1),
        b'&' if peek(1) == b'&' => (Op(And), 2),
        b'&' => operator(BitAnd, 1),
        b'|' if peek(1) == b'|' => (Op(Or), 2),
        b'|' => operator(BitOr, 1),
        b'^' => operator(BitXor, 1),
        b'%' => operator(Rem, 1),
        b'+' => arithmetic(Add, AddWrap, AddSat),
        b'-' if peek(1) == b'>' => (TokenKind::Arrow, 2),
        b'-' => arithmetic(Sub, SubWrap, SubSat),
        b'*' => arithmetic(Mul, MulWrap, MulSat),
        // A comment that is closed was skipped as trivia.
        b'/' if peek(1) == b'*' => return (TokenKind::Invalid, bytes.len()),
        b'/' => operator(Div, 1),
        _ if starts_word(text, start) => return (TokenKind::Ident, word_end(text, start)),
        _ => return (TokenKind::Invalid, text.ceil_char_boundary(start + 1)),
    };
    (kind, start + length)
}

fn starts_word(text: &str, at: usize) -> bool {
    text[at..].starts_with(|c| c == '_' || unicode_ident::is_xid_start(c))
}

/// Whether `text` can be the name of something: one word, and not a reserved one.
pub fn is_identifier(text: &str) -> bool {
    starts_word(text, 0) && word_end(text, 0) == text.len() && KEYWORDS.iter().all(|&(word, _)| word != text)
}

/// For each byte, whether it is an ASCII letter, a digit or `_`.
static IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

#[inline]
fn word_end(text: &str, at: usize) -> usize {
    let end = skip_while(text.as_bytes(), at, |byte| IN_WORD[byte as usize]);
    if text.as_bytes().get(end).is_none_or(u8::is_ascii) {
        return end;
    }
    text[end..].find(|c| !unicode_ident::is_xid_continue(c)).map_or(text.len(), |length| end + length)
}

#[inline]
fn skip_while(bytes: &[u8], mut at: usize, keep: impl Fn(u8) -> bool) -> usize {
    while bytes.get(at).is_some_and(|&byte| keep(byte)) {
        at += 1;
    }
    at
}

/// A number takes in any letters after it, which decoding then refuses. After a `.` it has no fraction: `t.0.1`.
fn number(text: &str, start: usize, after_dot: bool) -> (TokenKind, usize) {
    let bytes = text.as_bytes();
    let digits = |from| skip_while(bytes, from, |byte| byte.is_ascii_digit() || byte == b'_');
    let (mut kind, mut at) = (TokenKind::Int, digits(start));
    if !after_dot {
        if bytes.get(at) == Some(&b'.') && bytes.get(at + 1) != Some(&b'.') && !starts_word(text, at + 1) {
            (kind, at) = (TokenKind::Float, digits(at + 1));
        }
        match bytes[at..] {
            [b'e' | b'E', b'0'..=b'9', ..] => (kind, at) = (TokenKind::Float, at + 1),
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => (kind, at) = (TokenKind::Float, at + 2),
            _ => {}
        }
    }
    (kind, word_end(text, at))
}

/// Text up to the next unescaped copy of the quote at `start`, or an invalid token up to `limit`.
fn quoted(bytes: &[u8], start: usize, limit: usize, kind: TokenKind) -> (TokenKind, usize) {
    let mut at = start + 1;
    while let Some(length) = bytes.get(at..limit).and_then(|rest| memchr::memchr2(bytes[start], b'\\', rest)) {
        if bytes[at + length] != b'\\' {
            return (kind, at + length + 1);
        }
        at += length + 2;
    }
    (TokenKind::Invalid, limit)
}

/// A character literal closes soon and on its line. One that does not ends with the word after its quote.
fn character(text: &str, start: usize) -> (TokenKind, usize) {
    const REACH: usize = 80;
    let near = &text.as_bytes()[..text.len().min(start + REACH)];
    match quoted(near, start, end_of_line(near, start), TokenKind::Char) {
        (TokenKind::Invalid, _) => (TokenKind::Invalid, word_end(text, start + 1)),
        closed => closed,
    }
}

fn raw_string(text: &str, start: usize) -> (TokenKind, usize) {
    let bytes = text.as_bytes();
    let quote = skip_while(bytes, start + 1, |byte| byte == b'#');
    if bytes.get(quote) != Some(&b'"') {
        return (TokenKind::Ident, start + 1);
    }
    let closer = format!("\"{}", &text[start + 1..quote]);
    match text[quote + 1..].find(&closer) {
        Some(length) => (TokenKind::Str, quote + 1 + length + closer.len()),
        None => (TokenKind::Invalid, bytes.len()),
    }
}

fn builtin(text: &str, start: usize) -> (TokenKind, usize) {
    if text[start..].starts_with(WASM_PREFIX) {
        (TokenKind::Wasm, skip_while(text.as_bytes(), start + 1, |byte| IN_WORD[byte as usize] || byte == b'.'))
    } else if starts_word(text, start + 1) {
        (TokenKind::Builtin, word_end(text, start + 1))
    } else {
        (TokenKind::Invalid, start + 1)
    }
}
