const storage = new StaticArray<bool>(1_000_000);

function sumOfPrimes(composite: StaticArray<bool>, len: i32): u64 {
  for (let i = 0; i < len; i++) composite[i] = false;
  for (let p = 2; p * p < len; p++) {
    if (!composite[p]) {
      for (let multiple = p * p; multiple < len; multiple += p) composite[multiple] = true;
    }
  }
  let sum: u64 = 0;
  for (let i = 2; i < len; i++) {
    if (!composite[i]) sum += i;
  }
  return sum;
}

export function run(size: i32): u64 {
  let total: u64 = 0;
  for (let round = 0; round < 12; round++) total += sumOfPrimes(storage, size - round);
  return total;
}
