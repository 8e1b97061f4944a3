const random = @import("random.zig");

var cells: [40_200]f64 = undefined;
var solution: [200]f64 = undefined;

fn solve(a: []f64, x: []f64) void {
    const n = x.len;
    const width = n + 1;
    for (0..n) |column| {
        var pivot = column;
        for (column + 1..n) |row| {
            if (@abs(a[row * width + column]) > @abs(a[pivot * width + column])) pivot = row;
        }
        for (column..width) |k| {
            const held = a[column * width + k];
            a[column * width + k] = a[pivot * width + k];
            a[pivot * width + k] = held;
        }
        for (column + 1..n) |row| {
            const factor = a[row * width + column] / a[column * width + column];
            for (column..width) |k| a[row * width + k] -= factor * a[column * width + k];
        }
    }
    for (0..n) |back| {
        const row = n - 1 - back;
        var sum = a[row * width + n];
        for (row + 1..n) |k| sum -= a[row * width + k] * x[k];
        x[row] = sum / a[row * width + row];
    }
}

export fn run(n: u32) u64 {
    random.reset();
    const a = cells[0 .. n * (n + 1)];
    const x = solution[0..n];
    var total: f64 = 0.0;
    for (0..15) |_| {
        for (a) |*cell| cell.* = @as(f64, @floatFromInt(random.next())) / 16777216.0;
        solve(a, x);
        for (x) |value| total += value;
    }
    return @bitCast(total);
}
