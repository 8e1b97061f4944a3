import * as random from "./random";

abstract class Expr {
  abstract evaluate(x: i64): i64;
}

class Constant extends Expr {
  constructor(public value: i64) {
    super();
  }
  evaluate(x: i64): i64 {
    return this.value;
  }
}

class Variable extends Expr {
  evaluate(x: i64): i64 {
    return x;
  }
}

class Add extends Expr {
  constructor(
    public left: Expr,
    public right: Expr,
  ) {
    super();
  }
  evaluate(x: i64): i64 {
    return this.left.evaluate(x) + this.right.evaluate(x);
  }
}

class Multiply extends Expr {
  constructor(
    public left: Expr,
    public right: Expr,
  ) {
    super();
  }
  evaluate(x: i64): i64 {
    return (this.left.evaluate(x) * this.right.evaluate(x)) % 10007;
  }
}

class Negate extends Expr {
  constructor(public inner: Expr) {
    super();
  }
  evaluate(x: i64): i64 {
    return -this.inner.evaluate(x);
  }
}

function build(depth: i32): Expr {
  const choice = random.next() >> 21;
  if (depth == 0) {
    if (choice < 4) return new Variable();
    return new Constant(random.next() % 100);
  }
  if (choice == 0) return new Negate(build(depth - 1));
  const left = build(depth - 1);
  const right = build(depth - 1);
  if (choice < 5) return new Add(left, right);
  return new Multiply(left, right);
}

export function run(depth: i32): u64 {
  random.reset();
  let checksum: u64 = 0;
  for (let round = 0; round < 20; round++) {
    const expr = build(depth);
    for (let x = 0; x < 200; x++) checksum = checksum * 31 + u64(expr.evaluate(x));
  }
  return checksum;
}
