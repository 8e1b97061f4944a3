//! Lifts WebAssembly modules to the Reed MIR.
