//! Binaryen's C API with the additions that Reed needs.
