//! A function's WebAssembly instructions, with labels in place of depths and locals not yet in their final order.
//!
//! Instructions are simplified against the ones before them as they are added. A `block` is only written if something
//! branches to it, so a backend opens one for every label that it might need.

mod locals;
mod write;

pub(crate) use write::{Code, Writer};

use crate::{Hint, Unit};
use cranelift_entity::PrimaryMap;
use reed_mir::arith::Compare;
use reed_mir::*;
use wasm_encoder::BlockType;

/// A `block`, `loop`, `if` or `try_table`, or the function itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label(u32);
cranelift_entity::entity_impl!(Label, "label");

impl Label {
    /// A branch to this label returns.
    pub const FUNCTION: Label = Label(0);
}

/// A place in a listing where a `block` can begin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark(u32);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Inst {
    /// A MIR instruction or constant, perhaps with its op replaced by one that has no immediate.
    Op(Op, Value),
    /// An op without an immediate that stands for no MIR instruction.
    Plain(Op),
    /// A range of `Listing::encoded`.
    Encoded(u32, u32),
    /// The flag says whether the user of the value would also take a nullable one.
    Get(u32, bool),
    Tee(u32, bool),
    Set(u32),
    Drop,
    /// Opens the cold arm of a `panic_if`, in which nothing branches or sets a local.
    IfFailed,
    /// Calls the function of a `panic_if`, and closes the arm.
    Panic(Value),
    Loop(Label),
    If(Label, Hint),
    Else,
    /// The second field indexes `Listing::handlers`.
    Try(Label, u32),
    End(Label),
    Br(Label),
    BrIf(Label, Hint),
    /// A range of `Listing::targets`, whose last is the default.
    BrTable(u32, u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Block(Mark),
    Loop,
    /// An `if`, a `try_table` or the function.
    Other,
}

#[derive(Clone, Copy, Debug)]
struct Frame {
    kind: Kind,
    ty: BlockType,
    branches: u32,
    /// Whether control reaches its `end` without a branch.
    falls_through: bool,
    /// Where its branches go: itself, or the earlier label that took its place.
    stands_for: Label,
}

#[derive(Clone, Copy, Debug)]
struct Local {
    ty: Type,
    name: Option<TextId>,
    written: bool,
}

/// The code of one function.
#[derive(Debug, Default)]
pub struct Listing {
    insts: Vec<Inst>,
    frames: PrimaryMap<Label, Frame>,
    /// The blocks that are written, in the order of their ends.
    blocks: Vec<(Mark, Label)>,
    targets: Vec<Label>,
    handlers: Vec<Vec<(Catch, Label)>>,
    encoded: Vec<u8>,
    locals: Vec<Local>,
    params: usize,
    /// Whether a validator takes the next instruction to be reachable.
    reachable: bool,
    open_loops: u32,
    /// The last mark. Nothing is simplified across it.
    barrier: usize,
}

impl Listing {
    pub(crate) fn reset(&mut self, unit: &Unit, func: &Function) {
        self.insts.clear();
        self.frames.clear();
        self.blocks.clear();
        self.targets.clear();
        self.handlers.clear();
        self.encoded.clear();
        self.locals.clear();
        let params = &unit.module.signature(func.ty).params;
        self.locals.extend(params.iter().map(|&ty| Local { ty, name: None, written: true }));
        (self.params, self.reachable, self.open_loops, self.barrier) = (params.len(), true, 0, 0);
        self.frame(Kind::Other, BlockType::Empty);
    }

    /// The number of parameters.
    pub fn params(&self) -> u32 {
        self.params as u32
    }

    /// Adds a local after the parameters. It may be non-nullable wherever it is set.
    #[inline]
    pub fn add_local(&mut self, ty: Type) -> u32 {
        self.locals.push(Local { ty, name: None, written: false });
        self.locals.len() as u32 - 1
    }

    /// Names a local, unless it has a name.
    pub fn name_local(&mut self, local: u32, name: TextId) {
        self.locals[local as usize].name.get_or_insert(name);
    }

    /// Whether a local is sure to hold its first value, zero or null, at this point.
    #[inline]
    pub(crate) fn is_untouched(&self, local: u32) -> bool {
        self.open_loops == 0 && !self.locals[local as usize].written
    }

    /// Notes that a local is written.
    #[inline]
    pub(crate) fn touch(&mut self, local: u32) {
        self.locals[local as usize].written = true;
    }

    /// Whether control may run past the last instruction, as far as a validator can tell.
    #[inline]
    pub fn is_reachable(&self) -> bool {
        self.reachable
    }

    /// The last instruction, if it may be changed.
    #[inline]
    fn last(&self) -> Option<Inst> {
        self.insts.get(self.barrier..)?.last().copied()
    }

    #[inline]
    fn replace_last(&mut self, inst: Inst) {
        self.insts.pop();
        self.insts.push(inst);
    }

    /// Tests the condition of a `panic_if`. Only the code of its other operands may follow, and then [`panic`](Self::panic).
    #[inline]
    pub fn if_failed(&mut self) {
        self.insts.push(Inst::IfFailed);
    }

