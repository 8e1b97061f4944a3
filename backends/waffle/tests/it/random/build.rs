//! The programs as MIR.

use super::program::*;
use reed_mir::*;

const SUPPORT: &str = r#"(module
  (type $box (struct (field (mut i32))))
  (memory 1)
  (global $history (mut i32) (i32.const 0))
  (tag $odd (param i32 i32))
  (func $log (param i32) (result i32)
    (call $record (local.get 0)) (i32.store (i32.const 0) (local.get 0)) (i32.add (local.get 0) (i32.const 1)))
  (func $pair (param i32) (result i32 i32) (i32.shl (local.get 0) (i32.const 1)) (i32.xor (local.get 0) (i32.const -1)))
  (func $even (param i32) (result i32)
    (if (i32.and (local.get 0) (i32.const 1)) (then (throw $odd (local.get 0) (i32.xor (local.get 0) (i32.const -1)))))
    (local.get 0))
  (func $fail (param i32 i32) (call $record (local.get 1)) unreachable)
  (func $record (param i32) (global.set $history (i32.add (i32.mul (global.get $history) (i32.const 31)) (local.get 0))))
  (func (export "reset") (result i32)
    (call $record (i32.load (i32.const 0))) (call $record (i32.load (i32.const 4)))
    (call $record (i32.load (i32.const 8))) (call $record (i32.load (i32.const 12)))
    (memory.fill (i32.const 0) (i32.const 0) (i32.const 16))
    (global.get $history) (global.set $history (i32.const 0))))"#;

const I32: Type = Type::I32;

fn function(index: usize) -> Imm {
    Imm::Func(FuncId::new(index))
}

fn box_type() -> TypeId {
    TypeId::new(0)
}

/// A module that exports the programs as `f0`, `f1` and so on.
pub fn module(programs: &[Program]) -> Module {
    let mut module = crate::lift(SUPPORT);
    for (index, program) in programs.iter().enumerate() {
        let name = format!("f{index}");
        let id = module.add_function(&name, &[I32; 2], &[I32], Some(body(program)));
        module.export(&name, Item::Func(id));
    }
    module
}

struct Lowering {
    b: Builder,
    variables: [Variable; VARIABLES],
    boxes: [Variable; BOXES],
    fuel: Variable,
    blocks: Vec<Block>,
}

fn body(program: &Program) -> Body {
    let mut b = Builder::new(&[I32; 2]);
    let variables = [(); VARIABLES].map(|()| b.variable(I32, None));
    let boxes = [(); BOXES].map(|()| b.variable(Type::Ref(HeapType::Def(box_type())), None));
    let fuel = b.variable(I32, None);
    let blocks = program.blocks.iter().map(|_| b.block()).collect();
    let mut it = Lowering { b, variables, boxes, fuel, blocks };
    (0..2).for_each(|index| it.b.set(variables[index], it.b.param(index)));
    let first = it.b.emit(Op::StructNew, Imm::Def(box_type()), &[it.b.param(0)]);
    boxes.into_iter().for_each(|variable| it.b.set(variable, first));
    let full = it.int(FUEL);
    it.b.set(fuel, full);
    it.b.jump(it.blocks[0], &[]);
    for (index, (statements, exit)) in program.blocks.iter().enumerate() {
        it.b.switch_to(it.blocks[index]);
        it.b.body.blocks[it.blocks[index]].cold = index % 5 == 4;
        statements.iter().for_each(|statement| it.statement(statement));
        it.exit(exit);
    }
    it.b.finish()
}

impl Lowering {
    fn int(&mut self, value: i32) -> Value {
        self.b.body.constant(Const::I32(value))
    }

    fn with(&mut self, op: Op, value: Value, constant: i32) -> Value {
        let constant = self.int(constant);
        self.b.inst(op, Imm::None, &[value, constant], I32)
    }

    fn address(&mut self, expr: &Expr) -> Value {
        let value = self.expr(expr);
        self.with(Op::I32And, value, 12)
    }

