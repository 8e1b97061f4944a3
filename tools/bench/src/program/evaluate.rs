//! Works out the program's result, without any of the compilers.

use super::*;

type State = [u32; FIELDS.len()];

struct Frame<'a> {
    program: &'a Program,
    structure: usize,
    variables: Vec<u32>,
    state: &'a mut State,
    data: &'a mut [u32],
}

impl Program {
    /// What `run` returns for [`INPUT`].
    pub fn result(&self) -> u32 {
        let mut data: Vec<u32> = (0..DATA_LEN).map(|i| i * INPUT).collect();
        self.call(0, [INPUT; 2], &mut [INPUT; FIELDS.len()], &mut data)
    }

    fn call(&self, callee: usize, arguments: [u32; 2], state: &mut State, data: &mut [u32]) -> u32 {
        let function = &self.functions[callee];
        let mut frame =
            Frame { program: self, structure: function.structure, variables: arguments.into(), state, data };
        frame.run(&function.body);
        frame.value(&function.result)
    }
}

impl Frame<'_> {
    fn run(&mut self, block: &[Statement]) {
        for statement in block {
            match statement {
                Statement::Declare { name, value, .. } => *self.variable(*name) = self.value(value),
                Statement::Assign(place, value) => *self.place(place) = self.value(value),
                Statement::If(Condition(pairs), then, otherwise) => {
                    let holds = pairs.iter().all(|(left, right)| self.value(left) < self.value(right));
                    self.run(if holds { then } else { otherwise });
                }
                Statement::For { counter, end, body } => {
                    for i in 0..self.value(end) {
                        *self.variable(*counter) = i;
                        self.run(body);
                    }
                }
                Statement::Halve { name, floor, body } => {
                    while *self.variable(*name) > *floor {
                        self.run(body);
                        *self.variable(*name) /= 2;
                    }
                }
                Statement::Switch(subject, arms) => {
                    let arm = (self.value(subject) as usize).min(arms.len() - 1);
                    self.run(&arms[arm]);
                }
                Statement::Call { name, callee, a, b } => {
                    let arguments = [self.value(a), *self.variable(*b)];
                    let mut fresh = [arguments[1]; FIELDS.len()];
                    let shared = self.program.functions[*callee].structure == self.structure;
                    let state = if shared { &mut *self.state } else { &mut fresh };
                    *self.variable(*name) = self.program.call(*callee, arguments, state, self.data);
                }
            }
        }
    }

    fn variable(&mut self, Variable(number): Variable) -> &mut u32 {
        self.variables.resize(self.variables.len().max(number + 1), 0);
        &mut self.variables[number]
    }

    fn place(&mut self, place: &Place) -> &mut u32 {
        match place {
            Place::Variable(name) => self.variable(*name),
            Place::Field(field) => &mut self.state[*field],
            Place::Element(index) => {
                let index = self.value(index) as usize;
                &mut self.data[index]
            }
        }
    }

    fn value(&mut self, expr: &Expr) -> u32 {
        match expr {
            Expr::Number(number) => *number,
            Expr::Read(place) => *self.place(place),
            Expr::Binary(left, operator, right) => {
                let (left, right) = (self.value(left), self.value(right));
                match operator {
                    Operator::Add => left.strict_add(right),
                    Operator::Subtract => left.strict_sub(right),
                    Operator::Multiply => left.strict_mul(right),
                    Operator::Divide => left / right,
                    Operator::Remainder => left % right,
                    Operator::And => left & right,
                    Operator::Xor => left ^ right,
                    Operator::ShiftRight => left >> right,
                }
            }
        }
    }
}
