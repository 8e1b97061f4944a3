//! MIR as RON.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| reed_fuzz::parsers::survives("ron", bytes).unwrap());
