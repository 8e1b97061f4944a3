//! Relations that hold for a block parameter because they hold for what every edge passes it.
//!
//! A claim is checked on the edges without being assumed. One about a loop's parameter is therefore of use only to
//! the next walk, and no walk has to be taken back.

use super::facts::Facts;
use super::transfer::{true_op, wrapping_op};
use crate::loops::Nest;
use crate::util::operands;
use reed_mir::arith::Compare;
use reed_mir::*;

/// How many values are searched for the merges that a loop's parameter passes through.
const MAX_FLOW: usize = 32;

/// The least gaps by which a parameter is known to be below and above another value.
type Gaps = [Option<i128>; 2];

#[derive(Clone)]
struct Claim {
    /// The parameter's number in its block.
    index: usize,
    /// If this is the parameter itself, the claim is that no round of the loop raises it, or lowers it.
    other: Value,
    signed: bool,
    /// What the edges seen on this walk allow, and what all did on the last.
    open: Gaps,
    settled: Gaps,
}

/// The claims of a function, by block.
#[derive(Default)]
pub(super) struct Claims {
    by_block: rustc_hash::FxHashMap<Block, Vec<Claim>>,
}

impl Claims {
    pub fn new(body: &Body, nest: &Nest) -> Claims {
        let mut claims = Claims::default();
        for (id, data) in nest.loops.all.iter() {
            for (index, &param) in body.blocks[data.header].params.iter().enumerate() {
                if matches!(body.ty(param), Type::I32 | Type::I64) {
                    claims.follow(body, nest, id, index, param);
                }
            }
            for &block in nest.loops.own_blocks(id) {
                claims.add_bound(body, nest, id, body.terminator(block));
            }
        }
        claims
    }

    fn add(&mut self, block: Block, index: usize, other: Value, signed: bool) {
        self.by_block.entry(block).or_default().push(Claim {
            index,
            other,
            signed,
            open: [Some(1); 2],
            settled: [None; 2],
        });
    }

    /// Claims that a loop's parameter only moves one way, there and at the merges between it and its next value.
    fn follow(&mut self, body: &Body, nest: &Nest, id: LoopId, index: usize, param: Value) {
        let passed = |block: Block, index: usize| {
            let sources = nest.cfg.predecessors(block).iter().filter(|from| nest.loops.contains(id, from.block));
            sources.filter_map(move |&from| body.edge(from).args.get(index).copied())
        };
        let header = nest.loops.all[id].header;
        let mut flow: Vec<Value> = passed(header, index).take(MAX_FLOW).collect();
        let mut places = vec![(header, index)];
        let (mut next, mut views) = (0, [false; 2]);
        while let Some(&value) = flow.get(next).filter(|_| next < MAX_FLOW) {
            next += 1;
            let home =
                nest.home(value).filter(|&home| nest.loops.contains(id, home) && !flow[..next - 1].contains(&value));
            match (home, body.op(value), body.imm(value)) {
                (Some(home), Op::Param, _) if !nest.cfg.is_header(home) => {
                    let index = body.blocks[home].params.iter().position(|&own| own == value).unwrap_or_default();
                    places.push((home, index));
                    flow.extend(passed(home, index).take(MAX_FLOW));
                }
                (Some(_), op, Imm::Int(ty)) if true_op(op).is_some() => {
                    views[usize::from(ty.is_signed())] = true;
                    flow.push(body.args(value)[0]);
                }
                (Some(_), op, _)
                    if wrapping_op(op).is_some()
                        || matches!(op, Op::I32ShrU | Op::I64ShrU | Op::I32DivU | Op::I64DivU | Op::Select) =>
                {
                    views = [true; 2];
                    flow.push(body.args(value)[0]);
                }
                _ => {}
            }
        }
        for signed in [false, true].into_iter().filter(|&signed| views[usize::from(signed)]) {
            places.iter().for_each(|&(block, index)| self.add(block, index, param, signed));
        }
    }

    /// Claims that a loop's parameter stays on one side of what a branch compares it, or its next value, with.
    fn add_bound(&mut self, body: &Body, nest: &Nest, id: LoopId, branch: Value) {
        let Some(&condition) = body.args(branch).first().filter(|_| body.op(branch) == Op::Branch) else { return };
        let Some((_, ty)) = Compare::of(body.op(condition)) else { return };
        let [a, b] = operands(body, condition);
        let header = nest.loops.all[id].header;
        for (tested, bound) in [(a, b), (b, a)].into_iter().filter(|&(_, bound)| nest.is_invariant(id, bound)) {
            let stepped = true_op(body.op(tested)).or(wrapping_op(body.op(tested))).map(|_| body.args(tested)[0]);
            let is_new = self.by_block.get(&header).is_none_or(|claims| claims.len() < MAX_FLOW);
            let params = &body.blocks[header].params;
            if let Some(index) = params.iter().position(|&param| param == stepped.unwrap_or(tested)).filter(|_| is_new)
            {
                self.add(header, index, bound, ty.is_signed());
            }
        }
    }

    pub fn concern(&self, block: Block) -> bool {
        self.by_block.contains_key(&block)
    }

    /// Keeps of the claims about an edge's target what holds for its arguments.
    pub fn check_edge(&mut self, body: &Body, facts: &Facts, edge: &Edge, is_back: bool) {
        for claim in self.by_block.get_mut(&edge.target).into_iter().flatten() {
            let Some(&arg) = edge.args.get(claim.index) else {
                claim.open = [None; 2];
                continue;
            };
            if is_back || claim.other != body.blocks[edge.target].params[claim.index] {
                let (arg, other) = ((arg, claim.signed), (claim.other, claim.signed));
                for (gap, (low, high)) in claim.open.iter_mut().zip([(arg, other), (other, arg)]) {
                    *gap =
                        gap.and_then(|most| (0..=most).take_while(|&gap| facts.is_below(body, low, high, gap)).last());
                }
            }
        }
    }

    /// Assumes what is known on entering `block`. `entry` is the only edge into its loop, if it heads one.
    pub fn assume(&self, body: &Body, facts: &mut Facts, block: Block, is_header: bool, entry: Option<&Edge>) {
        for claim in self.by_block.get(&block).into_iter().flatten() {
            let param = body.blocks[block].params[claim.index];
            let (other, most) = match entry {
                _ if claim.other != param => (claim.other, 1),
                Some(entry) => (entry.args[claim.index], 0),
                None => continue,
            };
            let (param, other) = ((param, claim.signed), (other, claim.signed));
            let gaps = if is_header { claim.settled } else { claim.open };
            for (gap, (low, high)) in gaps.into_iter().zip([(param, other), (other, param)]) {
                gap.into_iter().for_each(|gap| facts.assume_below(body, low, high, gap.min(most)));
            }
        }
    }

    /// Ends a walk.
    pub fn settle(&mut self) {
        for claim in self.by_block.values_mut().flatten() {
            claim.settled = std::mem::replace(&mut claim.open, [Some(1); 2]);
        }
    }
}
