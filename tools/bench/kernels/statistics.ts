import * as random from "./random";

function dot(a: StaticArray<i16>, b: StaticArray<i16>): i64 {
  let sum: i64 = 0;
  for (let i = 0; i < a.length; i++) sum += i32(a[i]) * i32(b[i]);
  return sum;
}

function spread(samples: StaticArray<i16>): i32 {
  let least = samples[0];
  let most = samples[0];
  for (let i = 0; i < samples.length; i++) {
    const sample = samples[i];
    least = min(least, sample);
    most = max(most, sample);
  }
  return i32(most) - i32(least);
}

function tallestBin(samples: StaticArray<i16>): u32 {
  const bins = new StaticArray<u32>(256);
  for (let i = 0; i < samples.length; i++) bins[(i32(samples[i]) + 32768) / 256] += 1;
  let tallest: u32 = 0;
  for (let i = 0; i < bins.length; i++) tallest = max(tallest, bins[i]);
  return tallest;
}

function smooth(source: StaticArray<i16>, target: StaticArray<i16>): void {
  for (let i = 2; i < source.length; i++) {
    target[i] = i16((i32(source[i - 2]) + i32(source[i - 1]) + i32(source[i])) / 3);
  }
}

export function run(size: i32): u64 {
  random.reset();
  const left = new StaticArray<i16>(size);
  const right = new StaticArray<i16>(size);
  for (let i = 0; i < size; i++) {
    left[i] = i16(random.next());
    right[i] = i16(random.next());
  }
  let total: i64 = 0;
  for (let round = 0; round < 200; round++) {
    left[round] = right[round + 1];
    total += dot(left, right) + spread(right) + tallestBin(right);
    smooth(left, right);
  }
  return u64(total);
}
