//! Builds a function body from instructions and assignable variables.

mod mark;
mod ssa;
mod switch;

pub use mark::Mark;
pub use ssa::Variable;
pub use switch::Case;

use crate::*;
use cranelift_entity::EntityRef;

/// Appends instructions to a current block, and turns variables into SSA values when it finishes.
///
/// It needs no module, so bodies can be built in parallel. Blocks can be filled in any order and need no sealing;
/// any graph will do, and blocks that nothing reaches are dropped. After a terminator there is no current block:
/// what is emitted until the next [`switch_to`](Self::switch_to) is discarded, so dead code needs no special care.
///
/// ```
/// use reed_mir::{Builder, Emit, Imm, IntType, Op, Type};
///
/// let mut b = Builder::new(&[Type::I32]);
/// let one = b.int(IntType::I32, 1);
/// let next = b.emit(Op::AddSafe, Imm::Int(IntType::I32), &[b.param(0), one]);
/// b.ret(&[next]);
/// assert_eq!(b.finish().placed().count(), 2);
/// ```
pub struct Builder {
    /// The body so far.
    pub body: Body,
    /// The position that new instructions get.
    pub position: Position,
    current: Option<Block>,
    /// The current block's instructions, which move to it in one exact allocation.
    pending: Vec<Value>,
    variables: ssa::Variables,
    /// Instructions that belong at a mark, where they are put once no other mark needs its index.
    late: Vec<(Mark, Value)>,
    marks: u32,
}

impl Builder {
    /// Starts a function with these parameters, in its entry block.
    pub fn new(params: &[Type]) -> Builder {
        let mut body = Body::default();
        let entry = body.add_block();
        for &ty in params {
            body.add_param(entry, ty);
        }
        let pending = Vec::with_capacity(64);
        let (variables, late) = Default::default();
        Builder { body, position: Position::NONE, current: Some(entry), pending, variables, late, marks: 0 }
    }

    /// Makes room for about `count` instructions, and for what usually goes with so many, expanded checks included.
    pub fn reserve(&mut self, count: usize) {
        self.body.reserve(count + count * 5 / 8);
        self.body.reserve_tables(count);
        self.variables.reserve(count / 8);
    }

    /// Says where the function was written, without which positions mean nothing.
    pub fn set_source(&mut self, name: &str, source: SourceId, declared_at: Position) {
        let name = self.body.add_text(name);
        self.body.scopes.clear();
        self.body.scopes.push(ScopeData { name, source, caller: None });
        self.body.declared_at = Some(declared_at);
    }

    /// A parameter of the function.
    #[inline]
    pub fn param(&self, index: usize) -> Value {
        self.body.params()[index]
    }

    /// Adds a block.
    #[inline]
    pub fn block(&mut self) -> Block {
        self.body.add_block()
    }

    /// The block that is being filled, unless a terminator has just ended it.
    #[inline]
    pub fn current(&self) -> Option<Block> {
        self.current
    }

    /// Goes on in `block`, which has no terminator yet. The block that is left may be taken up again later.
    #[inline]
    pub fn switch_to(&mut self, block: Block) {
        self.leave();
        self.current = Some(block);
    }

    /// Leaves the current block unfinished, and gives it so that it can be taken up again.
    #[inline]
    pub fn suspend(&mut self) -> Option<Block> {
        let block = self.current;
        self.leave();
        block
    }

    #[inline]
    fn leave(&mut self) {
        if let Some(block) = self.current.take() {
            self.body.blocks[block].insts.extend_from_slice(&self.pending);
        }
        self.pending.clear();
    }

    /// Adds a slot to the shadow-stack frame.
    pub fn slot(&mut self, size: u32, align: u32, name: Option<&str>) -> Slot {
        let name = name.map(|name| self.body.add_text(name));
        self.body.slots.push(SlotData { size, align, name })
    }

    /// Names a value after a source variable, for dumps and the name section.
    pub fn name(&mut self, value: Value, name: &str) {
        if !self.body.op(value).effects().floats() {
            let name = self.body.add_text(name);
            self.body.names.push((value, name));
        }
    }

    /// Appends an instruction whose result has type `ty`. [`Emit::emit`] works the type out for most ops.
    #[inline]
    pub fn inst(&mut self, op: Op, imm: Imm, args: &[Value], ty: Type) -> Value {
        if op.effects().floats() {
            return self.body.floating(op, imm);
        }
        let value = self.body.add(op, imm, args, ty, self.position);
        self.pending.push(value);
        value
    }

    /// Appends a `call`, `call_ref` or `call_indirect`, and gives its results.
    #[inline]
    pub fn call(&mut self, op: Op, imm: Imm, args: &[Value], results: &[Type]) -> Values {
        let call = self.inst(op, imm, args, Type::of_results(results));
        match results {
            [_] => Values::from_slice(&[call]),
            _ => (0..).zip(results).map(|(index, &ty)| self.inst(Op::Pick, Imm::Index(index), &[call], ty)).collect(),
        }
    }

