//! Makes a random program survive a call, by softening each node that stops it.
//!
//! What is left has checks that pass only just, and calls with nearby arguments then find their edges.

use super::interpret::{Machine, Stop};
use super::tree::{Binary, Node, Op, Overflow, Program, Ty, U32, Unary};

const MAX_REPAIRS: usize = 80;

/// Changes `program` until its calls so far return, or it has been changed too often.
pub fn repair(program: &mut Program) {
    for _ in 0..MAX_REPAIRS {
        let mut machine = Machine::new(program, true);
        let site = match program.calls.iter().find_map(|call| machine.call(call).err()) {
            Some(Stop::Panic(_, frames)) => frames[0],
            Some(Stop::Undefined(site) | Stop::Throw(_, site)) => site,
            _ => return,
        };
        let Some(node) = program.find(|node| node.site() == site) else { return };
        soften(node);
    }
}

fn soften(node: &mut Node) {
    let Node { op, ty, args } = node;
    match op {
        Op::Binary(op) | Op::Update(op) => match op {
            Binary::Add(overflow) | Binary::Sub(overflow) | Binary::Mul(overflow) => *overflow = Overflow::Wrapping,
            Binary::Shl | Binary::Shr => {
                args[1] = args[1].clone().with(Binary::And, (args[0].ty.scalar().bits() - 1).into())
            }
            _ => args[1] = args[1].clone().with(Binary::Max, 1),
        },
        Op::Unary(Unary::Cast(_)) => *node = args[0].clone().cast(ty.scalar(), Overflow::Wrapping),
        Op::Unary(op) => *op = Unary::Complement,
        Op::Index => {
            let (index, len) = (args[1].clone().cast(U32, Overflow::Wrapping), args[0].clone().length());
            // An index that is still out of bounds after that meets an empty sequence, which no index suits.
            let is_repeat = args[1].op == Op::Binary(Binary::Rem) && args[1].args[1].op == Op::Binary(Binary::Max);
            if !is_repeat {
                args[1] = index.binary(Binary::Rem, len.with(Binary::Max, 1));
            }
        }
        Op::Range => *node = args[0].clone().range(Node::literal(U32, 0), None),
        Op::NewArray => args[0] = Node::literal(U32, 9),
        Op::Unwrap => *node = Node::new(Op::Fallback, Ty::Struct, [args[0].clone(), super::generate::spare_item()]),
        Op::Call { .. } => *node = Node::literal(ty.scalar(), 1),
        _ if *ty == Ty::Void => *node = Node::block([]),
        _ => {}
    }
}
