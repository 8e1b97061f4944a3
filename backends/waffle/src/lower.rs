//! Builds waffle's IR from a MIR body.

use crate::funnel::funnel;
use crate::operator::native;
use crate::placeholder::{Advice, Placeholder, Placeholders};
use reed_encoder::{Unit, Usage, branch_hint, exit_to_take};
use reed_mir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use waffle::entity::EntityRef as _;
use waffle::pool::ListRef;
use waffle::{BlockTarget, FunctionBody, Operator, Terminator, ValueDef};

/// Waffle recurses on trees of pure operators, so they are cut at this height.
const MAX_TREE_HEIGHT: u8 = 100;

/// A merge whose predecessors are on average deeper than this below it in the dominator tree gets a funnel.
const MAX_MERGE_DISTANCE: usize = 64;

/// Waffle shifts the rest of a block for each operator that it merges, so blocks are cut at this length.
const MAX_BLOCK_LENGTH: usize = 2_000;

type Operands = SmallVec<[waffle::Value; 4]>;

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    /// Invalid until the value is lowered.
    value: waffle::Value,
    height: u8,
    /// Whether a loop that it is not in uses it. Waffle would move it there.
    feeds_loop: bool,
}

/// The tables that are reused from one function to the next.
#[derive(Debug, Default)]
pub(crate) struct Buffers {
    usage: Usage,
    entries: Vec<Entry>,
    /// Waffle only merges operators that share their list of operands.
    lists: FxHashMap<Operands, ListRef<waffle::Value>>,
}

/// A body in waffle's IR.
pub(crate) struct Lowered {
    pub(crate) body: FunctionBody,
    /// The dominator tree is no higher than this.
    pub(crate) depth: usize,
    pub(crate) has_floats: bool,
}

struct Lowering<'a> {
    unit: &'a Unit<'a>,
    body: &'a Body,
    cfg: &'a Cfg,
    loops: &'a Loops,
    buffers: &'a mut Buffers,
    placeholders: &'a mut Placeholders,
    out: FunctionBody,
    /// For each of waffle's blocks, the block that it is a part of.
    origins: Vec<Block>,
    current: waffle::Block,
    has_floats: bool,
}

pub(crate) fn lower(
    unit: &Unit,
    func: &Function,
    body: &Body,
    placeholders: &mut Placeholders,
    buffers: &mut Buffers,
) -> Lowered {
    let cfg = &Cfg::new(body);
    let dominators = Dominators::new(cfg);
    placeholders.clear();
    buffers.usage.compute(body, cfg);
    buffers.lists = FxHashMap::with_capacity_and_hasher(body.value_count(), Default::default());
    buffers.entries.clear();
    buffers.entries.resize(body.value_count(), Entry::default());
    let loops = &Loops::new(cfg, &dominators);
    find_loop_inputs(body, cfg, loops, buffers);

    let (out, current) = (FunctionBody::default(), waffle::Block::new(0));
    let mut lowering = Lowering {
        unit,
        body,
        cfg,
        loops,
        buffers,
        placeholders,
        out,
        origins: Vec::new(),
        current,
        has_floats: false,
    };
    lowering.out.entry = current;
    lowering.out.n_params = body.params().len();
    cfg.order().iter().for_each(|&block| lowering.declare(block));
    let mut depths = vec![0; body.blocks.len()];
    for &block in cfg.order() {
        depths[block.as_u32() as usize] =
            dominators.parent(block).map_or(1, |parent| depths[parent.as_u32() as usize] + 1);
        lowering.block(block, func.cold);
    }
    lowering.funnel_long_merges(&depths);
    let added = lowering.out.blocks.len() - cfg.order().len();
    Lowered {
        body: lowering.out,
        depth: depths.into_iter().max().unwrap_or(0) + added,
        has_floats: lowering.has_floats,
    }
}

fn find_loop_inputs(body: &Body, cfg: &Cfg, loops: &Loops, buffers: &mut Buffers) {
    for &block in cfg.order() {
        let Some(id) = loops.of(block) else { continue };
        for &arg in body.blocks[block].insts.iter().flat_map(|&inst| body.args(inst)) {
            if buffers.usage.home(arg).is_some_and(|home| !loops.contains(id, home)) {
                buffers.entries[arg.as_u32() as usize].feeds_loop = true;
            }
        }
    }
}

