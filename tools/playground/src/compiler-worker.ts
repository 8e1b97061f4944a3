// Runs the compiler, off the page's thread.
import { type Answer, breakdown, type Request } from "./protocol.ts";

interface Exports {
  memory: WebAssembly.Memory;
  reserve(length: number): number;
  respond(): number;
  address(): number;
}

let module: WebAssembly.Module | undefined;
let compiler: Exports | undefined;

async function instantiate(): Promise<Exports> {
  if (!module) {
    const response = await fetch("compiler.wasm");
    if (!response.ok) throw new Error(`compiler.wasm has status ${response.status}`);
    module = await WebAssembly.compile(await response.arrayBuffer());
  }
  return (await WebAssembly.instantiate(module)).exports as unknown as Exports;
}

function ask({ memory, reserve, respond, address }: Exports, request: Request): Answer {
  const bytes = new TextEncoder().encode(JSON.stringify({ ...request, source: request.source.toWellFormed() }));
  const start = reserve(bytes.length) >>> 0;
  new Uint8Array(memory.buffer, start).set(bytes);
  const length = respond();
  return JSON.parse(new TextDecoder().decode(new Uint8Array(memory.buffer, address() >>> 0, length)));
}

addEventListener("message", async ({ data }: MessageEvent<Request>) => {
  try {
    compiler ??= await instantiate();
    postMessage(ask(compiler, data));
  } catch (error) {
    // A trap leaves the compiler's memory in any state, so the next request gets a new one.
    compiler = undefined;
    const cause = error instanceof RangeError ? "the program nests too deeply for this browser's stack" : error;
    postMessage(breakdown(`the compiler stopped: ${cause}`));
  }
});
