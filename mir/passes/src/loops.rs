//! The passes that reshape loops, and the analyses that they share.

mod address;
pub(crate) mod blend;
pub(crate) mod carry;
mod copies;
mod counted;
mod ends;
pub(crate) mod hoist;
mod idioms;
mod lanes;
mod meet;
mod nest;
pub(crate) mod peel;
pub(crate) mod rotate;
pub(crate) mod strength;
mod strip;
mod vectorize;
pub(crate) mod widen;

pub(crate) use address::Form;
pub(crate) use copies::Copies;
pub(crate) use counted::{Counted, Counter};
pub(crate) use nest::{Nest, Shape};
