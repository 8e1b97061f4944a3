const columns = new StaticArray<bool>(16);
const rising = new StaticArray<bool>(32);
const falling = new StaticArray<bool>(32);

function mark(row: i32, column: i32, n: i32, taken: bool): void {
  columns[column] = taken;
  rising[row + column] = taken;
  falling[row + n - column] = taken;
}

function place(row: i32, n: i32): u64 {
  if (row == n) return 1;
  let count: u64 = 0;
  for (let column = 0; column < n; column++) {
    if (columns[column] || rising[row + column] || falling[row + n - column]) continue;
    mark(row, column, n, true);
    count += place(row + 1, n);
    mark(row, column, n, false);
  }
  return count;
}

export function run(n: i32): u64 {
  return place(0, n);
}
