//! The custom section that says how the source language reads an export's values, where WebAssembly's types do not.
//!
//! With it a host knows that an `i32` is a `u32`, a `bool` or an enum member. It has the layout of the sections in
//! [`sites`](crate::sites).

use crate::sites::{VERSION, section};
use crate::{CustomSection, IntType};
use serde::{Deserialize, Serialize};

/// The name of the section. `--strip` leaves it out, and so does a module whose exports are all plain.
pub const SECTION: &str = "reed.exports";

/// How to read one WebAssembly value or, if that is an array, its innermost elements.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Spelling {
    /// As its WebAssembly type, with integers signed.
    #[default]
    Plain,
    /// As an integer of this type.
    Int(IntType),
    /// As `false` or `true`.
    Bool,
    /// As the name of a member, whose value has the given type.
    Enum(IntType, Vec<(String, i128)>),
    /// An array of bytes, as text.
    Text,
}

/// How to read the parameters and results of an exported function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExportSpelling {
    /// The export's name.
    pub name: String,
    /// One for each WebAssembly parameter.
    pub params: Vec<Spelling>,
    /// One for each WebAssembly result.
    pub results: Vec<Spelling>,
}

/// The contents of [`SECTION`].
pub fn to_section(exports: &[ExportSpelling]) -> CustomSection {
    section(SECTION, &exports)
}

/// Reads [`SECTION`]; `None` if it is damaged or from a later release.
pub fn read(bytes: &[u8]) -> Option<Vec<ExportSpelling>> {
    postcard::from_bytes(bytes.strip_prefix(&[VERSION])?).ok()
}

/// An integer as a user gives one to the compiler or to a program: [`parse_digits`] with an optional `-`.
pub fn parse_integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    Some(sign * i128::try_from(parse_digits(digits)?).ok()?)
}

/// Digits in decimal or after `0x`, `0o` or `0b`, with any `_` among them.
pub fn parse_digits(text: &str) -> Option<u128> {
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)].map(|(prefix, radix)| Some((text.strip_prefix(prefix)?, radix)));
    let (digits, radix) = prefixed.into_iter().flatten().next().unwrap_or((text, 10));
    u128::from_str_radix(&digits.replace('_', ""), radix).ok()
}