    /// Like [`call`](Self::call), but what the callee throws goes to the first of `handlers` that catches it. A
    /// handler's block has parameters for what is caught, and may be the target of any number of calls and jumps.
    /// With `throw` or `throw_ref` as the op, nothing follows.
    pub fn call_with_handlers(
        &mut self,
        op: Op,
        imm: Imm,
        args: &[Value],
        results: &[Type],
        handlers: &[(Catch, Block)],
    ) -> Values {
        if handlers.is_empty() && op.is_call() {
            return self.call(op, imm, args, results);
        }
        let next = op.is_call().then(|| self.block());
        let landings: Vec<Block> = handlers.iter().map(|_| self.block()).collect();
        let caught = handlers.iter().zip(&landings).map(|(&(catch, _), &to)| Edge { catch: Some(catch), ..to.into() });
        self.terminate(op, imm, args, next.map(Edge::from).into_iter().chain(caught));
        for (&(_, handler), landing) in handlers.iter().zip(landings) {
            let params = self.body.blocks[handler].params.clone();
            let caught: Values =
                params.iter().map(|&param| self.body.add_param(landing, self.body.ty(param))).collect();
            self.switch_to(landing);
            self.jump(handler, &caught);
        }
        let Some(next) = next else { return Values::new() };
        self.switch_to(next);
        results.iter().map(|&ty| self.body.add_param(next, ty)).collect()
    }

    /// Ends the current block.
    #[inline]
    pub fn terminate(&mut self, op: Op, imm: Imm, args: &[Value], edges: impl IntoIterator<Item = Edge>) {
        if let Some(block) = self.current {
            self.inst(op, imm, args, Type::Void);
            self.body.blocks[block].edges.extend(edges);
        }
        self.leave();
    }

    /// Ends the block with a jump.
    #[inline]
    pub fn jump(&mut self, target: Block, args: &[Value]) {
        self.terminate(Op::Jump, Imm::None, &[], [Edge::new(target, args)]);
    }

    /// Ends the block with a branch on whether `condition` is not zero.
    #[inline]
    pub fn branch(&mut self, condition: Value, then: impl Into<Edge>, otherwise: impl Into<Edge>) {
        self.terminate(Op::Branch, Imm::None, &[condition], [then.into(), otherwise.into()]);
    }

    /// Ends the block by returning.
    #[inline]
    pub fn ret(&mut self, results: &[Value]) {
        self.terminate(Op::Return, Imm::None, results, []);
    }

    /// Ends the block with a trap.
    pub fn unreachable(&mut self) {
        self.terminate(Op::Unreachable, Imm::None, &[], []);
    }

    /// Ends the block with a panic, and marks it as cold.
    pub fn panic(&mut self, panic: Panic) {
        if let Some(block) = self.current {
            self.body.blocks[block].cold = block != Block::ENTRY;
        }
        self.terminate(Op::Panic, Imm::Panic(panic), &[], []);
    }

    /// Declares a variable. Where it is read without having been set, it is zero or null.
    #[inline]
    pub fn variable(&mut self, ty: Type, name: Option<&str>) -> Variable {
        let name = name.map(|name| self.body.add_text(name));
        self.variables.declare(ty, name)
    }

    /// Assigns to a variable.
    #[inline]
    pub fn set(&mut self, variable: Variable, value: Value) {
        if let Some(block) = self.current {
            self.variables.set(&mut self.body, block, variable, value);
        }
    }

    /// Reads a variable.
    #[inline]
    pub fn get(&mut self, variable: Variable) -> Value {
        self.variables.get(&mut self.body, self.current, variable)
    }

    /// Finishes the body. A reachable block that was left without a terminator traps.
    pub fn finish(self) -> Body {
        self.finish_within(usize::MAX).expect("there is no limit to pass")
    }

    /// Like [`finish`](Self::finish), unless the variables need more than `max_arguments` edge arguments. Their number
    /// can reach that of variables times edges, so a frontend for input of any shape sets a limit.
    pub fn finish_within(mut self, max_arguments: usize) -> Option<Body> {
        self.leave();
        self.place_late();
        for index in 0..self.body.blocks.len() {
            let block = Block::new(index);
            let data = &self.body.blocks[block];
            let ends = |&last: &Value| self.body.op(last).effects().is_terminator();
            if data.edges.is_empty() && !data.insts.last().is_some_and(ends) {
                let trap = self.body.add(Op::Unreachable, Imm::None, &[], Type::Void, Position::NONE);
                self.body.blocks[block].insts.push(trap);
            }
        }
        let cfg = Cfg::new(&self.body);
        cfg.clear_unreachable(&mut self.body);
        self.variables.resolve_within(&mut self.body, &cfg, max_arguments).then_some(self.body)
    }
}

impl Emit for Builder {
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

/// Variables for a body that already exists, such as the ones that a pass makes of stack slots.
pub use ssa::Variables;
