//! The shape of the encoder's output. Its behaviour is tested beside the `waffle` backend's.

mod code;
mod module;

use reed_encoder::Encoder;
use reed_mir::{Backend, BackendOptions, Module};

fn lift(wat: &str) -> Module {
    reed_lift::lift(&wat::parse_str(wat).unwrap()).unwrap().module
}

fn parse(mir: &str) -> Module {
    reed_mir::text::parse_str(mir).unwrap_or_else(|errors| panic!("{errors}"))
}

fn emit(module: &Module, options: &BackendOptions) -> Vec<u8> {
    let bytes = Encoder.emit(module, options).unwrap().bytes;
    wasmparser::validate(&bytes).unwrap();
    bytes
}