    /// Ends a `panic_if`.
    #[inline]
    pub fn panic(&mut self, value: Value) {
        self.insts.push(Inst::Panic(value));
    }

    /// Adds a MIR instruction or constant, whose operands are on the stack.
    #[inline]
    pub fn op(&mut self, body: &Body, value: Value) {
        match body.op(value) {
            Op::I32Eqz if self.negate_comparison() => {}
            Op::I32Eq if self.pop_zero(body) => self.insts.push(Inst::Op(Op::I32Eqz, value)),
            Op::I64Eq if self.pop_zero(body) => self.insts.push(Inst::Op(Op::I64Eqz, value)),
            op => {
                self.insts.push(Inst::Op(op, value));
                self.reachable &= !op.effects().is_terminator();
            }
        }
    }

    /// Adds an op that has no immediate and does not end a block.
    pub fn plain(&mut self, op: Op) {
        if op != Op::I32Eqz || !self.negate_comparison() {
            self.insts.push(Inst::Plain(op));
        }
    }

    /// Adds an instruction that is already encoded, and that mentions no label, local, function or data segment.
    pub fn encoded(&mut self, bytes: &[u8]) {
        let mut start = self.encoded.len() as u32;
        self.encoded.extend_from_slice(bytes);
        if let Some(Inst::Encoded(first, end)) = self.last()
            && end == start
        {
            self.insts.pop();
            start = first;
        }
        self.insts.push(Inst::Encoded(start, self.encoded.len() as u32));
    }

    fn pop_zero(&mut self, body: &Body) -> bool {
        let is_zero = matches!(self.last(), Some(Inst::Op(Op::Const, value)) if body.as_int(value) == Some(0));
        is_zero && self.insts.pop().is_some()
    }

    fn negate_comparison(&mut self) -> bool {
        let negation = match self.last() {
            Some(Inst::Op(op, value)) => negated(op).map(|op| Inst::Op(op, value)),
            Some(Inst::Plain(op)) => negated(op).map(Inst::Plain),
            _ => None,
        };
        negation.map(|inst| self.replace_last(inst)).is_some()
    }

    /// Simplifies the value on top of the stack, of which it only matters whether it is zero.
    pub(crate) fn as_condition(&mut self, body: &Body) {
        loop {
            match self.insts.get(self.barrier..).unwrap_or_default() {
                [.., Inst::Op(Op::I32Eqz, _), Inst::Op(Op::I32Eqz, _)] => {}
                [.., Inst::Op(Op::Const, zero), Inst::Op(Op::I32Ne, _)] if body.as_int(*zero) == Some(0) => {}
                _ => return,
            }
            self.insts.truncate(self.insts.len() - 2);
        }
    }

    /// The bytes that [`invert`](Self::invert) would add.
    pub(crate) fn inversion_cost(&self) -> i32 {
        match self.last() {
            Some(Inst::Op(Op::I32Eqz, _)) => -1,
            Some(Inst::Op(op, _)) if negated(op).is_some() => 0,
            _ => 1,
        }
    }

    /// Inverts the condition on top of the stack.
    pub fn invert(&mut self) {
        if matches!(self.last(), Some(Inst::Op(Op::I32Eqz, _) | Inst::Plain(Op::I32Eqz))) {
            self.insts.pop();
        } else if !self.negate_comparison() {
            self.insts.push(Inst::Plain(Op::I32Eqz));
        }
    }

    /// Reads a local. If `null_is_fine`, the instruction that takes the value accepts a nullable reference.
    #[inline]
    pub fn get(&mut self, local: u32, null_is_fine: bool) {
        if self.last() == Some(Inst::Set(local)) {
            self.replace_last(Inst::Tee(local, null_is_fine));
        } else {
            self.insts.push(Inst::Get(local, null_is_fine));
        }
    }

    /// Sets a local.
    #[inline]
    pub fn set(&mut self, local: u32) {
        self.touch(local);
        match self.last() {
            Some(Inst::Get(source, _)) if source == local => drop(self.insts.pop()),
            Some(Inst::Tee(source, _)) if source == local => self.replace_last(Inst::Set(local)),
            _ => self.insts.push(Inst::Set(local)),
        }
    }

    /// Sets a local and keeps the value, as with [`get`](Self::get).
    #[inline]
    pub(crate) fn tee(&mut self, local: u32, null_is_fine: bool) {
        self.touch(local);
        self.insts.push(Inst::Tee(local, null_is_fine));
    }

    /// Drops a value.
    pub fn discard(&mut self) {
        self.insts.push(Inst::Drop);
    }

    /// Traps.
    pub fn unreachable(&mut self) {
        if std::mem::take(&mut self.reachable) {
            self.insts.push(Inst::Plain(Op::Unreachable));
        }
    }

    fn frame(&mut self, kind: Kind, ty: BlockType) -> Label {
        let stands_for = self.frames.next_key();
        self.frames.push(Frame { kind, ty, branches: 0, falls_through: false, stands_for })
    }

