//! Shrinks a failing program. Its expected results are worked out anew at each step, so it stays a true test.

use super::tree::{Node, Op, Program, Ty};

impl Program {
    /// Applies every simplification after which `still_fails` holds, until there is none.
    pub fn shrink(&mut self, mut still_fails: impl FnMut(&Program) -> bool) {
        loop {
            let before = self.fixture();
            for index in (0..self.calls.len()).rev() {
                self.attempt(&mut still_fails, |program| _ = program.calls.remove(index));
            }
            // Whole statements go first, since each takes many expressions with it.
            self.simplify_each(&mut still_fails, without_a_statement);
            self.simplify_each(&mut still_fails, simpler);
            if self.fixture() == before {
                return;
            }
        }
    }

    fn simplify_each(&mut self, still_fails: &mut impl FnMut(&Program) -> bool, options: Options) {
        let mut position = 0;
        while self.node_at(position).is_some() {
            let mut option = 0;
            while let Some(replacement) = self.node_at(position).and_then(|node| options(node, option)) {
                let replace = |program: &mut Program| {
                    program.node_at(position).into_iter().for_each(|node| *node = replacement.clone())
                };
                option += usize::from(!self.attempt(still_fails, replace));
            }
            position += 1;
        }
    }

    fn attempt(&mut self, still_fails: &mut impl FnMut(&Program) -> bool, change: impl FnOnce(&mut Program)) -> bool {
        let mut candidate = self.clone();
        change(&mut candidate);
        candidate.drop_unreached_functions();
        let fails = still_fails(&candidate);
        if fails {
            *self = candidate;
        }
        fails
    }

    /// A function calls only itself and earlier ones. One with an empty body is not printed.
    fn drop_unreached_functions(&mut self) {
        for index in (0..self.funcs.len()).rev() {
            let calls_it = |node: &Node| matches!(node.op, Op::Call { func, .. } if func == index);
            let is_called = self.funcs[index + 1..].iter().any(|func| func.body.contains(&calls_it));
            if !is_called && self.calls.iter().all(|call| call.func != index) {
                self.funcs[index].body.args.clear();
            }
        }
    }

    fn node_at(&mut self, position: usize) -> Option<&mut Node> {
        let mut positions = 0..;
        self.find(|_| positions.next() == Some(position))
    }
}

/// The replacement for a node that has this number, if there are that many.
type Options = fn(&Node, usize) -> Option<Node>;

/// The last statement goes first, so that a variable's uses go before its declaration.
fn without_a_statement(node: &Node, option: usize) -> Option<Node> {
    let index = node.args.len().checked_sub(option + 1).filter(|_| node.op == Op::Block)?;
    let mut block = node.clone();
    block.args.remove(index);
    Some(block)
}

fn simpler(node: &Node, option: usize) -> Option<Node> {
    let literals = match (node.ty, &node.op) {
        (Ty::Scalar(_), Op::Literal(_)) => Vec::new(),
        (Ty::Scalar(ty), _) => vec![Node::literal(ty, 0), Node::literal(ty, 1)],
        _ => Vec::new(),
    };
    let parts = node.args.iter().filter(|arg| arg.ty == node.ty);
    let parts = parts.filter(|arg| node.op != Op::Block || (arg.op == Op::Block && node.args.len() == 1));
    literals.into_iter().chain(parts.cloned()).nth(option)
}
