enum Op {
  Push,
  Load,
  Store,
  Add,
  Multiply,
  Remainder,
  Less,
  JumpIf,
  Halt,
}

const ops = new StaticArray<Op>(32);
const operands = new StaticArray<i32>(32);
let length = 0;

function emit(op: Op, operand: i32): void {
  ops[length] = op;
  operands[length] = operand;
  length++;
}

function execute(): i64 {
  const stack = new StaticArray<i64>(16);
  const variables = new StaticArray<i64>(4);
  let top = 0;
  let pc = 0;
  while (true) {
    const op = ops[pc];
    const operand = operands[pc];
    pc++;
    switch (op) {
      case Op.Push:
        stack[top] = operand;
        top++;
        break;
      case Op.Load:
        stack[top] = variables[operand];
        top++;
        break;
      case Op.Store:
        top--;
        variables[operand] = stack[top];
        break;
      case Op.Add:
        top--;
        stack[top - 1] += stack[top];
        break;
      case Op.Multiply:
        top--;
        stack[top - 1] *= stack[top];
        break;
      case Op.Remainder:
        top--;
        stack[top - 1] %= stack[top];
        break;
      case Op.Less:
        top--;
        stack[top - 1] = i64(stack[top - 1] < stack[top]);
        break;
      case Op.JumpIf:
        top--;
        if (stack[top] != 0) pc = operand;
        break;
      default:
        return variables[1];
    }
  }
}

export function run(size: i32): u64 {
  length = 0;
  emit(Op.Load, 0);
  emit(Op.Load, 0);
  emit(Op.Multiply, 0);
  emit(Op.Load, 1);
  emit(Op.Add, 0);
  emit(Op.Push, 1_000_003);
  emit(Op.Remainder, 0);
  emit(Op.Store, 1);
  emit(Op.Load, 0);
  emit(Op.Push, 1);
  emit(Op.Add, 0);
  emit(Op.Store, 0);
  emit(Op.Load, 0);
  emit(Op.Push, size);
  emit(Op.Less, 0);
  emit(Op.JumpIf, 0);
  emit(Op.Halt, 0);
  return u64(execute());
}
