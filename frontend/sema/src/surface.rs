//! What a unit offers to hosts and embedders, in Reed's own terms.

use reed_diag::Span;
use reed_mir::IntType;
use serde::{Deserialize, Serialize};

/// The interface of a compiled unit. Items go by name, since passes renumber them.
#[derive(Clone, Debug, Default)]
pub struct Surface {
    /// Whether it has a `main`, and so exports `_start`.
    pub is_command: bool,
    /// The exports that the source declares, in source order.
    pub exports: Vec<Export>,
    /// The imports that the module has, in its order.
    pub imports: Vec<Import>,
    /// When embedding, the root file's `pub` functions and methods, in source order.
    pub functions: Vec<PublicFunction>,
    /// Every top-level `param`, `const` and enum member of the user's files, in source order.
    pub values: Vec<ComptimeValue>,
    /// Under [`Options::tests`](crate::Options::tests), the `test` blocks in source order.
    pub tests: Vec<Test>,
}

/// Something that the host can reach.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    /// The name that the host knows it by.
    pub name: String,
    /// The item's name in the module.
    pub item_name: String,
    /// What it is.
    pub item: Extern,
    /// Its type as Reed spells it: `func(i32) -> i32`, `global mut u32`, `memory(1, 256)`, `tag(i32)`,
    /// `table(4): &?any`.
    pub spelling: String,
    /// Its `///` comment.
    pub doc: Option<String>,
}

/// Something that the host supplies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// The first level of the name.
    pub module: String,
    /// The second level of the name.
    pub name: String,
    /// What it is.
    pub item: Extern,
    /// Its type as Reed spells it.
    pub spelling: String,
}

/// The kind and type of an import or export.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Extern {
    /// A function.
    Func(Signature),
    /// A global.
    Global {
        /// Its type.
        ty: TypeInfo,
        /// Whether it can be set.
        mutable: bool,
    },
    /// A linear memory.
    Memory,
    /// A table of this type of reference.
    Table(TypeInfo),
    /// A tag with this payload.
    Tag(Vec<Parameter>),
}

/// The type of a function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    /// The parameters, `self` included.
    pub params: Vec<Parameter>,
    /// The result; the empty tuple if there is none.
    pub result: TypeInfo,
}

/// A parameter of a function or tag, or a field of a record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: TypeInfo,
}

/// A Reed type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TypeInfo {
    /// As Reed spells it.
    pub spelling: String,
    /// What it is made of.
    pub shape: Shape,
}

/// The structure of a type. Each is one WebAssembly value, except where it says otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// An integer.
    Int(IntType),
    /// `bool`.
    Bool,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `v128`.
    V128,
    /// An enum.
    Enum {
        /// The type that holds it.
        repr: IntType,
        /// The members and their values.
        members: Vec<(String, i128)>,
    },
    /// The values of each element in turn.
    Tuple(Vec<TypeInfo>),
    /// The values of each field in turn.
    Record(Vec<Parameter>),
    /// `[len]element`: the values of each element in turn.
    FixedArray {
        /// The type of the elements.
        element: Box<TypeInfo>,
        /// How many there are.
        len: u32,
    },
    /// An address in linear memory.
    Pointer,
    /// Two values: an address and a length.
    Slice {
        /// The type of the elements.
        element: Box<TypeInfo>,
        /// Whether they can be set.
        mutable: bool,
    },
    /// A reference to a GC array. `str` is the read-only one of `u8`.
    Array {
        /// The type of the elements.
        element: Box<TypeInfo>,
        /// Whether they can be set.
        mutable: bool,
        /// Whether it may be null.
        nullable: bool,
    },
    /// Any other reference.
    Reference {
        /// Whether it may be null.
        nullable: bool,
    },
    /// A record or fixed array of more than [`MAX_FLAT_VALUES`](crate::MAX_FLAT_VALUES) values. A parameter is its
    /// address; for a result the caller passes, before the other arguments, the address to write it to.
    Indirect {
        /// Its size in bytes.
        size: u32,
    },
}

/// A record or fixed array of up to this many WebAssembly values is passed and returned as those values.
pub const MAX_FLAT_VALUES: u32 = 16;

/// A `pub` function of the root file.
#[derive(Clone, Debug, PartialEq)]
pub struct PublicFunction {
    /// Its name in the source and in the module: `area`, or `Circle.area` for a method.
    pub name: String,
    /// Its type as Reed spells it.
    pub spelling: String,
    /// Its type, or why the module has no code for it.
    pub signature: Result<Signature, NoCode>,
    /// Whether it is `@inline`.
    pub inline: bool,
    /// Its `///` comment.
    pub doc: Option<String>,
}

/// Why a `pub` function is not in the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoCode {
    /// The host supplies it.
    Imported,
    /// It exists only for given type arguments.
    Generic,
}

/// A `param`, `const` or enum member.
#[derive(Clone, Debug, PartialEq)]
pub struct ComptimeValue {
    /// Its own name.
    pub name: String,
    /// The name of its enum, if it is a member.
    pub enum_name: Option<String>,
    /// The name of its file's module, which no other file has, unless it is in the root file.
    pub module: Option<String>,
    /// Whether it is a `param`.
    pub is_param: bool,
    /// Its type. An untyped integer has the first of `i32`, `i64` and `u64` that holds it.
    pub ty: TypeInfo,
    /// Its value.
    pub value: Constant,
    /// Its `///` comment.
    pub doc: Option<String>,
}

/// A compile-time value.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// An integer, a member of an enum or a pointer.
    Int(i128),
    /// An `f32` or `f64`.
    Float(f64),
    /// A `bool`.
    Bool(bool),
    /// A string, which need not be UTF-8.
    Bytes(Vec<u8>),
    /// The parts of a tuple, record or fixed array.
    List(Vec<Constant>),
    /// A value that has no meaning outside the module, such as a function or null, or a list too long to spell out.
    Opaque,
}

/// A `test` block.
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    /// Its title.
    pub name: String,
    /// The exported function, of no parameters and no result, that runs it and flushes what it printed.
    pub export: String,
    /// Where its title is.
    pub span: Span,
}
