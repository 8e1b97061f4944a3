//! The stack code of each block, and which parameters arrive on the stack.

mod stackify;

use super::Input;
use crate::refill;
use reed_mir::*;
use std::ops::Range;

/// One instruction of stack code, with values standing for locals.
#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    /// An instruction or constant.
    Op(Value),
    /// The flag says whether the user also takes a nullable reference.
    Get(Value, bool),
    Tee(Value, bool),
    Set(Value),
    Drop,
    /// Tests the condition of a `panic_if`, and begins its cold arm.
    IfFailed,
    /// Calls the function of a `panic_if`, and ends the arm.
    Panic(Value),
}

/// The stack code of one block, which ends with the operands of its terminator.
#[derive(Clone, Debug, Default)]
pub(super) struct Piece {
    pub(super) steps: Range<u32>,
    /// The first step of the terminator's operands.
    pub(super) split: u32,
    /// The parameters of a jump's target whose values are left on the stack, top first.
    pub(super) stacked: Range<u32>,
    /// The parameter of a merge that arrives on the stack, as the result of a construct.
    pub(super) result: Option<usize>,
    /// Whether it is a landing block, all of whose parameters arrive on the stack.
    pub(super) lands: bool,
    /// Whether a value that arrived on the stack is still there at `split`.
    pub(super) carries: bool,
}

impl Piece {
    /// The parameters that arrive on the stack, bottom first.
    pub(super) fn arriving<'a>(&self, params: &'a [Value]) -> &'a [Value] {
        match self.result {
            Some(index) => &params[index..=index],
            None if self.lands => params,
            None => &[],
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Schedule {
    /// The blocks' code, in the order of the graph.
    pub(super) steps: Vec<Step>,
    pub(super) stacked: Vec<Value>,
    /// The long constants that the function puts in locals before anything else.
    pub(super) shared: Vec<Value>,
    pieces: Vec<Piece>,
    buffers: stackify::Buffers,
}

impl Schedule {
    pub(super) fn compute(&mut self, input: Input) {
        self.steps.clear();
        self.stacked.clear();
        self.shared.clear();
        refill(&mut self.pieces, input.body.blocks.len(), Piece::default());
        for &block in &input.graph.order {
            let from = input.graph.cfg.predecessors(block);
            self.pieces[block.index()].lands = matches!(from, [only] if input.body.has_handlers(only.block));
            self.pieces[block.index()].result = choose_result(input, block);
        }
        stackify::run(input, self);
    }

    #[inline]
    pub(super) fn piece(&self, block: Block) -> &Piece {
        &self.pieces[block.index()]
    }
}

/// The parameter of a merge, if any, that takes fewer bytes as a result than in a local.
fn choose_result(Input { body, graph, usage, .. }: Input, block: Block) -> Option<usize> {
    let (params, from) = (&body.blocks[block].params, graph.cfg.predecessors(block));
    let is_switch = |from: &Predecessor| body.op(body.terminator(from.block)) == Op::Switch;
    if params.is_empty() || from.len() < 2 || graph.cfg.is_header(block) || from.iter().any(is_switch) {
        return None;
    }
    let saving = |index: usize| {
        let mut preset = None;
        let on_edge = |from: &Predecessor| {
            let edges = &body.blocks[from.block].edges;
            let arg = edges[from.edge as usize].args[index];
            match (usage.home(arg), edges.len()) {
                (None, 1) if preset == Some(arg) => -2,
                (None, _) if preset == Some(arg) => -4,
                (None, 1) => 2,
                (None, _) => {
                    preset = Some(arg);
                    1
                }
                (Some(home), 1) if home == from.block && usage.uses(arg) == 1 => 2,
                (_, 1) => -2,
                _ => -4,
            }
        };
        from.iter().map(on_edge).sum::<i64>() + if usage.uses(params[index]) == 1 { 1 } else { -1 }
    };
    let used = (0..params.len()).filter(|&index| usage.uses(params[index]) > 0);
    used.map(|index| (saving(index), index)).max().filter(|&(saving, _)| saving > 0).map(|(_, index)| index)
}
