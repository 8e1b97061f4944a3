// Run beside the bindings of library.reed, and type-checked against them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { instantiate, Panic } from "./library.js";

let printed = "";
let visit = (_depth: number) => {};
const host = {
  ask: (question: string, limit: number) => `${question.toUpperCase()} ${limit}`,
  shuffle: (items: Int32Array) => void items.reverse(),
  visit: (depth: number) => visit(depth),
  seed: 1n << 63n,
};
const { exports: lib } = await instantiate({ imports: { host }, stdout: (text) => (printed += text) });
const checked = { skip: process.env.MODE !== "debug" && process.env.MODE !== "release-safe" };

test("the start function and exports print", () => {
  lib.say("wörld");
  assert.equal(printed, "started\nhello wörld");
});

test("integers keep their sign and width", () => {
  assert.equal(lib.twice(2_000_000_000), 4_000_000_000);
  assert.deepEqual(lib.wide(5n, -(1n << 62n)), [(1n << 63n) + 5n, -(1n << 62n) - 1n]);
  assert.equal(lib.Total.value, 4_000_000_000);
  lib.Total.value = 3_000_000_000;
  assert.equal(lib.Total.value, 3_000_000_000);
  assert.deepEqual(lib.next({ start: 2 ** 31, color: "Red", size: [7, false] }), { start: 2 ** 31 + 1, color: "Green", size: [-7, true] });
});

test("a value that would not survive is refused", async () => {
  for (const value of [-1, 2 ** 32, 0.5, NaN]) assert.throws(() => lib.twice(value), /^RangeError: twice\(default\): .* u32$/);
  assert.throws(() => lib.wide(-1n, 0n), RangeError);
  assert.throws(() => lib.sum([40_000]), RangeError);
  assert.throws(() => lib.greet(Uint8Array.of(255)), TypeError);
  // @ts-expect-error
  assert.throws(() => lib.wide(1, 2n), /expected a bigint, got number/);
  // @ts-expect-error
  assert.throws(() => lib.greet(null), /expected a string/);
  // @ts-expect-error
  assert.throws(() => lib.sum(new Uint16Array(1)), /expected Int16Array, got Uint16Array/);
  // @ts-expect-error
  assert.throws(() => lib.next({ start: 0, color: "Blue", size: [0, true] }), /Blue is not one of Red, Green/);
  // @ts-expect-error
  await assert.rejects(instantiate(), /imports the \w+ host\./);
});

test("strings cross both ways", () => {
  for (const text of ["", "\ufeffa\0😀", "é".repeat(100_000)]) assert.equal(lib.greet(text), `${text}, ${Buffer.byteLength(text)} bytes`);
  assert.equal(lib.shout("où?"), "OÙ? 4000000000");
});

test("arrays cross both ways", () => {
  assert.equal(lib.sum([-3, 1]), -2n);
  assert.equal(lib.sum(new Int16Array(100_001).fill(-2).subarray(1)), -200_000n);
  assert.deepEqual(lib.squares(70_000), BigUint64Array.from({ length: 70_000 }, (_, i) => BigInt(i * i)));
  assert.deepEqual(lib.squares(0), new BigUint64Array());
  assert.deepEqual([lib.count(null), lib.count([]), lib.count([[true, false], [], [true]])], [-1, 0, 2]);
  const [, second] = lib.counters();
  assert.deepEqual([lib.bump(second), lib.bump(second)], [8, 9]);
});

test("changes to a mutable array come back", () => {
  const [shared, words] = [Float64Array.of(0.5), ["a", "b"]];
  lib.add_into(shared, shared);
  lib.swap(words);
  assert.deepEqual([shared[0], words, lib.shuffled()], [2.5, ["b", "a"], 3]);
});

test("a slice is a view of memory", () => {
  lib.samples().set([1, 2, 3, 4]);
  assert.equal(lib.last(lib.samples().subarray(1, 3)), 3);
  assert.throws(() => lib.last(new Float32Array(1)), /view of the program's memory/);
});

test("a panic has its message and trace, and the instance goes on", checked, () => {
  assert.throws(() => lib.pick([1], -2), (error) => {
    assert.ok(error instanceof Panic && error instanceof Error);
    assert.equal(error.message, "index out of bounds: index -2, len 1 at library.reed:61:18");
    assert.equal(error.kind, "index_out_of_bounds");
    assert.deepEqual(error.frames.map((frame) => [frame.function, frame.line]), [["at", 61], ["pick", 64]]);
    return true;
  });
  assert.throws(() => lib.refuse(), { reason: "not {} today */ `${x}`" });
  assert.throws(() => lib.recurse(0n), { kind: "trap", reason: "call stack exhausted" });
  assert.equal(lib.pick([1], 0), 2);
});

test("an import's error passes through, and leaves the stack as it was", () => {
  const address = lib.descend(0);
  const own = new RangeError("mine");
  visit = (depth) => {
    if (depth === 0) throw own;
    lib.descend(depth - 1);
  };
  assert.throws(() => lib.descend(3), (error) => error === own);
  visit = () => {};
  assert.equal(lib.descend(0), address);
});

test("any name can be exported", () => {
  assert.deepEqual([lib["__proto__"](), lib.then(), lib['a"; throw 1; //\n</script>']()], [1, 1, 1]);
});

test("the module can come from a response of any type", async () => {
  const options = { imports: { host }, stdout() {} };
  for (const type of ["application/wasm", "text/plain"]) {
    const wasm = new Response(readFileSync("library.wasm"), { headers: { "Content-Type": type } });
    assert.equal((await instantiate({ ...options, wasm })).exports.twice(2), 4);
  }
  await assert.rejects(instantiate({ ...options, wasm: new Response("", { status: 404 }) }), /status 404/);
});
