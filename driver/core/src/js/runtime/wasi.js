// The part of WASI preview 1 that needs no files: standard streams, arguments, environment, clocks and randomness.
/** @import { Options } from "./public.js" */

const ERRNO = { ok: 0, badDescriptor: 8, unsupported: 52 };
/** The most bytes that `crypto.getRandomValues` fills. */
const RANDOM_BYTES = 65536;

export class Exit extends Error {
  /** @param {number} status */
  constructor(status) {
    super(`the program exited with status ${status}`);
    this.name = "Exit";
    this.status = status;
  }
}

/** @param {"stdout" | "stderr"} name @param {Options} options */
function outputStream(name, options) {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const [given, native] = [options[name], /** @type {any} */ (globalThis).process?.[name]];
  // A console takes whole lines.
  const log = (/** @type {string} */ text) => console[name === "stdout" ? "log" : "error"](text);
  let pending = "";
  return {
    /** @param {Uint8Array} bytes */
    write(bytes) {
      if (!given && native) return void native.write(bytes);
      const text = decoder.decode(bytes, { stream: true });
      if (given) return given(text);
      const end = text.lastIndexOf("\n");
      if (end >= 0) log(pending + text.slice(0, end));
      pending = end >= 0 ? text.slice(end + 1) : pending + text;
    },
    finish() {
      if (pending) log(pending);
      pending = "";
    },
  };
}

/**
 * `finish` shows an unfinished line, at the end of a call.
 * @param {() => ArrayBuffer} buffer @param {Options} options
 * @returns {{ lookUp(name: string): Function, finish(): void }}
 */
export function createWasi(buffer, options) {
  const encode = (/** @type {string} */ text) => new TextEncoder().encode(text);
  const bytes = (/** @type {number} */ at, /** @type {number} */ count) => new Uint8Array(buffer(), at >>> 0, count >>> 0);
  const load = (/** @type {number} */ at) => new DataView(buffer()).getUint32(at >>> 0, true);
  const store = (/** @type {number} */ at, /** @type {number} */ value) => new DataView(buffer()).setUint32(at >>> 0, value, true);
  const outputs = [outputStream("stdout", options), outputStream("stderr", options)];
  let input = typeof options.stdin === "string" ? encode(options.stdin) : (options.stdin ?? new Uint8Array());

  /** @param {number} vectors @param {number} count @param {number} total @param {(span: Uint8Array) => number} move */
  const transfer = (vectors, count, total, move) => {
    let moved = 0;
    for (let at = vectors; at < vectors + 8 * count; at += 8) moved += move(bytes(load(at), load(at + 4)));
    store(total, moved);
    return ERRNO.ok;
  };

  /** @param {string} name @param {readonly string[]} texts @returns {Record<string, (a: number, b: number) => number>} */
  const strings = (name, texts) => {
    const encoded = texts.map((text) => encode(text + "\0"));
    return {
      [name + "_sizes_get"](count, size) {
        store(count, encoded.length);
        store(size, encoded.reduce((sum, text) => sum + text.length, 0));
        return ERRNO.ok;
      },
      [name + "_get"](pointers, at) {
        encoded.forEach((text, index) => {
          store(pointers + 4 * index, at);
          bytes(at, text.length).set(text);
          at += text.length;
        });
        return ERRNO.ok;
      },
    };
  };

  /** @type {Record<string, (...args: number[]) => number>} */
  const functions = {
    ...strings("args", options.args ?? ["program"]),
    ...strings("environ", Object.entries(options.env ?? {}).map(([name, value]) => `${name}=${value}`)),
    fd_write(fd, vectors, count, total) {
      const output = outputs[fd - 1];
      if (!output) return ERRNO.badDescriptor;
      return transfer(vectors, count, total, (span) => {
        const copy = span.slice();
        output.write(copy);
        return copy.length;
      });
    },
    fd_read(fd, vectors, count, total) {
      if (fd !== 0) return ERRNO.badDescriptor;
      return transfer(vectors, count, total, (span) => {
        const part = input.subarray(0, span.length);
        span.set(part);
        input = input.subarray(part.length);
        return part.length;
      });
    },
    fd_prestat_get: () => ERRNO.badDescriptor,
    clock_time_get(clock, _precision, at) {
      const nanoseconds = clock === 0 ? BigInt(Date.now()) * 1000000n : BigInt(Math.round(performance.now() * 1e6));
      new DataView(buffer()).setBigUint64(at >>> 0, nanoseconds, true);
      return ERRNO.ok;
    },
    random_get(at, count) {
      for (let rest = bytes(at, count); rest.length > 0; rest = rest.subarray(RANDOM_BYTES)) {
        rest.set(crypto.getRandomValues(new Uint8Array(Math.min(rest.length, RANDOM_BYTES))));
      }
      return ERRNO.ok;
    },
    proc_exit(status) {
      throw new Exit(status);
    },
  };
  return {
    lookUp: (name) => (Object.hasOwn(functions, name) ? functions[name] : () => ERRNO.unsupported),
    finish: () => outputs.forEach((output) => output.finish()),
  };
}
