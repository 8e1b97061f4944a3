// Loads a module, and wraps its imports and exports.
import { explainer } from "./panics.js";
import { codecOf } from "./values.js";
import { createWasi, Exit } from "./wasi.js";
/** @import { Options } from "./public.js" */
/** @import { Access, Codec, Copies, Description, Item, Protocol, Signature } from "./types.js" */

const WASI = "wasi_snapshot_preview1";

/** @param {any} source @returns {Promise<WebAssembly.Module>} */
async function compileModule(source) {
  if (source instanceof URL) {
    const files = source.protocol === "file:" && /** @type {any} */ (globalThis).process?.getBuiltinModule("node:fs");
    source = files ? files.promises.readFile(source) : fetch(source);
  }
  source = await source;
  if (source instanceof WebAssembly.Module) return source;
  if (ArrayBuffer.isView(source) || source instanceof ArrayBuffer) return WebAssembly.compile(/** @type {any} */ (source));
  if (!source.ok) throw new Error(`cannot load ${source.url}: status ${source.status}`);
  // Only streaming keeps the URL, against which a debugger finds the source map, but it insists on this type.
  if (source.headers.get("Content-Type") === "application/wasm") return WebAssembly.compileStreaming(source);
  return WebAssembly.compile(await source.arrayBuffer());
}

/** Lowers a value, and says what it was for if it is refused.
 * @param {string} role @param {Codec} codec @param {unknown} value @param {unknown[]} out @param {Copies} copies */
function lowerAs(role, codec, value, out, copies) {
  try {
    codec.lower(value, out, copies);
  } catch (error) {
    if (error instanceof TypeError) throw new TypeError(`${role}: ${error.message}`, { cause: error });
    if (error instanceof RangeError) throw new RangeError(`${role}: ${error.message}`, { cause: error });
    throw error;
  }
  return out;
}

/** @param {Copies} copies */
function copyBack({ updates }) {
  updates?.slice().forEach((update) => update());
}

/** @param {string} name @param {Signature} signature @param {Access} access @param {(args: unknown[]) => any} call */
function exportedFunction(name, signature, access, call) {
  const params = signature.params.map(([param, type]) => ({ role: `${name}(${param})`, codec: codecOf(type, access) }));
  const result = codecOf(signature.result, access);
  return (/** @type {unknown[]} */ ...args) => {
    /** @type {[unknown[], Copies]} */
    const [values, copies] = [[], {}];
    for (let index = 0; index < params.length; index++) {
      lowerAs(params[index].role, params[index].codec, args[index], values, copies);
    }
    let returned;
    try {
      returned = call(values);
    } finally {
      copyBack(copies);
    }
    return result.width === 0 ? undefined : result.lift(result.width === 1 ? [returned] : returned, 0, copies);
  };
}

/** @param {string} name @param {Signature} signature @param {Access} access @param {Function} call */
function importedFunction(name, signature, access, call) {
  const params = codecOf({ kind: "tuple", items: signature.params.map(([, type]) => type) }, access);
  const [result, role] = [codecOf(signature.result, access), `the result of ${name}`];
  return (/** @type {unknown[]} */ ...values) => {
    /** @type {Copies} */
    const copies = {};
    const args = params.lift(values, 0, copies);
    let returned;
    try {
      returned = call(...args);
    } finally {
      copyBack(copies);
    }
    if (result.width === 0) return undefined;
    const results = lowerAs(role, result, returned, [], copies);
    return result.width === 1 ? results[0] : results;
  };
}

/** @param {string} name @param {Item & { kind: "global" }} item @param {Access} access @param {WebAssembly.Global} global */
function exportedGlobal(name, item, access, global) {
  const codec = codecOf(item.value, access);
  const set = (/** @type {unknown} */ value) => void (global.value = lowerAs(name, codec, value, [], {})[0]);
  const get = () => codec.lift([global.value], 0, {});
  return Object.defineProperty({}, "value", { enumerable: true, get, set: item.mutable ? set : undefined });
}

/**
 * @param {NonNullable<Options["wasm"]>} source @param {Description} description @param {Protocol} protocol
 * @param {Options & { imports?: Record<string, Record<string, any>> }} options
 */
export async function load(source, description, protocol, options) {
  const module = await compileModule(source);
  const bridge = description.bridge && (await WebAssembly.instantiate(new Uint8Array(description.bridge))).instance;
  /** @type {WebAssembly.Memory | undefined} */
  let memory;
  /** @type {Access} */
  const access = {
    bridge: bridge?.exports ?? {},
    buffer() {
      if (!memory) throw new Error("the program neither exports nor imports its memory");
      return memory.buffer;
    },
  };
  const wasi = createWasi(access.buffer, options);

  /** The last thing that an import threw, which is no trap of this module's whatever its class. @type {unknown} */
  let foreign;
  const watched = (/** @type {Function} */ call) => (/** @type {unknown[]} */ ...args) => {
    try {
      return call(...args);
    } catch (error) {
      throw (foreign = error);
    }
  };
  /** @type {Record<string, Record<string, any>>} */
  const imports = Object.create(null);
  for (const { module: from, name, item } of description.imports) {
    const [role, given] = [`${from}.${name}`, options.imports?.[from]];
    let value = given?.[name];
    if (value === undefined && from === WASI) value = wasi.lookUp(name);
    if (item.kind === "function" ? typeof value !== "function" : value === undefined) {
      throw new TypeError(`the program imports the ${item.kind} ${role}, which \`imports\` lacks`);
    }
    if (item.kind === "function") {
      value = watched(from === WASI ? value : importedFunction(role, item, access, value.bind(given)));
    } else if (item.kind === "global" && !item.mutable) {
      [value] = lowerAs(role, codecOf(item.value, access), value, [], {});
    }
    (imports[from] ??= Object.create(null))[name] = value;
  }

  const raw = await WebAssembly.instantiate(module, imports);
  const own = /** @type {Record<string, any>} */ (raw.exports);
  const path = description.memory;
  if (path) memory = path.length === 1 ? own[path[0]] : imports[path[0]][path[1]];
  const [explain, stackBase, flush] = [explainer(module, own, protocol), own[protocol.stackBase], own[protocol.flush]];
  if (own[protocol.quiet]) own[protocol.quiet].value = 1;

  let depth = 0;
  /** @param {Function} func @param {unknown[]} args */
  const enter = (func, args) => {
    const base = stackBase?.value;
    depth++;
    try {
      return func(...args);
    } catch (error) {
      // A trap runs no code, so one that crosses an import leaves the base where it was lowered for that call.
      if (stackBase) stackBase.value = base;
      throw error === foreign ? error : explain(error);
    } finally {
      if (--depth === 0) {
        flush?.();
        wasi.finish();
      }
    }
  };

  const exports = Object.create(null);
  for (const { name, item } of description.exports) {
    const value = own[name];
    if (item.kind === "function") exports[name] = exportedFunction(name, item, access, (args) => enter(value, args));
    else exports[name] = item.kind === "global" ? exportedGlobal(name, item, access, value) : value;
  }
  for (const start of [own[protocol.start], own["_initialize"]]) if (start) enter(start, []);
  const main = () => {
    try {
      enter(own["_start"], []);
      return 0;
    } catch (error) {
      if (error instanceof Exit) return error.status;
      throw error;
    }
  };
  return { exports: Object.freeze(exports), raw, ...(own["_start"] && { main }) };
}
