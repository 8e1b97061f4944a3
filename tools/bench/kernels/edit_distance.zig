const random = @import("random.zig");

var first: [1000]u8 = undefined;
var second: [1000]u8 = undefined;
var storage: [1_002_001]u32 = undefined;

fn distance(a: []const u8, b: []const u8, table: []u32) u32 {
    const width = b.len + 1;
    for (0..width) |j| table[j] = j;
    for (1..a.len + 1) |i| {
        table[i * width] = i;
        for (1..width) |j| {
            const cost: u32 = if (a[i - 1] == b[j - 1]) 0 else 1;
            const replace = table[(i - 1) * width + j - 1] + cost;
            const delete = table[(i - 1) * width + j] + 1;
            const insert = table[i * width + j - 1] + 1;
            table[i * width + j] = @min(replace, @min(delete, insert));
        }
    }
    return table[a.len * width + b.len];
}

export fn run(size: u32) u64 {
    random.reset();
    var total: u64 = 0;
    for (0..40) |_| {
        for (0..size) |i| {
            first[i] = @intCast(random.next() >> 22);
            second[i] = @intCast(random.next() >> 22);
        }
        total = total *% 31 +% distance(first[0..size], second[0..size], &storage);
    }
    return total;
}
