//! One walk of a function's dominator tree, which gathers facts on the way down and removes what they settle.
//!
//! It rewrites instructions in place and leaves the graph alone, so that what one walk learns holds for the next.

use super::Signatures;
use super::cheapen::{cheapen, convert_as_signed, raise_bounds_checks, subtract_once};
use super::claims::Claims;
use super::facts::{Facts, Mark};
use super::joins::{Answers, question};
use super::range::{Interval, Range};
use super::rules::{Verdict, remove_check};
use crate::loops::Nest;
use crate::util::{Cursor, direct_callee, only_entry};
use reed_mir::*;
use rustc_hash::FxHashMap;

/// The prover's state for one function.
pub(crate) struct Prover {
    pub nest: Nest,
    claims: Claims,
    /// What a first walk finds out about loops is lost if it changes the ops, so only a later one does.
    has_walked: bool,
    /// The range of what the edges pass each parameter: so far on this walk, and on the last.
    passed: FxHashMap<Value, Range>,
    settled: FxHashMap<Value, Range>,
    /// The range of each argument of each direct call, and of the single result, as the last walk found them.
    pub arguments: Vec<(FuncId, usize, Range)>,
    pub result: Option<Range>,
    pub failing: Vec<Value>,
    pub(super) answers: Answers,
}

/// What a walk is told.
pub(crate) struct Setting<'a> {
    pub module: &'a Module,
    pub context: &'a Context,
    pub func: FuncId,
    pub signatures: &'a Signatures,
}

fn is_integer(body: &Body, value: Value) -> bool {
    matches!(body.ty(value), Type::I32 | Type::I64)
}

impl Prover {
    pub fn new(body: &Body, nest: Nest) -> Prover {
        let claims = if nest.is_reducible { Claims::new(body, &nest) } else { Claims::default() };
        let (passed, settled) = Default::default();
        Prover {
            nest,
            claims,
            has_walked: false,
            passed,
            settled,
            arguments: Vec::new(),
            result: None,
            failing: Vec::new(),
            answers: Answers::default(),
        }
    }

    /// Walks the function. `left` is called after each block's subtree, with the facts that held before the block.
    pub fn walk(&mut self, setting: &Setting, body: &mut Body, mut left: impl FnMut(&mut Body, &Nest, &Facts, Block)) {
        let mut facts = Facts::new(body);
        let mut reached = vec![!self.nest.is_reducible; body.blocks.len()];
        reached[0] = true;
        (self.arguments, self.result, self.failing, self.answers) = Default::default();
        for (&param, &range) in body.params().iter().zip(setting.signatures.params(setting.func)) {
            range.into_iter().for_each(|range| facts.define(param, range));
        }
        let mut open: Vec<(Block, Mark)> = Vec::new();
        let count = self.nest.dominators.preorder().len();
        for number in 0..=count {
            while let Some((block, mark)) =
                open.pop_if(|(block, _)| self.nest.dominators.span(*block).end as usize <= number)
            {
                facts.undo(mark);
                left(body, &self.nest, &facts, block);
            }
            let Some(&block) = self.nest.dominators.preorder().get(number).filter(|block| reached[block.index()])
            else {
                continue;
            };
            open.push((block, facts.mark()));
            self.enter(body, &mut facts, block);
            raise_bounds_checks(body, block);
            Cursor::new(body).rewrite(block, |c, inst| self.visit(setting, c, &mut facts, inst));
            self.leave(body, &mut facts, block, &mut reached);
        }
        self.settled = std::mem::take(&mut self.passed);
        self.claims.settle();
        self.has_walked = true;
    }

    fn enter(&mut self, body: &Body, facts: &mut Facts, block: Block) {
        let entry = only_entry(&self.nest.cfg, &self.nest.dominators, block);
        let is_header = self.nest.cfg.is_header(block);
        if let Some(from) = entry {
            assume_edge(body, facts, from.block, from.edge as usize);
        }
        let ranges = if is_header { &self.settled } else { &self.passed };
        for param in body.blocks[block].params.iter().filter(|_| self.nest.is_reducible) {
            ranges.get(param).into_iter().for_each(|&range| facts.define(*param, range));
        }
        let entry = entry.map(|from| body.edge(from));
        self.claims.assume(body, facts, block, is_header, entry);
    }

