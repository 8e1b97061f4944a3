//! Turns a listing into bytes.

use super::locals::Locals;
use super::{Inst, Label, Listing, Mark};
use crate::{Hint, Unit, instruction, limits, refill};
use reed_mir::*;
use wasm_encoder::{BranchHint, Encode, InstructionSink, NameMap};

// Most of all code is these few instructions, and `wasm_encoder`'s functions for them cannot be inlined.
const UNREACHABLE: u8 = 0x00;
const IF_WITHOUT_RESULT: [u8; 2] = [0x04, 0x40];
const END: u8 = 0x0b;
const LOCAL_GET: u8 = 0x20;
const LOCAL_SET: u8 = 0x21;
const LOCAL_TEE: u8 = 0x22;
const I32_CONST: u8 = 0x41;

/// An encoded function. Offsets count from the start of `bytes`.
#[derive(Debug, Default)]
pub(crate) struct Code {
    pub(crate) bytes: Vec<u8>,
    pub(crate) sites: Vec<CodeSite>,
    pub(crate) hints: Vec<BranchHint>,
    pub(crate) local_names: Option<NameMap>,
    /// The operands of `ref.func`.
    pub(crate) referenced: Vec<FuncId>,
    /// Whether an instruction names a data segment.
    pub(crate) names_data: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Writer {
    bytes: Vec<u8>,
    sites: Vec<CodeSite>,
    hints: Vec<BranchHint>,
    locals: Locals,
    /// For each open label, the number of constructs around it.
    levels: Vec<u32>,
    level: u32,
}

impl Writer {
    pub(crate) fn write(
        &mut self,
        unit: &Unit,
        id: FuncId,
        body: &Body,
        listing: &mut Listing,
    ) -> Result<Code, BackendError> {
        let owner = std::fmt::from_fn(|f| write!(f, "function `{}`", unit.module.funcs[id].name));
        listing.finish();
        self.locals.arrange(unit, listing, &listing.blocks);
        limits::LOCALS.check(&owner, self.locals.count(listing))?;
        self.bytes.clear();
        self.sites.clear();
        self.hints.clear();
        refill(&mut self.levels, listing.frames.len(), 0);
        self.level = 0;
        self.locals.declare(unit, listing, &mut self.bytes);

        let mut code = Code::default();
        let mut blocks = &listing.blocks[..];
        for (place, &inst) in (0..).zip(&listing.insts) {
            while let Some((&(_, label), rest)) = blocks.split_first().filter(|((start, _), _)| *start == Mark(place)) {
                self.open(label).block(listing.frames[label].ty);
                blocks = rest;
            }
            match inst {
                Inst::Op(op, _) | Inst::Plain(op) if let Some(opcode) = unit.opcodes[op as usize] => {
                    self.bytes.push(opcode)
                }
                Inst::Op(Op::Const, value) if let Imm::Const(Const::I32(number)) = body.imm(value) => {
                    self.bytes.push(I32_CONST);
                    signed(number, &mut self.bytes);
                }
                Inst::Op(op, value) => self.op(unit, id, body, op, value, &mut code)?,
                Inst::Panic(value) => {
                    self.op(unit, id, body, Op::PanicIf, value, &mut code)?;
                    self.bytes.extend_from_slice(&[UNREACHABLE, END]);
                }
                Inst::Plain(op) => instruction::encode(unit, op, Imm::None, 0, &mut self.bytes)?,
                Inst::BrTable(start, end) => {
                    limits::TABLE_ENTRIES.check(&owner, (end - start - 1) as usize)?;
                    self.br_table(listing, &listing.targets[start as usize..end as usize]);
                }
                Inst::Try(label, handlers) => {
                    limits::HANDLERS.check(&owner, listing.handlers[handlers as usize].len())?;
                    self.try_table(unit, listing, label, &listing.handlers[handlers as usize]);
                }
                _ => self.structural(listing, inst),
            }
        }
        self.sink().end();
        limits::BODY_BYTES.check(&owner, self.bytes.len())?;

        // A hint is larger than the branch that it describes.
        if unit.options.goal != Goal::Size {
            code.hints.clone_from(&self.hints);
        }
        if !unit.options.strip {
            code.local_names = self.locals.names(listing, body);
        }
        Ok(Code { bytes: self.bytes.clone(), sites: self.sites.clone(), ..code })
    }

    #[inline]
    fn sink(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.bytes)
    }

