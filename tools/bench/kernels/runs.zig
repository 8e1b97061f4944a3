const random = @import("random.zig");

var input_storage: [200_000]u8 = undefined;
var code_storage: [400_000]u8 = undefined;
var output_storage: [200_000]u8 = undefined;

fn pack(input: []const u8, code: []u8) u32 {
    var written: u32 = 0;
    var previous: u8 = 0;
    for (input) |byte| {
        const step = byte -% previous;
        previous = byte;
        if (written > 0 and code[written - 1] == step and code[written - 2] < 255) {
            code[written - 2] += 1;
        } else {
            code[written] = 1;
            code[written + 1] = step;
            written += 2;
        }
    }
    return written;
}

fn unpack(code: []const u8, output: []u8) u32 {
    var written: u32 = 0;
    var value: u8 = 0;
    for (0..code.len / 2) |pair| {
        for (0..code[2 * pair]) |_| {
            value +%= code[2 * pair + 1];
            output[written] = value;
            written += 1;
        }
    }
    return written;
}

export fn run(size: u32) u64 {
    random.reset();
    var value: u8 = 0;
    var slope: u8 = 0;
    for (0..size) |i| {
        if (random.next() >> 20 == 0) slope = @intCast(random.next() >> 21);
        value +%= slope;
        input_storage[i] = value;
    }
    var checksum: u64 = 0;
    for (0..40) |round| {
        const bytes = pack(input_storage[round..size], &code_storage);
        const restored = unpack(code_storage[0..bytes], &output_storage);
        checksum = checksum *% 31 +% bytes +% output_storage[restored / 2];
    }
    return checksum;
}
