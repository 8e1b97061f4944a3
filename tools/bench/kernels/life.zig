const allocator = @import("std").heap.wasm_allocator;
const random = @import("random.zig");

const Grid = []const []u8;

fn makeGrid(side: usize) Grid {
    const grid = allocator.alloc([]u8, side) catch @trap();
    for (grid) |*row| row.* = allocator.alloc(u8, side) catch @trap();
    return grid;
}

fn destroy(grid: Grid) void {
    for (grid) |row| allocator.free(row);
    allocator.free(grid);
}

fn step(cells: Grid, next: Grid) void {
    const side = cells.len;
    for (0..side) |y| {
        const above = cells[if (y == 0) side - 1 else y - 1];
        const row = cells[y];
        const below = cells[if (y + 1 == side) 0 else y + 1];
        for (0..side) |x| {
            const left = if (x == 0) side - 1 else x - 1;
            const right = if (x + 1 == side) 0 else x + 1;
            const around = above[left] + above[x] + above[right] + row[left] + row[right] + below[left] + below[x] + below[right];
            next[y][x] = @intFromBool(around == 3 or (around == 2 and row[x] == 1));
        }
    }
}

export fn run(side: u32) u64 {
    random.reset();
    const cells = makeGrid(side);
    defer destroy(cells);
    const spare = makeGrid(side);
    defer destroy(spare);
    for (cells) |row| {
        for (0..side) |x| row[x] = @intCast(random.next() >> 23);
    }
    for (0..100) |_| {
        step(cells, spare);
        step(spare, cells);
    }
    var checksum: u64 = 0;
    for (cells) |row| {
        for (row) |cell| checksum = checksum *% 31 +% cell;
    }
    return checksum;
}
