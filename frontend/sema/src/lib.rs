//! Name resolution, type checking and lowering of Reed to MIR.
