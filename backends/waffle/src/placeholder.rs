//! What waffle cannot say, in terms that it can carry.
//!
//! A placeholder is a call to a function whose index numbers an entry here. Waffle never moves, merges or drops a
//! call, and between two calls that follow each other it writes only the second one's operands. So a pair of
//! placeholders can open and close a construct around those operands.

use reed_encoder::Hint;
use reed_mir::{Block, Type, Value};
use rustc_hash::FxHashMap;
use waffle::entity::EntityRef;
use waffle::wasmparser::ValType;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Placeholder {
    /// A MIR instruction or constant.
    Op(Value),
    /// Yields its operand, which it keeps from moving, perhaps with a wider type.
    Identity,
    /// Takes the condition of a `panic_if`, and opens its cold arm.
    IfFailed,
    /// Takes the other operands of a `panic_if`, calls its function and closes the arm.
    Panic(Value),
    /// Describes the branch that ends its block.
    Advice(Advice),
    /// Opens the `try_table` of a block with handlers.
    Try(Block),
    /// That block's call or throw. It puts aside the values for the edge that is taken, and yields that edge's number.
    Guarded(Block),
    /// Yields the parameter with this number of a landing block, from where it was put aside.
    Landed(Block, usize),
}

/// What is known about the first edge of a branch.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Advice {
    pub(crate) hint: Hint,
    /// Whether it is the [`exit_to_take`](reed_encoder::exit_to_take).
    pub(crate) leaves_loop: bool,
}

/// The placeholders of one function, and its reference types, which waffle sees as numbered function references.
#[derive(Debug, Default)]
pub(crate) struct Placeholders {
    calls: Vec<Placeholder>,
    references: Vec<Type>,
    numbers: FxHashMap<Type, u32>,
}

impl Placeholders {
    pub(crate) fn clear(&mut self) {
        self.calls.clear();
        self.references.clear();
        self.numbers.clear();
    }

    pub(crate) fn add(&mut self, placeholder: Placeholder) -> waffle::Operator {
        self.calls.push(placeholder);
        waffle::Operator::Call { function_index: waffle::Func::new(self.calls.len() - 1) }
    }

    pub(crate) fn get(&self, function_index: u32) -> Placeholder {
        self.calls[function_index as usize]
    }

    pub(crate) fn waffle_type(&mut self, ty: Type) -> waffle::Type {
        match ty {
            Type::I32 => waffle::Type::I32,
            Type::I64 => waffle::Type::I64,
            Type::F32 => waffle::Type::F32,
            Type::F64 => waffle::Type::F64,
            Type::V128 => waffle::Type::V128,
            _ => {
                let number = self.numbers.entry(ty).or_insert_with(|| {
                    self.references.push(ty);
                    self.references.len() as u32 - 1
                });
                waffle::Type::TypedFuncRef(true, *number)
            }
        }
    }

    /// The type that a local in waffle's output stands for.
    pub(crate) fn mir_type(&self, ty: ValType) -> Type {
        match waffle::Type::from(ty) {
            waffle::Type::I32 => Type::I32,
            waffle::Type::I64 => Type::I64,
            waffle::Type::F32 => Type::F32,
            waffle::Type::F64 => Type::F64,
            waffle::Type::V128 => Type::V128,
            waffle::Type::TypedFuncRef(_, number) => self.references[number as usize],
            waffle::Type::FuncRef => unreachable!("every reference type is numbered"),
        }
    }
}
