import * as random from "./random";

class Vector {
  constructor(
    public x: f64,
    public y: f64,
  ) {}

  plus(other: Vector): Vector {
    return new Vector(this.x + other.x, this.y + other.y);
  }

  times(factor: f64): Vector {
    return new Vector(this.x * factor, this.y * factor);
  }

  add(other: Vector): void {
    this.x += other.x;
    this.y += other.y;
  }

  dot(other: Vector): f64 {
    return this.x * other.x + this.y * other.y;
  }
}

class Particle {
  constructor(
    public position: Vector,
    public velocity: Vector,
  ) {}
}

function randomVector(): Vector {
  return new Vector(f64(random.next()) / 16777216.0, f64(random.next()) / 16777216.0);
}

function advance(particle: Particle, dt: f64): void {
  const gravity = new Vector(0.0, -9.8);
  const drag = particle.velocity.times(-0.01 * particle.velocity.dot(particle.velocity));
  particle.velocity.add(gravity.plus(drag).times(dt));
  if (particle.position.y < 0.0) particle.velocity.y = abs(particle.velocity.y);
  particle.position.add(particle.velocity.times(dt));
}

export function run(count: i32): u64 {
  random.reset();
  const particles = new StaticArray<Particle>(count);
  for (let i = 0; i < count; i++) particles[i] = new Particle(randomVector(), randomVector());
  for (let step = 0; step < 1000; step++) {
    for (let i = 0; i < count; i++) advance(particles[i], 0.01);
  }
  let sum = 0.0;
  for (let i = 0; i < count; i++) sum += particles[i].position.dot(particles[i].velocity);
  return reinterpret<u64>(sum);
}
