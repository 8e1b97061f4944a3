//! Source files, spans and diagnostics for the Reed compiler framework.
