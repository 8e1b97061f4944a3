const random = @import("random.zig");

var image_storage: [262144]u8 = undefined;
var blurred_storage: [262144]u8 = undefined;

fn rowSum(source: []const u8, at: usize) u32 {
    return @as(u32, source[at - 1]) + 2 * @as(u32, source[at]) + @as(u32, source[at + 1]);
}

fn blur(source: []const u8, target: []u8, width: usize, height: usize) void {
    for (1..height - 1) |y| {
        for (1..width - 1) |x| {
            const at = y * width + x;
            const sum = rowSum(source, at - width) + 2 * rowSum(source, at) + rowSum(source, at + width);
            target[at] = @intCast(sum / 16);
        }
    }
}

fn contrast(source: []const u8, target: []u8) void {
    for (0..source.len) |i| {
        const value = @divTrunc((@as(i32, source[i]) - 128) * 3, 2) + 128;
        target[i] = @intCast(@min(@max(value, 0), 255));
    }
}

export fn run(side: u32) u64 {
    random.reset();
    const image = image_storage[0 .. side * side];
    const blurred = blurred_storage[0 .. side * side];
    for (0..image.len) |i| {
        image[i] = @truncate(random.next());
        blurred[i] = 128;
    }
    for (0..30) |_| {
        blur(image, blurred, side, side);
        contrast(blurred, image);
    }
    var checksum: u64 = 0;
    for (image) |pixel| checksum = checksum *% 31 +% pixel;
    return checksum;
}
