// @ts-check
// Runs fixtures on V8, with the host imports of docs/conformance.md.
// Reads a JSON array of jobs from the file named first, and prints a JSON array of transcripts.

import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { WASI } from "node:wasi";

/**
 * @typedef {{ kind: "func", results: number }
 *   | { kind: "global", type: "i32" | "i64" | "f32" | "f64", mutable: boolean }
 *   | { kind: "memory", initial: number, maximum: number | null, shared: boolean }
 *   | { kind: "table", element: "externref" | "anyfunc", initial: number }
 *   | { kind: "tag", parameters: ("i32" | "i64" | "f32" | "f64")[] }} ImportType
 * @typedef {{ module: string, name: string, type: ImportType }} Import
 * @typedef {{ name: string, args: [type: string, text: string][] }} Call
 * @typedef {{ wasm: string, imports: Import[], args: string[], stdin: string, calls: Call[] }} Job
 * @typedef {{ Values: string[] } | { Exit: number } | { Panic: [number, string[]] } | "Trap" | "Exception"} Ending
 * @typedef {{ endings: Ending[], stdout: string, stderr: string, log: number[] }} Transcript
 * @typedef {(...args: unknown[]) => unknown} Callable
 */

class Exit extends Error {
  /** @param {number} status */
  constructor(status) {
    super("exit");
    this.status = status;
  }
}

/**
 * @param {string} type
 * @param {string} text
 * @returns {number | bigint}
 */
function parse(type, text) {
  const digits = { true: "1", false: "0", inf: "Infinity", "-inf": "-Infinity" }[text] ?? text;
  return type === "i64" ? BigInt(digits) : Number(digits);
}

/**
 * @param {unknown} value
 * @returns {string}
 */
function spell(value) {
  return Object.is(value, -0) ? "-0" : String(value);
}

/** One instance of a fixture, and what it has logged. */
class Host {
  /** @type {number[]} */
  log = [];
  /** @type {WebAssembly.Exports} */
  exports = {};

  /**
   * @param {Job} job
   * @param {WASI} wasi
   */
  constructor(job, wasi) {
    /** @type {Record<string, WebAssembly.ModuleImports>} */
    const imports = {};
    for (const item of job.imports.filter(({ module }) => module !== "wasi_snapshot_preview1")) {
      (imports[item.module] ??= {})[item.name] = this.provide(item);
    }
    imports.wasi_snapshot_preview1 = {
      ...wasi.wasiImport,
      proc_exit: (/** @type {number} */ status) => {
        throw new Exit(status);
      },
    };
    this.exports = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(job.wasm)), imports).exports;
    const quiet = this.global("__reed_quiet");
    if (quiet) quiet.value = 1;
    if (this.exports.memory) wasi.initialize({ exports: { memory: this.exports.memory } });
  }

  /**
   * @param {Import} item
   * @returns {WebAssembly.ImportValue}
   */
  provide({ name, type }) {
    switch (type.kind) {
      case "global":
        return new WebAssembly.Global({ value: type.type, mutable: type.mutable }, parse(type.type, name));
      case "memory":
        return new WebAssembly.Memory({ ...type, maximum: type.maximum ?? undefined });
      case "table":
        return new WebAssembly.Table(type, null);
      case "tag":
        return /** @type {WebAssembly.ImportValue} */ (new WebAssembly.Tag(type));
      case "func":
        if (name === "log") return (/** @type {number} */ value) => this.log.push(value);
        if (name === "reenter") return (/** @type {number} */ value) => this.reenter(value);
        return (/** @type {unknown[]} */ ...values) => (type.results === 1 ? values[0] : values);
    }
  }

  /**
   * @param {string} name
   * @returns {WebAssembly.Global | undefined}
   */
  global(name) {
    const item = this.exports[name];
    return item instanceof WebAssembly.Global ? item : undefined;
  }

  /**
   * @param {number} value
   * @returns {number}
   */
  reenter(value) {
    const base = this.global("__reed_stack_base");
    const saved = base?.value;
    const ending = this.call({ name: "callback", args: [["i32", String(value)]] });
    if (base) base.value = saved;
    return typeof ending === "object" && "Values" in ending ? Number(ending.Values[0]) : -1;
  }

  /**
   * @param {Call} call
   * @returns {Ending}
   */
  call({ name, args }) {
    const target = /** @type {Callable} */ (this.exports[name]);
    try {
      const result = target(...args.map(([type, text]) => parse(type, text)));
      return { Values: result === undefined ? [] : [result].flat().map(spell) };
    } catch (error) {
      if (error instanceof Exit) return { Exit: error.status };
      return this.classify(error);
    } finally {
      /** @type {Callable | undefined} */ (this.exports.__reed_flush)?.();
    }
  }

  /**
   * @param {unknown} error
   * @returns {Ending}
   */
  classify(error) {
    if (error instanceof WebAssembly.Exception) return "Exception";
    if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) throw error;
    const flag = this.global("__reed_panic");
    if (!flag?.value) return "Trap";
    const code = Number(flag.value);
    flag.value = 0;
    return { Panic: [code, ["a", "b", "c"].map((operand) => String(this.global(`__reed_${operand}`)?.value ?? 0))] };
  }
}

/**
 * @param {Job} job
 * @returns {{ Ok: Transcript } | { Err: string }}
 */
function run(job) {
  const [input, output, errors] = ["in", "out", "err"].map((suffix) => `${job.wasm}.${suffix}`);
  writeFileSync(input, job.stdin);
  const files = { stdin: openSync(input, "r"), stdout: openSync(output, "w"), stderr: openSync(errors, "w") };
  try {
    const host = new Host(job, new WASI({ version: "preview1", args: job.args, ...files }));
    const endings = job.calls.map((call) => host.call(call));
    return { Ok: { endings, stdout: readFileSync(output, "utf8"), stderr: readFileSync(errors, "utf8"), log: host.log } };
  } catch (error) {
    return { Err: String(error) };
  } finally {
    Object.values(files).forEach((file) => closeSync(file));
  }
}

/** @type {Job[]} */
const jobs = JSON.parse(readFileSync(process.argv[2], "utf8"));
process.stdout.write(JSON.stringify(jobs.map(run)));
