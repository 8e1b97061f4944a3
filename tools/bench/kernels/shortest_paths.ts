import * as random from "./random";

const degree = 6;
const far: u32 = 0xffffffff;

class Edge {
  constructor(
    public target: u32,
    public weight: u32,
  ) {}
}

class Heap {
  size: i32 = 0;
  constructor(public items: StaticArray<u64>) {}
}

function push(heap: Heap, item: u64): void {
  let at = heap.size++;
  while (at > 0 && heap.items[(at - 1) / 2] > item) {
    heap.items[at] = heap.items[(at - 1) / 2];
    at = (at - 1) / 2;
  }
  heap.items[at] = item;
}

function pop(heap: Heap): u64 {
  const least = heap.items[0];
  heap.size--;
  const item = heap.items[heap.size];
  let at = 0;
  while (2 * at + 1 < heap.size) {
    let child = 2 * at + 1;
    if (child + 1 < heap.size && heap.items[child + 1] < heap.items[child]) child++;
    if (item <= heap.items[child]) break;
    heap.items[at] = heap.items[child];
    at = child;
  }
  heap.items[at] = item;
  return least;
}

function totalDistance(graph: StaticArray<StaticArray<Edge>>, source: i32): u64 {
  const distances = new StaticArray<u32>(graph.length).fill(far);
  const heap = new Heap(new StaticArray<u64>(graph.length * degree + 1));
  distances[source] = 0;
  push(heap, source);
  let total: u64 = 0;
  while (heap.size > 0) {
    const item = pop(heap);
    const node = i32(item);
    const distance = u32(item >> 32);
    if (distance > distances[node]) continue;
    total += distance;
    const edges = graph[node];
    for (let i = 0; i < edges.length; i++) {
      const edge = edges[i];
      const further = distance + edge.weight;
      if (further < distances[edge.target]) {
        distances[edge.target] = further;
        push(heap, (u64(further) << 32) | edge.target);
      }
    }
  }
  return total;
}

export function run(nodes: i32): u64 {
  random.reset();
  const graph = new StaticArray<StaticArray<Edge>>(nodes);
  for (let node = 0; node < nodes; node++) {
    const edges = new StaticArray<Edge>(degree);
    for (let i = 0; i < degree; i++) edges[i] = new Edge(random.next() % u32(nodes), (random.next() % 100) + 1);
    graph[node] = edges;
  }
  let total: u64 = 0;
  for (let source = 0; source < 30; source++) total += totalDistance(graph, source);
  return total;
}
