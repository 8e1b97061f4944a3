//! WebAssembly binaries.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| reed_fuzz::parsers::survives("wasm", bytes).unwrap());
