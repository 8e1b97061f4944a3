//! Compiles one body. Each stage fills side tables and leaves the MIR alone:
//!
//! 1. [`graph`] orders the blocks,
//! 2. [`schedule`] turns each into stack code,
//! 3. [`ranges`] finds where the values that are not on the stack are alive,
//! 4. [`locals`] gives those values locals,
//! 5. [`nesting`] decides where each block is written, and
//! 6. [`structure`] writes them with structured control flow.

mod graph;
mod locals;
mod nesting;
mod ranges;
mod schedule;

mod structure;

use crate::{Listing, Unit, Usage};
use reed_mir::*;

/// The tables that are reused from one function to the next.
#[derive(Default)]
pub(crate) struct Buffers {
    usage: Usage,
    schedule: schedule::Schedule,
    ranges: ranges::Ranges,
    locals: locals::Locals,
    nesting: nesting::Nesting,
    structure: structure::Buffers,
}

/// What every stage reads.
#[derive(Clone, Copy)]
struct Input<'a> {
    unit: &'a Unit<'a>,
    func: &'a Function,
    body: &'a Body,
    graph: &'a graph::Graph,
    usage: &'a Usage,
}

pub(crate) fn compile(
    unit: &Unit,
    func: &Function,
    body: &Body,
    listing: &mut Listing,
    buffers: &mut Buffers,
) -> Result<(), BackendError> {
    let Buffers { usage, schedule, ranges, locals, nesting, structure } = buffers;
    let graph = &graph::Graph::new(body)?;
    usage.compute(body, &graph.cfg);
    let input = Input { unit, func, body, graph, usage };
    schedule.compute(input);
    ranges.compute(input, schedule);
    locals.compute(input, ranges, listing);
    nesting.compute(input, schedule, locals);
    structure::write(input, schedule, locals, nesting, structure, listing);
    Ok(())
}
