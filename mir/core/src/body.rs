//! A function's code: a control-flow graph in SSA form with block parameters.
//!
//! What an instruction is lives in flat columns indexed by [`Value`]; where it sits lives in the blocks. An
//! instruction that no block lists is garbage, and so is a block with no instructions. Constants sit in no block.
//! Nothing may depend on the order of ids, only on the graph, so that a body read back from text compiles alike.

use crate::*;
use cranelift_entity::packed_option::ReservedValue;
use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

/// A source position. Line and column count from 1, and line 0 means that there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    /// The source function, which gives the file and the chain of inlined calls.
    pub scope: Scope,
    /// The line.
    pub line: u32,
    /// The column, in characters.
    pub column: u32,
}

impl Position {
    /// No position.
    pub const NONE: Position = Position::new(0, 0);

    /// A position in the function itself.
    #[inline]
    pub const fn new(line: u32, column: u32) -> Position {
        Position { scope: Scope::ROOT, line, column }
    }

    /// Whether it points into a source file.
    #[inline]
    pub fn is_known(self) -> bool {
        self.line != 0
    }
}

/// A source function whose code is in a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScopeData {
    /// The name in traces.
    pub name: TextId,
    /// The file that it was written in.
    pub source: SourceId,
    /// The inlined call, in an earlier scope; `None` for [`Scope::ROOT`].
    pub caller: Option<Position>,
}

/// A piece of the shadow-stack frame. Its contents start undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SlotData {
    /// The size in bytes.
    pub size: u32,
    /// The alignment in bytes: a power of two, at most 16.
    pub align: u32,
    /// The variable's name.
    pub name: Option<TextId>,
}

/// Which exceptions an edge catches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Catch {
    /// The tag, whose payload the target receives; `None` catches all.
    pub tag: Option<TagId>,
    /// Whether the target also receives the exception, as a last `(ref exn)` parameter.
    pub with_ref: bool,
}

/// A way out of a block.
///
/// A call with handlers ends its block. Its first edge is the normal return, and the others are the handlers, tried
/// in order; a throw has only handlers. Such edges have no arguments: each leads to a *landing block*, which has no
/// other predecessor, and whose parameters are the call's results or what was caught.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edge {
    /// Where it leads.
    pub target: Block,
    /// The values of the target's parameters.
    pub args: Values,
    /// What it catches, if it is a handler.
    pub catch: Option<Catch>,
}

impl Edge {
    /// An ordinary edge.
    #[inline]
    pub fn new(target: Block, args: &[Value]) -> Edge {
        Edge { target, args: Values::from_slice(args), catch: None }
    }
}

impl From<Block> for Edge {
    #[inline]
    fn from(target: Block) -> Edge {
        Edge { target, args: Values::new(), catch: None }
    }
}

/// A basic block.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BlockData {
    /// Its [`Op::Param`] values.
    pub params: Values,
    /// Its instructions; the last is the terminator.
    pub insts: Vec<Value>,
    /// The terminator's edges.
    pub edges: SmallVec<[Edge; 2]>,
    /// Whether it rarely runs. A branch between a cold block and another gets a hint.
    pub cold: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Inst {
    op: Op,
    /// How many of `args` are operands; [`POOLED`] makes them a start and a length in the operand pool.
    arity: u8,
    /// An index into [`COMMON_IMMS`] followed by the body's own, or [`INLINE_I32`].
    imm: u32,
    args: [Value; 2],
}

const _: () = assert!(size_of::<Inst>() == Body::INSTRUCTION_BYTES);

const POOLED: u8 = 3;
/// An `i32` constant, the commonest immediate by far, whose bits are in the first of the unused `args`.
const INLINE_I32: u32 = u32::MAX;

const COMMON_IMMS: [Imm; 9] = {
    let mut imms = [Imm::None; 9];
    let mut index = 0;
    while index < IntType::ALL.len() {
        imms[index + 1] = Imm::Int(IntType::ALL[index]);
        index += 1;
    }
    imms
};

/// The code of a function. Build one with a [`Builder`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Body {
    /// The blocks; [`Block::ENTRY`] is the first.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The shadow-stack slots.
    pub slots: PrimaryMap<Slot, SlotData>,
    /// The source functions that positions refer to; empty if there is no source.
    pub scopes: PrimaryMap<Scope, ScopeData>,
    /// Where the function is declared.
    pub declared_at: Option<Position>,
    /// Source variables' names. The first entry for a value counts.
    pub names: Vec<(Value, TextId)>,
    insts: Vec<Inst>,
    types: Vec<Type>,
    positions: Vec<Position>,
    operands: Vec<Value>,
    imms: Vec<Imm>,
    text: String,
    text_ends: Vec<u32>,
    #[serde(skip)]
    constants: FxHashMap<(Op, Imm), Value>,
    /// The `i32` constants, which are not among the others.
    #[serde(skip)]
    words: FxHashMap<i32, Value>,
}

