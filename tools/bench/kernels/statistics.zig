const random = @import("random.zig");

var left_storage: [50_000]i16 = undefined;
var right_storage: [50_000]i16 = undefined;

fn dot(a: []const i16, b: []const i16) i64 {
    var sum: i64 = 0;
    for (0..a.len) |i| sum += @as(i32, a[i]) * @as(i32, b[i]);
    return sum;
}

fn spread(samples: []const i16) i32 {
    var least = samples[0];
    var most = samples[0];
    for (samples) |sample| {
        least = @min(least, sample);
        most = @max(most, sample);
    }
    return @as(i32, most) - @as(i32, least);
}

fn tallestBin(samples: []const i16) u32 {
    var bins: [256]u32 = @splat(0);
    for (samples) |sample| bins[@intCast(@divTrunc(@as(i32, sample) + 32768, 256))] += 1;
    var tallest: u32 = 0;
    for (bins) |count| tallest = @max(tallest, count);
    return tallest;
}

fn smooth(source: []const i16, target: []i16) void {
    for (2..source.len) |i| {
        target[i] = @intCast(@divTrunc(@as(i32, source[i - 2]) + source[i - 1] + source[i], 3));
    }
}

export fn run(size: u32) u64 {
    random.reset();
    const left = left_storage[0..size];
    const right = right_storage[0..size];
    for (0..size) |i| {
        left[i] = @bitCast(@as(u16, @truncate(random.next())));
        right[i] = @bitCast(@as(u16, @truncate(random.next())));
    }
    var total: i64 = 0;
    for (0..200) |round| {
        left[round] = right[round + 1];
        total += dot(left, right) + spread(right) + tallestBin(right);
        smooth(left, right);
    }
    return @bitCast(total);
}
