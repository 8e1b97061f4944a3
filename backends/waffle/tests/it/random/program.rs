//! The programs, as graphs of blocks over mutable variables.

use fastrand::Rng;

pub const VARIABLES: usize = 5;
pub const BOXES: usize = 2;
/// The back edges that one run may take.
pub const FUEL: i32 = 12;

#[derive(Clone, Copy, Debug)]
pub enum Binary {
    Add,
    Sub,
    Xor,
    Less,
    Equal,
    Unequal,
    Divide,
}

#[derive(Debug)]
pub enum Expr {
    Variable(usize),
    Constant(i32),
    Binary(Binary, Box<[Expr; 2]>),
    IsZero(Box<Expr>),
    /// Reads one of four cells.
    Load(Box<Expr>),
    /// Reads the hash of all effects so far.
    History,
    /// Adds its operand to the history, writes it to cell 0, and gives it plus one.
    Log(Box<Expr>),
    Unbox(usize),
    /// Gives its operand, or panics with the variable plus one in the history if the low six bits are 21.
    Checked(Box<Expr>, usize),
}

#[derive(Debug)]
pub enum Statement {
    Set(usize, Expr),
    Swap(usize, usize),
    Evaluate(Expr),
    Store(Expr, Expr),
    /// Calls a function that gives its operand's double and its complement.
    Pair([usize; 2], Expr),
    Box(usize, Expr),
    CopyBox(usize, usize),
    SetField(usize, Expr),
}

#[derive(Debug)]
pub enum Exit {
    Jump(usize),
    Branch(Expr, [usize; 2]),
    Switch(Expr, Vec<usize>),
    /// Goes back while there is fuel. The flag swaps the edges and negates the test.
    Loop {
        back: usize,
        on: usize,
        swapped: bool,
    },
    /// Calls a function that gives its operand if that is even, and else throws it and its complement.
    Try {
        operand: Expr,
        into: [usize; 2],
        normal: usize,
        caught: usize,
    },
    Return(Expr),
}

#[derive(Debug)]
pub struct Program {
    pub blocks: Vec<(Vec<Statement>, Exit)>,
}

impl Program {
    pub fn generate(seed: u64) -> Program {
        let rng = &mut Rng::with_seed(seed);
        let count = rng.usize(1..=if seed.is_multiple_of(8) { 60 } else { 14 });
        // As bit sets. A back edge to a dominator changes none of them, and keeps the graph reducible.
        let mut dominators = vec![u64::MAX; count];
        dominators[0] = 0;
        let mut blocks = Vec::new();
        for index in 0..count {
            let own = dominators[index] | 1 << index;
            let mut later = |rng: &mut Rng| {
                let reach = if rng.u8(..4) == 0 { count } else { 3 };
                let target = rng.usize(index + 1..count.min(index + 1 + reach));
                dominators[target] &= own;
                target
            };
            let exit = match rng.u8(..16) {
                kind if index + 1 == count || (kind == 0 && index > 2) => Exit::Return(expr(rng, 3)),
                0..=3 => Exit::Jump(later(rng)),
                4..=9 => Exit::Branch(expr(rng, 2), [later(rng), later(rng)]),
                10 => Exit::Switch(expr(rng, 1), (0..rng.usize(1..6)).map(|_| later(rng)).collect()),
                11 => Exit::Try {
                    operand: expr(rng, 2),
                    into: [variable(rng), variable(rng)],
                    normal: later(rng),
                    caught: later(rng),
                },
                _ => {
                    let headers: Vec<usize> = (0..=index).filter(|&header| own >> header & 1 == 1).collect();
                    Exit::Loop { back: headers[rng.usize(..headers.len())], on: later(rng), swapped: rng.bool() }
                }
            };
            let length = [0, 0, 1, 1, 2, 3, 8][rng.usize(..7)];
            blocks.push(((0..length).map(|_| statement(rng)).collect(), exit));
        }
        Program { blocks }
    }
}

fn variable(rng: &mut Rng) -> usize {
    rng.usize(..VARIABLES)
}

fn statement(rng: &mut Rng) -> Statement {
    match rng.u8(..16) {
        0 => Statement::Swap(variable(rng), variable(rng)),
        1 => Statement::Evaluate(expr(rng, 2)),
        2 | 3 => Statement::Store(expr(rng, 1), expr(rng, 2)),
        4 => Statement::Pair([variable(rng), variable(rng)], expr(rng, 1)),
        5 => Statement::Box(rng.usize(..BOXES), expr(rng, 1)),
        6 => Statement::CopyBox(rng.usize(..BOXES), rng.usize(..BOXES)),
        7 => Statement::SetField(rng.usize(..BOXES), expr(rng, 1)),
        _ => Statement::Set(variable(rng), expr(rng, 3)),
    }
}

fn expr(rng: &mut Rng, depth: u32) -> Expr {
    use Binary::*;
    let inner = |rng: &mut Rng| Box::new(expr(rng, depth - 1));
    match rng.u8(..if depth == 0 { 9 } else { 20 }) {
        0..=4 => Expr::Variable(variable(rng)),
        5 | 6 => Expr::Constant([0, 0, 1, 2, -7, 123_456_789][rng.usize(..6)]),
        7 => Expr::History,
        8 => Expr::Unbox(rng.usize(..BOXES)),
        9 => Expr::IsZero(inner(rng)),
        10 | 11 => Expr::Load(inner(rng)),
        12 => Expr::Log(inner(rng)),
        13 => Expr::Checked(inner(rng), variable(rng)),
        _ => {
            let op =
                if rng.u8(..40) == 0 { Divide } else { [Add, Add, Sub, Xor, Less, Equal, Unequal][rng.usize(..7)] };
            Expr::Binary(op, Box::new([*inner(rng), *inner(rng)]))
        }
    }
}
