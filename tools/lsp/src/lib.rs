//! The Reed language server, on the compiler's own frontend.
//!
//! There is no incremental state to go stale. Each open file is the root of a program, which is compiled again when it
//! or a file that it uses changes; the index of names is built when a request first needs it.

mod builtins;
mod completion;
mod convert;
mod diagnostics;
mod documents;
mod formatting;
mod highlighting;
mod hints;
mod hover;
mod names;
mod navigation;
mod rename;
mod scope;
mod server;
mod signature;
mod symbols;
mod workspace;

use std::io;

use lsp_server::Connection;
use reedc_core::Workers;

/// Serves one editor on standard input and output, until it says `exit`.
///
/// It is an error if the editor breaks the protocol, or leaves without `shutdown`.
pub fn serve_stdio() -> io::Result<()> {
    let (connection, threads) = Connection::stdio();
    match serve(connection) {
        Ok(()) => threads.join(),
        // The reading thread has ended, and knows why if it was a malformed message.
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => threads.join().and(Err(error)),
        Err(error) => Err(error),
    }
}

fn serve(connection: Connection) -> io::Result<()> {
    // Parsing needs a stack for the deepest nesting allowed.
    let workers = Workers::new(None);
    workers.expect_input(reed_diag::MAX_SOURCE_BYTES);
    server::Server::start(connection)?.run(&workers)
}

/// The answer to a request, or why there is none, in words for the user.
type Answer<T> = Result<Option<T>, String>;
