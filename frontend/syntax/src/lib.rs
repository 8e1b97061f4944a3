//! Tokens, syntax tree and formatter for the Reed language. It knows nothing of types or the MIR.
//!
//! ```
//! use std::sync::Arc;
//! use reed_diag::{FileId, SourceFile};
//! use reed_syntax::{Interner, parse};
//!
//! let source = Arc::new(SourceFile::new("demo.reed", "func twice(x: i32) -> i32 { x * 2 }"));
//! let ast = parse(FileId(0), &source, &mut Interner::new());
//! assert!(ast.diagnostics.is_empty());
//! let names: Vec<&str> = ast.items().map(|(tree, item)| tree.name(item.name)).collect();
//! assert_eq!(names, ["twice"]);
//! ```

pub mod codes;
mod format;
mod lexer;
mod literal;
mod parser;
mod symbol;
mod token;
pub mod tree;

pub use format::format;
pub use lexer::{WASM_PREFIX, is_identifier, tokenize};
pub use parser::{MAX_NESTING, parse, parse_files};
pub use symbol::{Interner, Symbol, sym};
pub use token::{KEYWORDS, Token, TokenKind};
pub use tree::*;
