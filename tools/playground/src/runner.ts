// Starts and stops programs, and shows what they do.
import { element, span } from "./dom.ts";
import type { Program, Progress } from "./protocol.ts";

const output = element("output");
const stopButton = element<HTMLButtonElement>("stop");
let worker: Worker | undefined;

function finish(className: string, message: string): void {
  worker?.terminate();
  worker = undefined;
  stopButton.disabled = true;
  const opening = /[^\n]$/.test(output.lastChild?.textContent ?? "") ? "\n" : "";
  output.append(span(className, `${opening}${message}\n`));
}

function showFailure({ message, frames }: Progress & { type: "failure" }, source: string, goTo: GoTo): void {
  finish("error", message);
  const lines = source.split("\n");
  for (const { file, line, column, function: name } of frames) {
    const place = `${file}:${line}:${column}`;
    if (file !== "main.reed") {
      output.append(`${place}: in ${name}\n`);
      continue;
    }
    const link = Object.assign(document.createElement("button"), { className: "link", textContent: place });
    const before = Array.from(lines[line - 1]).slice(0, column - 1).join("");
    link.addEventListener("click", () => goTo(line - 1, before.length));
    output.append(link, `: in ${name}\n${lines[line - 1]}\n`, span("error", `${before.replace(/[^\t]/gu, " ")}^\n`));
  }
}

type GoTo = (line: number, column: number) => void;

export function stop(): void {
  if (worker) finish("note", "stopped");
}

/** `goTo` moves the cursor to a frame of a trace. */
export function run(program: Program, source: string, stdin: string, goTo: GoTo): void {
  stop();
  output.replaceChildren();
  stopButton.disabled = false;
  const own = (worker = new Worker("program-worker.js", { type: "module" }));
  own.addEventListener("error", () => finish("error", "the program could not be started"));
  own.addEventListener("message", ({ data }: MessageEvent<Progress>) => {
    if (worker !== own) return;
    if (data.type === "output") output.append(span(data.stream, data.text));
    else if (data.type === "failure") showFailure(data, source, goTo);
    else finish("note", `exit status ${data.status}, after ${data.milliseconds.toFixed(1)} ms`);
  });
  own.postMessage({ ...program, stdin }, []);
}
