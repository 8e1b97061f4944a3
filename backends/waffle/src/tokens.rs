//! Waffle's output, read back as a list that is easy to analyse.
//!
//! That output has a fixed shape. No construct has a result, the stack is empty between statements, and control
//! never falls off the end of a construct or of an `if`'s arm.

use crate::operator::plain_op;
use crate::placeholder::{Advice, Placeholder, Placeholders};

use reed_mir::{Op, Type};
use waffle::wasmparser::{self, BinaryReader, Operator};

/// An instruction. A construct is known by the place of its opening token.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Token {
    Get(u32),
    Set(u32),
    Drop,
    Plain(Op),
    /// A range of the code that holds a constant.
    Constant(u32, u32),
    /// A range of the code that holds any other instruction.
    Encoded(u32, u32),
    Placeholder(Placeholder),
    Block,
    Loop,
    /// With the place of its `else`.
    If(Advice, u32),
    Else(u32),
    End(u32),
    Br(u32),
    /// A range of [`Tokens::targets`], whose last is the default.
    BrTable(u32, u32),
    Return,
    Unreachable,
    /// What is left of a token that is not needed.
    Removed,
}

#[derive(Debug, Default)]
pub(crate) struct Tokens {
    pub(crate) list: Vec<Token>,
    pub(crate) targets: Vec<u32>,
    /// The type of each of waffle's locals, parameters included.
    pub(crate) locals: Vec<Type>,
}

impl Tokens {
    pub(crate) fn read(&mut self, code: &[u8], params: &[Type], placeholders: &Placeholders) -> wasmparser::Result<()> {
        let function = wasmparser::FunctionBody::new(BinaryReader::new(code, 0));
        self.list.clear();
        self.targets.clear();
        self.locals.clear();
        self.locals.extend(params);
        for run in function.get_locals_reader()? {
            let (count, ty) = run?;
            self.locals.extend(std::iter::repeat_n(placeholders.mir_type(ty), count as usize));
        }

        let (mut open, mut advice) = (Vec::<u32>::new(), Advice::default());
        let mut reader = function.get_operators_reader()?;
        while !reader.eof() {
            let (operator, start) = reader.read_with_offset()?;
            let (start, end, place) = (start as u32, reader.original_position() as u32, self.list.len() as u32);
            let token = match operator {
                Operator::LocalGet { local_index } => Token::Get(local_index),
                Operator::LocalSet { local_index } => Token::Set(local_index),
                Operator::Call { function_index } => match placeholders.get(function_index) {
                    Placeholder::Identity => continue,
                    Placeholder::Advice(given) => {
                        advice = given;
                        continue;
                    }
                    placeholder => Token::Placeholder(placeholder),
                },
                Operator::I32Const { .. } | Operator::I64Const { .. } => Token::Constant(start, end),
                Operator::F32Const { .. } | Operator::F64Const { .. } => Token::Constant(start, end),
                Operator::Block { .. } => Token::Block,
                Operator::Loop { .. } => Token::Loop,
                Operator::If { .. } => Token::If(std::mem::take(&mut advice), place),
                Operator::Else => {
                    let opening = enclosing(&open, 0);
                    if let Token::If(_, second_arm) = &mut self.list[opening as usize] {
                        *second_arm = place;
                    }
                    Token::Else(opening)
                }
                Operator::End if let Some(opening) = open.pop() => Token::End(opening),
                Operator::End => break,
                Operator::Br { relative_depth } => Token::Br(enclosing(&open, relative_depth)),
                Operator::BrTable { targets } => {
                    let first = self.targets.len() as u32;
                    for depth in targets.targets().chain([Ok(targets.default())]) {
                        self.targets.push(enclosing(&open, depth?));
                    }
                    Token::BrTable(first, self.targets.len() as u32)
                }
                Operator::Return => Token::Return,
                Operator::Unreachable => Token::Unreachable,
                _ => plain_op(&operator).map_or(Token::Encoded(start, end), Token::Plain),
            };
            if matches!(token, Token::Block | Token::Loop | Token::If(..)) {
                open.push(place);
            }
            self.list.push(token);
        }
        Ok(())
    }
}

fn enclosing(open: &[u32], depth: u32) -> u32 {
    open[open.len() - 1 - depth as usize]
}
