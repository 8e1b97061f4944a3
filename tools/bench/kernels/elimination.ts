import * as random from "./random";

function solve(a: StaticArray<f64>, x: StaticArray<f64>): void {
  const n = x.length;
  const width = n + 1;
  for (let column = 0; column < n; column++) {
    let pivot = column;
    for (let row = column + 1; row < n; row++) {
      if (abs(a[row * width + column]) > abs(a[pivot * width + column])) pivot = row;
    }
    for (let k = column; k < width; k++) {
      const held = a[column * width + k];
      a[column * width + k] = a[pivot * width + k];
      a[pivot * width + k] = held;
    }
    for (let row = column + 1; row < n; row++) {
      const factor = a[row * width + column] / a[column * width + column];
      for (let k = column; k < width; k++) a[row * width + k] -= factor * a[column * width + k];
    }
  }
  for (let row = n - 1; row >= 0; row--) {
    let sum = a[row * width + n];
    for (let k = row + 1; k < n; k++) sum -= a[row * width + k] * x[k];
    x[row] = sum / a[row * width + row];
  }
}

export function run(n: i32): u64 {
  random.reset();
  const a = new StaticArray<f64>(n * (n + 1));
  const x = new StaticArray<f64>(n);
  let total = 0.0;
  for (let round = 0; round < 15; round++) {
    for (let i = 0; i < a.length; i++) a[i] = f64(random.next()) / 16777216.0;
    solve(a, x);
    for (let i = 0; i < n; i++) total += x[i];
  }
  return reinterpret<u64>(total);
}