    fn leave(&mut self, body: &mut Body, facts: &mut Facts, block: Block, reached: &mut [bool]) {
        let last = body.terminator(block);
        let taken = (body.op(last) == Op::Branch).then(|| facts.range(body, body.args(last)[0]).truth()).flatten();
        if let Some(truth) = taken {
            body.args_mut(last)[0] = body.constant(Const::I32(truth.into()));
        }
        for (index, edge) in body.blocks[block].edges.iter().enumerate() {
            if taken.is_some_and(|truth| truth == (index == 1)) {
                continue;
            }
            reached[edge.target.index()] = true;
            let asked = question(body, &self.nest.cfg, edge.target).filter(|_| self.nest.is_reducible);
            if edge.args.iter().any(|&arg| is_integer(body, arg)) || self.claims.concern(edge.target) || asked.is_some()
            {
                let mark = facts.mark();
                assume_edge(body, facts, block, index);
                let pairs = body.blocks[edge.target].params.iter().zip(&edge.args);
                for (&param, &arg) in pairs.filter(|(_, arg)| is_integer(body, **arg)) {
                    let range = facts.range(body, arg);
                    self.passed.entry(param).and_modify(|all| *all = all.join(range)).or_insert(range);
                }
                self.claims.check_edge(body, facts, edge, self.nest.dominators.dominates(edge.target, block));
                asked.and_then(|test| self.answers.ask(body, facts, block, index, test));
                facts.undo(mark);
            }
        }
    }

    /// Returns whether `inst` stays in its block.
    fn visit(&mut self, setting: &Setting, c: &mut Cursor, facts: &mut Facts, inst: Value) -> bool {
        let body = &mut *c.body;
        facts.trust_types(body, inst);
        let mut is_check = body.op(inst).effects().is_check();
        if is_check {
            match facts.judge(body, inst) {
                Verdict::Passes(reason) => {
                    setting.context.removed(setting.module, body, inst, reason);
                    is_check = false;
                    if !remove_check(body, inst) {
                        return false;
                    }
                }
                Verdict::Fails => self.failing.push(inst),
                Verdict::Unknown => {}
            }
        }
        self.note_calls(body, facts, inst);
        convert_as_signed(body, facts, inst);
        if is_integer(body, inst) {
            cheapen(setting.module, body, facts, inst);
            facts.define_result(setting.module, body, inst);
            let returned = direct_callee(body, inst).and_then(|callee| setting.signatures.result(callee));
            returned.into_iter().for_each(|range| facts.define(inst, range));
            let effects = body.op(inst).effects();
            if let Some(only) = facts.range(body, inst).view(true).single()
                && (effects.is_pure() || arith::Binary::of_exact(body.op(inst)).is_some())
            {
                body.replace(inst, Op::Const, Imm::Const(IntType::of(body.ty(inst), true).constant(only)), &[]);
                return false;
            }
        }
        if is_check {
            facts.assume_passed(body, inst);
        }
        if self.has_walked && setting.context.goal == Goal::Speed {
            subtract_once(c, facts, inst);
        }
        true
    }

    fn note_calls(&mut self, body: &Body, facts: &Facts, inst: Value) {
        let (op, args) = (body.op(inst), body.args(inst));
        if let Some(callee) = direct_callee(body, inst) {
            let integers = args.iter().enumerate().filter(|(_, arg)| is_integer(body, **arg));
            self.arguments.extend(integers.map(|(index, &arg)| (callee, index, facts.range(body, arg))));
        }
        if let (Op::Return, &[result]) = (op, args) {
            let range = facts.range(body, result);
            self.result = Some(self.result.map_or(range, |all| all.join(range)));
        }
    }
}

fn assume_edge(body: &Body, facts: &mut Facts, from: Block, edge: usize) {
    let last = body.terminator(from);
    match body.op(last) {
        Op::Branch => facts.assume_condition(body, body.args(last)[0], edge == 0),
        Op::Switch => {
            let most = if edge + 1 == body.blocks[from].edges.len() { i128::MAX } else { edge as i128 };
            facts.restrict(body, body.args(last)[0], false, Interval::new(edge as i128, most));
        }
        _ => {}
    }
}