impl Body {
    /// The size of one instruction, without its type and position.
    pub const INSTRUCTION_BYTES: usize = 16;

    /// One more than the highest value id, for sizing side tables.
    #[inline]
    pub fn value_count(&self) -> usize {
        self.insts.len()
    }

    /// Makes room for `count` more values.
    pub fn reserve(&mut self, count: usize) {
        self.insts.reserve_exact(count);
        self.types.reserve_exact(count);
        self.positions.reserve_exact(count);
    }

    /// Makes room for what a new body of about `count` instructions has besides them.
    pub(crate) fn reserve_tables(&mut self, count: usize) {
        self.blocks.reserve(count / 12);
        self.operands.reserve(count / 4);
        self.imms.reserve(count / 5);
        self.names.reserve(count / 6);
        self.words.reserve((count / 6).min(56));
        self.text.reserve(count / 2);
        self.text_ends.reserve(count / 12);
    }

    /// The op of a value.
    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self.insts[value.index()].op
    }

    /// The immediate of a value.
    #[inline]
    pub fn imm(&self, value: Value) -> Imm {
        let Inst { imm, args, .. } = self.insts[value.index()];
        match (imm as usize).checked_sub(COMMON_IMMS.len()) {
            _ if imm == INLINE_I32 => Imm::Const(Const::I32(args[0].as_bits() as i32)),
            Some(own) => self.imms[own],
            None => COMMON_IMMS[imm as usize],
        }
    }

    /// The operands of a value, in WebAssembly's stack order. A terminator's edges have their own.
    #[inline]
    pub fn args(&self, value: Value) -> &[Value] {
        let inst = &self.insts[value.index()];
        match inst.arity {
            POOLED => &self.operands[inst.args[0].index()..][..inst.args[1].index()],
            arity => &inst.args[..arity.into()],
        }
    }

    /// The operands of a value, to replace some.
    #[inline]
    pub fn args_mut(&mut self, value: Value) -> &mut [Value] {
        let inst = &mut self.insts[value.index()];
        match inst.arity {
            POOLED => &mut self.operands[inst.args[0].index()..][..inst.args[1].index()],
            arity => &mut inst.args[..arity.into()],
        }
    }

    /// The type of a value.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.types[value.index()]
    }

    /// Changes the type of a value.
    #[inline]
    pub fn set_ty(&mut self, value: Value, ty: Type) {
        self.types[value.index()] = ty;
    }

    /// The source position of a value.
    #[inline]
    pub fn position(&self, value: Value) -> Position {
        self.positions[value.index()]
    }

    /// The constant that a value is, if any.
    #[inline]
    pub fn as_const(&self, value: Value) -> Option<Const> {
        match self.op(value) {
            Op::Const => match self.imm(value) {
                Imm::Const(constant) => Some(constant),
                _ => None,
            },
            _ => None,
        }
    }

    /// The integer constant that a value is, read as signed.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<i64> {
        self.as_const(value)?.as_int()
    }

    /// The function's parameters.
    #[inline]
    pub fn params(&self) -> &[Value] {
        &self.blocks[Block::ENTRY].params
    }

    /// The last instruction of a finished block.
    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        *self.blocks[block].insts.last().expect("a live block ends in a terminator")
    }

    /// The edge by which a predecessor is one.
    #[inline]
    pub fn edge(&self, from: Predecessor) -> &Edge {
        &self.blocks[from.block].edges[from.edge as usize]
    }

    /// That edge, to change it.
    #[inline]
    pub fn edge_mut(&mut self, from: Predecessor) -> &mut Edge {
        &mut self.blocks[from.block].edges[from.edge as usize]
    }

    /// Whether the block's edges lead to landing blocks, as [`Edge`] describes.
    #[inline]
    pub fn has_handlers(&self, block: Block) -> bool {
        self.blocks[block].edges.last().is_some_and(|edge| edge.catch.is_some())
    }

    /// Every instruction that is in a block.
    pub fn placed(&self) -> impl Iterator<Item = Value> {
        self.blocks.values().flat_map(|block| block.insts.iter().copied())
    }

    /// Makes an instruction that is not yet in any block.
    #[inline]
    pub fn add(&mut self, op: Op, imm: Imm, args: &[Value], ty: Type, position: Position) -> Value {
        let inst = self.pack(op, imm, args);
        self.insts.push(inst);
        self.types.push(ty);
        self.positions.push(position);
        Value::new(self.insts.len() - 1)
    }

    /// Changes what an instruction is, keeping its place, type, position and uses.
    #[inline]
    pub fn replace(&mut self, value: Value, op: Op, imm: Imm, args: &[Value]) {
        self.insts[value.index()] = self.pack(op, imm, args);
    }

    /// Makes `value` the instruction that `unplaced` is, of that type. `unplaced` must not be used again.
    #[inline]
    pub fn copy_over(&mut self, value: Value, unplaced: Value) {
        self.insts[value.index()] = self.insts[unplaced.index()];
        self.types[value.index()] = self.types[unplaced.index()];
    }

    /// Changes the immediate of an instruction that has operands.
    #[inline]
    pub fn set_imm(&mut self, value: Value, imm: Imm) {
        debug_assert!(!self.args(value).is_empty());
        let recent = self.imms.len().saturating_sub(8);
        self.insts[value.index()].imm = match self.imms[recent..].iter().position(|&other| other == imm) {
            Some(found) => (COMMON_IMMS.len() + recent + found) as u32,
            None => self.store_imm(imm),
        };
    }

    #[inline]
    fn store_imm(&mut self, imm: Imm) -> u32 {
        let index = match imm {
            Imm::None => 0,
            Imm::Int(ty) => ty as usize + 1,
            _ => {
                self.imms.push(imm);
                COMMON_IMMS.len() + self.imms.len() - 1
            }
        };
        index as u32
    }

    #[inline]
    fn pack(&mut self, op: Op, imm: Imm, args: &[Value]) -> Inst {
        let unused = Value::reserved_value();
        let (arity, args) = match *args {
            [] if let Imm::Const(Const::I32(bits)) = imm => {
                return Inst { op, arity: 0, imm: INLINE_I32, args: [Value::from_bits(bits as u32), unused] };
            }
            [] => (0, [unused; 2]),
            [a] => (1, [a, unused]),
            [a, b] => (2, [a, b]),
            _ => {
                let start = self.operands.len();
                self.operands.extend_from_slice(args);
                (POOLED, [Value::new(start), Value::new(args.len())])
            }
        };
        Inst { op, arity, imm: self.store_imm(imm), args }
    }

    /// The one value for a [floating](Effects::floats) op with this immediate.
    #[inline]
    pub fn floating(&mut self, op: Op, imm: Imm) -> Value {
        let next = Value::new(self.insts.len());
        let value = self.index_constant(op, imm, next);
        if value == next {
            self.add(op, imm, &[], typing::result(op, imm), Position::NONE);
        }
        value
    }

    /// The value that stands for a floating op, which is `value` if there was none.
    #[inline]
    fn index_constant(&mut self, op: Op, imm: Imm, value: Value) -> Value {
        match imm {
            Imm::Const(Const::I32(word)) => *self.words.entry(word).or_insert(value),
            _ => *self.constants.entry((op, imm)).or_insert(value),
        }
    }

    /// The one value for a constant.
    #[inline]
    pub fn constant(&mut self, constant: Const) -> Value {
        self.floating(Op::Const, Imm::Const(constant))
    }

    /// Zero or null of this type.
    pub fn zero(&mut self, ty: Type) -> Value {
        match Const::zero(ty) {
            Some(zero) => self.constant(zero),
            None => self.floating(Op::RefNull, Imm::Type(ty.nullable())),
        }
    }

    /// Adds an empty block.
    #[inline]
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// Appends a parameter to a block.
    #[inline]
    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.add(Op::Param, Imm::None, &[], ty, Position::NONE);
        self.blocks[block].params.push(param);
        param
    }

    /// Makes every use of `value` mean `target`. The caller takes `value` out of its block, and calls
    /// [`resolve_aliases`](Self::resolve_aliases) when it is done.
    #[inline]
    pub fn alias(&mut self, value: Value, target: Value) {
        debug_assert_ne!(self.resolve(target), value, "an alias cycle");
        self.replace(value, Op::Alias, Imm::None, &[target]);
    }

    /// What `value` stands for. Shortens the chain of aliases that it follows.
    #[inline]
    pub fn resolve(&mut self, value: Value) -> Value {
        let mut target = value;
        while self.op(target) == Op::Alias {
            target = self.insts[target.index()].args[0];
        }
        let mut link = value;
        while link != target {
            link = std::mem::replace(&mut self.insts[link.index()].args[0], target);
        }
        target
    }

    /// Replaces the aliases among one instruction's operands.
    #[inline]
    pub fn resolve_args(&mut self, value: Value) {
        for index in 0..self.args(value).len() {
            let arg = self.args(value)[index];
            if self.op(arg) == Op::Alias {
                self.args_mut(value)[index] = self.resolve(arg);
            }
        }
    }

    /// Replaces every use of an alias with what it stands for.
    pub fn resolve_aliases(&mut self) {
        let mut blocks = std::mem::take(&mut self.blocks);
        for block in blocks.values_mut() {
            for &inst in &block.insts {
                self.resolve_args(inst);
            }
            for arg in block.edges.iter_mut().flat_map(|edge| &mut edge.args) {
                *arg = self.resolve(*arg);
            }
        }
        self.blocks = blocks;
        for index in 0..self.names.len() {
            self.names[index].0 = self.resolve(self.names[index].0);
        }
    }

    /// Stores a name or a panic message.
    pub fn add_text(&mut self, text: &str) -> TextId {
        self.text.push_str(text);
        self.text_ends.push(self.text.len() as u32);
        TextId::new(self.text_ends.len() - 1)
    }

    /// A stored name or panic message.
    pub fn text(&self, id: TextId) -> &str {
        let start = id.index().checked_sub(1).map_or(0, |previous| self.text_ends[previous]);
        &self.text[start as usize..self.text_ends[id.index()] as usize]
    }

    /// One more than the highest text id.
    pub fn text_count(&self) -> usize {
        self.text_ends.len()
    }

    /// Whether the accessors work on every value and text, garbage included. Only deserialising can break that.
    pub(crate) fn is_well_stored(&self) -> bool {
        let count = self.insts.len();
        let readable = |inst: &Inst| {
            let pooled = inst.args[0].index().checked_add(inst.args[1].index());
            let alias = inst.op != Op::Alias || (inst.arity == 1 && inst.args[0].index() < count);
            let operands =
                inst.arity < POOLED || (inst.arity == POOLED && pooled.is_some_and(|end| end <= self.operands.len()));
            alias && operands && (inst.imm == INLINE_I32 || (inst.imm as usize) < COMMON_IMMS.len() + self.imms.len())
        };
        let texts =
            self.text_ends.is_sorted() && self.text_ends.iter().all(|&end| self.text.is_char_boundary(end as usize));
        texts && self.types.len() == count && self.positions.len() == count && self.insts.iter().all(readable)
    }

    /// The op of every value, garbage included. Scanning this is much quicker than walking the blocks.
    #[inline]
    pub fn ops(&self) -> impl Iterator<Item = Op> {
        self.insts.iter().map(|inst| inst.op)
    }

    /// Reads the body once in sequence. One that has left the processor's cache comes back several times as fast that
    /// way as through a walk that waits for each part in turn.
    pub fn warm_up(&self) {
        fn touch<T: Copy>(column: &[T]) {
            column.iter().step_by(64 / size_of::<T>()).for_each(|item| _ = std::hint::black_box(*item));
        }
        self.blocks.values().for_each(|block| touch(&block.insts));
        touch(&self.insts);
        touch(&self.types);
        touch(&self.imms);
        touch(&self.operands);
    }

    /// Restores what a valid body loses when it is serialised, and forgets the names of its garbage.
    pub(crate) fn index_constants(&mut self) {
        let mut live = vec![false; self.insts.len()];
        self.for_each_live(|value| live[value.index()] = true);
        self.names.retain(|(value, _)| live[value.index()]);
        for value in (0..live.len()).filter(|&index| live[index]).map(Value::new) {
            if self.op(value).effects().floats() {
                self.index_constant(self.op(value), self.imm(value), value);
            }
        }
    }

    /// Lets `change` rewrite every stored immediate and type, garbage included.
    pub(crate) fn rewrite_columns(&mut self, change: impl FnOnce(&mut [Imm], &mut [Type])) {
        change(&mut self.imms, &mut self.types);
        let renumbered = self.constants.extract_if(|&(op, _), _| matches!(op, Op::RefNull | Op::StaticAddr));
        for (_, value) in renumbered.collect::<Vec<_>>() {
            if matches!(self.op(value), Op::RefNull | Op::StaticAddr) {
                self.index_constant(self.op(value), self.imm(value), value);
            }
        }
    }
}
