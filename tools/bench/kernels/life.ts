import * as random from "./random";

type Grid = StaticArray<StaticArray<u8>>;

function makeGrid(side: i32): Grid {
  const grid = new StaticArray<StaticArray<u8>>(side);
  for (let y = 0; y < side; y++) grid[y] = new StaticArray<u8>(side);
  return grid;
}

function step(cells: Grid, next: Grid): void {
  const side = cells.length;
  for (let y = 0; y < side; y++) {
    const above = cells[y == 0 ? side - 1 : y - 1];
    const row = cells[y];
    const below = cells[y + 1 == side ? 0 : y + 1];
    for (let x = 0; x < side; x++) {
      const left = x == 0 ? side - 1 : x - 1;
      const right = x + 1 == side ? 0 : x + 1;
      const around =
        above[left] + above[x] + above[right] + row[left] + row[right] + below[left] + below[x] + below[right];
      next[y][x] = u8(around == 3 || (around == 2 && row[x] == 1));
    }
  }
}

export function run(side: i32): u64 {
  random.reset();
  const cells = makeGrid(side);
  const spare = makeGrid(side);
  for (let y = 0; y < side; y++) {
    for (let x = 0; x < side; x++) cells[y][x] = u8(random.next() >> 23);
  }
  for (let round = 0; round < 100; round++) {
    step(cells, spare);
    step(spare, cells);
  }
  let checksum: u64 = 0;
  for (let y = 0; y < side; y++) {
    for (let x = 0; x < side; x++) checksum = checksum * 31 + cells[y][x];
  }
  return checksum;
}