    #[inline]
    fn op(
        &mut self,
        unit: &Unit,
        func: FuncId,
        body: &Body,
        op: Op,
        value: Value,
        code: &mut Code,
    ) -> Result<(), BackendError> {
        let imm = body.imm(value);
        match imm {
            Imm::Func(target) if op == Op::RefFunc => code.referenced.push(target),
            Imm::Data(_) | Imm::MemoryData(..) | Imm::DefData(..) => code.names_data = true,
            _ => {}
        }
        if unit.options.wants_site(op) && body.position(value).is_known() {
            self.sites.push(CodeSite { offset: self.bytes.len() as u32, func, op, position: body.position(value) });
        }
        let arity = if op == Op::ArrayNewFixed { body.args(value).len() } else { 0 };
        instruction::encode(unit, op, imm, arity, &mut self.bytes)
    }

    #[inline]
    fn structural(&mut self, listing: &Listing, inst: Inst) {
        match inst {
            Inst::Encoded(start, end) => self.bytes.extend_from_slice(&listing.encoded[start as usize..end as usize]),
            Inst::Get(local, null_is_fine) | Inst::Tee(local, null_is_fine) => {
                self.local(if matches!(inst, Inst::Get(..)) { LOCAL_GET } else { LOCAL_TEE }, local);
                if self.locals.is_demoted(local) && !null_is_fine {
                    self.sink().ref_as_non_null();
                }
            }
            Inst::Set(local) => self.local(LOCAL_SET, local),
            Inst::IfFailed => {
                self.hint(Some(false));
                self.bytes.extend_from_slice(&IF_WITHOUT_RESULT);
            }
            Inst::Drop => _ = self.sink().drop(),
            Inst::Loop(label) => _ = self.open(label).loop_(listing.frames[label].ty),
            Inst::If(label, hint) => {
                self.hint(hint);
                self.open(label).if_(listing.frames[label].ty);
            }
            Inst::Else => _ = self.sink().else_(),
            Inst::End(_) => {
                self.level -= 1;
                self.sink().end();
            }
            Inst::Br(Label::FUNCTION) => _ = self.sink().return_(),
            Inst::Br(label) => {
                let depth = self.depth(listing, label);
                self.sink().br(depth);
            }
            Inst::BrIf(label, hint) => {
                let depth = self.depth(listing, label);
                self.hint(hint);
                self.sink().br_if(depth);
            }
            Inst::Op(..) | Inst::Panic(_) | Inst::Plain(_) | Inst::BrTable(..) | Inst::Try(..) => {
                unreachable!("these can fail")
            }
        }
    }

    #[inline]
    fn local(&mut self, opcode: u8, local: u32) {
        match self.locals.index(local) {
            index @ ..0x80 => self.bytes.extend_from_slice(&[opcode, index as u8]),
            index => {
                self.bytes.push(opcode);
                index.encode(&mut self.bytes);
            }
        }
    }

    fn open(&mut self, label: Label) -> InstructionSink<'_> {
        self.level += 1;
        self.levels[label.index()] = self.level;
        self.sink()
    }

    fn depth(&self, listing: &Listing, label: Label) -> u32 {
        self.level - self.levels[listing.frames[label].stands_for.index()]
    }

    fn hint(&mut self, hint: Hint) {
        let branch_func_offset = self.bytes.len() as u32;
        self.hints.extend(hint.map(|taken| BranchHint { branch_func_offset, branch_hint_value: taken.into() }));
    }

    fn br_table(&mut self, listing: &Listing, labels: &[Label]) {
        let mut depths: Vec<u32> = labels.iter().map(|&label| self.depth(listing, label)).collect();
        let default = depths.pop().expect("a switch has an edge");
        self.sink().br_table(depths, default);
    }

    fn try_table(&mut self, unit: &Unit, listing: &Listing, label: Label, handlers: &[(Catch, Label)]) {
        let catch = |&(Catch { tag, with_ref }, target): &(Catch, Label)| {
            let label = self.depth(listing, target);
            match (tag.map(|tag| unit.tags.index(tag)), with_ref) {
                (Some(tag), false) => wasm_encoder::Catch::One { tag, label },
                (Some(tag), true) => wasm_encoder::Catch::OneRef { tag, label },
                (None, false) => wasm_encoder::Catch::All { label },
                (None, true) => wasm_encoder::Catch::AllRef { label },
            }
        };
        let catches: Vec<_> = handlers.iter().map(catch).collect();
        self.open(label).try_table(listing.frames[label].ty, catches);
    }
}

#[inline]
fn signed(mut number: i32, bytes: &mut Vec<u8>) {
    while !(-0x40..0x40).contains(&number) {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8 & 0x7f);
}

impl Listing {
    /// Drops a final `return`, puts the blocks in the order in which they open, and resolves the labels.
    fn finish(&mut self) {
        self.insts.pop_if(|last| *last == Inst::Br(Label::FUNCTION));
        self.blocks.reverse();
        self.blocks.sort_by_key(|&(start, _)| start);
        for label in self.frames.keys() {
            self.frames[label].stands_for = self.frames[self.frames[label].stands_for].stands_for;
        }
    }
}
