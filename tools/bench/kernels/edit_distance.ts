import * as random from "./random";

const storage = new StaticArray<u32>(1_002_001);

function distance(a: StaticArray<u8>, b: StaticArray<u8>, table: StaticArray<u32>): u32 {
  const width = b.length + 1;
  for (let j = 0; j < width; j++) table[j] = j;
  for (let i = 1; i <= a.length; i++) {
    table[i * width] = i;
    for (let j = 1; j < width; j++) {
      const cost: u32 = a[i - 1] == b[j - 1] ? 0 : 1;
      const replace = table[(i - 1) * width + j - 1] + cost;
      const remove = table[(i - 1) * width + j] + 1;
      const insert = table[i * width + j - 1] + 1;
      table[i * width + j] = min(replace, min(remove, insert));
    }
  }
  return table[a.length * width + b.length];
}

export function run(size: i32): u64 {
  random.reset();
  const first = new StaticArray<u8>(size);
  const second = new StaticArray<u8>(size);
  let total: u64 = 0;
  for (let round = 0; round < 40; round++) {
    for (let i = 0; i < size; i++) {
      first[i] = u8(random.next() >> 22);
      second[i] = u8(random.next() >> 22);
    }
    total = total * 31 + distance(first, second, storage);
  }
  return total;
}
