//! Structured control flow becomes blocks and edges. A label gets a block only once something branches to it.

use super::Lifter;
use crate::Parsed;
use reed_mir::typing::Types;
use reed_mir::*;
use rustc_hash::FxHashSet;
use wasmparser::{BlockType, BrTable, RefType, TryTable};

/// An open `block`, `loop`, `if` or `try_table`, or the function itself.
pub struct Frame {
    kind: Kind,
    /// The height of the stack below the frame's own values.
    height: usize,
    /// What a branch to it passes.
    passes: Types,
    label: Option<Block>,
}

enum Kind {
    Block,
    Loop,
    Try,
    /// An `if` before its `else`. The second edge of `fork` is still to be aimed.
    Then {
        fork: Block,
        params: Values,
        hint: Option<bool>,
    },
}

impl Frame {
    pub fn function(results: &[Type]) -> Frame {
        Frame { kind: Kind::Block, height: 0, passes: results.into(), label: None }
    }
}

impl Lifter<'_> {
    /// Opens a frame, whose label is at the start for a loop and else at the end.
    fn open(&mut self, kind: Kind, ty: BlockType) {
        let single;
        let (params, results): (&[Type], &[Type]) = match ty {
            BlockType::Empty => (&[], &[]),
            BlockType::Type(ty) => {
                single = [self.types.value(ty)];
                (&[], &single)
            }
            BlockType::FuncType(index) => {
                let signature = self.module.signature(self.types.id(index));
                (&signature.params, &signature.results)
            }
        };
        let passes = Types::from_slice(if matches!(kind, Kind::Loop) { params } else { results });
        self.frames.push(Frame { kind, height: self.stack.len() - params.len(), passes, label: None });
    }

    fn label(&mut self, depth: u32) -> Block {
        let index = self.frames.len() - 1 - depth as usize;
        let (Frame { label, passes, .. }, body) = (&mut self.frames[index], &mut self.b.body);
        *label.get_or_insert_with(|| {
            let block = body.add_block();
            passes.iter().for_each(|&ty| _ = body.add_param(block, ty));
            block
        })
    }

    /// An edge to a label, which passes the top of the stack.
    fn edge(&mut self, depth: u32) -> Edge {
        let target = self.label(depth);
        Edge::new(target, &self.stack[self.stack.len() - self.b.body.blocks[target].params.len()..])
    }

    /// Falls into the label of the innermost frame, if the code here is live.
    fn fall_through(&mut self) {
        if self.b.current().is_some() {
            let edge = self.edge(0);
            self.b.terminate(Op::Jump, Imm::None, &[], [edge]);
        }
    }

    /// Goes on at a label, with its parameters as the only values above `height`.
    fn enter(&mut self, label: Block, height: usize) {
        self.b.switch_to(label);
        self.stack.truncate(height);
        self.stack.extend_from_slice(&self.b.body.blocks[label].params);
    }

    fn innermost(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("validation has matched the frames")
    }

    pub(super) fn begin_block(&mut self, ty: BlockType) {
        self.open(Kind::Block, ty);
    }

    pub(super) fn begin_loop(&mut self, ty: BlockType) {
        self.open(Kind::Loop, ty);
        self.fall_through();
        let (header, height) = (self.label(0), self.innermost().height);
        self.enter(header, height);
    }

    pub(super) fn begin_if(&mut self, ty: BlockType) {
        let (condition, hint) = (self.pop(), self.hint);
        let fork = self.b.current().expect("dead code is skipped");
        let then = self.arm(hint == Some(false));
        self.b.branch(condition, then, then);
        self.b.switch_to(then);
        self.open(Kind::Block, ty);
        let height = self.innermost().height;
        self.innermost().kind = Kind::Then { fork, params: Values::from_slice(&self.stack[height..]), hint };
    }

    fn arm(&mut self, cold: bool) -> Block {
        let block = self.b.block();
        self.b.body.blocks[block].cold = cold;
        block
    }

    pub(super) fn begin_else(&mut self) {
        self.fall_through();
        let frame = self.innermost();
        let height = frame.height;
        if let Kind::Then { fork, params, hint } = std::mem::replace(&mut frame.kind, Kind::Block) {
            let otherwise = self.arm(hint == Some(true));
            self.b.body.blocks[fork].edges[1] = otherwise.into();
            self.enter(otherwise, height);
            self.stack.extend(params);
        }
    }

    pub(super) fn begin_try(&mut self, table: &TryTable) {
        let own: Vec<_> = table.catches.iter().map(|&catch| self.handler(catch)).collect();
        let around = self.handlers.last().into_iter().flatten().copied();
        let mut caught = FxHashSet::default();
        let can_catch = |(catch, _): &(Catch, Block)| !caught.contains(&None) && caught.insert(catch.tag);
        self.handlers.push(own.into_iter().chain(around).filter(can_catch).collect());
        self.open(Kind::Try, table.ty);
    }

    fn handler(&mut self, catch: wasmparser::Catch) -> (Catch, Block) {
        let (tag, with_ref, depth) = match catch {
            wasmparser::Catch::One { tag, label } => (Some(tag), false, label),
            wasmparser::Catch::OneRef { tag, label } => (Some(tag), true, label),
            wasmparser::Catch::All { label } => (None, false, label),
            wasmparser::Catch::AllRef { label } => (None, true, label),
        };
        (Catch { tag: tag.map(TagId::from_u32), with_ref }, self.label(depth))
    }

    pub(super) fn end(&mut self) {
        match &self.innermost().kind {
            Kind::Then { hint: Some(true), .. } => self.begin_else(),
            Kind::Then { fork, params, .. } => {
                let (fork, args) = (*fork, params.clone());
                self.b.body.blocks[fork].edges[1] = Edge { args, ..self.label(0).into() };
            }
            Kind::Try => _ = self.handlers.pop(),
            Kind::Block | Kind::Loop => {}
        }
        let frame = self.innermost();
        if let (Some(label), height, false) = (frame.label, frame.height, matches!(frame.kind, Kind::Loop)) {
            self.fall_through();
            self.enter(label, height);
        }
        self.frames.pop();
    }

    pub(super) fn br(&mut self, depth: u32) {
        if depth as usize + 1 == self.frames.len() {
            return self.b.ret(&self.stack[self.stack.len() - self.frames[0].passes.len()..]);
        }
        let edge = self.edge(depth);
        self.b.terminate(Op::Jump, Imm::None, &[], [edge]);
    }

    pub(super) fn br_if(&mut self, depth: u32) {
        let condition = self.pop();
        if self.hint == Some(false) {
            return self.fork(condition, true, |lifter| lifter.br(depth));
        }
        let (taken, next) = (self.edge(depth), self.arm(self.hint == Some(true)));
        self.b.branch(condition, taken, next);
        self.b.switch_to(next);
    }

    /// Lets `leave` fill a block of its own that is entered if `condition` is `wanted`, and goes on in another.
    fn fork(&mut self, condition: Value, wanted: bool, leave: impl FnOnce(&mut Self)) {
        let (taken, next) = (self.arm(self.hint == Some(false)), self.arm(self.hint == Some(true)));
        let (then, otherwise) = if wanted { (taken, next) } else { (next, taken) };
        self.b.branch(condition, then, otherwise);
        self.b.switch_to(taken);
        leave(self);
        self.b.switch_to(next);
    }

    pub(super) fn br_table(&mut self, table: &BrTable) -> Parsed<()> {
        let index = self.pop();
        let depths = table.targets().chain([Ok(table.default())]);
        let edges: Vec<Edge> = depths.map(|depth| Ok(self.edge(depth?))).collect::<Parsed<_>>()?;
        self.b.terminate(Op::Switch, Imm::None, &[index], edges);
        Ok(())
    }

    pub(super) fn br_on_null(&mut self, depth: u32) {
        let reference = self.pop();
        let is_null = self.b.op(Op::RefIsNull, &[reference]);
        self.fork(is_null, true, |lifter| lifter.br(depth));
        self.push_non_null(reference);
    }

    pub(super) fn br_on_non_null(&mut self, depth: u32) {
        let reference = self.pop();
        let is_null = self.b.op(Op::RefIsNull, &[reference]);
        self.fork(is_null, false, |lifter| {
            lifter.push_non_null(reference);
            lifter.br(depth);
            lifter.pop();
        });
    }

    /// Branches if the cast's success is `on_success`.
    pub(super) fn br_on_cast(&mut self, depth: u32, to: RefType, on_success: bool) {
        let (reference, ty) = (self.pop(), self.types.reference(to));
        let push = |lifter: &mut Self, succeeded: bool| match succeeded {
            true => lifter.stack.push(lifter.b.emit(Op::RefCast, Imm::Type(ty), &[reference])),
            false if to.is_nullable() => lifter.push_non_null(reference),
            false => lifter.stack.push(reference),
        };
        let succeeds = self.b.emit(Op::RefTest, Imm::Type(ty), &[reference]);
        self.fork(succeeds, on_success, |lifter| {
            push(lifter, on_success);
            lifter.br(depth);
            lifter.pop();
        });
        push(self, !on_success);
    }

    /// Pushes a reference that is known not to be null, with a type that says so.
    fn push_non_null(&mut self, reference: Value) {
        self.stack.push(reference);
        if let Type::RefNull(heap) = self.b.body.ty(reference) {
            self.instruction(Op::RefAsNonNull, Imm::None, 1, Type::Ref(heap));
        }
    }
}
