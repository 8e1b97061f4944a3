const random = @import("random.zig");

const Body = struct { x: f64, y: f64, z: f64, vx: f64, vy: f64, vz: f64, mass: f64 };

var storage: [64]Body = undefined;

fn unit() f64 {
    return @as(f64, @floatFromInt(random.next())) / 16777216.0;
}

fn advance(bodies: []Body, dt: f64) void {
    for (0..bodies.len) |i| {
        for (i + 1..bodies.len) |j| {
            const dx = bodies[i].x - bodies[j].x;
            const dy = bodies[i].y - bodies[j].y;
            const dz = bodies[i].z - bodies[j].z;
            const squared = dx * dx + dy * dy + dz * dz + 0.01;
            const pull = dt / (squared * @sqrt(squared));
            bodies[i].vx -= dx * bodies[j].mass * pull;
            bodies[i].vy -= dy * bodies[j].mass * pull;
            bodies[i].vz -= dz * bodies[j].mass * pull;
            bodies[j].vx += dx * bodies[i].mass * pull;
            bodies[j].vy += dy * bodies[i].mass * pull;
            bodies[j].vz += dz * bodies[i].mass * pull;
        }
    }
    for (0..bodies.len) |i| {
        bodies[i].x += dt * bodies[i].vx;
        bodies[i].y += dt * bodies[i].vy;
        bodies[i].z += dt * bodies[i].vz;
    }
}

export fn run(count: u32) u64 {
    random.reset();
    const bodies = storage[0..count];
    for (0..count) |i| {
        bodies[i] = .{ .x = unit(), .y = unit(), .z = unit(), .vx = 0.0, .vy = 0.0, .vz = 0.0, .mass = unit() };
    }
    for (0..10000) |_| advance(bodies, 0.001);
    var sum: f64 = 0.0;
    for (bodies) |body| sum += body.x + body.y + body.z;
    return @bitCast(sum);
}
