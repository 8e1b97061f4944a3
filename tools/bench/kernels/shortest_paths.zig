const allocator = @import("std").heap.wasm_allocator;
const random = @import("random.zig");

const degree = 6;
const far = 0xFFFF_FFFF;

const Edge = struct { target: u32, weight: u32 };
const Heap = struct { items: []u64, size: usize };

fn push(heap: *Heap, item: u64) void {
    var at = heap.size;
    heap.size += 1;
    while (at > 0 and heap.items[(at - 1) / 2] > item) {
        heap.items[at] = heap.items[(at - 1) / 2];
        at = (at - 1) / 2;
    }
    heap.items[at] = item;
}

fn pop(heap: *Heap) u64 {
    const least = heap.items[0];
    heap.size -= 1;
    const item = heap.items[heap.size];
    var at: usize = 0;
    while (2 * at + 1 < heap.size) {
        var child = 2 * at + 1;
        if (child + 1 < heap.size and heap.items[child + 1] < heap.items[child]) child += 1;
        if (item <= heap.items[child]) break;
        heap.items[at] = heap.items[child];
        at = child;
    }
    heap.items[at] = item;
    return least;
}

fn totalDistance(graph: []const []const Edge, source: u32) u64 {
    const distances = allocator.alloc(u32, graph.len) catch @trap();
    defer allocator.free(distances);
    @memset(distances, far);
    var heap = Heap{ .items = allocator.alloc(u64, graph.len * degree + 1) catch @trap(), .size = 0 };
    defer allocator.free(heap.items);
    distances[source] = 0;
    push(&heap, source);
    var total: u64 = 0;
    while (heap.size > 0) {
        const item = pop(&heap);
        const node: u32 = @truncate(item);
        const distance: u32 = @intCast(item >> 32);
        if (distance > distances[node]) continue;
        total += distance;
        for (graph[node]) |edge| {
            const further = distance + edge.weight;
            if (further < distances[edge.target]) {
                distances[edge.target] = further;
                push(&heap, @as(u64, further) << 32 | edge.target);
            }
        }
    }
    return total;
}

export fn run(nodes: u32) u64 {
    random.reset();
    const graph = allocator.alloc([]const Edge, nodes) catch @trap();
    defer allocator.free(graph);
    for (0..nodes) |node| {
        const edges = allocator.alloc(Edge, degree) catch @trap();
        for (edges) |*edge| edge.* = .{ .target = random.next() % nodes, .weight = random.next() % 100 + 1 };
        graph[node] = edges;
    }
    defer for (graph) |edges| allocator.free(edges);
    var total: u64 = 0;
    for (0..30) |source| total += totalDistance(graph, source);
    return total;
}