    fn exit(&mut self, exit: &Exit) {
        match *exit {
            Exit::Jump(target) => self.b.jump(self.blocks[target], &[]),
            Exit::Branch(ref test, [yes, no]) => {
                let test = self.expr(test);
                self.b.branch(test, self.blocks[yes], self.blocks[no]);
            }
            Exit::Switch(ref index, ref targets) => {
                let index = self.expr(index);
                let index = self.with(Op::I32And, index, 7);
                self.b.terminate(
                    Op::Switch,
                    Imm::None,
                    &[index],
                    targets.iter().map(|&target| self.blocks[target].into()),
                );
            }
            Exit::Loop { back, on, swapped } => {
                let fuel = self.b.get(self.fuel);
                let fuel = self.with(Op::I32Sub, fuel, 1);
                self.b.set(self.fuel, fuel);
                let (op, yes, no) = if swapped { (Op::I32LeS, on, back) } else { (Op::I32GtS, back, on) };
                let test = self.with(op, fuel, 0);
                self.b.branch(test, self.blocks[yes], self.blocks[no]);
            }
            Exit::Try { ref operand, into, normal, caught } => {
                let operand = self.expr(operand);
                let handler = self.b.block();
                let payload = [(); 2].map(|()| self.b.body.add_param(handler, I32));
                let catch = Catch { tag: Some(TagId::new(0)), with_ref: false };
                let result = self.b.call_with_handlers(Op::Call, function(2), &[operand], &[I32], &[(catch, handler)]);
                self.assign(&into, &result);
                self.b.jump(self.blocks[normal], &[]);
                self.b.switch_to(handler);
                self.assign(&into, &payload);
                self.b.jump(self.blocks[caught], &[]);
            }
            Exit::Return(ref result) => {
                let result = self.expr(result);
                self.b.ret(&[result]);
            }
        }
    }

    fn assign(&mut self, variables: &[usize], values: &[Value]) {
        variables.iter().zip(values).for_each(|(&to, &value)| self.b.set(self.variables[to], value));
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Set(to, ref value) => {
                let value = self.expr(value);
                self.assign(&[to], &[value]);
            }
            Statement::Swap(a, b) => {
                let values = [b, a].map(|index| self.b.get(self.variables[index]));
                self.assign(&[a, b], &values);
            }
            Statement::Evaluate(ref value) => _ = self.expr(value),
            Statement::Store(ref address, ref value) => {
                let args = [self.address(address), self.expr(value)];
                self.b.inst(Op::I32Store, Imm::Access(Access::natural(Op::I32Store, 0)), &args, Type::Void);
            }
            Statement::Pair(into, ref value) => {
                let value = self.expr(value);
                let results = self.b.call(Op::Call, function(1), &[value], &[I32; 2]);
                self.assign(&into, &results);
            }
            Statement::Box(to, ref value) => {
                let value = self.expr(value);
                let object = self.b.emit(Op::StructNew, Imm::Def(box_type()), &[value]);
                self.b.set(self.boxes[to], object);
            }
            Statement::CopyBox(to, from) => {
                let object = self.b.get(self.boxes[from]);
                self.b.set(self.boxes[to], object);
            }
            Statement::SetField(of, ref value) => {
                let args = [self.b.get(self.boxes[of]), self.expr(value)];
                self.b.inst(Op::StructSet, Imm::Field(box_type(), 0), &args, Type::Void);
            }
        }
    }

    fn expr(&mut self, expr: &Expr) -> Value {
        let (op, imm, args) = match expr {
            Expr::Variable(index) => return self.b.get(self.variables[*index]),
            Expr::Constant(value) => return self.int(*value),
            Expr::Binary(op, operands) => {
                let ops = [Op::I32Add, Op::I32Sub, Op::I32Xor, Op::I32LtS, Op::I32Eq, Op::I32Ne, Op::I32DivU];
                (ops[*op as usize], Imm::None, vec![self.expr(&operands[0]), self.expr(&operands[1])])
            }
            Expr::IsZero(operand) => (Op::I32Eqz, Imm::None, vec![self.expr(operand)]),
            Expr::Load(address) => {
                (Op::I32Load, Imm::Access(Access::natural(Op::I32Load, 0)), vec![self.address(address)])
            }
            Expr::History => (Op::GlobalGet, Imm::Global(GlobalId::new(0)), vec![]),
            Expr::Log(operand) => (Op::Call, function(0), vec![self.expr(operand)]),
            Expr::Unbox(index) => (Op::StructGet, Imm::Field(box_type(), 0), vec![self.b.get(self.boxes[*index])]),
            Expr::Checked(operand, shown) => {
                let value = self.expr(operand);
                let low = self.with(Op::I32And, value, 63);
                let failed = self.with(Op::I32Eq, low, 21);
                let shown = self.b.get(self.variables[*shown]);
                let args = [failed, self.int(0), self.with(Op::I32Add, shown, 1)];
                self.b.inst(Op::PanicIf, function(3), &args, Type::Void);
                return value;
            }
        };
        self.b.inst(op, imm, &args, I32)
    }
}
