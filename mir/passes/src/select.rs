//! Replaces a branch between two short, harmless computations with `select`, which cannot be mispredicted.

mod conditions;
mod extremes;

use crate::simplify::simplify;
use crate::util::{Cursor, Scene, State, cannot_trap, unpin};
use reed_mir::*;

/// How many instructions may run needlessly, a `select` for each differing value included.
const MAX_COST: usize = 6;

pub(crate) fn run(module: &mut Module, context: &Context) {
    let state = State::local(module);
    module.update_bodies(|module, _, body| convert_all(&Scene { module, state: &state, context }, body));
}

pub(crate) fn convert_all(scene: &Scene, body: &mut Body) {
    // The arms of an outer branch become straight code only once the blocks have been joined.
    for _ in 0..4 {
        let cfg = Cfg::new(body);
        let converted = (cfg.order().iter().rev())
            .filter_map(|&block| {
                convert(scene.module, body, &cfg, block).or_else(|| conditions::join(body, &cfg, block))
            })
            .count();
        if converted == 0 {
            break;
        }
        simplify(scene, body);
    }
}

fn convert(module: &Module, body: &mut Body, cfg: &Cfg, block: Block) -> Option<()> {
    let last = body.terminator(block);
    if body.op(last) != Op::Branch {
        return None;
    }
    // An arm is a block of its own that jumps on, or just the edge.
    let arm = |index: usize| {
        let target = body.blocks[block].edges[index].target;
        let data = &body.blocks[target];
        let is_own = cfg.predecessors(target).len() == 1 && data.params.is_empty() && !data.cold;
        let is_harmless = |&inst: &Value| {
            (is_cheap(body.op(inst)) && cannot_trap(module, body, inst)) || is_checked_sum(body.op(inst))
        };
        let (&end, insts) = data.insts.split_last()?;
        (is_own && body.op(end) == Op::Jump && insts.len() < MAX_COST && insts.iter().all(is_harmless))
            .then_some(target)
    };
    let onward =
        |arm: Option<Block>, index| arm.map_or(&body.blocks[block].edges[index], |arm| &body.blocks[arm].edges[0]);
    let choices = [[arm(0), arm(1)], [arm(0), None], [None, arm(1)]];
    let arms = choices.into_iter().find(|arms| onward(arms[0], 0).target == onward(arms[1], 1).target)?;
    let [then, otherwise] = [0, 1].map(|index| onward(arms[index], index).clone());
    let params = body.blocks[then.target].params.clone();
    let differing = || params.iter().zip(then.args.iter().zip(&otherwise.args)).filter(|(_, (a, b))| a != b);
    let work: usize = arms.iter().flatten().map(|&arm| body.blocks[arm].insts.len() - 1).sum();
    // Engines choose between references and between vectors with a branch anyway.
    let is_scalar = |param: Value| matches!(body.ty(param), Type::I32 | Type::I64 | Type::F32 | Type::F64);
    if work + differing().count() > MAX_COST || !differing().all(|(&param, _)| is_scalar(param)) {
        return None;
    }

    let condition = body.args(last)[0];
    let tracks_place = |param, pair| extremes::tracks_place(body, condition, then.target, param, pair);
    if differing().any(|(&param, (&a, &b))| tracks_place(param, [a, b]) || tracks_place(param, [b, a])) {
        return None;
    }

    // Adding zero never fails, so a checked sum can run anyway if its result goes nowhere but to the merge.
    let mut checks =
        arms.iter().flatten().flat_map(|&arm| &body.blocks[arm].insts).filter(|&&inst| is_checked_sum(body.op(inst)));
    let check = checks.next().copied();
    if let Some(check) = check {
        let is_last = arms.iter().flatten().any(|&arm| body.blocks[arm].insts.iter().rev().nth(1) == Some(&check));
        let mut passed = differing().filter(|(_, (a, b))| **a == check || **b == check);
        let base = body.args(check)[0];
        let is_only_passed =
            passed.next().is_some_and(|(_, (&a, &b))| a == base || b == base) && passed.next().is_none();
        Some(()).filter(|()| is_last && is_only_passed && checks.next().is_none())?;
    }

    let mut c = Cursor::new(body);
    c.position = c.body.position(last);
    for arm in arms.into_iter().flatten() {
        let insts = &mut c.body.blocks[arm].insts;
        let moved: Vec<Value> = insts.drain(..insts.len() - 1).collect();
        c.insts.extend(moved.into_iter().filter(|&inst| Some(inst) != check && unpin(c.body, inst)));
    }
    let args: Values = then
        .args
        .iter()
        .zip(&otherwise.args)
        .zip(&params)
        .map(|((&a, &b), &param)| choose(&mut c, param, condition, check, [a, b]))
        .collect();
    c.body.blocks[block].insts.pop();
    c.jump(block, then.target, &args);
    Some(())
}

fn choose(
    c: &mut Cursor,
    param: Value,
    condition: Value,
    check: Option<Value>,
    [then, otherwise]: [Value; 2],
) -> Value {
    let ty = c.body.ty(param);
    let added = |sum: Value, base: Value| match (c.body.op(sum), c.body.args(sum)) {
        (Op::I32Add | Op::I64Add, &[first, amount]) if first == base && c.insts.contains(&sum) => Some((sum, amount)),
        (op, &[first, amount]) if is_checked_sum(op) && first == base && Some(sum) == check => Some((sum, amount)),
        _ => None,
    };
    // Choosing the amount keeps the `select` off the path from one round's sum to the next, and leaves a plain sum.
    let (base, sum, amounts) = match (added(then, otherwise), added(otherwise, then)) {
        _ if then == otherwise => return then,
        (Some((sum, amount)), _) => (otherwise, sum, [amount, c.body.zero(ty)]),
        (_, Some((sum, amount))) => (then, sum, [c.body.zero(ty), amount]),
        _ => return c.select(ty, condition, then, otherwise),
    };
    let amount = c.select(ty, condition, amounts[0], amounts[1]);
    let chosen = c.body.add(c.body.op(sum), c.body.imm(sum), &[base, amount], ty, c.body.position(sum));
    c.insts.push(chosen);
    chosen
}

fn is_checked_sum(op: Op) -> bool {
    matches!(op, Op::AddSafe | Op::SubSafe)
}

fn is_cheap(op: Op) -> bool {
    let is_slow = matches!(op, Op::F32Div | Op::F64Div | Op::F32Sqrt | Op::F64Sqrt | Op::RefTest | Op::RefFunc);
    (op.effects().is_pure() && !is_slow) || op == Op::Narrow || arith::Binary::of_exact(op).is_some()
}
