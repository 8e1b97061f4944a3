//! The Reed compiler as a library: options, modes and the pipeline.
