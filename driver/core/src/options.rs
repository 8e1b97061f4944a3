//! Build modes, and the options of a compilation.

use std::collections::HashMap;
use std::fmt;
use std::num::NonZeroUsize;

use reed_mir::{Features, Goal, Layout};
use serde::{Deserialize, Serialize};

/// What a build trades for what.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Safety checks and no optimiser.
    #[default]
    Debug,
    /// Optimised, with the checks that cannot be proved to pass.
    ReleaseSafe,
    /// Optimised, with no checks.
    ReleaseFast,
    /// Optimised for size, with no checks, names or positions.
    ReleaseSmall,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Mode; 4] = [Mode::Debug, Mode::ReleaseSafe, Mode::ReleaseFast, Mode::ReleaseSmall];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Mode::Debug => "debug",
            Mode::ReleaseSafe => "release-safe",
            Mode::ReleaseFast => "release-fast",
            Mode::ReleaseSmall => "release-small",
        }
    }

    /// The mode of this name.
    pub fn from_name(name: &str) -> Option<Mode> {
        Mode::ALL.into_iter().find(|mode| mode.name() == name)
    }

    /// Whether it keeps safety checks.
    pub fn is_checked(self) -> bool {
        matches!(self, Mode::Debug | Mode::ReleaseSafe)
    }

    /// What it optimises for.
    pub fn goal(self) -> Goal {
        match self {
            Mode::Debug => Goal::Debug,
            Mode::ReleaseSafe | Mode::ReleaseFast => Goal::Speed,
            Mode::ReleaseSmall => Goal::Size,
        }
    }

    /// The name of the backend that it uses unless told otherwise.
    pub fn default_backend(self) -> &'static str {
        match self {
            Mode::Debug | Mode::ReleaseSafe => "encoder",
            Mode::ReleaseFast => "waffle",
            Mode::ReleaseSmall => "binaryen",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How to compile. The default is a `debug` build that may use every WebAssembly feature.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The build mode.
    pub mode: Mode,
    /// Values for `param`s, as text. An unknown name is an error.
    pub defines: HashMap<String, String>,
    /// Values for those `param`s that the program has and [`defines`](Self::defines) leaves alone.
    pub defaults: HashMap<String, String>,
    /// Turns calls in tail position into tail calls.
    pub tail_calls: bool,
    /// Shares the main memory between threads.
    pub threads: bool,
    /// The size of the shadow stack in bytes, if not 1 MiB.
    pub stack_size: Option<u32>,
    /// The first address for statics and the shadow stack.
    pub memory_base: Option<u32>,
    /// The WebAssembly features that the output may use.
    pub features: Features,
    /// Leaves out names and positions, as `release-small` always does.
    pub strip: bool,
    /// Fills [`Compiled::sites`](crate::Compiled::sites) for every instruction, for annotated text and source maps.
    pub all_sites: bool,
    /// Exports the start function for the JavaScript bindings to call, since a host can see neither the memory nor
    /// a panic of a module that is still being instantiated.
    pub export_start: bool,
    /// Keeps the root file's `pub` items, for an embedder.
    pub embedding: bool,
    /// Exports the `test` blocks instead of `main`.
    pub tests: bool,
    /// Verifies the MIR after every stage, and validates the output.
    pub verify_ir: bool,
    /// The most threads to compile on, if not one for each processor. The output does not depend on it.
    pub jobs: Option<NonZeroUsize>,
}

impl Options {
    /// Whether the output has no names and positions.
    pub fn strips(&self) -> bool {
        self.strip || self.mode == Mode::ReleaseSmall
    }

    /// `layout`, changed where these options say so.
    pub(crate) fn adjust(&self, layout: Layout) -> Layout {
        Layout {
            stack_size: self.stack_size.unwrap_or(layout.stack_size),
            memory_base: self.memory_base.or(layout.memory_base),
            threads: self.threads || layout.threads,
            ..layout
        }
    }
}
