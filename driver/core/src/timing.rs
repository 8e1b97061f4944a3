//! The time of each stage.

use std::time::{Duration, Instant};

/// The time that one stage took. It is zero on `wasm32`, which has no clock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Timing {
    /// `frontend`, the name of a pass, `backend`, `validate` or `sites`.
    pub stage: String,
    /// The time that passed.
    pub duration: Duration,
}

/// Times a stage, where there is a clock.
pub(crate) struct Stopwatch(Option<Instant>);

impl Stopwatch {
    pub(crate) fn start() -> Stopwatch {
        Stopwatch((!cfg!(target_family = "wasm")).then(Instant::now))
    }

    pub(crate) fn stop(&self, stage: &str) -> Timing {
        Timing { stage: stage.to_owned(), duration: self.0.map_or(Duration::ZERO, |start| start.elapsed()) }
    }
}
