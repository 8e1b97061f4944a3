//! What an editor asks about names: where each is defined, what it is, and what could follow a `.` or `->`.

use reed_diag::Span;

/// The names of a program.
#[derive(Clone, Debug, Default)]
pub struct Index {
    /// Every name that was resolved, definitions included, sorted by span. The shorthand `x` for `x: x` is there twice,
    /// and a name in a generic function once for each type that it has.
    pub occurrences: Vec<Occurrence>,
    /// For each missing or unknown name after `.` or `->`, or in a path, what could stand there. Sorted by span.
    pub completions: Vec<Completion>,
}

/// One mention of a name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    /// The name here.
    pub span: Span,
    /// The name in its definition, above which its doc comment is. For a file that `use` names, its empty start.
    pub definition: Span,
    /// What it is.
    pub kind: NameKind,
    /// Its declaration in a line, such as `x: u32` or `func area(shape: &Shape) -> f64`.
    pub detail: String,
}

/// What could stand in one place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Completion {
    /// The missing or unknown name.
    pub span: Span,
    /// The names that are known there.
    pub candidates: Vec<Candidate>,
}

/// A name that could be written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    /// The name.
    pub name: String,
    /// What it is.
    pub kind: NameKind,
    /// Its declaration in a line.
    pub detail: String,
    /// The name in its definition, unless it is built in.
    pub definition: Option<Span>,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    /// A parameter, `let` or `var`.
    Local,
    /// A loop's label.
    Label,
    /// A function.
    Function,
    /// A function in an `impl`.
    Method,
    /// A field, `len` or `ptr`.
    Field,
    /// A member of an enum, or a case of a union.
    Member,
    /// A `const` or `param`.
    Constant,
    /// A global, static, thread-local, memory or table.
    Global,
    /// An exception tag.
    Tag,
    /// A struct, union, record, enum, alias or type parameter.
    Type,
    /// A file.
    Module,
}
