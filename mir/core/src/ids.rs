//! The 32-bit ids by which the parts of a module refer to each other.

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $prefix:literal,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name, $prefix);
    )*};
}

ids! {
    /// An instruction, block parameter or constant of one body, and the value that it yields.
    Value "%",
    /// A basic block of one body.
    Block "bb",
    /// A piece of one body's shadow-stack frame.
    Slot "slot",
    /// A source function whose code is in one body: the function itself, or one inlined into it.
    Scope "scope",
    /// A string in one body's text pool.
    TextId "text",
    /// A type definition. The number is also its WebAssembly type index.
    TypeId "type",
    /// A function, defined or imported.
    FuncId "func",
    /// A WebAssembly global.
    GlobalId "global",
    /// A linear memory.
    MemoryId "memory",
    /// A table.
    TableId "table",
    /// An exception tag.
    TagId "tag",
    /// A data segment.
    DataId "data",
    /// An element segment.
    ElemId "elem",
    /// A variable or constant in linear memory that has no address yet.
    StaticId "static",
    /// A source file that positions refer to.
    SourceId "source",
}

impl Block {
    /// The block where a function starts. Its parameters are the function's, and no edge leads to it.
    pub const ENTRY: Block = Block(0);
}

impl Scope {
    /// The scope of the code that was written in the function itself.
    pub const ROOT: Scope = Scope(0);
}

impl MemoryId {
    /// The memory that holds statics and the shadow stack.
    pub const MAIN: MemoryId = MemoryId(0);
}
