// Runs one program, through the bindings that `reedc build --emit js` writes.
import type { Options, Panic } from "../../../driver/core/src/js/runtime/public.js";
import type { Program, Progress } from "./protocol.ts";

interface Bindings {
  Panic: typeof Panic;
  instantiate(options: Options): Promise<{ main?(): number }>;
}

/** Later output is dropped, so that a program which prints for ever leaves the page able to stop it. */
const MAX_OUTPUT = { characters: 1_000_000, writes: 5_000 };

const report = (progress: Progress): void => postMessage(progress);
const used = { characters: 0, writes: 0, full: false };

function output(stream: "stdout" | "stderr", text: string): void {
  if (used.full) return;
  report({ type: "output", stream, text: text.slice(0, MAX_OUTPUT.characters - used.characters) });
  used.characters += text.length;
  used.full = used.characters > MAX_OUTPUT.characters || ++used.writes >= MAX_OUTPUT.writes;
  if (used.full) report({ type: "output", stream: "note", text: "\n(further output is not shown)\n" });
}

Error.stackTraceLimit = 50;

addEventListener("message", async ({ data }: MessageEvent<Program & { stdin: string }>) => {
  let bindings: Bindings | undefined;
  try {
    bindings = (await import(URL.createObjectURL(new Blob([data.bindings], { type: "text/javascript" })))) as Bindings;
    const { main } = await bindings.instantiate({
      wasm: new Uint8Array(data.wasm),
      stdin: data.stdin,
      stdout: (text) => output("stdout", text),
      stderr: (text) => output("stderr", text),
    });
    if (!main) return report({ type: "failure", message: "there is no `func main()` to run", frames: [] });
    const start = performance.now();
    report({ type: "exit", status: main(), milliseconds: performance.now() - start });
  } catch (error) {
    if (bindings && error instanceof bindings.Panic) {
      const message = `${error.kind === "trap" ? "trap" : "panic"}: ${error.reason}`;
      report({ type: "failure", message, frames: error.frames });
    } else {
      report({ type: "failure", message: error instanceof Error ? error.message : "uncaught exception", frames: [] });
    }
  }
});
