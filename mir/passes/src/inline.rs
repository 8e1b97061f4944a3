//! Replaces calls with the bodies of their callees.

mod always;
mod by_cost;
mod splice;

pub(crate) use always::run as always;
pub(crate) use by_cost::run as by_cost;
