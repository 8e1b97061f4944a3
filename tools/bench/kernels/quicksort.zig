const random = @import("random.zig");

var storage: [200_000]u32 = undefined;

fn swap(items: []u32, i: usize, j: usize) void {
    const first = items[i];
    items[i] = items[j];
    items[j] = first;
}

fn quicksort(items: []u32) void {
    if (items.len < 2) return;
    const last = items.len - 1;
    const pivot = items[last];
    var boundary: usize = 0;
    for (0..last) |i| {
        if (items[i] < pivot) {
            swap(items, i, boundary);
            boundary += 1;
        }
    }
    swap(items, boundary, last);
    quicksort(items[0..boundary]);
    quicksort(items[boundary + 1 ..]);
}

fn lowerBound(items: []const u32, value: u32) usize {
    var low: usize = 0;
    var high = items.len;
    while (low < high) {
        const middle = low + (high - low) / 2;
        if (items[middle] < value) low = middle + 1 else high = middle;
    }
    return low;
}

export fn run(size: u32) u64 {
    random.reset();
    const items = storage[0..size];
    for (0..items.len) |i| items[i] = random.next();
    quicksort(items);
    var total: u64 = 0;
    for (0..size / 2) |_| total += lowerBound(items, random.next());
    return total;
}
