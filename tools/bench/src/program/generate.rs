//! Makes up the program.

use fastrand::Rng;

use super::*;

const SEED: u64 = 1;
/// How many functions each one calls, until the program is long enough.
const CALLEES: usize = 3;
/// Every function starts by declaring these two, which are all that its statements assign.
const TOTAL: Variable = Variable(2);
const STEP: Variable = Variable(3);

impl Program {
    /// The program whose Reed spelling has `lines` lines, or a function's worth more.
    pub fn generate(lines: usize) -> Program {
        let mut generator = Generator { random: Rng::with_seed(SEED), visible: Vec::new(), declared: 0 };
        let mut program = Program { functions: Vec::new(), structures: 1 };
        let mut written = 0;
        while written < lines.max(1) {
            let number = program.functions.len();
            let mut structure = 0;
            if number > 0 {
                let caller = &mut program.functions[(number - 1) / CALLEES];
                structure = caller.structure;
                if generator.random.u32(0..12) == 0 {
                    structure = program.structures;
                    program.structures += 1;
                    written += FIELDS.len() + 4;
                }
                // Far above the numbers of the caller's own variables.
                let name = Variable(100 + (number - 1) % CALLEES);
                let a = bounded(binary(read(TOTAL), Operator::Add, Expr::Number(generator.random.u32(1..100))));
                caller.body.push(Statement::Call { name, callee: number, a, b: STEP });
                let total = bounded(binary(read(TOTAL), Operator::Add, read(name)));
                caller.body.push(Statement::Assign(Place::Variable(TOTAL), total));
                written += 2;
            }
            let function = generator.function(structure);
            written += 4 + line_count(&function.body);
            program.functions.push(function);
        }
        program
    }
}

fn line_count(block: &[Statement]) -> usize {
    let lines = |statement: &Statement| match statement {
        Statement::If(_, then, otherwise) => {
            2 + line_count(then) + line_count(otherwise) + usize::from(!otherwise.is_empty())
        }
        Statement::For { body, .. } => 2 + line_count(body),
        Statement::Halve { body, .. } => 3 + line_count(body),
        Statement::Switch(_, arms) => 2 + arms.iter().map(|arm| 2 + line_count(arm)).sum::<usize>(),
        _ => 1,
    };
    block.iter().map(lines).sum()
}

/// Zig refuses a variable that is never used, or mutable and never changed, so each is used as soon as it is made.
struct Generator {
    random: Rng,
    visible: Vec<Variable>,
    declared: usize,
}

impl Generator {
    fn function(&mut self, structure: usize) -> Function {
        self.visible = vec![Variable(0), Variable(1)];
        self.declared = 4;
        let mut body = vec![
            Statement::Declare { name: TOTAL, mutable: true, value: self.value_with(Variable(0)) },
            Statement::Declare { name: STEP, mutable: true, value: self.value_with(Variable(1)) },
        ];
        self.visible.extend([TOTAL, STEP]);
        for _ in 0..self.random.u32(3..7) {
            self.statement(2, &mut body);
        }
        let field = binary(read(STEP), Operator::Add, Expr::Read(Place::Field(self.random.usize(..FIELDS.len()))));
        body.push(Statement::Assign(Place::Variable(STEP), bounded(field)));
        let element = binary(read(TOTAL), Operator::Xor, Expr::Read(self.element()));
        body.push(Statement::Assign(Place::Variable(TOTAL), element));
        Function { structure, body, result: bounded(binary(read(TOTAL), Operator::Add, read(STEP))) }
    }

    fn block(&mut self, depth: u32) -> Vec<Statement> {
        let outer = self.visible.len();
        let mut block = Vec::new();
        for _ in 0..self.random.u32(1..3) {
            self.statement(depth, &mut block);
        }
        self.visible.truncate(outer);
        block
    }

