//! Writing instructions into a body that already exists.

use reed_mir::*;

/// Collects new and kept instructions, which then become part of a block.
pub(crate) struct Cursor<'a> {
    pub body: &'a mut Body,
    pub insts: Vec<Value>,
    /// The position that new instructions get.
    pub position: Position,
}

impl<'a> Cursor<'a> {
    pub fn new(body: &'a mut Body) -> Self {
        Cursor { body, insts: Vec::new(), position: Position::NONE }
    }

    #[inline]
    pub fn inst(&mut self, op: Op, imm: Imm, args: &[Value], ty: Type) -> Value {
        let value = self.body.add(op, imm, args, ty, self.position);
        self.insts.push(value);
        value
    }

    pub fn get_global(&mut self, global: GlobalId) -> Value {
        self.inst(Op::GlobalGet, Imm::Global(global), &[], Type::I32)
    }

    pub fn set_global(&mut self, global: GlobalId, value: Value) {
        self.inst(Op::GlobalSet, Imm::Global(global), &[value], Type::Void);
    }

    /// Rebuilds `block`: `visit` sees each instruction, may emit others before it, and says whether it stays.
    #[inline]
    pub fn rewrite(&mut self, block: Block, mut visit: impl FnMut(&mut Self, Value) -> bool) {
        let mut old = std::mem::take(&mut self.body.blocks[block].insts);
        for &inst in &old {
            self.position = self.body.position(inst);
            if visit(self, inst) {
                self.insts.push(inst);
            }
        }
        old.clear();
        old.append(&mut self.insts);
        self.body.blocks[block].insts = old;
    }

    /// [`rewrite`](Self::rewrite) for every block.
    #[inline]
    pub fn rewrite_all(&mut self, mut visit: impl FnMut(&mut Self, Value) -> bool) {
        for block in self.body.blocks.keys() {
            self.rewrite(block, &mut visit);
        }
    }

    /// Puts what has been collected at the start of `block`.
    pub fn prepend_to(&mut self, block: Block) {
        self.body.blocks[block].insts.splice(..0, self.insts.drain(..));
    }

    /// Puts what has been collected just before the terminator of `block`.
    pub fn append_to(&mut self, block: Block) {
        let insts = &mut self.body.blocks[block].insts;
        let end = insts.len() - 1;
        insts.splice(end..end, self.insts.drain(..));
    }

    /// Ends `block`, which has no terminator, with what has been collected and then `op`.
    pub fn terminate(&mut self, block: Block, op: Op, args: &[Value], edges: impl IntoIterator<Item = Edge>) {
        self.inst(op, Imm::None, args, Type::Void);
        let data = &mut self.body.blocks[block];
        data.insts.append(&mut self.insts);
        data.edges = edges.into_iter().collect();
    }

    pub fn jump(&mut self, block: Block, target: Block, args: &[Value]) {
        self.terminate(block, Op::Jump, &[], [Edge::new(target, args)]);
    }
}

impl Emit for Cursor<'_> {
    type Value = Value;

    #[inline]
    fn emit(&mut self, op: Op, imm: Imm, args: &[Value]) -> Value {
        self.inst(op, imm, args, typing::result(op, imm))
    }

    #[inline]
    fn constant(&mut self, constant: Const) -> Value {
        self.body.constant(constant)
    }

    #[inline]
    fn known(&self, value: Value) -> Option<Const> {
        self.body.as_const(value)
    }
}
