const random = @import("random.zig");

var storage_a: [65536]i32 = undefined;
var storage_b: [65536]i32 = undefined;
var storage_c: [65536]i32 = undefined;

fn multiply(a: []const i32, b: []const i32, c: []i32, n: usize) void {
    for (0..n) |i| {
        for (0..n) |j| {
            var sum: i32 = 0;
            for (0..n) |k| sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
    }
}

export fn run(n: u32) u64 {
    random.reset();
    const a = storage_a[0 .. n * n];
    const b = storage_b[0 .. n * n];
    const c = storage_c[0 .. n * n];
    var checksum: u64 = 0;
    for (0..4) |_| {
        for (0..a.len) |i| {
            a[i] = @as(i32, @intCast(random.next() % 200)) - 100;
            b[i] = @as(i32, @intCast(random.next() % 200)) - 100;
        }
        multiply(a, b, c, n);
        for (c) |value| checksum = checksum *% 31 +% @as(u32, @bitCast(value));
    }
    return checksum;
}
