//! Runs a generated program by the rules of the language, to give the results that the compiler is held to.

use super::arithmetic::{self, Failure};
use super::tree::{Binary, Call, Node, Number, Op, Program, Site, Ty};

/// The most rounds of loops, and calls, in one call from the host.
const FUEL: u32 = 6000;
const MAX_DEPTH: usize = 24;
const MAX_ARRAY: usize = 2000;

/// Why evaluation left a node early.
#[derive(Clone, Debug)]
pub enum Stop {
    Break(usize),
    Continue(usize),
    Return(Value),
    Throw(Value, Site),
    /// The message, and the frames from the innermost.
    Panic(String, Vec<Site>),
    /// The language leaves the effect of this node open, or it costs too much.
    Undefined(Site),
}

/// Every variable, array and object is a run of cells in one vector, so an address is an index.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    Unset,
    Null,
    Number(Number),
    Cells { start: usize, len: usize },
}

/// An instance of a program.
pub struct Machine<'a> {
    program: &'a Program,
    cells: Vec<Value>,
    /// Whether the mode keeps checks, and whether the current block does.
    mode_checks: bool,
    checks: bool,
    frame: usize,
    callers: Vec<Site>,
    fuel: u32,
}

type Flow<T> = Result<T, Stop>;

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, checks: bool) -> Self {
        let cells = vec![Value::Unset; program.globals.len()];
        let mut machine = Self { program, cells, mode_checks: checks, checks, frame: 0, callers: Vec::new(), fuel: 0 };
        for (index, global) in program.globals.iter().enumerate() {
            machine.cells[index] = machine.eval(&global.value).expect("an initialiser is a constant");
        }
        machine
    }

    /// Makes a call from the host. One whose effect is undefined is taken back.
    pub fn call(&mut self, call: &Call) -> Flow<Value> {
        let before = self.cells.clone();
        self.fuel = FUEL;
        let result = self.enter(call.func, call.args.iter().map(|&arg| Value::Number(arg)).collect());
        if matches!(result, Err(Stop::Undefined(_))) {
            self.cells = before;
        }
        result
    }

    fn enter(&mut self, func: usize, mut locals: Vec<Value>) -> Flow<Value> {
        let func = &self.program.funcs[func];
        let outer = (self.frame, self.checks);
        (self.frame, self.checks) = (self.cells.len(), self.mode_checks);
        locals.resize(func.locals, Value::Unset);
        self.cells.extend(locals);
        let result = self.run(&func.body);
        (self.frame, self.checks) = outer;
        match result {
            Err(Stop::Return(value)) => Ok(value),
            Ok(()) | Err(Stop::Break(_) | Stop::Continue(_)) => Err(Stop::Undefined(func.body.site())),
            Err(stop) => Err(stop),
        }
    }

    fn run(&mut self, node: &Node) -> Flow<()> {
        let args = &node.args[..];
        match node.op {
            Op::Block => self.block(args)?,
            Op::Let { local, .. } => {
                let value = self.eval(&args[0])?;
                self.cells[self.frame + local] = match value {
                    Value::Cells { start, len } if args[0].ty == Ty::Record => self.duplicate(start, len),
                    value => value,
                };
            }
            Op::Assign => self.assign(&args[0], &args[1])?,
            Op::Update(op) => {
                let cell = self.address(&args[0])?;
                let Value::Number(old) = self.cells[cell] else { return Err(Stop::Undefined(node.site())) };
                self.cells[cell] = self.binary(node, op, old)?;
            }
            Op::If => {
                let holds = self.truth(&args[0])?;
                self.run(&args[if holds { 1 } else { 2 }])?;
            }
            Op::IfLet(local) => {
                if self.bind(local, &args[0])? {
                    self.run(&args[1])?;
                }
            }
            Op::While(label) => while self.truth(&args[0])? && self.round(node, label)? {},
            Op::WhileLet(local) => while self.bind(local, &args[0])? && self.round(node, local)? {},
            Op::For { local, inclusive } => {
                for counter in self.int(&args[0])?..self.int(&args[1])? + i128::from(inclusive) {
                    self.cells[self.frame + local] = int(counter);
                    if !self.round(node, local)? {
                        break;
                    }
                }
            }
            Op::Each(local) => {
                let (start, len) = self.cells_of(&args[0])?;
                for index in 0..len {
                    self.cells[self.frame + local] = int(index as i128);
                    self.cells[self.frame + local + 1] = self.cells[start + index];
                    if !self.round(node, local)? {
                        break;
                    }
                }
            }
            Op::Switch(ref ranges) => {
                let subject = self.int(&args[0])?;
                let arm = ranges.iter().position(|&(low, high)| (low..=high).contains(&subject));
                self.run(&args[1 + arm.unwrap_or(ranges.len())])?;
            }
            Op::Break(label) => return Err(Stop::Break(label)),
            Op::Continue(label) => return Err(Stop::Continue(label)),
            Op::Return => return Err(Stop::Return(self.eval(&args[0])?)),
            Op::Throw => return Err(Stop::Throw(self.eval(&args[0])?, node.site())),
            Op::Try(local) => match self.run(&args[0]) {
                Err(Stop::Throw(payload, _)) => {
                    self.cells[self.frame + local] = payload;
                    self.run(&args[1])?;
                }
                other => other?,
            },
            Op::Checks(checks) => {
                let outer = std::mem::replace(&mut self.checks, checks);
                let result = self.run(&args[0]);
                self.checks = outer;
                result?;
            }
            Op::Assert => {
                if !self.truth(&args[0])? {
                    return Err(self.panic(node, "assertion failed".to_owned()));
                }
            }
            Op::Copy => {
                let ((target, room), to) = (self.cells_of(&args[0])?, self.int(&args[1])?);
                let ((source, len), from) = (self.cells_of(&args[2])?, self.int(&args[3])?);
                let count = self.int(&args[4])?;
                let to = target + self.span(node, to, to + count, room)?;
                let from = source + self.span(node, from, from + count, len)?;
                self.cells.copy_within(from..from + count as usize, to);
            }
            Op::Fill => {
                let ((target, room), at, count) = (self.cells_of(&args[0])?, self.int(&args[1])?, self.int(&args[2])?);
                let value = self.eval(&args[3])?;
                let at = target + self.span(node, at, at + count, room)?;
                self.cells[at..at + count as usize].fill(value);
            }
            _ => drop(self.eval(&args[0])?),
        }
        Ok(())
    }

    fn block(&mut self, statements: &[Node]) -> Flow<()> {
        let mut deferred = Vec::new();
        let mut result = statements.iter().try_for_each(|statement| {
            if statement.op == Op::Defer {
                deferred.push(&statement.args[0]);
                return Ok(());
            }
            self.run(statement)
        });
        while !matches!(result, Err(Stop::Panic(..) | Stop::Undefined(_)))
            && let Some(action) = deferred.pop()
        {
            result = self.run(action).and(result);
        }
        result
    }

    /// Runs the body of a loop once, and says whether the loop goes on.
    fn round(&mut self, node: &Node, label: usize) -> Flow<bool> {
        self.fuel = self.fuel.checked_sub(1).ok_or(Stop::Undefined(node.site()))?;
        match self.run(&node.args[node.args.len() - 1]) {
            Err(Stop::Break(target)) if target == label => Ok(false),
            Err(Stop::Continue(target)) if target == label => Ok(true),
            other => other.map(|()| true),
        }
    }

    fn bind(&mut self, local: usize, nullable: &Node) -> Flow<bool> {
        let value = self.eval(nullable)?;
        self.cells[self.frame + local] = value;
        Ok(!matches!(value, Value::Null))
    }

    fn assign(&mut self, place: &Node, value: &Node) -> Flow<()> {
        if place.ty == Ty::Record {
            let ((target, _), (source, len)) = (self.cells_of(place)?, self.cells_of(value)?);
            self.cells.copy_within(source..source + len, target);
        } else if place.op == Op::Index {
            let (sequence, index) = (self.cells_of(&place.args[0])?, self.int(&place.args[1])?);
            let value = self.eval(value)?;
            let cell = self.element(place, sequence, index)?;
            self.cells[cell] = value;
        } else {
            let cell = self.address(place)?;
            self.cells[cell] = self.eval(value)?;
        }
        Ok(())
    }

    fn address(&mut self, place: &Node) -> Flow<usize> {
        match place.op {
            Op::Local(local) => Ok(self.frame + local),
            Op::Global(index) => Ok(index),
            Op::Field(field) => Ok(self.cells_of(&place.args[0])?.0 + field),
            Op::Deref => Ok(self.cells_of(&place.args[0])?.0),
            Op::Index => {
                let (sequence, index) = (self.cells_of(&place.args[0])?, self.int(&place.args[1])?);
                self.element(place, sequence, index)
            }
            _ => Err(Stop::Undefined(place.site())),
        }
    }

    fn eval(&mut self, node: &Node) -> Flow<Value> {
        let args = &node.args[..];
        Ok(match node.op {
            Op::Literal(number) => Value::Number(number),
            Op::Null => Value::Null,
            // A record and a pointer to it are the same cells.
            Op::Address | Op::Deref if matches!(node.ty, Ty::Record | Ty::RecordPointer) => self.eval(&args[0])?,
            Op::Address => Value::Cells { start: self.address(&args[0])?, len: 1 },
            Op::Len => int(self.cells_of(&args[0])?.1 as i128),
            Op::Range => {
                let ((start, len), from) = (self.cells_of(&args[0])?, self.int(&args[1])?);
                let to = args.get(2).map_or(Ok(len as i128), |end| self.int(end))?;
                let (start, len) = (start + self.span(node, from, to, len)?, (to - from) as usize);
                if matches!(node.ty, Ty::Array(_)) { self.duplicate(start, len) } else { Value::Cells { start, len } }
            }
            Op::Unary(op) => {
                let operand = self.number(&args[0])?;
                self.settle(node, arithmetic::unary(op, args[0].ty.scalar(), node.ty.scalar(), operand))?
            }
            Op::Binary(op) => {
                let left = self.number(&args[0])?;
                self.binary(node, op, left)?
            }
            Op::AndThen => int((self.truth(&args[0])? && self.truth(&args[1])?).into()),
            Op::OrElse => int((self.truth(&args[0])? || self.truth(&args[1])?).into()),
            Op::Choose => {
                let holds = self.truth(&args[0])?;
                self.eval(&args[if holds { 1 } else { 2 }])?
            }
            Op::Call { func, .. } => {
                let values = self.all(args)?;
                let fuel = self.fuel.checked_sub(1).filter(|_| self.callers.len() < MAX_DEPTH);
                self.fuel = fuel.ok_or(Stop::Undefined(node.site()))?;
                self.callers.push(node.site());
                let result = self.enter(func, values);
                self.callers.pop();
                result?
            }
            Op::Echo => self.eval(&args[0])?,
            Op::NewArray => match (self.int(&args[0])? as usize, self.eval(&args[1])?) {
                (len @ 0..=MAX_ARRAY, fill) => self.allocate(vec![fill; len]),
                _ => return Err(Stop::Undefined(node.site())),
            },
            Op::Repeat => {
                let Ty::Fixed(_, len) = node.ty else { unreachable!("only a fixed array repeats") };
                let fill = self.eval(&args[0])?;
                self.allocate(vec![fill; len as usize])
            }
            Op::New => {
                let fields = self.all(args)?;
                self.allocate(fields)
            }
            Op::Unwrap | Op::Fallback => match self.eval(&args[0])? {
                Value::Null if node.op == Op::Fallback => self.eval(&args[1])?,
                Value::Null => return Err(self.fail(node, "null reference".to_owned())),
                object => object,
            },
            Op::IsNull => int(matches!(self.eval(&args[0])?, Value::Null).into()),
            _ => match self.address(node).map(|cell| self.cells[cell])? {
                Value::Unset => return Err(Stop::Undefined(node.site())),
                value => value,
            },
        })
    }

    fn binary(&mut self, node: &Node, op: Binary, left: Number) -> Flow<Value> {
        let right = self.number(&node.args[1])?;
        self.settle(node, arithmetic::binary(op, node.args[0].ty.scalar(), left, right))
    }

    fn settle(&self, node: &Node, result: Result<Number, Failure>) -> Flow<Value> {
        match result {
            Ok(number) => Ok(Value::Number(number)),
            Err(Failure { unchecked: Some(value), .. }) if !self.checks => Ok(int(value)),
            Err(Failure { message, .. }) => Err(self.fail(node, message.to_owned())),
        }
    }

    fn element(&self, node: &Node, (start, len): (usize, usize), index: i128) -> Flow<usize> {
        if (0..len as i128).contains(&index) {
            return Ok(start + index as usize);
        }
        Err(self.fail(node, format!("index out of bounds: index {index}, len {len}")))
    }

    /// `from`, if `from..to` lies within `len`.
    fn span(&self, node: &Node, from: i128, to: i128, len: usize) -> Flow<usize> {
        if 0 <= from && from <= to && to <= len as i128 {
            return Ok(from as usize);
        }
        Err(self.fail(node, format!("slice out of bounds: {from}..{to}, len {len}")))
    }

    fn fail(&self, node: &Node, message: String) -> Stop {
        if self.checks { self.panic(node, message) } else { Stop::Undefined(node.site()) }
    }

    fn panic(&self, node: &Node, message: String) -> Stop {
        Stop::Panic(message, std::iter::once(node.site()).chain(self.callers.iter().rev().copied()).collect())
    }

    fn allocate(&mut self, values: Vec<Value>) -> Value {
        let cells = Value::Cells { start: self.cells.len(), len: values.len() };
        self.cells.extend(values);
        cells
    }

    fn duplicate(&mut self, start: usize, len: usize) -> Value {
        self.allocate(self.cells[start..start + len].to_vec())
    }

    fn all(&mut self, nodes: &[Node]) -> Flow<Vec<Value>> {
        nodes.iter().map(|node| self.eval(node)).collect()
    }

    fn cells_of(&mut self, node: &Node) -> Flow<(usize, usize)> {
        let Value::Cells { start, len } = self.eval(node)? else { return Err(Stop::Undefined(node.site())) };
        Ok((start, len))
    }

    fn number(&mut self, node: &Node) -> Flow<Number> {
        let Value::Number(number) = self.eval(node)? else { return Err(Stop::Undefined(node.site())) };
        Ok(number)
    }

    fn int(&mut self, node: &Node) -> Flow<i128> {
        let Number::Int(value) = self.number(node)? else { return Err(Stop::Undefined(node.site())) };
        Ok(value)
    }

    fn truth(&mut self, node: &Node) -> Flow<bool> {
        Ok(self.int(node)? != 0)
    }
}

fn int(value: i128) -> Value {
    Value::Number(Number::Int(value))
}
