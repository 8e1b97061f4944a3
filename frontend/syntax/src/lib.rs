//! Tokens, syntax tree and formatter for the Reed language.
