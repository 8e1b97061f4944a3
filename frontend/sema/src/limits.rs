//! The sizes beyond which a program is refused, with [`codes::LIMIT`](crate::codes::LIMIT).

/// The names and type constructors that one type has when it is spelled out. This ends runaway instantiation.
pub const TYPE_PARTS: u32 = 4096;
/// The same count for the type arguments of one instance.
pub const TYPE_ARGUMENT_PARTS: u32 = 256;
/// The instances of one generic function or type, beyond one for each item of the program.
pub const INSTANCES: u32 = 50_000;
/// The operations and names in one function, literals apart. Engines stop at about half as many, and a refusal
/// before lowering is much quicker than theirs.
pub const FUNCTION_SIZE: usize = 2_000_000;
/// The supertypes above a struct, as in WebAssembly engines.
pub const SUPERTYPES: u32 = 63;
/// How deeply records lie within records.
pub const RECORD_DEPTH: u32 = 1024;
/// The WebAssembly values in a tuple, in a function's parameters or in its result, as in engines.
pub const VALUES: usize = 1000;
/// The WebAssembly fields of a struct, and the items that one instruction makes an array of, as in engines.
pub const FIELDS: usize = 10_000;
/// The size of a value in linear memory, and of one function's locals there.
pub const BYTES: u64 = u32::MAX as u64 - 0xFFFF;
/// The bytes of a compile-time value in memory, not counting the zeros at its end.
pub const DATA_BYTES: usize = 64 << 20;
/// The initial entries of a table, as in engines.
pub const TABLE_ENTRIES: u32 = 10_000_000;
/// The digits after the point in a format, as in Rust.
pub const PRECISION: u32 = 65_535;
/// The pages of a memory, which is also the maximum of a shared one that states none.
pub const PAGES: u64 = 1 << 16;
