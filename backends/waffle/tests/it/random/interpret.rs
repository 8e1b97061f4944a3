//! What the programs mean.

use super::program::*;

#[derive(Debug, PartialEq)]
pub enum Stop {
    Panic,
    Division,
}

pub struct Machine {
    variables: [i32; VARIABLES],
    boxes: [usize; BOXES],
    heap: Vec<i32>,
    cells: [i32; 4],
    history: i32,
}

impl Machine {
    /// The outcome, and a hash of the effects and of what is left in memory.
    pub fn run(program: &Program, (a, b): (i32, i32)) -> (Result<i32, Stop>, i32) {
        let mut machine =
            Machine { variables: [a, b, 0, 0, 0], boxes: [0; BOXES], heap: vec![a], cells: [0; 4], history: 0 };
        let outcome = machine.program(program);
        machine.cells.into_iter().for_each(|cell| machine.record(cell));
        (outcome, machine.history)
    }

    fn record(&mut self, value: i32) {
        self.history = self.history.wrapping_mul(31).wrapping_add(value);
    }

    fn program(&mut self, program: &Program) -> Result<i32, Stop> {
        let (mut block, mut fuel) = (0, FUEL);
        loop {
            let (statements, exit) = &program.blocks[block];
            statements.iter().try_for_each(|statement| self.statement(statement))?;
            block = match *exit {
                Exit::Jump(target) => target,
                Exit::Branch(ref test, targets) => targets[usize::from(self.expr(test)? == 0)],
                Exit::Switch(ref index, ref targets) => {
                    targets[((self.expr(index)? & 7) as usize).min(targets.len() - 1)]
                }
                Exit::Loop { back, on, .. } => {
                    fuel -= 1;
                    if fuel > 0 { back } else { on }
                }
                Exit::Try { ref operand, into, normal, caught } => {
                    let value = self.expr(operand)?;
                    self.variables[into[0]] = value;
                    if value % 2 != 0 {
                        self.variables[into[1]] = !value;
                    }
                    if value % 2 == 0 { normal } else { caught }
                }
                Exit::Return(ref result) => return self.expr(result),
            };
        }
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Stop> {
        match *statement {
            Statement::Set(to, ref value) => self.variables[to] = self.expr(value)?,
            Statement::Swap(a, b) => self.variables.swap(a, b),
            Statement::Evaluate(ref value) => _ = self.expr(value)?,
            Statement::Store(ref address, ref value) => {
                let cell = self.expr(address)? >> 2 & 3;
                self.cells[cell as usize] = self.expr(value)?;
            }
            Statement::Pair([first, second], ref value) => {
                let value = self.expr(value)?;
                self.variables[first] = value.wrapping_mul(2);
                self.variables[second] = !value;
            }
            Statement::Box(to, ref value) => {
                let value = self.expr(value)?;
                self.boxes[to] = self.heap.len();
                self.heap.push(value);
            }
            Statement::CopyBox(to, from) => self.boxes[to] = self.boxes[from],
            Statement::SetField(of, ref value) => self.heap[self.boxes[of]] = self.expr(value)?,
        }
        Ok(())
    }

    fn expr(&mut self, expr: &Expr) -> Result<i32, Stop> {
        Ok(match expr {
            Expr::Variable(index) => self.variables[*index],
            Expr::Constant(value) => *value,
            Expr::Binary(op, operands) => {
                let (a, b) = (self.expr(&operands[0])?, self.expr(&operands[1])?);
                match op {
                    Binary::Add => a.wrapping_add(b),
                    Binary::Sub => a.wrapping_sub(b),
                    Binary::Xor => a ^ b,
                    Binary::Less => (a < b).into(),
                    Binary::Equal => (a == b).into(),
                    Binary::Unequal => (a != b).into(),
                    Binary::Divide => (a as u32).checked_div(b as u32).ok_or(Stop::Division)? as i32,
                }
            }
            Expr::IsZero(operand) => (self.expr(operand)? == 0).into(),
            Expr::Load(address) => {
                let cell = self.expr(address)? >> 2 & 3;
                self.cells[cell as usize]
            }
            Expr::History => self.history,
            Expr::Log(operand) => {
                let value = self.expr(operand)?;
                self.record(value);
                self.cells[0] = value;
                value.wrapping_add(1)
            }
            Expr::Unbox(index) => self.heap[self.boxes[*index]],
            Expr::Checked(operand, shown) => {
                let value = self.expr(operand)?;
                if value & 63 == 21 {
                    self.record(self.variables[*shown].wrapping_add(1));
                    return Err(Stop::Panic);
                }
                value
            }
        })
    }
}
