//! The interface between the driver and a backend.

use crate::{Features, FuncId, Goal, Module, Op, Position, Region};
use serde::{Deserialize, Serialize};
use std::fmt;

/// Turns a legalised module into WebAssembly.
///
/// A legalised module has no checks, `panic`s, statics, stack slots or irreducible loops. Every backend gives it
/// the same imports, exports and behaviour.
pub trait Backend: Send + Sync {
    /// The name for `--backend`.
    fn name(&self) -> &str;

    /// Emits the module.
    fn emit(&self, module: &Module, options: &BackendOptions) -> Result<Artifact, BackendError>;
}

/// What a backend is told besides the module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BackendOptions {
    /// What to optimise for.
    pub goal: Goal,
    /// Whether the build mode keeps safety checks.
    pub checked: bool,
    /// The features that the output may use.
    pub features: Features,
    /// Whether to leave out names and code sites.
    pub strip: bool,
    /// Whether to report a site for every instruction, for annotated text and source maps.
    pub all_sites: bool,
}

impl BackendOptions {
    /// Whether an instruction with this op, if its position is known, belongs in [`Artifact::sites`].
    #[inline]
    pub fn wants_site(&self, op: Op) -> bool {
        self.all_sites || (!self.strip && appears_in_traces(op, self.goal))
    }
}

/// Whether a trace can need the position of `op`. The call of a `panic_if` carries its own site. Of the other
/// traps, a debug build keeps those that no check stands in front of.
#[inline]
pub(crate) fn appears_in_traces(op: Op, goal: Goal) -> bool {
    let effects = op.effects();
    let unguarded = effects.traps() && (effects.allocates() || matches!(effects.region, Region::Memory | Region::All));
    op.takes_handlers() || (goal == Goal::Debug && unguarded)
}

/// What a backend produces.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Artifact {
    /// The module, without a site table.
    pub bytes: Vec<u8>,
    /// Where instructions came from, in order of offset.
    pub sites: Vec<CodeSite>,
}

/// The origin of a WebAssembly instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeSite {
    /// The offset of the instruction's first byte in [`Artifact::bytes`].
    pub offset: u32,
    /// The MIR function that `position` belongs to.
    pub func: FuncId,
    /// The op of the MIR instruction.
    pub op: Op,
    /// The position of the MIR instruction.
    pub position: Position,
}

/// Why a backend gave up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BackendError {
    /// The module uses something, named here, that this backend cannot express.
    Unsupported(String),
    /// The output would pass a limit of engines, named here.
    TooLarge(String),
    /// Anything else, such as a backend program that is missing or crashed.
    Failed(String),
}

impl fmt::Display for BackendError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            BackendError::Unsupported(what) => write!(f, "it cannot express {what}"),
            BackendError::TooLarge(message) | BackendError::Failed(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for BackendError {}
