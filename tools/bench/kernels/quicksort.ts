import * as random from "./random";

function swap(items: StaticArray<u32>, i: i32, j: i32): void {
  const first = items[i];
  items[i] = items[j];
  items[j] = first;
}

function quicksort(items: StaticArray<u32>, begin: i32, end: i32): void {
  if (end - begin < 2) return;
  const last = end - 1;
  const pivot = items[last];
  let boundary = begin;
  for (let i = begin; i < last; i++) {
    if (items[i] < pivot) {
      swap(items, i, boundary);
      boundary++;
    }
  }
  swap(items, boundary, last);
  quicksort(items, begin, boundary);
  quicksort(items, boundary + 1, end);
}

function lowerBound(items: StaticArray<u32>, value: u32): i32 {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = low + (high - low) / 2;
    if (items[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function run(size: i32): u64 {
  random.reset();
  const items = new StaticArray<u32>(size);
  for (let i = 0; i < items.length; i++) items[i] = random.next();
  quicksort(items, 0, size);
  let total: u64 = 0;
  for (let i = 0; i < size / 2; i++) total += lowerBound(items, random.next());
  return total;
}
