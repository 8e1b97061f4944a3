//! The Reed language server.

/// Serves one editor on standard input and output, until it says `exit`.
///
/// It is an error if the editor breaks the protocol, or leaves without `shutdown`.
pub fn serve_stdio() -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}
