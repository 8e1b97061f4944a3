//! Fixtures, their runner and backend comparison reports for Reed.
//!
//! A [`Suite`] holds backends, yours included, to what fixtures and `.wast` scripts expect:
//!
//! ```
//! use reed_conformance::Suite;
//!
//! let suite = Suite::new(reedc_core::built_in_backends());
//! let tally = suite.check("fixtures/casts/narrowing.reed".as_ref());
//! assert_eq!(tally.to_string(), "8 passed, 0 failed, 0 skipped");
//! ```
//!
//! A [`Comparison`](compare::Comparison) measures them on any program, and says whether they agree.

pub mod compare;
mod discover;
mod expect;
pub mod fixture;
mod guard;
mod shape;
mod suite;
mod tally;
mod transcript;
mod wast;

pub use discover::discover;
pub use expect::Frames;
pub use guard::in_parallel;
pub use suite::Suite;
pub use tally::{Remark, Tally};
pub use transcript::{Ending, Transcript};
