//! The Reed language server.
