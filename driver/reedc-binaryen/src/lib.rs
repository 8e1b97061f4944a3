//! Compiles Reed to a Binaryen module, for embedding in Rust.
