//! Replaces calls with the bodies of their callees.

mod always;
mod splice;

pub(crate) use always::run as always;
