//! The wasm-encoder backend of the Reed MIR, and module assembly for all backends.
