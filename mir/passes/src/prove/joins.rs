//! Answers a comparison on the edges that lead to it, as after a search, where a program asks how its loop ended.
//!
//! The answer becomes a parameter, and `simplify` then leads each edge straight to where it ends up.

use super::facts::Facts;
use crate::util::{Cursor, is_landing, operands};
use reed_mir::arith::Compare;
use reed_mir::*;
use rustc_hash::FxHashMap;

const MAX_EDGES: usize = 8;

/// For each block, the answer on those of its edges that have one, by their block and number.
#[derive(Default)]
pub(super) struct Answers(FxHashMap<Block, Vec<(Block, usize, bool)>>);

/// The comparison that `block` branches on, if that is all it does, and several edges lead there.
pub(super) fn question(body: &Body, cfg: &Cfg, block: Block) -> Option<Value> {
    let &[test, branch] = &body.blocks[block].insts[..] else { return None };
    let is_join = (2..=MAX_EDGES).contains(&cfg.predecessors(block).len()) && !cfg.is_header(block);
    let only_asks =
        body.op(branch) == Op::Branch && body.args(branch) == [test] && body.blocks[block].params.is_empty();
    (is_join && only_asks && Compare::of(body.op(test)).is_some() && !is_landing(body, cfg, block)).then_some(test)
}

impl Answers {
    /// Asks `test` with the facts that hold on an edge.
    pub fn ask(&mut self, body: &Body, facts: &Facts, from: Block, edge: usize, test: Value) -> Option<()> {
        let (how, ty) = Compare::of(body.op(test))?;
        let holds = |how, ty| facts.compare(body, how, ty, operands(body, test));
        let is_equal = |signed| {
            let order = [Compare::Le, Compare::Ge].map(|how| holds(how, IntType::of(ty.repr(), signed)));
            if order.contains(&Some(false)) { Some(false) } else { order[0].and(order[1]) }
        };
        let answer = match how {
            Compare::Eq | Compare::Ne => is_equal(false).or_else(|| is_equal(true))? == (how == Compare::Eq),
            _ => holds(how, ty)?,
        };
        self.0.entry(body.blocks[from].edges[edge].target).or_default().push((from, edge, answer));
        Some(())
    }

    /// Passes the answers in, where at most one edge is left to work its own out.
    pub fn pass_in(&self, body: &mut Body, cfg: &Cfg) {
        for &block in cfg.order().iter().filter(|_| !self.0.is_empty()) {
            let (Some(answers), Some(test)) = (self.0.get(&block), question(body, cfg, block)) else { continue };
            if cfg.predecessors(block).len() > answers.len() + 1 {
                continue;
            }
            for &from in cfg.predecessors(block) {
                let known = answers.iter().find(|answer| (answer.0, answer.1) == (from.block, from.edge as usize));
                let c = &mut Cursor::new(body);
                let answer = match known {
                    Some(&(_, _, answer)) => c.int(IntType::I32, answer.into()),
                    None => c.op(c.body.op(test), &operands::<2>(c.body, test)),
                };
                c.append_to(from.block);
                body.edge_mut(from).args.push(answer);
            }
            let answer = body.add_param(block, Type::I32);
            body.blocks[block].insts.remove(0);
            body.alias(test, answer);
        }
    }
}
