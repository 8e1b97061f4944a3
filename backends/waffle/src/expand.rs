//! Copies waffle's output into a listing, with each placeholder replaced by what it stands for.

use crate::placeholder::{Placeholder, Placeholders};
use reed_encoder::{Hint, Label, Listing, Unit};
use reed_mir::*;
use rustc_hash::FxHashMap;
use waffle::wasmparser::{self, BinaryReader, Operator};
use wasm_encoder::{BlockType, InstructionSink, ValType};

struct Expansion<'a> {
    unit: &'a Unit<'a>,
    body: &'a Body,
    out: &'a mut Listing,
    /// Waffle's open constructs. No arm of its `if`s falls through, so an `else` just ends the `if` and leaves `None`.
    constructs: Vec<Option<Label>>,
    /// What the first of a pair of placeholders has opened.
    opened: Vec<Label>,
    hint: Hint,
    /// The locals in which the values for a landing block wait, by type and parameter number.
    aside: FxHashMap<(Type, usize), u32>,
}

pub(crate) fn expand(
    unit: &Unit,
    body: &Body,
    placeholders: &Placeholders,
    code: &[u8],
    out: &mut Listing,
) -> wasmparser::Result<()> {
    let function = wasmparser::FunctionBody::new(BinaryReader::new(code, 0));
    for run in function.get_locals_reader()? {
        let (count, ty) = run?;
        (0..count).for_each(|_| _ = out.add_local(placeholders.mir_type(ty)));
    }
    let (constructs, opened, aside) = Default::default();
    let mut expansion = Expansion { unit, body, out, constructs, opened, hint: None, aside };
    let mut reader = function.get_operators_reader()?;
    while !reader.eof() {
        let (operator, start) = reader.read_with_offset()?;
        match operator {
            Operator::Call { function_index } => expansion.placeholder(placeholders.get(function_index)),
            _ => expansion.operator(operator, &code[start..reader.original_position()])?,
        }
    }
    Ok(())
}

impl Expansion<'_> {
    fn label(&self, depth: u32) -> Label {
        self.constructs[self.constructs.len() - 1 - depth as usize].expect("waffle never branches to an `if`")
    }

    fn operator(&mut self, operator: Operator, encoded: &[u8]) -> wasmparser::Result<()> {
        match operator {
            Operator::LocalGet { local_index } => self.out.get(local_index, false),
            Operator::LocalSet { local_index } => self.out.set(local_index),
            Operator::Block { .. } => {
                let start = self.out.mark();
                self.constructs.push(Some(self.out.open_block(start, BlockType::Empty)));
            }
            Operator::Loop { .. } => self.constructs.push(Some(self.out.open_loop(BlockType::Empty))),
            Operator::If { .. } => self.constructs.push(Some(self.out.open_if(self.hint.take()))),
            Operator::Else => {
                self.constructs.last_mut().and_then(Option::take).into_iter().for_each(|label| self.out.close(label))
            }
            Operator::End => self.constructs.pop().flatten().into_iter().for_each(|label| self.out.close(label)),
            Operator::Br { relative_depth } => self.out.br(self.label(relative_depth)),
            Operator::BrTable { targets } => {
                let depths = targets.targets().chain([Ok(targets.default())]);
                let labels = depths.map(|depth| Ok(self.label(depth?))).collect::<wasmparser::Result<Vec<_>>>()?;
                self.out.br_table(labels);
            }
            Operator::Return => self.out.br(Label::FUNCTION),
            Operator::Unreachable => self.out.unreachable(),
            _ => self.out.encoded(encoded),
        }
        Ok(())
    }

    fn placeholder(&mut self, placeholder: Placeholder) {
        match placeholder {
            Placeholder::Op(value) => self.out.op(self.body, value),
            Placeholder::Identity => {}
            Placeholder::IfFailed => self.out.if_failed(),
            Placeholder::Panic(value) => self.out.panic(value),
            Placeholder::Hint(likely) => self.hint = Some(likely),
            Placeholder::Try(block) => self.open_try(block),
            Placeholder::Guarded(block) => self.guarded(block),
            Placeholder::Landed(block, index) => {
                let local = self.aside(block, index);
                self.out.get(local, false);
            }
        }
    }

    fn close(&mut self) {
        self.out.close(self.opened.pop().expect("placeholders come in pairs"));
    }

    fn aside(&mut self, landing: Block, index: usize) -> u32 {
        let ty = self.body.ty(self.body.blocks[landing].params[index]);
        *self.aside.entry((ty, index)).or_insert_with(|| self.out.add_local(ty))
    }

    /// Opens a block for the edge's number, in that one for each handler, last first, and in those the `try_table`.
    fn open_try(&mut self, block: Block) {
        let start = self.out.mark();
        self.opened.push(self.out.open_block(start, BlockType::Result(ValType::I32)));
        let (mut handlers, mut results) = (Vec::new(), BlockType::Empty);
        for edge in self.body.blocks[block].edges.iter().rev() {
            results = self.unit.block_type(self.body, &self.body.blocks[edge.target].params);
            if let Some(catch) = edge.catch {
                let label = self.out.open_block(start, results);
                handlers.push((catch, label));
                self.opened.push(label);
            }
        }
        handlers.reverse();
        self.opened.push(self.out.open_try(results, handlers));
    }

    fn guarded(&mut self, block: Block) {
        let (done, edges) = (self.opened[0], &self.body.blocks[block].edges);
        self.out.op(self.body, self.body.terminator(block));
        if edges[0].catch.is_some() {
            self.close();
        }
        for (number, edge) in (0..).zip(edges) {
            self.close();
            for index in (0..self.body.blocks[edge.target].params.len()).rev() {
                let local = self.aside(edge.target, index);
                self.out.set(local);
            }
            let mut constant = Vec::new();
            InstructionSink::new(&mut constant).i32_const(number);
            self.out.encoded(&constant);
            self.out.br(done);
        }
        self.close();
    }
}
