const random = @import("random.zig");

const clusters = 24;

const Point = struct { x: i32, y: i32 };

var point_storage: [20_000]Point = undefined;
var centre_storage: [clusters]Point = undefined;

fn nearest(centres: []const Point, point: Point) usize {
    var best: usize = 0;
    var least: i32 = 0x7FFF_FFFF;
    for (centres, 0..) |centre, i| {
        const dx = centre.x - point.x;
        const dy = centre.y - point.y;
        const distance = dx * dx + dy * dy;
        if (distance < least) {
            least = distance;
            best = i;
        }
    }
    return best;
}

fn moveCentres(points: []const Point, centres: []Point) void {
    var sums: [clusters]Point = @splat(.{ .x = 0, .y = 0 });
    var counts: [clusters]i32 = @splat(0);
    for (points) |point| {
        const cluster = nearest(centres, point);
        sums[cluster].x += point.x;
        sums[cluster].y += point.y;
        counts[cluster] += 1;
    }
    for (0..centres.len) |i| {
        if (counts[i] > 0) centres[i] = .{ .x = @divTrunc(sums[i].x, counts[i]), .y = @divTrunc(sums[i].y, counts[i]) };
    }
}

export fn run(count: u32) u64 {
    random.reset();
    const points = point_storage[0..count];
    for (points) |*point| point.* = .{ .x = @intCast(random.next() >> 12), .y = @intCast(random.next() >> 12) };
    for (0..clusters) |i| centre_storage[i] = points[i];
    for (0..40) |_| moveCentres(points, &centre_storage);
    var checksum: u64 = 0;
    for (centre_storage) |centre| checksum = checksum *% 31 +% @as(u64, @intCast(centre.x * 4096 + centre.y));
    return checksum;
}
