//! The options, messages and exit statuses that `reedc` and `reedc-binaryen` share.
//!
//! A program flattens [`CompileArgs`] and [`TerminalArgs`] into its own arguments, and does its work inside [`run`],
//! which turns an [`Error`] into messages and an exit status.

mod args;
mod dump;
mod error;
mod session;
mod terminal;

pub use args::{CompileArgs, MessageFormat, TerminalArgs, parse_size};
pub use dump::functions_named;
pub use error::{CLOSED_PIPE_STATUS, Error, Result, run};
pub use session::{STANDARD_STREAM, Session};
pub use terminal::{Terminal, print};
