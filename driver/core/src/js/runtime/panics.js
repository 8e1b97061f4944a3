// Turns a trap into an error that says what failed and where.
/** @import { Frame } from "./public.js" */
/** @import { Protocol } from "./types.js" */

/** @typedef {{ scope: number, line: number, column: number }} Spot */

export class Panic extends Error {
  /** @param {string} kind @param {string} reason @param {Frame[]} frames @param {unknown} cause */
  constructor(kind, reason, frames, cause) {
    const place = (/** @type {Frame} */ frame) => `${frame.file}:${frame.line}:${frame.column}`;
    super(frames.length > 0 ? `${reason} at ${place(frames[0])}` : reason, { cause });
    this.name = "Panic";
    this.kind = kind;
    this.reason = reason;
    this.frames = frames;
  }
}

/** Reads one of the compiler's sections: a version byte, then postcard data. */
class SectionReader {
  /** @param {ArrayBuffer} section */
  constructor(section) {
    this.bytes = new Uint8Array(section);
    this.at = 1;
  }

  unsigned() {
    let value = 0;
    for (let scale = 1, more = true; more; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      more = byte >= 128;
    }
    return value;
  }

  signed() {
    const zigzag = this.unsigned();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  text() {
    const length = this.unsigned();
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(this.bytes.subarray(this.at, (this.at += length)));
  }

  /** @template T @param {() => T} item */
  list(item) {
    return Array.from({ length: this.unsigned() }, item);
  }

  /** A position, stored as its difference from `last`. @returns {Spot} */
  spot(last = { scope: 0, line: 0 }) {
    return { scope: last.scope + this.signed(), line: last.line + this.signed(), column: this.unsigned() };
  }
}

/** Where a module's checks and calls were written. @param {ArrayBuffer} section */
function readSites(section) {
  const reader = new SectionReader(section);
  const files = reader.list(() => ({ path: reader.text(), hash: reader.unsigned() }));
  const names = reader.list(() => reader.text());
  const scopes = reader.list(() => ({
    name: names[reader.unsigned()],
    file: files[reader.unsigned()].path,
    caller: reader.unsigned() ? reader.spot() : undefined,
  }));
  /** @type {Spot | undefined} */
  let last;
  const checks = reader.list(() => (last = reader.spot(last)));
  let offset = 0;
  last = undefined;
  const code = new Map(reader.list(() => [(offset += reader.unsigned()), (last = reader.spot(last))]));
  /** @param {Spot | undefined} spot */
  const frames = (spot) => {
    /** @type {Frame[]} */
    const found = [];
    for (; spot && spot.line > 0; spot = scopes[spot.scope].caller) {
      const { name, file } = scopes[spot.scope];
      found.push({ function: name, file, line: spot.line, column: spot.column });
    }
    return found;
  };
  return {
    ofCheck: (/** @type {number} */ site) => frames(checks[site]),
    ofCode: (/** @type {number} */ at) => frames(code.get(at)),
  };
}

/** The offsets in the engine's trace that belong to the innermost module. @param {Error} error */
function offsetsOf(error) {
  const calls = [...(error.stack ?? "").matchAll(/([^\s(@]*)wasm-function\[\d+\]:(0x[\da-f]+)/g)];
  return calls.filter(([, url]) => url === calls[0][1]).map(([, , offset]) => Number(offset));
}

/**
 * The function that explains what a call into `exports` threw, and clears what a panic left behind.
 * @param {WebAssembly.Module} module @param {Record<string, any>} exports @param {Protocol} protocol
 * @returns {(error: unknown) => unknown}
 */
export function explainer(module, exports, protocol) {
  const section = (/** @type {string} */ name) => WebAssembly.Module.customSections(module, name).at(-1);
  /** @type {ReturnType<typeof readSites> | undefined} */
  let sites;
  return (error) => {
    // Engines disagree on the class of a stack overflow.
    const overflowed = error instanceof RangeError || (error instanceof Error && error.name === "InternalError");
    if (!(error instanceof WebAssembly.RuntimeError) && !overflowed) return error;
    const table = sites ? undefined : section(protocol.sites);
    if (table) sites = readSites(table);
    const placed = (/** @type {number[]} */ offsets) => offsets.flatMap((offset) => sites?.ofCode(offset) ?? []);
    const code = exports[protocol.code]?.value ?? 0;
    const known = protocol.kinds.find(([number]) => number === (code & 15));
    if (!known) return new Panic("trap", overflowed ? "call stack exhausted" : error.message, placed(offsetsOf(error)), error);

    exports[protocol.code].value = 0;
    const [, kind, template] = known;
    const operands = protocol.operands.map((name, index) => {
      const operand = exports[name]?.value ?? 0n;
      return code & (16 << index) ? operand : BigInt.asUintN(64, operand);
    });
    const messages = kind === "explicit" ? section(protocol.messages) : undefined;
    const reader = messages && new SectionReader(messages);
    const own = reader?.list(() => reader.text())[Number(operands[0])];
    const reason = own ?? template.replaceAll("{}", () => String(operands.shift()));
    // The site stands for two of the engine's frames: the function that traps, and the one whose check failed.
    const frames = [...(sites?.ofCheck(exports[protocol.site]?.value) ?? []), ...placed(offsetsOf(error).slice(2))];
    return new Panic(kind, reason, frames, error);
  };
}
