//! Lifts a validated function by running it on a stack of values. Locals become the builder's variables.

mod control;

use crate::custom::Extras;
use crate::refusal::Refusal;
use crate::types::TypeMap;
use crate::{Parsed, operators};
use control::Frame;
use reed_mir::*;
use wasmparser::{FunctionBody, Operator, OperatorsReader};

/// The most values that the edges of one function may pass for its locals, which bounds the memory that it takes.
pub const MAX_EDGE_ARGUMENTS: usize = 10_000_000;
/// About how many bytes of code make one value.
const BYTES_PER_VALUE: usize = 4;

pub fn lift(
    module: &Module,
    types: &TypeMap,
    extras: &Extras,
    func: FuncId,
    code: &FunctionBody,
) -> Result<Body, Refusal> {
    let signature = module.func_signature(func);
    let mut b = Builder::new(&signature.params);
    b.body.reserve(code.range().len() / BYTES_PER_VALUE);
    let names = extras.locals.get(&func.as_u32());
    let mut locals = Vec::new();
    let mut declare = |b: &mut Builder, ty: Type| {
        let variable = b.variable(ty, names.and_then(|names| names.get(&(locals.len() as u32))).copied());
        locals.push(variable);
        variable
    };
    for (index, &ty) in signature.params.iter().enumerate() {
        let variable = declare(&mut b, ty);
        b.set(variable, b.param(index));
    }
    let mut declarations = code.get_locals_reader()?;
    for _ in 0..declarations.get_count() {
        let (count, ty) = declarations.read()?;
        (0..count).for_each(|_| _ = declare(&mut b, types.value(ty)));
    }

    let frames = vec![Frame::function(&signature.results)];
    let mut lifter = Lifter { module, types, b, locals, stack: Vec::new(), frames, handlers: Vec::new(), hint: None };
    let hints = extras.hints.get(&func.as_u32());
    let mut operators = OperatorsReader::new(declarations.get_binary_reader());
    while !operators.eof() {
        if lifter.b.current().is_none() {
            lifter.operator(&skip_dead_code(&mut operators)?)?;
            continue;
        }
        if let Some(hints) = hints {
            lifter.hint = hints.get(&(operators.original_position() - code.range().start)).copied();
        }
        lifter.operator(&operators.read()?)?;
    }
    lifter.b.ret(&lifter.stack);
    lifter.b.finish_within(MAX_EDGE_ARGUMENTS).ok_or(Refusal::TooComplex { offset: code.range().start })
}

/// Reads up to the `else` or `end` of the current frame, and gives that.
fn skip_dead_code<'a>(operators: &mut OperatorsReader<'a>) -> Parsed<Operator<'a>> {
    let mut depth = 0u32;
    loop {
        match operators.read()? {
            operator @ (Operator::Else | Operator::End) if depth == 0 => return Ok(operator),
            Operator::End => depth -= 1,
            Operator::Block { .. } | Operator::Loop { .. } | Operator::If { .. } | Operator::TryTable { .. } => {
                depth += 1
            }
            _ => {}
        }
    }
}

struct Lifter<'a> {
    module: &'a Module,
    types: &'a TypeMap,
    b: Builder,
    locals: Vec<Variable>,
    stack: Vec<Value>,
    frames: Vec<Frame>,
    /// For each open `try_table`, its handlers followed by those around it that they leave something to.
    handlers: Vec<Vec<(Catch, Block)>>,
    /// Whether the current operator is said to be likely to branch.
    hint: Option<bool>,
}

impl Lifter<'_> {
    #[inline]
    fn operator(&mut self, operator: &Operator) -> Parsed<()> {
        match *operator {
            Operator::LocalGet { local_index } => self.stack.push(self.b.get(self.locals[local_index as usize])),
            Operator::LocalSet { local_index } => {
                let value = self.pop();
                self.b.set(self.locals[local_index as usize], value);
            }
            Operator::LocalTee { local_index } => self.b.set(self.locals[local_index as usize], self.top()),
            Operator::Nop => {}
            Operator::Drop => _ = self.pop(),
            Operator::Select => {
                let ty = self.b.body.ty(self.stack[self.stack.len() - 2]);
                self.instruction(Op::Select, Imm::Type(ty), 3, ty);
            }
            Operator::Block { blockty } => self.begin_block(blockty),
            Operator::Loop { blockty } => self.begin_loop(blockty),
            Operator::If { blockty } => self.begin_if(blockty),
            Operator::TryTable { ref try_table } => self.begin_try(try_table),
            Operator::Else => self.begin_else(),
            Operator::End => self.end(),
            Operator::Br { relative_depth } => self.br(relative_depth),
            Operator::Return => self.br(self.frames.len() as u32 - 1),
            Operator::BrIf { relative_depth } => self.br_if(relative_depth),
            Operator::BrTable { ref targets } => self.br_table(targets)?,
            Operator::BrOnNull { relative_depth } => self.br_on_null(relative_depth),
            Operator::BrOnNonNull { relative_depth } => self.br_on_non_null(relative_depth),
            Operator::BrOnCast { relative_depth, to_ref_type, .. } => {
                self.br_on_cast(relative_depth, to_ref_type, true)
            }
            Operator::BrOnCastFail { relative_depth, to_ref_type, .. } => {
                self.br_on_cast(relative_depth, to_ref_type, false);
            }
            Operator::ArrayNewFixed { array_size, .. } => {
                let (op, imm) = operators::translate(operator, self.types);
                self.instruction(op, imm, array_size as usize, typing::result(op, imm));
            }
            _ => {
                let (op, imm) = operators::translate(operator, self.types);
                self.apply(op, imm);
            }
        }
        Ok(())
    }

    fn top(&self) -> Value {
        self.stack[self.stack.len() - 1]
    }

    fn pop(&mut self) -> Value {
        self.stack.pop().expect("validation has counted the operands")
    }

    /// Runs an op on the top of the stack.
    #[inline]
    fn apply(&mut self, op: Op, imm: Imm) {
        let effects = op.effects();
        match op.info().signature {
            _ if effects.floats() => self.stack.push(self.b.body.floating(op, imm)),
            Some((params, results)) if !effects.is_terminator() && results != [Operand::Addr] => {
                self.instruction(op, imm, params.len(), typing::result(op, imm));
            }
            _ => self.apply_with_signature(op, imm),
        }
    }

    fn apply_with_signature(&mut self, op: Op, imm: Imm) {
        let top = self.stack.last().map(|&top| self.b.body.ty(top));
        let signature = typing::signature(self.module, op, imm, top.as_slice()).expect("validation has typed the op");
        if !op.is_call() && !op.effects().is_terminator() {
            return self.instruction(op, imm, signature.params.len(), Type::of_results(&signature.results));
        }
        let rest = self.stack.len() - signature.params.len();
        let catches = op.takes_handlers();
        let handlers = self.handlers.last().filter(|_| catches).map_or(&[][..], Vec::as_slice);
        let results = self.b.call_with_handlers(op, imm, &self.stack[rest..], &signature.results, handlers);
        self.stack.truncate(rest);
        self.stack.extend(results);
    }

    #[inline]
    fn instruction(&mut self, op: Op, imm: Imm, operands: usize, ty: Type) {
        let rest = self.stack.len() - operands;
        let value = self.b.inst(op, imm, &self.stack[rest..], ty);
        self.stack.truncate(rest);
        if ty != Type::Void {
            self.stack.push(value);
        }
    }
}
