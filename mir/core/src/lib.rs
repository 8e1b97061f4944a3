//! An SSA intermediate representation with WebAssembly's types and explicit safety checks.
