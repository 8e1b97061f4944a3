const random = @import("random.zig");

const followers = 4;

var storage: [80_000]u32 = undefined;
var waiting: [20_000]u32 = undefined;
var start: [20_000]u32 = undefined;
var ready: [20_000]u32 = undefined;

fn earliestEnd(next: []const u32, tasks: u32, pace: u32) u32 {
    for (0..tasks) |task| {
        waiting[task] = 0;
        start[task] = 0;
    }
    for (next) |follower| {
        if (follower < tasks) waiting[follower] += 1;
    }
    var queued: u32 = 0;
    for (0..tasks) |task| {
        if (waiting[task] == 0) {
            ready[queued] = task;
            queued += 1;
        }
    }
    var done: u32 = 0;
    var latest: u32 = 0;
    while (done < queued) {
        const task = ready[done];
        done += 1;
        const end = start[task] + task % 13 + pace;
        latest = @max(latest, end);
        for (next[task * followers .. (task + 1) * followers]) |follower| {
            if (follower < tasks) {
                start[follower] = @max(start[follower], end);
                waiting[follower] -= 1;
                if (waiting[follower] == 0) {
                    ready[queued] = follower;
                    queued += 1;
                }
            }
        }
    }
    return latest;
}

export fn run(tasks: u32) u64 {
    random.reset();
    const next = storage[0 .. tasks * followers];
    for (0..next.len) |i| next[i] = i / followers + 1 + random.next() % 500;
    var total: u64 = 0;
    for (0..80) |pace| total += earliestEnd(next, tasks, pace);
    return total;
}