impl Lowering<'_> {
    fn entry(&mut self, value: Value) -> &mut Entry {
        &mut self.buffers.entries[value.as_u32() as usize]
    }

    fn target(&self, block: Block) -> waffle::Block {
        waffle::Block::new(self.cfg.rank(block) as usize)
    }

    fn is_landing(&self, block: Block) -> bool {
        matches!(self.cfg.predecessors(block), [only] if self.body.has_handlers(only.block))
    }

    fn add_block(&mut self, origin: Block) -> waffle::Block {
        self.origins.push(origin);
        self.out.add_block()
    }

    fn declare(&mut self, block: Block) {
        let target = self.add_block(block);
        for &param in &self.body.blocks[block].params {
            if block == Block::ENTRY || (self.buffers.usage.uses(param) > 0 && !self.is_landing(block)) {
                let ty = self.placeholders.waffle_type(self.body.ty(param));
                self.entry(param).value = self.out.add_blockparam(target, ty);
            }
        }
    }

    fn funnel_long_merges(&mut self, depths: &[usize]) {
        let declared = self.out.blocks.len();
        for &block in self.cfg.order() {
            let sources = self.cfg.predecessors(block);
            let total: usize = sources.iter().map(|from| depths[from.block.as_u32() as usize]).sum();
            if total > sources.len() * (depths[block.as_u32() as usize] + MAX_MERGE_DISTANCE) {
                let merge = self.target(block);
                let waffle::BlockDef { preds, pos_in_pred_succ, .. } = &self.out.blocks[merge];
                let edges = preds.iter().copied().zip(pos_in_pred_succ.iter().copied());
                let (forward, back) =
                    edges.partition(|&(from, _)| self.cfg.rank(self.origins[from.index()]) < self.cfg.rank(block));
                funnel(&mut self.out, merge, forward);
                funnel(&mut self.out, merge, back);
            }
        }
        if self.out.blocks.len() > declared {
            self.out.recompute_edges();
        }
    }

    fn block(&mut self, block: Block, is_cold: bool) {
        let body = self.body;
        let BlockData { params, insts, .. } = &body.blocks[block];
        self.current = self.target(block);
        if self.is_landing(block) {
            for (index, &param) in params.iter().enumerate() {
                self.entry(param).value = self.placeholder(Placeholder::Landed(block, index), &[], &[body.ty(param)]);
            }
        }
        for (place, &inst) in (1..).zip(&insts[..insts.len() - 1]) {
            if place % MAX_BLOCK_LENGTH == 0 {
                let rest = self.add_block(block);
                self.out.set_terminator(
                    self.current,
                    Terminator::Br { target: BlockTarget { block: rest, args: Vec::new() } },
                );
                self.current = rest;
            }
            if self.buffers.usage.is_needed(body, inst) {
                self.inst(inst);
            }
        }
        let terminator = self.terminator(block, is_cold);
        self.out.set_terminator(self.current, terminator);
    }

    fn inst(&mut self, inst: Value) {
        let body = self.body;
        let (op, ty) = (body.op(inst), body.ty(inst));
        let args = self.operands(body.args(inst));
        self.has_floats |= matches!(ty, Type::F32 | Type::F64);
        self.entry(inst).value = match (op, body.imm(inst), ty) {
            (Op::Pick, Imm::Index(index), _) => {
                let pick = self.out.add_value(ValueDef::PickOutput(args[0], index, self.placeholders.waffle_type(ty)));
                self.out.append_to_block(self.current, pick);
                pick
            }
            (Op::PanicIf, ..) => {
                self.placeholder(Placeholder::IfFailed, &args[..1], &[]);
                self.placeholder(Placeholder::Panic(inst), &args[1..], &[])
            }
            (_, imm, Type::Tuple) => {
                let signature = typing::signature(self.unit.module, op, imm, &[]).expect("a call has a signature");
                self.placeholder(Placeholder::Op(inst), &args, &signature.results)
            }
            _ => {
                let results = if ty == Type::Void { &[][..] } else { &[ty] };
                match native(self.unit, body, inst) {
                    Some(operator) if operator.is_pure() => self.pure(inst, operator, args),
                    Some(operator) => self.operator(operator, &args, results),
                    None => self.placeholder(Placeholder::Op(inst), &args, results),
                }
            }
        };
    }

    fn pure(&mut self, inst: Value, operator: Operator, args: Operands) -> waffle::Value {
        let ty = self.body.ty(inst);
        let results = self.out.single_type_list(self.placeholders.waffle_type(ty));
        let list = *self
            .buffers
            .lists
            .entry(args)
            .or_insert_with_key(|args| self.out.arg_pool.from_iter(args.iter().copied()));
        let value = self.out.add_value(ValueDef::Operator(operator, list, results));
        self.out.append_to_block(self.current, value);
        let height = 1 + self.body.args(inst).iter().map(|&arg| self.entry(arg).height).max().unwrap_or(0);
        if height >= MAX_TREE_HEIGHT || (self.entry(inst).feeds_loop && self.buffers.usage.uses(inst) == 1) {
            return self.placeholder(Placeholder::Identity, &[value], &[ty]);
        }
        self.entry(inst).height = height;
        value
    }

    fn operator(&mut self, operator: Operator, args: &[waffle::Value], results: &[Type]) -> waffle::Value {
        let results: SmallVec<[waffle::Type; 2]> =
            results.iter().map(|&ty| self.placeholders.waffle_type(ty)).collect();
        self.out.add_op(self.current, operator, args, &results)
    }

    fn placeholder(&mut self, placeholder: Placeholder, args: &[waffle::Value], results: &[Type]) -> waffle::Value {
        let call = self.placeholders.add(placeholder);
        self.operator(call, args, results)
    }

    fn operands(&mut self, args: &[Value]) -> Operands {
        args.iter().map(|&arg| self.operand(arg)).collect()
    }

    /// A constant is defined on its first use: in the entry if waffle knows it, and otherwise at each use.
    fn operand(&mut self, value: Value) -> waffle::Value {
        if self.entry(value).value.is_invalid() {
            let ty = self.body.ty(value);
            let Some(constant) = native(self.unit, self.body, value) else {
                return self.placeholder(Placeholder::Op(value), &[], &[ty]);
            };
            self.has_floats |= matches!(ty, Type::F32 | Type::F64);
            let ty = self.placeholders.waffle_type(ty);
            self.entry(value).value = self.out.add_op(self.out.entry, constant, &[], &[ty]);
        }
        self.entry(value).value
    }

    /// Waffle wants each argument to have exactly its parameter's type.
    fn edge(&mut self, edge: &Edge) -> BlockTarget {
        let body = self.body;
        let mut args = Vec::new();
        for (&arg, &param) in edge.args.iter().zip(&body.blocks[edge.target].params) {
            if self.buffers.usage.uses(param) == 0 {
                continue;
            }
            // If the parameter turns out to be redundant, the argument's tree grows on through it.
            self.entry(param).height = self.entry(param).height.max(self.entry(arg).height);
            let value = self.operand(arg);
            let is_exact = body.ty(arg) == body.ty(param);
            args.push(if is_exact {
                value
            } else {
                self.placeholder(Placeholder::Identity, &[value], &[body.ty(param)])
            });
        }
        BlockTarget { block: self.target(edge.target), args }
    }

    fn terminator(&mut self, block: Block, is_cold: bool) -> Terminator {
        let body = self.body;
        let (terminator, edges) = (body.terminator(block), &body.blocks[block].edges);
        let args = self.operands(body.args(terminator));
        match body.op(terminator) {
            _ if body.has_handlers(block) => {
                self.placeholder(Placeholder::Try(block), &[], &[]);
                let taken = self.placeholder(Placeholder::Guarded(block), &args, &[Type::I32]);
                self.choose(taken, edges)
            }
            Op::Jump => Terminator::Br { target: self.edge(&edges[0]) },
            Op::Branch => {
                let exit = exit_to_take(self.unit, body, self.loops, block);
                let first = exit.unwrap_or(0);
                let (if_true, if_false) = (self.edge(&edges[first]), self.edge(&edges[1 - first]));
                let cond = if first == 0 { args[0] } else { self.operator(Operator::I32Eqz, &args, &[Type::I32]) };
                let hint = branch_hint(body, block).filter(|_| !is_cold).map(|likely| likely == (first == 0));
                if hint.is_some() || exit.is_some() {
                    self.placeholder(Placeholder::Advice(Advice { hint, leaves_loop: exit.is_some() }), &[], &[]);
                }
                Terminator::CondBr { cond, if_true, if_false }
            }
            Op::Switch => self.choose(args[0], edges),
            Op::Return => Terminator::Return { values: args.into_vec() },
            Op::Unreachable => Terminator::Unreachable,
            _ => {
                self.placeholder(Placeholder::Op(terminator), &args, &[]);
                Terminator::Unreachable
            }
        }
    }

    /// Takes the edge that `number` gives, or else the last.
    fn choose(&mut self, number: waffle::Value, edges: &[Edge]) -> Terminator {
        let mut targets: Vec<BlockTarget> = edges.iter().map(|edge| self.edge(edge)).collect();
        let default = targets.pop().expect("a choice has an edge");
        match targets.len() {
            0 => Terminator::Br { target: default },
            1 => Terminator::CondBr { cond: number, if_true: default, if_false: targets.remove(0) },
            _ => Terminator::Select { value: number, targets, default },
        }
    }
}
