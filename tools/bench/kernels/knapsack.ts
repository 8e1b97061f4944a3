import * as random from "./random";

class Item {
  weight: i32 = 1 + (random.next() % 300);
  value: u32 = random.next() % 1000;
}

function bestValue(items: StaticArray<Item>, best: StaticArray<u32>): u32 {
  for (let i = 0; i < best.length; i++) best[i] = 0;
  for (let i = 0; i < items.length; i++) {
    const item = items[i];
    for (let room = best.length - 1; room >= item.weight; room--) {
      const withItem = best[room - item.weight] + item.value;
      if (withItem > best[room]) best[room] = withItem;
    }
  }
  return best[best.length - 1];
}

export function run(capacity: i32): u64 {
  random.reset();
  const items = new StaticArray<Item>(400);
  const best = new StaticArray<u32>(capacity + 1);
  let total: u64 = 0;
  for (let round = 0; round < 5; round++) {
    for (let i = 0; i < items.length; i++) items[i] = new Item();
    total += bestValue(items, best);
  }
  return total;
}
