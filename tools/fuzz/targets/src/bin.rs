//! MIR as the backend protocol carries it.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| reed_fuzz::parsers::survives("bin", bytes).unwrap());
