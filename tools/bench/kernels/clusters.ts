import * as random from "./random";

const clusters: i32 = 24;

class Point {
  constructor(
    public x: i32,
    public y: i32,
  ) {}
}

function nearest(centres: StaticArray<Point>, point: Point): i32 {
  let best = 0;
  let least = 0x7fff_ffff;
  for (let i = 0; i < centres.length; i++) {
    const dx = centres[i].x - point.x;
    const dy = centres[i].y - point.y;
    const distance = dx * dx + dy * dy;
    if (distance < least) {
      least = distance;
      best = i;
    }
  }
  return best;
}

function moveCentres(points: StaticArray<Point>, centres: StaticArray<Point>): void {
  const sumsX = new StaticArray<i32>(clusters);
  const sumsY = new StaticArray<i32>(clusters);
  const counts = new StaticArray<i32>(clusters);
  for (let i = 0; i < points.length; i++) {
    const point = points[i];
    const cluster = nearest(centres, point);
    sumsX[cluster] += point.x;
    sumsY[cluster] += point.y;
    counts[cluster] += 1;
  }
  for (let i = 0; i < centres.length; i++) {
    if (counts[i] > 0) centres[i] = new Point(sumsX[i] / counts[i], sumsY[i] / counts[i]);
  }
}

export function run(count: i32): u64 {
  random.reset();
  const points = new StaticArray<Point>(count);
  const centres = new StaticArray<Point>(clusters);
  for (let i = 0; i < count; i++) points[i] = new Point(random.next() >> 12, random.next() >> 12);
  for (let i = 0; i < clusters; i++) centres[i] = points[i];
  for (let round = 0; round < 40; round++) moveCentres(points, centres);
  let checksum: u64 = 0;
  for (let i = 0; i < clusters; i++) checksum = checksum * 31 + <u64>(centres[i].x * 4096 + centres[i].y);
  return checksum;
}
