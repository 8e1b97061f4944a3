import * as random from "./random";

class Node {
  size: u32 = 1;
  left: Node | null = null;
  right: Node | null = null;
  constructor(public key: u32) {}
}

function insert(node: Node | null, key: u32): Node {
  if (!node) return new Node(key);
  node.size++;
  if (key < node.key) node.left = insert(node.left, key);
  else node.right = insert(node.right, key);
  return node;
}

function rank(tree: Node | null, key: u32): u32 {
  let smaller: u32 = 0;
  let node = tree;
  while (node) {
    const left = node.left;
    if (key <= node.key) {
      node = left;
    } else {
      smaller += left ? left.size + 1 : 1;
      node = node.right;
    }
  }
  return smaller;
}

export function run(size: i32): u64 {
  random.reset();
  let total: u64 = 0;
  for (let round = 0; round < 30; round++) {
    let tree: Node | null = null;
    for (let i = 0; i < size; i++) {
      tree = insert(tree, random.next());
      total += rank(tree, random.next());
    }
  }
  return total;
}
