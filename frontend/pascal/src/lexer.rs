//! Pascal's tokens, and a cursor over them.

use reed_diag::{FileId, Span};

use crate::{Result, codes, fail};

const RESERVED: &str = "and array begin case class const div do downto else end file for function goto if in label mod \
    nil not object of or packed procedure program record repeat set string then to type until var while with xor";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// A reserved word or a sign.
    Fixed,
    Integer,
    Real,
    String,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

impl Token<'_> {
    pub fn is(self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }
}

pub struct Tokens<'a> {
    /// Those not yet taken, last first. The end of the file is never taken.
    ahead: Vec<Token<'a>>,
}

impl<'a> Tokens<'a> {
    pub fn new(file: FileId, text: &'a str) -> Result<Self> {
        let mut ahead = Vec::new();
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            let start = (text.len() - rest.len()) as u32;
            let span = |length: usize| Span::new(file, start, start + length as u32);
            let Some((kind, length)) = scan(rest) else { return fail(codes::SYNTAX, span(1), "this is never closed") };
            ahead.extend(kind.map(|kind| Token { kind, text: &rest[..length], span: span(length) }));
            rest = rest[length..].trim_start();
        }
        let end = text.trim_end().len() as u32;
        ahead.push(Token { kind: Kind::End, text: "", span: Span::new(file, end, end) });
        ahead.reverse();
        Ok(Tokens { ahead })
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead[self.ahead.len() - 1]
    }

    pub fn second(&self) -> Token<'a> {
        self.ahead[self.ahead.len().saturating_sub(2)]
    }

    pub fn take(&mut self) -> Token<'a> {
        self.ahead.pop_if(|token| token.kind != Kind::End).unwrap_or_else(|| self.peek())
    }

    /// Takes the next token if it is one of `choices`, and gives that choice.
    pub fn eat_any(&mut self, choices: &[&'static str]) -> Option<(&'static str, Span)> {
        let choice = choices.iter().find(|choice| self.peek().is(choice))?;
        Some((choice, self.take().span))
    }

    pub fn eat(&mut self, text: &'static str) -> bool {
        self.eat_any(&[text]).is_some()
    }

    pub fn expect(&mut self, text: &'static str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.unexpected(&format!("`{text}`")) }
    }

    pub fn name(&mut self) -> Result<Token<'a>> {
        if self.peek().kind == Kind::Name { Ok(self.take()) } else { self.unexpected("a name") }
    }

    pub fn names(&mut self) -> Result<Vec<Token<'a>>> {
        let mut names = vec![self.name()?];
        while self.eat(",") {
            names.push(self.name()?);
        }
        Ok(names)
    }

    /// The contents of a string.
    pub fn string(&mut self) -> Result<String> {
        if self.peek().kind != Kind::String {
            return self.unexpected("a string");
        }
        let text = self.take().text;
        Ok(text[1..text.len() - 1].replace("''", "'"))
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        let Token { kind, text, span } = self.peek();
        let found = if kind == Kind::End { "the end of the file".to_owned() } else { format!("`{text}`") };
        fail(codes::SYNTAX, span, format!("expected {wanted}, found {found}"))
    }
}

/// The kind and length of the token that `text` starts with. A comment has no kind.
fn scan(text: &str) -> Option<(Option<Kind>, usize)> {
    let byte = |at: usize| text.as_bytes().get(at).copied().unwrap_or(b'\n');
    let skip =
        |from: usize, holds: fn(&u8) -> bool| from + text.as_bytes()[from..].iter().take_while(|b| holds(b)).count();
    let (kind, length) = match (byte(0), byte(1)) {
        (b'{', _) => return Some((None, text.find('}')? + 1)),
        (b'(', b'*') => return Some((None, text[2..].find("*)")? + 4)),
        (b'/', b'/') => return Some((None, skip(0, |&b| b != b'\n'))),
        (b'\'', _) => {
            let mut end = 0;
            while byte(end) == b'\'' {
                end = Some(skip(end + 1, |b| !b"'\n".contains(b))).filter(|&close| byte(close) == b'\'')? + 1;
            }
            (Kind::String, end)
        }
        (b'a'..=b'z' | b'A'..=b'Z' | b'_', _) => {
            let end = skip(0, |&b| b.is_ascii_alphanumeric() || b == b'_');
            let is_reserved = RESERVED.split(' ').any(|word| word.eq_ignore_ascii_case(&text[..end]));
            (if is_reserved { Kind::Fixed } else { Kind::Name }, end)
        }
        (b'$', next) if next.is_ascii_hexdigit() => (Kind::Integer, skip(1, u8::is_ascii_hexdigit)),
        (b'0'..=b'9', _) => {
            let whole = skip(0, u8::is_ascii_digit);
            let digits_at = |at: usize| byte(at).is_ascii_digit().then(|| skip(at, u8::is_ascii_digit));
            let end = if byte(whole) == b'.' { digits_at(whole + 1).unwrap_or(whole) } else { whole };
            let exponent = end + 1 + usize::from(b"+-".contains(&byte(end + 1)));
            let end = if b"eE".contains(&byte(end)) { digits_at(exponent).unwrap_or(end) } else { end };
            (if end == whole { Kind::Integer } else { Kind::Real }, end)
        }
        (b':' | b'<' | b'>', b'=') | (b'<', b'>') | (b'.', b'.') => (Kind::Fixed, 2),
        _ => (Kind::Fixed, text.chars().next()?.len_utf8()),
    };
    Some((Some(kind), length))
}
