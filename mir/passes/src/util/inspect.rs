//! Small questions about instructions, and small changes to them.

use reed_mir::arith::{Binary, Compare};
use reed_mir::*;

/// The first `N` operands of an instruction that has them.
#[inline]
pub(crate) fn operands<const N: usize>(body: &Body, inst: Value) -> [Value; N] {
    let args = body.args(inst);
    std::array::from_fn(|index| args[index])
}

/// The type that a check or an exact op computes in; for a pair, the first.
#[inline]
pub(crate) fn int_type(body: &Body, inst: Value) -> IntType {
    match body.imm(inst) {
        Imm::Int(ty) | Imm::IntPair(ty, _) => ty,
        other => unreachable!("{other:?} names no integer type"),
    }
}

/// Makes an exact op or a `narrow` forget what held where it stood, so that it can run anywhere. Returns false if
/// nothing is left of it but an alias.
#[inline]
pub(crate) fn unpin(body: &mut Body, inst: Value) -> bool {
    if let Some(op) = Binary::of_exact(body.op(inst)) {
        body.replace(inst, op.op(int_type(body, inst)), Imm::None, &operands::<2>(body, inst));
    } else if body.op(inst) == Op::Narrow {
        body.alias(inst, body.args(inst)[0]);
        return false;
    }
    true
}

/// Whether `op` is a scalar load or store that is not atomic.
pub(crate) fn is_plain_access(op: Op) -> bool {
    (Op::I32Load..=Op::I64Store32).contains(&op)
}

/// The call that a tail call makes, or the tail call that a call can become.
pub(crate) fn toggle_tail(op: Op) -> Op {
    match op {
        Op::Call => Op::ReturnCall,
        Op::CallRef => Op::ReturnCallRef,
        Op::CallIndirect => Op::ReturnCallIndirect,
        Op::ReturnCall => Op::Call,
        Op::ReturnCallRef => Op::CallRef,
        Op::ReturnCallIndirect => Op::CallIndirect,
        _ => unreachable!("{op:?} is no call"),
    }
}

/// The signature of what a call of any kind calls.
pub(crate) fn callee_signature(module: &Module, imm: Imm) -> &Signature {
    match imm {
        Imm::Func(func) => module.func_signature(func),
        Imm::Def(ty) | Imm::Indirect(ty, _) => module.signature(ty),
        _ => unreachable!("{imm:?} names no callee"),
    }
}

/// The number of instructions in the blocks.
pub(crate) fn size(body: &Body) -> usize {
    body.blocks.values().map(|block| block.insts.len()).sum()
}

/// If a `select` takes the least or the greatest of its operands: whether the least, and in which type.
pub(crate) fn extreme(body: &Body, select: Value) -> Option<(bool, IntType)> {
    let [then, otherwise, condition] = operands(body, select);
    let (how, ty) = Compare::of(body.op(condition)).filter(|(how, _)| !matches!(how, Compare::Eq | Compare::Ne))?;
    let takes_lesser = matches!(how, Compare::Lt | Compare::Le);
    match operands(body, condition) {
        compared if compared == [then, otherwise] => Some((takes_lesser, ty)),
        compared if compared == [otherwise, then] => Some((!takes_lesser, ty)),
        _ => None,
    }
}

/// The edge by which `block` is entered, if every other comes back from a block that it dominates.
pub(crate) fn only_entry(cfg: &Cfg, dominators: &Dominators, block: Block) -> Option<Predecessor> {
    let (&first, others) = cfg.predecessors(block).split_first()?;
    others.iter().all(|from| dominators.dominates(block, from.block)).then_some(first)
}
