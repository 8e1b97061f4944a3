import * as random from "./random";

function rowSum(source: StaticArray<u8>, at: i32): u32 {
  return u32(source[at - 1]) + 2 * u32(source[at]) + u32(source[at + 1]);
}

function blur(source: StaticArray<u8>, target: StaticArray<u8>, width: i32, height: i32): void {
  for (let y = 1; y < height - 1; y++) {
    for (let x = 1; x < width - 1; x++) {
      const at = y * width + x;
      const sum = rowSum(source, at - width) + 2 * rowSum(source, at) + rowSum(source, at + width);
      target[at] = u8(sum / 16);
    }
  }
}

function contrast(source: StaticArray<u8>, target: StaticArray<u8>): void {
  for (let i = 0; i < source.length; i++) {
    const value = ((i32(source[i]) - 128) * 3) / 2 + 128;
    target[i] = u8(min(max(value, 0), 255));
  }
}

export function run(side: i32): u64 {
  random.reset();
  const image = new StaticArray<u8>(side * side);
  const blurred = new StaticArray<u8>(side * side);
  for (let i = 0; i < image.length; i++) {
    image[i] = u8(random.next());
    blurred[i] = 128;
  }
  for (let round = 0; round < 30; round++) {
    blur(image, blurred, side, side);
    contrast(blurred, image);
  }
  let checksum: u64 = 0;
  for (let i = 0; i < image.length; i++) checksum = checksum * 31 + image[i];
  return checksum;
}
