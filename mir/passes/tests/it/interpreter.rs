//! Runs integer MIR with the evaluator. A call of an import is recorded as a side effect.

use reed_mir::*;

#[derive(Debug, PartialEq)]
pub enum End {
    Returned(Vec<Const>),
    /// The line of the check.
    Panicked(u32),
    Trapped,
}

pub fn call(module: &Module, func: FuncId, args: &[Const], effects: &mut Vec<Const>) -> End {
    let Some(body) = &module.funcs[func].body else {
        effects.extend(args);
        return End::Returned(Vec::new());
    };
    let mut values: Vec<Const> =
        (0..body.value_count()).map(|at| body.as_const(Value::new(at)).unwrap_or(Const::I32(0))).collect();
    let (mut block, mut passed, mut args) = (Block::ENTRY, args.to_vec(), Vec::new());
    loop {
        let data = &body.blocks[block];
        data.params.iter().zip(&passed).for_each(|(param, &value)| values[param.index()] = value);
        let mut edge = 0;
        for &inst in &data.insts {
            args.clear();
            args.extend(body.args(inst).iter().map(|arg| values[arg.index()]));
            let checked = |op| {
                eval(op, body.imm(inst), &args).unwrap_or_else(|_| panic!("{:?} of {args:?} overflows", body.op(inst)))
            };
            values[inst.index()] = match (body.op(inst), body.imm(inst)) {
                (Op::Jump, _) => break,
                (Op::Branch, _) => {
                    edge = usize::from(args[0] == Const::I32(0));
                    break;
                }
                (Op::Return, _) => return End::Returned(args),
                (Op::Call, Imm::Func(callee)) => match call(module, callee, &args, effects) {
                    End::Returned(results) => results.first().copied().unwrap_or(Const::I32(0)),
                    end => return end,
                },
                (Op::Narrow, _) => args[0],
                (Op::AddExact, _) => checked(Op::AddSafe),
                (Op::SubExact, _) => checked(Op::SubSafe),
                (Op::MulExact, _) => checked(Op::MulSafe),
                (op, imm) => match eval(op, imm, &args) {
                    Ok(value) => value,
                    Err(Fault::Panic(_)) => return End::Panicked(body.position(inst).line),
                    Err(Fault::Trap) => return End::Trapped,
                    Err(Fault::Unknown) => panic!("cannot run {op:?}"),
                },
            };
        }
        passed.clear();
        passed.extend(data.edges[edge].args.iter().map(|arg| values[arg.index()]));
        block = data.edges[edge].target;
    }
}
