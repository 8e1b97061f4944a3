import * as random from "./random";

class Entry {
  constructor(
    public key: u32,
    public count: u32,
    public next: Entry | null,
  ) {}
}

class Table {
  buckets: StaticArray<Entry | null> = new StaticArray<Entry | null>(16);
  size: i32 = 0;
}

function bucketOf(key: u32, buckets: i32): i32 {
  return i32((key * 2654435761) >> 8) & (buckets - 1);
}

function grow(table: Table): void {
  const larger = new StaticArray<Entry | null>(table.buckets.length * 2);
  for (let i = 0; i < table.buckets.length; i++) {
    let entry = table.buckets[i];
    while (entry) {
      const next = entry.next;
      const index = bucketOf(entry.key, larger.length);
      entry.next = larger[index];
      larger[index] = entry;
      entry = next;
    }
  }
  table.buckets = larger;
}

function add(table: Table, key: u32): u32 {
  const index = bucketOf(key, table.buckets.length);
  let entry = table.buckets[index];
  while (entry) {
    if (entry.key == key) return ++entry.count;
    entry = entry.next;
  }
  table.buckets[index] = new Entry(key, 1, table.buckets[index]);
  table.size++;
  if (table.size > table.buckets.length) grow(table);
  return 1;
}

export function run(keys: u32): u64 {
  random.reset();
  let total: u64 = 0;
  for (let round = 0; round < 20; round++) {
    const table = new Table();
    for (let i: u32 = 0; i < keys * 10; i++) total += add(table, random.next() % keys);
  }
  return total;
}
