import * as random from "./random";

const text = new Uint8Array(200_000);
const packed = new Uint8Array(400_000);
const seen = new StaticArray<i32>(4096);

function compress(input: Uint8Array, output: Uint8Array): i32 {
  for (let i = 0; i < seen.length; i++) seen[i] = 0;
  let written = 0;
  let at = 0;
  while (at + 3 <= input.length) {
    const hash = (u32(input[at]) * 1089 + u32(input[at + 1]) * 33 + u32(input[at + 2])) % 4096;
    const earlier = seen[hash];
    seen[hash] = at;
    let length = 0;
    if (earlier < at && at - earlier < 65536) {
      while (length < 127 && at + length < input.length && input[earlier + length] == input[at + length]) length++;
    }
    if (length >= 4) {
      output[written] = 128 + length;
      output[written + 1] = (at - earlier) % 256;
      output[written + 2] = (at - earlier) / 256;
      written += 3;
      at += length;
    } else {
      output[written++] = input[at++];
    }
  }
  return written;
}

export function run(size: i32): u64 {
  random.reset();
  let at = 0;
  while (at < size) {
    const word = random.next() % 300;
    for (let i: u32 = 0; i < 3 + (word % 7); i++) {
      if (at < size) text[at++] = 97 + ((word * (i + 3) + word / 26) % 26);
    }
  }
  let checksum: u64 = 0;
  for (let round = 0; round < 30; round++) {
    const written = compress(text.subarray(round, size), packed);
    for (let i = 0; i < written; i++) checksum = checksum * 31 + packed[i];
  }
  return checksum;
}
