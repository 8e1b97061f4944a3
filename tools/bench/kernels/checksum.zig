const random = @import("random.zig");

var table: [256]u32 = undefined;
var storage: [262144]u8 = undefined;

fn makeTable() void {
    for (0..table.len) |i| {
        var crc: u32 = i;
        for (0..8) |_| crc = if (crc & 1 != 0) 0xEDB88320 ^ (crc >> 1) else crc >> 1;
        table[i] = crc;
    }
}

fn crc32(data: []const u8) u32 {
    var crc: u32 = 0xFFFFFFFF;
    for (data) |byte| crc = table[(crc ^ byte) & 0xFF] ^ (crc >> 8);
    return ~crc;
}

fn adler32(data: []const u8) u32 {
    var a: u32 = 1;
    var b: u32 = 0;
    for (data) |byte| {
        a = (a + byte) % 65521;
        b = (b + a) % 65521;
    }
    return (b << 16) | a;
}

export fn run(size: u32) u64 {
    random.reset();
    makeTable();
    const data = storage[0..size];
    for (0..data.len) |i| data[i] = @truncate(random.next());
    var total: u64 = 0;
    for (0..24) |round| {
        total += crc32(data[round..]);
        total += adler32(data[round..]);
    }
    return total;
}
