//! The MIR through its public interface.

mod analysis;
mod damage;
mod manual;
mod serial;
mod ssa;
mod text;
mod verify;

use reed_mir::Module;

/// A module with every construct of the text form.
const TOUR: &str = include_str!("tour.mir");

#[track_caller]
fn parse(text: &str) -> Module {
    reed_mir::text::parse_str(text).unwrap_or_else(|errors| panic!("{errors}"))
}

/// The successors of each of a few blocks. Nothing leads to block 0, and any other shape can come out.
fn random_graph(rng: &mut fastrand::Rng) -> Vec<Vec<usize>> {
    let count = rng.usize(2..14);
    let successors = |block: usize| {
        let edges = [0, 1, 1, 2, 2, 2, 3][rng.usize(usize::from(block == 0)..7)];
        (0..edges).map(|_| if rng.bool() { (block + 1).min(count - 1) } else { rng.usize(1..count) }).collect()
    };
    (0..count).map(successors).collect()
}
