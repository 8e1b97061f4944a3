//! A program's standard output and error.
//!
//! wasmtime's own streams report a closed pipe as an I/O error, which a program may print or ignore. These stop the
//! program, as `SIGPIPE` does a native one.

use std::io::{self, ErrorKind, Write};
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll};

use bytes::Bytes;
use tokio::io::AsyncWrite;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamError, StreamResult};

use crate::Stop;

const MAX_CAPTURED_BYTES: usize = 256 << 20;

#[derive(Clone)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
    Captured(Arc<Mutex<Vec<u8>>>),
}

impl Stream {
    pub fn captured() -> Stream {
        Stream::Captured(Arc::default())
    }

    /// What has been captured since the last time.
    pub fn take(&self) -> Vec<u8> {
        let Stream::Captured(bytes) = self else { return Vec::new() };
        std::mem::take(&mut bytes.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn send(&self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Stream::Stdout => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            Stream::Stderr => io::stderr().write_all(bytes),
            Stream::Captured(kept) => {
                let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
                if kept.len() + bytes.len() > MAX_CAPTURED_BYTES {
                    return Err(io::Error::new(ErrorKind::OutOfMemory, "the program wrote more than 256 MiB"));
                }
                kept.write_all(bytes)
            }
        }
    }
}

impl OutputStream for Stream {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.send(&bytes).map_err(|error| match error.kind() {
            ErrorKind::BrokenPipe => StreamError::Trap(Stop::ClosedPipe.into()),
            ErrorKind::OutOfMemory => StreamError::Trap(error.into()),
            _ => StreamError::LastOperationFailed(error.into()),
        })
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(usize::MAX)
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Stream {
    async fn ready(&mut self) {}
}

impl AsyncWrite for Stream {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Poll::Ready(self.send(bytes).map(|()| bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

impl IsTerminal for Stream {
    fn is_terminal(&self) -> bool {
        match self {
            Stream::Stdout => io::IsTerminal::is_terminal(&io::stdout()),
            Stream::Stderr => io::IsTerminal::is_terminal(&io::stderr()),
            Stream::Captured(_) => false,
        }
    }
}

impl StdoutStream for Stream {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(self.clone())
    }
}
