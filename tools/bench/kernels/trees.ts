class Node {
  constructor(
    public left: Node | null,
    public right: Node | null,
  ) {}
}

function build(depth: i32): Node {
  if (depth == 0) return new Node(null, null);
  return new Node(build(depth - 1), build(depth - 1));
}

function count(node: Node): u32 {
  let total: u32 = 1;
  const left = node.left;
  const right = node.right;
  if (left) total += count(left);
  if (right) total += count(right);
  return total;
}

export function run(depth: i32): u64 {
  const lasting = build(depth + 2);
  let total: u64 = 0;
  for (let round = 0; round < 1000; round++) total += count(build(depth - (round % 3)));
  return total + count(lasting);
}