    fn statement(&mut self, depth: u32, block: &mut Vec<Statement>) {
        match self.random.u32(0..if depth == 0 { 8 } else { 16 }) {
            0..=2 => {
                let variable = self.variable();
                let value = self.value_with(variable);
                let name = self.declare();
                block.push(Statement::Declare { name, mutable: false, value });
                block.push(self.assignment_with(name));
            }
            3..=7 => {
                let variable = self.variable();
                block.push(self.assignment_with(variable));
            }
            8..=11 => {
                let pairs = (0..self.random.u32(1..3)).map(|_| (read(self.variable()), self.operand())).collect();
                let then = self.block(depth - 1);
                let otherwise = if self.random.bool() { self.block(depth - 1) } else { Vec::new() };
                block.push(Statement::If(Condition(pairs), then, otherwise));
            }
            12 | 13 => {
                let end = binary(read(self.variable()), Operator::Remainder, Expr::Number(self.random.u32(5..20)));
                let counter = self.declare();
                let element = binary(Expr::Read(Place::Element(Box::new(read(counter)))), Operator::Add, read(TOTAL));
                let mut body = vec![Statement::Assign(Place::Variable(TOTAL), bounded(element))];
                body.extend(self.block(depth - 1));
                self.visible.pop();
                block.push(Statement::For { counter, end, body });
            }
            14 => {
                let body = vec![self.assignment_with(STEP)];
                block.push(Statement::Halve { name: STEP, floor: self.random.u32(1..50), body });
            }
            _ => {
                let arms = self.random.u32(3..5);
                let subject = binary(read(self.variable()), Operator::Remainder, Expr::Number(arms + 1));
                block.push(Statement::Switch(subject, (0..arms).map(|_| self.block(0)).collect()));
            }
        }
    }

    /// Assigns anything but [`STEP`].
    fn assignment_with(&mut self, variable: Variable) -> Statement {
        let place = match self.random.u32(0..4) {
            0 => Place::Field(self.random.usize(..FIELDS.len())),
            1 => self.element(),
            _ => Place::Variable(TOTAL),
        };
        Statement::Assign(place, self.value_with(variable))
    }

    /// A value below [`LIMIT`] that reads `variable`.
    fn value_with(&mut self, variable: Variable) -> Expr {
        let (left, operand, small) = (read(variable), self.operand(), Expr::Number(self.random.u32(2..12)));
        match self.random.u32(0..6) {
            0 => bounded(binary(binary(left, Operator::Multiply, small), Operator::Add, operand)),
            1 => binary(binary(left, Operator::Multiply, operand), Operator::Remainder, Expr::Number(LIMIT - 3)),
            2 => binary(binary(left, Operator::Add, operand), Operator::Divide, small),
            3 => binary(binary(left, Operator::ShiftRight, small), Operator::Xor, operand),
            4 => bounded(binary(binary(left, Operator::Add, Expr::Number(LIMIT)), Operator::Subtract, operand)),
            _ => bounded(binary(left, Operator::Add, operand)),
        }
    }

    fn operand(&mut self) -> Expr {
        match self.random.u32(0..6) {
            0 => Expr::Number(self.random.u32(1..1000)),
            1 | 2 => Expr::Read(Place::Field(self.random.usize(..FIELDS.len()))),
            3 => Expr::Read(self.element()),
            _ => read(self.variable()),
        }
    }

    fn element(&mut self) -> Place {
        Place::Element(Box::new(binary(read(self.variable()), Operator::Remainder, Expr::Number(DATA_LEN))))
    }

    fn variable(&mut self) -> Variable {
        self.visible[self.random.usize(..self.visible.len())]
    }

    fn declare(&mut self) -> Variable {
        let name = Variable(self.declared);
        self.declared += 1;
        self.visible.push(name);
        name
    }
}

fn read(variable: Variable) -> Expr {
    Expr::Read(Place::Variable(variable))
}

fn binary(left: Expr, operator: Operator, right: Expr) -> Expr {
    Expr::Binary(Box::new(left), operator, Box::new(right))
}

fn bounded(value: Expr) -> Expr {
    binary(value, Operator::And, Expr::Number(LIMIT - 1))
}
