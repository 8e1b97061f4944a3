//! Top-level declarations.
#![allow(missing_docs, reason = "a variant's comment shows its syntax, with its fields by name")]

use reed_diag::TextRange;

use super::{BlockId, Expr, ExprId, IdentId, List, Tree, TypeId};

/// A declaration at the top of a file, or a function in an `impl`.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    /// Its form.
    pub kind: ItemKind,
    /// The name that it declares, or that `impl`, `export` or `start` refers to. For `use` and `test`, that word.
    pub name: IdentId,
    /// Whether it says `pub`.
    pub public: bool,
    /// Whether `export` stands before this definition of a function, global, memory, table or tag.
    pub exported: bool,
    /// The origin of an imported function, global, memory, table or tag, which then has no body or value.
    pub import: Option<Import>,
    /// Whether there is a syntax error in it, so that further errors in it would be noise.
    pub has_errors: bool,
    /// Its text, from its first attribute or modifier.
    pub range: TextRange,
}

/// The forms of an item.
#[derive(Clone, Copy, Debug)]
pub enum ItemKind {
    /// `func name(...) { ... }`.
    Func(Func),
    /// `struct name<generics>: parent { fields }`.
    Struct { generics: List<IdentId>, parent: Option<TypeId>, fields: List<Field> },
    /// `record name<generics> { fields }`.
    Record { generics: List<IdentId>, fields: List<Field> },
    /// `union name<generics> { cases }`.
    Union { generics: List<IdentId>, cases: List<Case> },
    /// `enum name: repr { members }`.
    Enum { repr: Option<TypeId>, members: List<Member> },
    /// `type name<generics> = ty;`.
    Alias { generics: List<IdentId>, ty: TypeId },
    /// `impl name<generics> { methods }`. Each method is a [`Func`](Self::Func).
    Impl { generics: List<IdentId>, methods: List<Item> },
    /// `const name: ty = value;`.
    Const(Constant),
    /// `param name: ty = value;`.
    Param(Constant),
    /// `global name: mut ty = value;`.
    Global(Variable),
    /// `static name: mut ty = value;`.
    Static(Variable),
    /// `threadlocal name: mut ty = value;`.
    ThreadLocal(Variable),
    /// `memory name(min, max);`.
    Memory(Limits),
    /// `table name(min, max): element = init;`.
    Table { limits: Limits, element: TypeId, init: Option<ExprId> },
    /// `tag name(params);`.
    Tag { params: List<Param> },
    /// `export kind name as "alias";`.
    Export { kind: ExternKind, alias: Option<Text> },
    /// `start func name;`.
    Start,
    /// `use source ...;`.
    Use { source: UseSource, names: UseNames },
    /// `test "title" body`.
    Test { title: Text, body: Body },
}

/// A function's signature and body.
#[derive(Clone, Copy, Debug)]
pub struct Func {
    /// `@inline` and its like. None repeats or contradicts another.
    pub attributes: List<Attribute>,
    /// Whether `start` stands before this definition.
    pub start: bool,
    /// The type parameters.
    pub generics: List<IdentId>,
    /// `self`, if it is the first parameter of a method.
    pub receiver: Option<IdentId>,
    /// The other parameters.
    pub params: List<Param>,
    /// The type after `->`.
    pub result: Option<TypeId>,
    /// Absent only from an import, or after a syntax error.
    pub body: Option<Body>,
}

impl Func {
    /// Where the function has this attribute, if it does.
    pub fn attribute(&self, tree: &Tree, kind: AttributeKind) -> Option<TextRange> {
        tree[self.attributes].iter().find(|attribute| attribute.kind == kind).map(|attribute| attribute.range)
    }
}

/// The body of a function or test.
#[derive(Clone, Copy, Debug)]
pub struct Body {
    /// The outermost block.
    pub block: BlockId,
    /// Every expression in it, each after its operands, for questions that a flat scan can answer.
    pub exprs: List<Expr>,
}

/// An attribute of a function.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    /// Which.
    pub kind: AttributeKind,
    /// Its text, with the `@`.
    pub range: TextRange,
}

/// The attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeKind {
    /// `@inline`.
    Inline,
    /// `@noinline`.
    NoInline,
    /// `@cold`.
    Cold,
    /// `@checked`.
    Checked,
    /// `@unchecked`.
    Unchecked,
    /// `@proven`.
    Proven,
}

/// `name: ty`, of a function or tag.
#[derive(Clone, Copy, Debug)]
pub struct Param {
    /// A name or `_`.
    pub name: IdentId,
    /// Its type.
    pub ty: TypeId,
}

/// `name: mut ty`, of a struct or record.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its name.
    pub name: IdentId,
    /// Whether it says `mut`, which in a record the parser has reported.
    pub mutable: bool,
    /// Its type.
    pub ty: TypeId,
}

/// `name(payload)`, of a union.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// Its name.
    pub name: IdentId,
    /// The types that it carries.
    pub payload: List<TypeId>,
}

/// `name = value`, of an enum.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// Its name.
    pub name: IdentId,
    /// Its stated value.
    pub value: Option<ExprId>,
}

/// `: ty = value`, of a `const` or `param`.
#[derive(Clone, Copy, Debug)]
pub struct Constant {
    /// The stated type.
    pub ty: Option<TypeId>,
    /// The value.
    pub value: ExprId,
}

/// `: mut ty = value`, of a `global`, `static` or `threadlocal`.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// Whether it says `mut`.
    pub mutable: bool,
    /// Its type.
    pub ty: TypeId,
    /// Its initial value.
    pub value: Option<ExprId>,
}

/// `(min, max)`, of a memory or table.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The initial size.
    pub min: ExprId,
    /// The largest size.
    pub max: Option<ExprId>,
}

/// What can be imported and exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExternKind {
    /// `func`.
    Func,
    /// `global`.
    Global,
    /// `memory`.
    Memory,
    /// `table`.
    Table,
    /// `tag`.
    Tag,
}

/// `from "module" "name"`.
#[derive(Clone, Copy, Debug)]
pub struct Import {
    /// The first string.
    pub module: Text,
    /// The second string.
    pub name: Text,
}

/// A string literal that names something, and so is UTF-8.
#[derive(Clone, Copy, Debug)]
pub struct Text {
    pub(crate) bytes: List<u8>,
    /// The literal, with its quotes.
    pub range: TextRange,
}

impl Text {
    /// The decoded string.
    pub fn value(self, tree: &Tree) -> &str {
        str::from_utf8(&tree[self.bytes]).expect("the parser keeps only UTF-8 in a `Text`")
    }
}

/// The module that a `use` names.
#[derive(Clone, Copy, Debug)]
pub enum UseSource {
    /// `"geometry.reed"`.
    File(Text),
    /// `std.vec`: all the names before any `.{`. Never empty.
    Path(List<IdentId>),
}

/// What a `use` brings into scope.
#[derive(Clone, Copy, Debug)]
pub enum UseNames {
    /// The source itself, `as alias` or under its last name. A file always has an alias.
    Whole { alias: Option<IdentId> },
    /// `.{a, b as c}`.
    Some(List<UseName>),
}

/// `name as alias`, between the braces of a `use`.
#[derive(Clone, Copy, Debug)]
pub struct UseName {
    /// The item's name in its module.
    pub name: IdentId,
    /// Its name here, if that differs.
    pub alias: Option<IdentId>,
}
