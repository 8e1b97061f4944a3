//! Gives a checked 64-bit product a short way: operands that fit 32 bits cannot overflow.

use crate::util::{Cursor, operands};
use reed_mir::*;

pub(crate) fn run(module: &mut Module, _: &Context) {
    module.update_bodies(|_, _, body| {
        let wide_type = |body: &Body, inst: Value| match (body.op(inst), body.imm(inst)) {
            (Op::MulSafe, Imm::Int(ty))
                if ty.bits() == 64 && body.args(inst).iter().all(|&arg| body.op(arg) != Op::Const) =>
            {
                Some(ty)
            }
            _ => None,
        };
        for first in body.blocks.keys() {
            if body.blocks[first].cold || !body.blocks[first].insts.iter().any(|&inst| wide_type(body, inst).is_some())
            {
                continue;
            }
            let (insts, edges) =
                (std::mem::take(&mut body.blocks[first].insts), std::mem::take(&mut body.blocks[first].edges));
            let (mut block, c) = (first, &mut Cursor::new(body));
            for inst in insts {
                let Some(ty) = wide_type(c.body, inst) else {
                    c.insts.push(inst);
                    continue;
                };
                c.position = c.body.position(inst);
                let args = operands::<2>(c.body, inst);
                let raised = args.map(|arg| arith::offset(c, ty, arg, if ty.is_signed() { 1 << 31 } else { 0 }));
                let both = c.op(Op::I64Or, &raised);
                let is_long = arith::with_constant(c, Op::I64GtU, ty, both, u32::MAX.into());
                let [long, next] = [(); 2].map(|()| c.body.add_block());
                c.body.blocks[long].cold = true;
                c.terminate(block, Op::Branch, &[is_long], [long.into(), next.into()]);
                c.emit(Op::MulSafe, Imm::Int(ty), &args);
                c.jump(long, next, &[]);
                c.body.replace(inst, Op::MulExact, Imm::Int(ty), &args);
                c.insts.push(inst);
                block = next;
            }
            c.body.blocks[block].insts = std::mem::take(&mut c.insts);
            c.body.blocks[block].edges = edges;
        }
    });
}
