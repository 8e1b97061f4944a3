const std = @import("std");
const random = @import("random.zig");

const Pair = struct { left: *const Expr, right: *const Expr };
const Expr = union(enum) { number: i64, variable, add: Pair, multiply: Pair, negate: *const Expr };

fn make(allocator: std.mem.Allocator, expr: Expr) *const Expr {
    const node = allocator.create(Expr) catch @trap();
    node.* = expr;
    return node;
}

fn build(allocator: std.mem.Allocator, depth: u32) *const Expr {
    const choice = random.next() >> 21;
    if (depth == 0) {
        if (choice < 4) return make(allocator, .variable);
        return make(allocator, .{ .number = random.next() % 100 });
    }
    if (choice == 0) return make(allocator, .{ .negate = build(allocator, depth - 1) });
    const pair = Pair{ .left = build(allocator, depth - 1), .right = build(allocator, depth - 1) };
    if (choice < 5) return make(allocator, .{ .add = pair });
    return make(allocator, .{ .multiply = pair });
}

fn evaluate(expr: *const Expr, x: i64) i64 {
    return switch (expr.*) {
        .number => |value| value,
        .variable => x,
        .add => |pair| evaluate(pair.left, x) + evaluate(pair.right, x),
        .multiply => |pair| @rem(evaluate(pair.left, x) * evaluate(pair.right, x), 10007),
        .negate => |inner| -evaluate(inner, x),
    };
}

export fn run(depth: u32) u64 {
    random.reset();
    var checksum: u64 = 0;
    for (0..20) |_| {
        var arena = std.heap.ArenaAllocator.init(std.heap.wasm_allocator);
        defer arena.deinit();
        const expr = build(arena.allocator(), depth);
        for (0..200) |x| checksum = checksum *% 31 +% @as(u64, @bitCast(evaluate(expr, x)));
    }
    return checksum;
}
