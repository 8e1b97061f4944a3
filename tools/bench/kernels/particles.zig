const allocator = @import("std").heap.wasm_allocator;
const random = @import("random.zig");

const Vector = struct {
    x: f64,
    y: f64,

    fn plus(self: Vector, other: Vector) Vector {
        return .{ .x = self.x + other.x, .y = self.y + other.y };
    }

    fn times(self: Vector, factor: f64) Vector {
        return .{ .x = self.x * factor, .y = self.y * factor };
    }

    fn add(self: *Vector, other: Vector) void {
        self.x += other.x;
        self.y += other.y;
    }

    fn dot(self: Vector, other: Vector) f64 {
        return self.x * other.x + self.y * other.y;
    }
};

const Particle = struct { position: Vector, velocity: Vector };

fn unit() f64 {
    return @as(f64, @floatFromInt(random.next())) / 16777216.0;
}

fn randomVector() Vector {
    return .{ .x = unit(), .y = unit() };
}

fn advance(particle: *Particle, dt: f64) void {
    const gravity = Vector{ .x = 0.0, .y = -9.8 };
    const drag = particle.velocity.times(-0.01 * particle.velocity.dot(particle.velocity));
    particle.velocity.add(gravity.plus(drag).times(dt));
    if (particle.position.y < 0.0) particle.velocity.y = @abs(particle.velocity.y);
    particle.position.add(particle.velocity.times(dt));
}

export fn run(count: u32) u64 {
    random.reset();
    const particles = allocator.alloc(Particle, count) catch @trap();
    defer allocator.free(particles);
    for (particles) |*particle| particle.* = .{ .position = randomVector(), .velocity = randomVector() };
    for (0..1000) |_| {
        for (particles) |*particle| advance(particle, 0.01);
    }
    var sum: f64 = 0.0;
    for (particles) |particle| sum += particle.position.dot(particle.velocity);
    return @bitCast(sum);
}
