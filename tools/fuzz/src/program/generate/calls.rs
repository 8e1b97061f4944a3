//! Chooses the calls from the host.

use std::cell::RefCell;

use super::super::interpret::Machine;
use super::super::repair::repair;
use super::super::tree::{Call, Node, Number, Op};
use super::{Generator, Style};

/// How many times, for each export, the very edge between returning and panicking is searched for.
const EDGES: usize = 3;

impl Generator {
    /// One call of each export is made to succeed. The others stray from its arguments, a little or a lot.
    pub(super) fn calls(&mut self) {
        let digest = self.program.funcs.len() - 1;
        let exports: Vec<_> = (0..digest).filter(|&func| self.program.funcs[func].exported).collect();
        for func in exports {
            let sizes = [self.length(), self.rng.u32(1..9), self.rng.u32(0..5)].map(|size| Number::Int(size.into()));
            let last = number_of(&self.small(self.elements[0]));
            self.program.calls.push(Call { func, args: sizes.into_iter().chain([last]).collect() });
        }
        repair(&mut self.program);
        let constants = self.constants();
        for tame in self.program.calls.clone() {
            let mut edges = 0;
            for _ in 0..if self.style == Style::Relations { 40 } else { 10 } {
                let call = self.stray(tame.clone(), &constants);
                let near = (edges < EDGES).then(|| self.edge(tame.clone(), call.clone())).flatten();
                edges += usize::from(near.is_some());
                self.program
                    .calls
                    .extend(near.into_iter().flatten().chain([call, Call { func: digest, args: Vec::new() }]));
            }
        }
    }

    fn constants(&self) -> Vec<i128> {
        let found = RefCell::new(vec![0]);
        for func in &self.program.funcs {
            func.body.contains(&|node| {
                if let Op::Literal(Number::Int(value)) = node.op {
                    found.borrow_mut().push(value);
                }
                false
            });
        }
        let mut constants = found.into_inner();
        constants.sort_unstable();
        constants.dedup();
        constants
    }

    /// `call` with some arguments near their own value, another argument's or a constant of the program, or anywhere.
    fn stray(&mut self, mut call: Call, constants: &[i128]) -> Call {
        for _ in 0..self.rng.usize(1..=if self.style == Style::Relations { 4 } else { 2 }) {
            let (which, nudge) = (self.rng.usize(..call.args.len()), self.rng.i128(-1..=1));
            let ty = self.program.funcs[call.func].params[which].scalar();
            call.args[which] = number_of(&match (self.rng.u8(..12), call.args[which], self.pick(&call.args)) {
                (0..3, Number::Int(own), _) => Node::literal(ty, own + self.rng.i128(-2..=2)),
                (3, _, Number::Int(other)) => Node::literal(ty, other + nudge),
                (0..6, ..) => Node::literal(ty, self.rng.i128(0..40)),
                (6..9, ..) => Node::literal(ty, self.pick(constants) + nudge),
                _ => self.literal(ty),
            });
        }
        call
    }

    /// Bisects to two calls whose integers differ by at most one, of which only the first returns.
    fn edge(&self, mut good: Call, mut bad: Call) -> Option<[Call; 2]> {
        let returns = |call: &Call| Machine::new(&self.program, true).call(call).is_ok();
        if returns(&bad) {
            return None;
        }
        loop {
            let middle = good.args.iter().zip(&bad.args).map(|pair| match pair {
                (&Number::Int(from), &Number::Int(to)) => Number::Int(from + (to - from) / 2),
                (&from, _) => from,
            });
            let middle = Call { func: good.func, args: middle.collect() };
            if middle.args == good.args {
                return Some([good, bad]);
            }
            if returns(&middle) { good = middle } else { bad = middle }
        }
    }
}

fn number_of(literal: &Node) -> Number {
    let Op::Literal(number) = literal.op else { unreachable!("{literal:?} is no literal") };
    number
}
