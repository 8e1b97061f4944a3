import * as random from "./random";

const table = new StaticArray<u32>(256);

function makeTable(): void {
  for (let i = 0; i < table.length; i++) {
    let crc = u32(i);
    for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >> 1) : crc >> 1;
    table[i] = crc;
  }
}

function crc32(data: StaticArray<u8>, begin: i32): u32 {
  let crc: u32 = 0xffffffff;
  for (let i = begin; i < data.length; i++) crc = table[(crc ^ data[i]) & 0xff] ^ (crc >> 8);
  return ~crc;
}

function adler32(data: StaticArray<u8>, begin: i32): u32 {
  let a: u32 = 1;
  let b: u32 = 0;
  for (let i = begin; i < data.length; i++) {
    a = (a + data[i]) % 65521;
    b = (b + a) % 65521;
  }
  return (b << 16) | a;
}

export function run(size: i32): u64 {
  random.reset();
  makeTable();
  const data = new StaticArray<u8>(size);
  for (let i = 0; i < data.length; i++) data[i] = u8(random.next());
  let total: u64 = 0;
  for (let round = 0; round < 24; round++) {
    total += crc32(data, round);
    total += adler32(data, round);
  }
  return total;
}
