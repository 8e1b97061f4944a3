//! Side tables about a body's graph. Each is a snapshot: change an edge and it has to be computed again.

mod cfg;
mod dominators;
mod frontiers;
mod groups;
mod loops;

pub use cfg::{Cfg, Predecessor};
pub use dominators::Dominators;
pub use frontiers::Frontiers;
pub use groups::Groups;
pub use loops::{Loop, LoopId, Loops};
