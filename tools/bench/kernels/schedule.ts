import * as random from "./random";

const followers: i32 = 4;

const waiting = new StaticArray<u32>(20_000);
const start = new StaticArray<u32>(20_000);
const ready = new StaticArray<i32>(20_000);

function earliestEnd(next: StaticArray<i32>, tasks: i32, pace: u32): u32 {
  for (let task = 0; task < tasks; task++) {
    waiting[task] = 0;
    start[task] = 0;
  }
  for (let i = 0; i < next.length; i++) {
    const follower = next[i];
    if (follower < tasks) waiting[follower] += 1;
  }
  let queued = 0;
  for (let task = 0; task < tasks; task++) {
    if (waiting[task] == 0) ready[queued++] = task;
  }
  let done = 0;
  let latest: u32 = 0;
  while (done < queued) {
    const task = ready[done++];
    const end = start[task] + <u32>(task % 13) + pace;
    latest = max(latest, end);
    for (let i = task * followers; i < (task + 1) * followers; i++) {
      const follower = next[i];
      if (follower < tasks) {
        start[follower] = max(start[follower], end);
        waiting[follower] -= 1;
        if (waiting[follower] == 0) ready[queued++] = follower;
      }
    }
  }
  return latest;
}

export function run(tasks: i32): u64 {
  random.reset();
  const next = new StaticArray<i32>(tasks * followers);
  for (let i = 0; i < next.length; i++) next[i] = i / followers + 1 + <i32>(random.next() % 500);
  let total: u64 = 0;
  for (let pace: u32 = 0; pace < 80; pace++) total += earliestEnd(next, tasks, pace);
  return total;
}
