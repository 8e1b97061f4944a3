import * as random from "./random";

function pack(input: StaticArray<u8>, from: i32, packed: StaticArray<u8>): i32 {
  let written = 0;
  let previous: u8 = 0;
  for (let i = from; i < input.length; i++) {
    const byte = input[i];
    const step: u8 = byte - previous;
    previous = byte;
    if (written > 0 && packed[written - 1] == step && packed[written - 2] < 255) {
      packed[written - 2] += 1;
    } else {
      packed[written] = 1;
      packed[written + 1] = step;
      written += 2;
    }
  }
  return written;
}

function unpack(packed: StaticArray<u8>, bytes: i32, output: StaticArray<u8>): i32 {
  let written = 0;
  let value: u8 = 0;
  for (let pair = 0; pair < bytes / 2; pair++) {
    for (let left = <i32>packed[2 * pair]; left > 0; left--) {
      value += packed[2 * pair + 1];
      output[written++] = value;
    }
  }
  return written;
}

export function run(size: i32): u64 {
  random.reset();
  const input = new StaticArray<u8>(size);
  const packed = new StaticArray<u8>(2 * size);
  const output = new StaticArray<u8>(size);
  let value: u8 = 0;
  let slope: u8 = 0;
  for (let i = 0; i < size; i++) {
    if (random.next() >> 20 == 0) slope = <u8>(random.next() >> 21);
    value += slope;
    input[i] = value;
  }
  let checksum: u64 = 0;
  for (let round = 0; round < 40; round++) {
    const bytes = pack(input, round, packed);
    const restored = unpack(packed, bytes, output);
    checksum = checksum * 31 + <u64>bytes + <u64>output[restored / 2];
  }
  return checksum;
}
