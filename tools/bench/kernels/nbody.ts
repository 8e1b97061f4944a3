import * as random from "./random";

class Body {
  x: f64 = unit();
  y: f64 = unit();
  z: f64 = unit();
  vx: f64 = 0;
  vy: f64 = 0;
  vz: f64 = 0;
  mass: f64 = unit();
}

function unit(): f64 {
  return f64(random.next()) / 16777216.0;
}

function advance(bodies: StaticArray<Body>, dt: f64): void {
  for (let i = 0; i < bodies.length; i++) {
    const a = bodies[i];
    for (let j = i + 1; j < bodies.length; j++) {
      const b = bodies[j];
      const dx = a.x - b.x;
      const dy = a.y - b.y;
      const dz = a.z - b.z;
      const squared = dx * dx + dy * dy + dz * dz + 0.01;
      const pull = dt / (squared * sqrt(squared));
      a.vx -= dx * b.mass * pull;
      a.vy -= dy * b.mass * pull;
      a.vz -= dz * b.mass * pull;
      b.vx += dx * a.mass * pull;
      b.vy += dy * a.mass * pull;
      b.vz += dz * a.mass * pull;
    }
  }
  for (let i = 0; i < bodies.length; i++) {
    const body = bodies[i];
    body.x += dt * body.vx;
    body.y += dt * body.vy;
    body.z += dt * body.vz;
  }
}

export function run(count: i32): u64 {
  random.reset();
  const bodies = new StaticArray<Body>(count);
  for (let i = 0; i < count; i++) bodies[i] = new Body();
  for (let step = 0; step < 10000; step++) advance(bodies, 0.001);
  let sum = 0.0;
  for (let i = 0; i < count; i++) sum += bodies[i].x + bodies[i].y + bodies[i].z;
  return reinterpret<u64>(sum);
}
