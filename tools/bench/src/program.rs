//! One seeded program of any length, which can be spelled in three languages and knows its own result.
//!
//! Every function is called once and works on a structure and an array. All numbers are `u32`, and whatever is
//! stored is below [`LIMIT`], so no check fails.

mod evaluate;
mod generate;
mod spell;

use std::path::{Path, PathBuf};

use wasmtime::Result;

/// The argument that the exported `run` is given.
pub const INPUT: u32 = 7;
/// The bound on variables, fields and elements.
const LIMIT: u32 = 4096;
/// The length of the array that the functions share.
const DATA_LEN: u32 = 64;
const FIELDS: [&str; 4] = ["count", "weight", "offset", "flags"];

/// A language to spell the program in.
#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    /// Reed, with GC structs and arrays.
    Reed,
    /// Zig, with pointers and slices.
    Zig,
    /// AssemblyScript, with classes and `StaticArray`.
    AssemblyScript,
}

/// A tree of functions. The first is the root.
pub struct Program {
    functions: Vec<Function>,
    structures: usize,
}

/// `(a, b, state, data) -> u32`.
struct Function {
    /// The number of the type of `state`.
    structure: usize,
    body: Vec<Statement>,
    result: Expr,
}

/// Variables are numbered within their function; 0 and 1 are the parameters.
#[derive(Clone, Copy)]
struct Variable(usize);

enum Statement {
    Declare {
        name: Variable,
        mutable: bool,
        value: Expr,
    },
    Assign(Place, Expr),
    If(Condition, Vec<Statement>, Vec<Statement>),
    For {
        counter: Variable,
        end: Expr,
        body: Vec<Statement>,
    },
    /// `while name > floor { body; name = name / 2 }`, where `body` leaves `name` alone.
    Halve {
        name: Variable,
        floor: u32,
        body: Vec<Statement>,
    },
    /// The arms are for 0, 1 and so on, and the last is for everything else.
    Switch(Expr, Vec<Vec<Statement>>),
    /// A callee with another type of `state` gets a new one, whose fields are all `b`.
    Call {
        name: Variable,
        callee: usize,
        a: Expr,
        b: Variable,
    },
}

enum Place {
    Variable(Variable),
    Field(usize),
    Element(Box<Expr>),
}

enum Expr {
    Number(u32),
    Read(Place),
    Binary(Box<Expr>, Operator, Box<Expr>),
}

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Xor,
    ShiftRight,
}

/// `left < right`, for each pair.
struct Condition(Vec<(Expr, Expr)>);

impl Program {
    /// Writes `program.reed`, `program.zig` or `program.ts` into `folder`.
    pub fn write(&self, language: Language, folder: &Path) -> Result<PathBuf> {
        let path = folder.join(match language {
            Language::Reed => "program.reed",
            Language::Zig => "program.zig",
            Language::AssemblyScript => "program.ts",
        });
        std::fs::write(&path, self.spell(language))?;
        Ok(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_program_has_the_length_asked_for_and_depends_on_nothing_else() {
        let text = Program::generate(5000).spell(Language::Reed);
        assert!((5000..5200).contains(&text.lines().count()), "{} lines", text.lines().count());
        assert_eq!(text, Program::generate(5000).spell(Language::Reed));
    }

    #[test]
    fn no_check_of_the_program_fails() {
        assert!(Program::generate(20_000).result() < LIMIT);
    }
}
