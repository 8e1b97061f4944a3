const random = @import("random.zig");

const Item = struct { weight: u32, value: u32 };

var stock: [400]Item = undefined;
var storage: [20_001]u32 = undefined;

fn bestValue(items: []const Item, best: []u32) u32 {
    for (0..best.len) |i| best[i] = 0;
    for (items) |item| {
        var room = best.len - 1;
        while (room >= item.weight) : (room -= 1) {
            const with_item = best[room - item.weight] + item.value;
            if (with_item > best[room]) best[room] = with_item;
        }
    }
    return best[best.len - 1];
}

export fn run(capacity: u32) u64 {
    random.reset();
    var total: u64 = 0;
    for (0..5) |_| {
        for (&stock) |*item| item.* = .{ .weight = 1 + random.next() % 300, .value = random.next() % 1000 };
        total += bestValue(&stock, storage[0 .. capacity + 1]);
    }
    return total;
}
