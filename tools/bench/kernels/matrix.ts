import * as random from "./random";

function multiply(a: StaticArray<i32>, b: StaticArray<i32>, c: StaticArray<i32>, n: i32): void {
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++) {
      let sum = 0;
      for (let k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  }
}

export function run(n: i32): u64 {
  random.reset();
  const a = new StaticArray<i32>(n * n);
  const b = new StaticArray<i32>(n * n);
  const c = new StaticArray<i32>(n * n);
  let checksum: u64 = 0;
  for (let round = 0; round < 4; round++) {
    for (let i = 0; i < a.length; i++) {
      a[i] = i32(random.next() % 200) - 100;
      b[i] = i32(random.next() % 200) - 100;
    }
    multiply(a, b, c, n);
    for (let i = 0; i < c.length; i++) checksum = checksum * 31 + u32(c[i]);
  }
  return checksum;
}
