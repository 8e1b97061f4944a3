var columns: [16]bool = @splat(false);
var rising: [32]bool = @splat(false);
var falling: [32]bool = @splat(false);

fn mark(row: usize, column: usize, n: usize, taken: bool) void {
    columns[column] = taken;
    rising[row + column] = taken;
    falling[row + n - column] = taken;
}

fn place(row: usize, n: usize) u64 {
    if (row == n) return 1;
    var count: u64 = 0;
    for (0..n) |column| {
        if (columns[column] or rising[row + column] or falling[row + n - column]) continue;
        mark(row, column, n, true);
        count += place(row + 1, n);
        mark(row, column, n, false);
    }
    return count;
}

export fn run(n: u32) u64 {
    return place(0, n);
}
