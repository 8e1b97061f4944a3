//! Runs Reed modules on wasmtime, with WASI and panic traces.
