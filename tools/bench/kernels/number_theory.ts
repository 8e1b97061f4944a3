function power(base: u64, exponent: u64, modulus: u64): u64 {
  let result: u64 = 1;
  let square = base % modulus;
  for (let rest = exponent; rest > 0; rest /= 2) {
    if (rest % 2 == 1) result = (result * square) % modulus;
    square = (square * square) % modulus;
  }
  return result;
}

function collatzSteps(first: u64): u32 {
  let steps: u32 = 0;
  for (let n = first; n != 1; steps++) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  return steps;
}

export function run(size: i32): u64 {
  let total: u64 = 0;
  for (let i = 1; i < size; i++) {
    const candidate: u64 = 1_000_000_001 + 2 * u64(i);
    if (power(2, candidate - 1, candidate) == 1) total += candidate;
    total += collatzSteps(i);
  }
  return total;
}
