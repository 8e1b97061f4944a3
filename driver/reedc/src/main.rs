//! The Reed compiler.

fn main() {}
