const allocator = @import("std").heap.wasm_allocator;
const random = @import("random.zig");

const Entry = struct { key: u32, count: u32, next: ?*Entry };
const Table = struct { buckets: []?*Entry, size: usize };

fn emptyBuckets(len: usize) []?*Entry {
    const buckets = allocator.alloc(?*Entry, len) catch @trap();
    @memset(buckets, null);
    return buckets;
}

fn bucketOf(key: u32, buckets: usize) usize {
    return (key *% 2654435761 >> 8) & (buckets - 1);
}

fn grow(table: *Table) void {
    const larger = emptyBuckets(table.buckets.len * 2);
    for (table.buckets) |head| {
        var cursor = head;
        while (cursor) |entry| {
            cursor = entry.next;
            const index = bucketOf(entry.key, larger.len);
            entry.next = larger[index];
            larger[index] = entry;
        }
    }
    allocator.free(table.buckets);
    table.buckets = larger;
}

fn add(table: *Table, key: u32) u32 {
    const index = bucketOf(key, table.buckets.len);
    var cursor = table.buckets[index];
    while (cursor) |entry| : (cursor = entry.next) {
        if (entry.key == key) {
            entry.count += 1;
            return entry.count;
        }
    }
    const entry = allocator.create(Entry) catch @trap();
    entry.* = .{ .key = key, .count = 1, .next = table.buckets[index] };
    table.buckets[index] = entry;
    table.size += 1;
    if (table.size > table.buckets.len) grow(table);
    return 1;
}

fn destroy(table: *Table) void {
    for (table.buckets) |head| {
        var cursor = head;
        while (cursor) |entry| {
            cursor = entry.next;
            allocator.destroy(entry);
        }
    }
    allocator.free(table.buckets);
}

export fn run(keys: u32) u64 {
    random.reset();
    var total: u64 = 0;
    for (0..20) |_| {
        var table = Table{ .buckets = emptyBuckets(16), .size = 0 };
        defer destroy(&table);
        for (0..keys * 10) |_| total += add(&table, random.next() % keys);
    }
    return total;
}
