const allocator = @import("std").heap.wasm_allocator;
const random = @import("random.zig");

const Node = struct { key: u32, size: u32, left: ?*Node, right: ?*Node };

fn insert(tree: ?*Node, key: u32) *Node {
    const node = tree orelse {
        const leaf = allocator.create(Node) catch @trap();
        leaf.* = .{ .key = key, .size = 1, .left = null, .right = null };
        return leaf;
    };
    node.size += 1;
    if (key < node.key) node.left = insert(node.left, key) else node.right = insert(node.right, key);
    return node;
}

fn rank(tree: ?*const Node, key: u32) u32 {
    var smaller: u32 = 0;
    var cursor = tree;
    while (cursor) |node| {
        if (key <= node.key) {
            cursor = node.left;
        } else {
            smaller += 1;
            if (node.left) |left| smaller += left.size;
            cursor = node.right;
        }
    }
    return smaller;
}

fn destroy(tree: ?*Node) void {
    const node = tree orelse return;
    destroy(node.left);
    destroy(node.right);
    allocator.destroy(node);
}

export fn run(size: u32) u64 {
    random.reset();
    var total: u64 = 0;
    for (0..30) |_| {
        var tree: ?*Node = null;
        defer destroy(tree);
        for (0..size) |_| {
            tree = insert(tree, random.next());
            total += rank(tree, random.next());
        }
    }
    return total;
}
