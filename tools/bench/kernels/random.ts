let state: u32 = 0;

export function reset(): void {
  state = 12345;
}

export function next(): u32 {
  state = state * 1664525 + 1013904223;
  return state >> 8;
}
