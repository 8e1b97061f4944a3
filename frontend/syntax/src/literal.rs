//! Decodes the text of literal tokens.

use std::num::IntErrorKind;
use std::ops::Range;

use reed_diag::Code;

use crate::codes;

/// What is wrong with a literal.
pub(crate) struct Fault {
    pub(crate) code: &'static Code,
    pub(crate) message: String,
    pub(crate) help: &'static str,
    /// Where, counted from the start of the token.
    pub(crate) bytes: Range<usize>,
}

fn fault<T>(code: &'static Code, bytes: Range<usize>, message: String, help: &'static str) -> Result<T, Fault> {
    Err(Fault { code, message, help, bytes })
}

#[inline]
pub(crate) fn integer(text: &str) -> Result<u64, Fault> {
    let (radix, prefix) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, 2),
        [b'0', b'o', ..] => (8, 2),
        [b'0', b'b', ..] => (2, 2),
        _ => (10, 0),
    };
    let digits = &text[prefix..];
    u64::from_str_radix(digits, radix).or_else(|_| {
        if let Some(at) = digits.find(|c: char| c != '_' && !c.is_digit(radix)) {
            return stray_characters(text, prefix + at, radix);
        }
        u64::from_str_radix(&digits.replace('_', ""), radix).or_else(|error| {
            if *error.kind() == IntErrorKind::Empty {
                return fault(codes::INVALID_NUMBER, 0..text.len(), "this number has no digits".into(), "");
            }
            let help = "the largest is 18446744073709551615; write a larger number as a float, such as `1e20`";
            fault(codes::NUMBER_TOO_LARGE, 0..text.len(), "integer literal is too large".into(), help)
        })
    })
}

/// The value at both widths, since rounding twice can differ from rounding once.
pub(crate) fn float(text: &str) -> Result<(f64, f32), Fault> {
    let digits = text.replace('_', "");
    match digits.parse::<f64>().ok().zip(digits.parse().ok()) {
        Some((double, _)) if double.is_infinite() => {
            fault(codes::NUMBER_TOO_LARGE, 0..text.len(), "float literal is too large for `f64`".into(), "")
        }
        Some(both) => Ok(both),
        None => stray_characters(text, text.find(|c| !"0123456789_.eE+-".contains(c)).unwrap_or(0), 10),
    }
}

fn stray_characters<T>(text: &str, at: usize, radix: u32) -> Result<T, Fault> {
    let (message, help) = if text[at..].starts_with(['i', 'u', 'f']) {
        ("numbers take no type suffix".into(), "give the variable a type, or cast with `as`")
    } else {
        (format!("invalid digit in a base-{radix} number"), "")
    };
    fault(codes::INVALID_NUMBER, at..text.len(), message, help)
}

/// The code point of `'c'`.
pub(crate) fn character(text: &str) -> Result<u64, Fault> {
    let close = text.len() - 1;
    let first = match text[1..close].chars().next() {
        Some('\\') => Some(escape(&text[..close], 1)?),
        plain => plain.map(|c| (Escaped::Char(c), 1 + c.len_utf8())),
    };
    match first {
        Some((Escaped::Char(c), end)) if end == close => Ok(c.into()),
        Some((Escaped::Byte(byte), end)) if end == close => Ok(byte.into()),
        _ => {
            let message = "a character literal holds exactly one character".into();
            fault(codes::INVALID_CHARACTER_LITERAL, 0..text.len(), message, "a string takes double quotes")
        }
    }
}

/// Appends the bytes of a string literal to `out`.
pub(crate) fn string(text: &str, out: &mut Vec<u8>) -> Result<(), Fault> {
    if let Some(raw) = text.strip_prefix('r') {
        let quoted = raw.trim_matches('#').as_bytes();
        out.extend_from_slice(&quoted[1..quoted.len() - 1]);
        return Ok(());
    }
    let (text, mut at) = (&text[..text.len() - 1], 1);
    while let Some(length) = text[at..].find('\\') {
        out.extend_from_slice(&text.as_bytes()[at..at + length]);
        at += length;
        // A backslash at the end of a line joins it to the next, without that line's indentation.
        if let Some(next_line) = text[at..].strip_prefix("\\\n") {
            at = text.len() - next_line.trim_ascii_start().len();
            continue;
        }
        let escaped;
        (escaped, at) = escape(text, at)?;
        match escaped {
            Escaped::Byte(byte) => out.push(byte),
            Escaped::Char(c) => out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    out.extend_from_slice(&text.as_bytes()[at..]);
    Ok(())
}

enum Escaped {
    Byte(u8),
    Char(char),
}

/// The meaning and end of the escape whose backslash is at `start`.
fn escape(text: &str, start: usize) -> Result<(Escaped, usize), Fault> {
    let after = text.ceil_char_boundary(start + 2);
    let invalid = |end, message: &str, help| fault(codes::INVALID_ESCAPE, start..end, message.into(), help);
    let hex = |digits: &str| u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
    let byte = match text.as_bytes().get(start + 1) {
        Some(b'n') => b'\n',
        Some(b'r') => b'\r',
        Some(b't') => b'\t',
        Some(b'0') => 0,
        Some(&same @ (b'\\' | b'"' | b'\'')) => same,
        Some(b'x') => {
            return match text.get(after..after + 2).and_then(hex) {
                Some(byte) => Ok((Escaped::Byte(byte as u8), after + 2)),
                None => invalid(after, "`\\x` takes two hexadecimal digits", "write it like `\\x7F`"),
            };
        }
        Some(b'u') => {
            let digits =
                text[after..].strip_prefix('{').and_then(|rest| rest.split_once('}')).map(|(digits, _)| digits);
            let Some((code, end)) = digits.and_then(|d| Some((hex(&d.replace('_', ""))?, after + d.len() + 2))) else {
                return invalid(after, "`\\u` takes hexadecimal digits in braces", "write it like `\\u{1F600}`");
            };
            return match char::from_u32(code) {
                Some(c) => Ok((Escaped::Char(c), end)),
                None => invalid(end, "not a Unicode character", "characters go up to 10FFFF, without D800 to DFFF"),
            };
        }
        _ => {
            let message = format!("unknown escape `{}`", &text[start..after]);
            return invalid(after, &message, "write `\\\\` for a backslash, or use a raw string: `r\"...\"`");
        }
    };
    Ok((Escaped::Byte(byte), after))
}
