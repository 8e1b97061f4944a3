//! A safe Binaryen module, and the Binaryen backend of the Reed MIR.
