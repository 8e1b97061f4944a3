const random = @import("random.zig");

var text: [200_000]u8 = undefined;
var packed_text: [400_000]u8 = undefined;
var seen: [4096]u32 = undefined;

fn compress(input: []const u8, output: []u8) usize {
    for (0..seen.len) |i| seen[i] = 0;
    var written: usize = 0;
    var at: usize = 0;
    while (at + 3 <= input.len) {
        const hash = (@as(u32, input[at]) * 1089 + @as(u32, input[at + 1]) * 33 + input[at + 2]) % 4096;
        const earlier = seen[hash];
        seen[hash] = at;
        var length: usize = 0;
        if (earlier < at and at - earlier < 65536) {
            while (length < 127 and at + length < input.len and input[earlier + length] == input[at + length]) length += 1;
        }
        if (length >= 4) {
            output[written] = @intCast(128 + length);
            output[written + 1] = @intCast((at - earlier) % 256);
            output[written + 2] = @intCast((at - earlier) / 256);
            written += 3;
            at += length;
        } else {
            output[written] = input[at];
            written += 1;
            at += 1;
        }
    }
    return written;
}

export fn run(size: u32) u64 {
    random.reset();
    var at: usize = 0;
    while (at < size) {
        const word = random.next() % 300;
        for (0..3 + word % 7) |i| {
            if (at < size) {
                text[at] = @intCast(97 + (word * (i + 3) + word / 26) % 26);
                at += 1;
            }
        }
    }
    var checksum: u64 = 0;
    for (0..30) |round| {
        const written = compress(text[round..size], &packed_text);
        for (packed_text[0..written]) |byte| checksum = checksum *% 31 +% byte;
    }
    return checksum;
}
