//! Seeded differential fuzzing of the Reed compiler.
