//! Reads the words, strings and punctuation of one line.

use crate::codes;
use reed_diag::{Diagnostic, FileId, Span};

/// What a reader gives. The error is boxed to keep the usual path small.
pub(super) type Read<T> = Result<T, Box<Diagnostic>>;

pub(super) fn is_name_start(character: char) -> bool {
    character.is_alphabetic() || matches!(character, '_' | '$' | '.' | '/')
}

pub(super) fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$' | '.' | '/' | '-')
}

/// The rest of a line, which never starts with a space.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    rest: &'a str,
    file: FileId,
    /// The offset of the line's end.
    end: u32,
}

impl<'a> Cursor<'a> {
    /// The lines of a file that hold more than a comment.
    pub fn lines(file: FileId, text: &'a str) -> Vec<Cursor<'a>> {
        let mut start = 0;
        let cursor = |line: &'a str| {
            let end = start + line.trim_end().len() as u32;
            start += line.len() as u32 + 1;
            Cursor { rest: line.trim(), file, end }
        };
        text.split('\n').map(cursor).filter(|line| !line.is_done()).collect()
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty() || self.at("#")
    }

    pub fn finish(&self) -> Read<()> {
        if self.is_done() { Ok(()) } else { self.expected("the end of the line") }
    }

    /// The rest of the line.
    pub fn span(&self) -> Span {
        Span::new(self.file, self.end - self.rest.len() as u32, self.end)
    }

    /// Fails at the next token.
    pub fn fail<T>(&self, message: impl Into<String>) -> Read<T> {
        let sigil = usize::from(self.at("%") || self.at("@"));
        let word = Cursor { rest: &self.rest[sigil..], ..*self }.peek_word();
        let length = (sigil + word.len()).max(self.rest.chars().next().map_or(0, char::len_utf8));
        let span = Span { end: self.span().start + length as u32, ..self.span() };
        Err(Box::new(Diagnostic::error(codes::UNREADABLE_MIR, message).at(span)))
    }

    pub fn expected<T>(&self, what: &str) -> Read<T> {
        self.fail(format!("expected {what}"))
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest.trim_start();
        taken
    }

    pub fn at(&self, punctuation: &str) -> bool {
        self.rest.starts_with(punctuation)
    }

    pub fn at_digit(&self) -> bool {
        self.rest.starts_with(|character: char| character.is_ascii_digit())
    }

    pub fn at_name(&self) -> bool {
        self.at("\"") || self.rest.starts_with(is_name_start)
    }

    pub fn eat(&mut self, punctuation: &str) -> bool {
        self.at(punctuation) && !self.take(punctuation.len()).is_empty()
    }

    pub fn expect(&mut self, punctuation: &str) -> Read<()> {
        if self.eat(punctuation) { Ok(()) } else { self.expected(&format!("`{punctuation}`")) }
    }

    /// The next word or number; empty if there is none.
    pub fn peek_word(&self) -> &'a str {
        &self.rest[..self.rest.find(|character| !is_word_part(character)).unwrap_or(self.rest.len())]
    }

    pub fn word(&mut self, what: &str) -> Read<&'a str> {
        match self.peek_word() {
            "" => self.expected(what),
            word => Ok(self.take(word.len())),
        }
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.eat(word)
    }

    pub fn expect_word(&mut self, word: &str) -> Read<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    /// The value of the next word, if the table has it.
    pub fn eat_one_of<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(word, _)| self.eat_word(word)).map(|&(_, value)| value)
    }

    /// The number in a word such as `slot3`.
    pub fn eat_numbered(&mut self, prefix: &str) -> Option<usize> {
        let word = self.peek_word();
        let number: u32 = word.strip_prefix(prefix)?.parse().ok().filter(|&number| number < u32::MAX)?;
        self.take(word.len());
        Some(number as usize)
    }

    pub fn number<T: TryFrom<u128>>(&mut self) -> Read<T> {
        let start = *self;
        let Some(number) = unsigned(self.word("a number")?) else { return start.expected("a number") };
        T::try_from(number).or_else(|_| start.fail("the number is too large"))
    }

    /// The number in `key=number`, if that comes next.
    pub fn setting<T: TryFrom<u128>>(&mut self, key: &str) -> Read<Option<T>> {
        self.eat_word(key).then(|| self.expect("=").and_then(|()| self.number())).transpose()
    }

    /// Items with commas between them, up to and including `close`.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.at(close) && !self.eat(",") {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        Ok(items)
    }

    pub fn bytes(&mut self) -> Read<Vec<u8>> {
        let Some(mut rest) = self.rest.as_bytes().strip_prefix(b"\"") else { return self.expected("a string") };
        let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or_default() as u8;
        let mut bytes = Vec::new();
        loop {
            let (byte, length) = match *rest {
                [b'"', ..] => break,
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', byte @ (b'"' | b'\\'), ..] => (byte, 2),
                [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                    (digit(high) << 4 | digit(low), 3)
                }
                [b'\\', ..] => {
                    self.take(self.rest.len() - rest.len());
                    return self.expected(r#"`\n`, `\"`, `\\` or a backslash and two hexadecimal digits"#);
                }
                [byte, ..] => (byte, 1),
                [] => return self.fail("the string does not end on its line"),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        self.take(self.rest.len() - rest.len() + 1);
        Ok(bytes)
    }

    /// Passes a string or one character, unless the string is malformed.
    pub fn skip_token(&mut self) -> bool {
        if self.at("\"") { self.bytes().is_ok() } else { !self.take(self.rest.ceil_char_boundary(1)).is_empty() }
    }

    /// A plain word or a string.
    pub fn name(&mut self) -> Read<String> {
        let start = *self;
        match (self.at("\""), self.at_name()) {
            (true, _) => String::from_utf8(self.bytes()?).or_else(|_| start.fail("a name has to be UTF-8")),
            (false, true) => Ok(self.word("a name")?.to_owned()),
            (false, false) => self.expected("a name"),
        }
    }
}

/// A decimal or hexadecimal number.
pub(super) fn unsigned(word: &str) -> Option<u128> {
    word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| u128::from_str_radix(digits, 16)).ok()
}
