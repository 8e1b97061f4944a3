//! The builder's SSA against plain variables: both forms of a random program take the same random walk.

use crate::random_graph;
use fastrand::Rng;
use reed_mir::verify::{Level, verify};
use reed_mir::*;
use std::collections::HashMap;

const VARIABLES: usize = 4;

/// `variables[to] = variables[from] + step`, where a step of 0 is a plain copy.
#[derive(Clone, Copy)]
struct Assignment {
    to: usize,
    from: usize,
    step: i64,
}

/// Fills the blocks in a random order, and each in two sittings.
fn build(rng: &mut Rng, successors: &[Vec<usize>], code: &[Vec<Assignment>]) -> Body {
    let mut b = Builder::new(&[Type::I32]);
    let variables: Vec<Variable> = (0..VARIABLES).map(|_| b.variable(Type::I64, None)).collect();
    (1..code.len()).for_each(|_| _ = b.block());
    let mut order: Vec<usize> = (0..code.len()).collect();
    for is_second in [false, true] {
        rng.shuffle(&mut order);
        for &block in &order {
            b.switch_to(Block::new(block));
            let (first, second) = code[block].split_at(code[block].len() / 2);
            for &Assignment { to, from, step } in if is_second { second } else { first } {
                let (read, constant) = (b.get(variables[from]), b.constant(Const::I64(step)));
                let value = if step == 0 { read } else { b.op(Op::I64Add, &[read, constant]) };
                b.set(variables[to], value);
            }
            match &successors[block][..] {
                _ if !is_second => {}
                [] => b.unreachable(),
                targets => {
                    b.terminate(Op::Switch, Imm::None, &[b.param(0)], targets.iter().map(|&it| Block::new(it).into()))
                }
            }
        }
    }
    b.finish()
}

#[test]
fn reads_see_the_last_assignment() {
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let successors = random_graph(rng);
        let assignment = |rng: &mut Rng| {
            let step = if rng.u8(..3) == 0 { 0 } else { rng.i64(1..1 << 40) };
            Assignment { to: rng.usize(..VARIABLES), from: rng.usize(..VARIABLES), step }
        };
        let code: Vec<Vec<_>> =
            successors.iter().map(|_| (0..rng.usize(..4)).map(|_| assignment(rng)).collect()).collect();
        let body = build(rng, &successors, &code);
        let mut module = Module::default();
        module.add_function("random", &[Type::I32], &[], Some(body.clone()));
        assert_eq!(verify(&module, Level::Valid), Ok(()), "seed {seed}");

        let (mut block, mut variables, mut values) = (0, [0i64; VARIABLES], HashMap::new());
        let read = |values: &HashMap<Value, i64>, value: Value| body.as_int(value).unwrap_or_else(|| values[&value]);
        for _ in 0..60 {
            let data = &body.blocks[Block::new(block)];
            let mut sums = data.insts.iter();
            for &Assignment { to, from, step } in &code[block] {
                variables[to] = variables[from] + step;
                if let Some(&sum) = (step != 0).then(|| sums.next()).flatten() {
                    values.insert(sum, body.args(sum).iter().map(|&arg| read(&values, arg)).sum());
                    assert_eq!(values[&sum], variables[to], "seed {seed}");
                }
            }
            let Some(edge) = rng.choice(&data.edges[..]) else { break };
            let passed: Vec<i64> = edge.args.iter().map(|&arg| read(&values, arg)).collect();
            values.extend(body.blocks[edge.target].params.iter().copied().zip(passed));
            block = edge.target.index();
        }
    }
}

#[test]
fn only_a_variable_that_changes_and_is_read_gets_a_parameter() {
    let mut b = Builder::new(&[Type::I32]);
    let [fixed, counter, unread] = [(); 3].map(|()| b.variable(Type::I32, None));
    let (head, done) = (b.block(), b.block());
    b.set(fixed, b.param(0));
    b.jump(head, &[]);
    b.switch_to(head);
    let operands = [b.get(fixed), b.get(counter)];
    let sum = b.op(Op::I32Add, &operands);
    b.set(counter, sum);
    b.set(unread, sum);
    b.branch(sum, head, done);
    let body = b.finish();
    assert_eq!(body.args(sum), [body.params()[0], body.blocks[head].params[0]]);
    assert_eq!((body.blocks[head].params.len(), body.blocks[done].params.len()), (1, 0));
}

#[test]
fn a_long_chain_of_blocks_does_not_recurse() {
    let mut b = Builder::new(&[Type::I32]);
    let variable = b.variable(Type::I32, None);
    for round in 0..30_000 {
        let (changed, next) = (b.block(), b.block());
        b.branch(b.param(0), changed, next);
        b.switch_to(changed);
        let number = b.constant(Const::I32(round));
        b.set(variable, number);
        b.jump(next, &[]);
        b.switch_to(next);
    }
    let last = b.get(variable);
    b.ret(&[last]);
    assert_eq!(b.finish().blocks.values().map(|block| block.params.len()).sum::<usize>(), 30_001);
}

#[test]
fn a_limit_counts_edge_arguments() {
    let finishes = |limit| {
        let mut b = Builder::new(&[Type::I32]);
        let (variable, changed, merge) = (b.variable(Type::I32, None), b.block(), b.block());
        b.branch(b.param(0), changed, merge);
        b.switch_to(changed);
        b.set(variable, b.param(0));
        b.jump(merge, &[]);
        b.switch_to(merge);
        b.get(variable);
        b.finish_within(limit).is_some()
    };
    assert!(finishes(2) && !finishes(1));
}
