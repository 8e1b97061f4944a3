//! What a program is granted.

use std::path::PathBuf;
use std::time::Duration;

use wasmtime_wasi::p1::WasiP1Ctx;
use wasmtime_wasi::p2::pipe::MemoryInputPipe;
use wasmtime_wasi::{FsPerms, WasiCtxBuilder};

use crate::Stop;
use crate::stream::Stream;

/// What a program may use. By default that is the clocks and random numbers: no argument, variable, file or input.
/// It never has a network.
#[derive(Clone, Debug, Default)]
pub struct Sandbox {
    /// The arguments, the first of which is the program's name.
    pub args: Vec<String>,
    /// The environment variables.
    pub env: Vec<(String, String)>,
    /// The folders that it may read and write, each with the path by which it knows that folder.
    pub dirs: Vec<(PathBuf, String)>,
    /// Its standard streams.
    pub stdio: Stdio,
    /// The time that each call may take, on an [interruptible](crate::EngineOptions::interruptible) engine. Code that
    /// waits for input, a clock or another thread is stopped once it runs again.
    pub timeout: Option<Duration>,
    /// The bytes that its memories, GC heap and tables may take together.
    pub max_memory: Option<u64>,
}

/// Where a program's standard streams lead.
#[derive(Clone, Debug)]
pub enum Stdio {
    /// To those of this process.
    Inherit,
    /// It reads these bytes, and what it writes is kept for [`Instance::take_stdout`](crate::Instance::take_stdout)
    /// and [`Instance::take_stderr`](crate::Instance::take_stderr). Writing over 256 MiB to either stops it.
    Capture(Vec<u8>),
}

impl Default for Stdio {
    fn default() -> Stdio {
        Stdio::Capture(Vec::new())
    }
}

impl Sandbox {
    /// The WASI context, and its standard output and error.
    pub(crate) fn wasi(&self) -> Result<(WasiP1Ctx, [Stream; 2]), Stop> {
        let mut wasi = WasiCtxBuilder::new();
        wasi.allow_blocking_current_thread(true).args(&self.args).envs(&self.env);
        for (folder, name) in &self.dirs {
            let refusal = |cause| Stop::Refused(format!("cannot open the folder `{}`: {cause}", folder.display()));
            wasi.preopened_dir(folder, name, FsPerms::ReadWrite).map_err(refusal)?;
        }
        let (wasi, [stdout, stderr]) = match &self.stdio {
            Stdio::Inherit => (wasi.inherit_stdin(), [Stream::Stdout, Stream::Stderr]),
            Stdio::Capture(input) => {
                (wasi.stdin(MemoryInputPipe::new(input.clone())), [Stream::captured(), Stream::captured()])
            }
        };
        Ok((wasi.stdout(stdout.clone()).stderr(stderr.clone()).build_p1(), [stdout, stderr]))
    }
}