    /// The present place. The code that follows must not take values that are on the stack there.
    #[inline]
    pub fn mark(&mut self) -> Mark {
        self.barrier = self.insts.len();
        Mark(self.barrier as u32)
    }

    /// Opens a `block` at `start`, around every construct that has begun and ended since.
    pub fn open_block(&mut self, start: Mark, ty: BlockType) -> Label {
        self.frame(Kind::Block(start), ty)
    }

    /// Opens a `loop`.
    pub fn open_loop(&mut self, ty: BlockType) -> Label {
        let label = self.frame(Kind::Loop, ty);
        self.insts.push(Inst::Loop(label));
        self.open_loops += 1;
        label
    }

    /// Opens an `if` without a result.
    pub fn open_if(&mut self, hint: Hint) -> Label {
        let label = self.frame(Kind::Other, BlockType::Empty);
        self.insts.push(Inst::If(label, hint));
        label
    }

    /// Begins the second arm of an `if`, and gives that its type.
    pub fn open_else(&mut self, label: Label, ty: BlockType) {
        self.frames[label].ty = ty;
        self.insts.push(Inst::Else);
        self.reachable = true;
    }

    /// Opens a `try_table`.
    pub fn open_try(&mut self, ty: BlockType, handlers: Vec<(Catch, Label)>) -> Label {
        handlers.iter().for_each(|&(_, target)| self.frames[target].branches += 1);
        let label = self.frame(Kind::Other, ty);
        self.insts.push(Inst::Try(label, self.handlers.len() as u32));
        self.handlers.push(handlers);
        label
    }

    /// Closes the innermost construct.
    pub fn close(&mut self, label: Label) {
        let kind = self.frames[label].kind;
        if kind != Kind::Loop && self.last() == Some(Inst::Br(label)) {
            self.insts.pop();
            self.frames[label].branches -= 1;
            self.reachable = true;
        }
        if self.last() == Some(Inst::Else) && kind == Kind::Other {
            self.insts.pop();
        }
        self.frames[label].falls_through = self.reachable;
        match (kind, self.insts.get(self.barrier..).unwrap_or_default()) {
            (Kind::Block(_), _) if self.frames[label].branches == 0 => return,
            (Kind::Block(start), _) => self.blocks.push((start, label)),
            (Kind::Loop, _) => self.open_loops -= 1,
            (Kind::Other, &[.., Inst::If(opened, hint), Inst::Br(target)]) if opened == label => {
                self.insts.pop();
                self.replace_last(Inst::BrIf(target, hint));
                self.reachable = true;
                return;
            }
            (Kind::Other, _) => {}
        }
        self.insts.push(Inst::End(label));
        self.reachable = true;
    }

    /// Whether anything branches to the label so far.
    pub(crate) fn is_targeted(&self, label: Label) -> bool {
        self.frames[label].branches > 0
    }

    /// Whether the label's construct is written even if nothing more branches to it.
    pub(crate) fn is_certain(&self, label: Label) -> bool {
        self.is_targeted(label) || !matches!(self.frames[label].kind, Kind::Block(_))
    }

    /// Branches. The blocks that would end right before the branch give way to its label.
    pub fn br(&mut self, label: Label) {
        while let Some(Inst::End(ended)) = self.last()
            && let Frame { kind: Kind::Block(_), ty: BlockType::Empty, branches, falls_through, .. } =
                self.frames[ended]
            && matches!(self.frames[label].ty, BlockType::Empty)
            && label != Label::FUNCTION
            && label < ended
        {
            self.insts.pop();
            self.blocks.pop();
            self.frames[ended].stands_for = label;
            self.frames[label].branches += branches;
            self.reachable = falls_through;
        }
        if std::mem::take(&mut self.reachable) {
            self.frames[label].branches += 1;
            self.insts.push(Inst::Br(label));
        }
    }

    /// Branches if the value on top of the stack is not zero.
    pub fn br_if(&mut self, label: Label, hint: Hint) {
        self.frames[label].branches += 1;
        self.insts.push(Inst::BrIf(label, hint));
    }

    /// Branches to the label that the value on top of the stack numbers, or else to the last.
    pub fn br_table(&mut self, labels: impl IntoIterator<Item = Label>) {
        let start = self.targets.len();
        self.targets.extend(labels);
        while let [.., before, default] = self.targets[start..]
            && before == default
        {
            self.targets.pop();
        }
        self.targets[start..].iter().for_each(|&label| self.frames[label].branches += 1);
        self.insts.push(Inst::BrTable(start as u32, self.targets.len() as u32));
        self.reachable = false;
    }
}

/// The comparison that holds exactly when `op` does not. NaN leaves the ordered float comparisons without one.
fn negated(op: Op) -> Option<Op> {
    match op {
        Op::F32Eq => Some(Op::F32Ne),
        Op::F32Ne => Some(Op::F32Eq),
        Op::F64Eq => Some(Op::F64Ne),
        Op::F64Ne => Some(Op::F64Eq),
        _ => Compare::of(op).map(|(compare, ty)| compare.negated().op(ty)),
    }
}
