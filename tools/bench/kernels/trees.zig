const allocator = @import("std").heap.wasm_allocator;

const Node = struct { left: ?*Node, right: ?*Node };

fn build(depth: u32) *Node {
    const node = allocator.create(Node) catch @trap();
    node.* = if (depth == 0) .{ .left = null, .right = null } else .{ .left = build(depth - 1), .right = build(depth - 1) };
    return node;
}

fn destroy(node: *Node) void {
    if (node.left) |left| destroy(left);
    if (node.right) |right| destroy(right);
    allocator.destroy(node);
}

fn count(node: *const Node) u32 {
    var total: u32 = 1;
    if (node.left) |left| total += count(left);
    if (node.right) |right| total += count(right);
    return total;
}

export fn run(depth: u32) u64 {
    const lasting = build(depth + 2);
    defer destroy(lasting);
    var total: u64 = 0;
    for (0..1000) |round| {
        const tree = build(depth - round % 3);
        defer destroy(tree);
        total += count(tree);
    }
    return total + count(lasting);
}
