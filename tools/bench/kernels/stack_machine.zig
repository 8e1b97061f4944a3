const Op = enum(u8) { push, load, store, add, multiply, remainder, less, jump_if, halt };

const Instruction = struct { op: Op, operand: u32 };

var program: [32]Instruction = undefined;
var length: usize = 0;

fn emit(op: Op, operand: u32) void {
    program[length] = .{ .op = op, .operand = operand };
    length += 1;
}

fn execute(code: []const Instruction) i64 {
    var stack: [16]i64 = @splat(0);
    var variables: [4]i64 = @splat(0);
    var top: usize = 0;
    var pc: usize = 0;
    while (true) {
        const instruction = code[pc];
        pc += 1;
        switch (instruction.op) {
            .push => {
                stack[top] = instruction.operand;
                top += 1;
            },
            .load => {
                stack[top] = variables[instruction.operand];
                top += 1;
            },
            .store => {
                top -= 1;
                variables[instruction.operand] = stack[top];
            },
            .add => {
                top -= 1;
                stack[top - 1] += stack[top];
            },
            .multiply => {
                top -= 1;
                stack[top - 1] *= stack[top];
            },
            .remainder => {
                top -= 1;
                stack[top - 1] = @rem(stack[top - 1], stack[top]);
            },
            .less => {
                top -= 1;
                stack[top - 1] = @intFromBool(stack[top - 1] < stack[top]);
            },
            .jump_if => {
                top -= 1;
                if (stack[top] != 0) pc = instruction.operand;
            },
            .halt => return variables[1],
        }
    }
}

export fn run(size: u32) u64 {
    length = 0;
    emit(.load, 0);
    emit(.load, 0);
    emit(.multiply, 0);
    emit(.load, 1);
    emit(.add, 0);
    emit(.push, 1_000_003);
    emit(.remainder, 0);
    emit(.store, 1);
    emit(.load, 0);
    emit(.push, 1);
    emit(.add, 0);
    emit(.store, 0);
    emit(.load, 0);
    emit(.push, size);
    emit(.less, 0);
    emit(.jump_if, 0);
    emit(.halt, 0);
    return @intCast(execute(program[0..length]));
}
