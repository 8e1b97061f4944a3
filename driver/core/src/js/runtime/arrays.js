// Copies GC arrays in and out, through the bridge module.
/** @import { Access, Codec, Copies, TypedArrayName } from "./types.js" */

/**
 * How to copy one type of array. `check` gives the form that `write` takes; `read` fills a `blank` one.
 * @typedef {object} Copier
 * @property {(value: any) => any} check
 * @property {(length: number) => any} blank
 * @property {(source: any, copies: Copies) => unknown} make
 * @property {(array: unknown, source: any, copies: Copies) => void} write
 * @property {(array: unknown, target: any, copies: Copies) => void} read
 */

/** @param {string} expected @param {unknown} value */
export function mismatch(expected, value) {
  const kind = value === null ? "null" : typeof value === "object" ? (value.constructor?.name ?? "object") : typeof value;
  return new TypeError(`expected ${expected}, got ${kind}`);
}

/**
 * Copies numbers a page at a time. A plain array is taken too if there is an `element` to check its items.
 * @param {Access} access @param {number} id @param {TypedArrayName} name @param {Codec} [element]
 * @returns {Copier}
 */
export function numberCopier({ bridge }, id, name, element) {
  const Class = /** @type {any} */ (globalThis[name]);
  const page = new Class(bridge.memory.buffer);
  const [create, read, write] = ["new", "read", "write"].map((verb) => bridge[verb + id]);
  return {
    check(value) {
      if (ArrayBuffer.isView(value) && /** @type {any} */ (value)[Symbol.toStringTag] === name) return value;
      if (!element || !Array.isArray(value)) throw mismatch(name, value);
      /** @type {unknown[]} */
      const items = [];
      for (const item of value) element.lower(item, items, {});
      return new Class(items);
    },
    blank: (length) => new Class(length),
    make(source, copies) {
      const array = create(page[0], source.length);
      this.write(array, source, copies);
      return array;
    },
    write(array, source) {
      for (let start = 0; start < source.length; start += page.length) {
        const part = source.subarray(start, start + page.length);
        page.set(part);
        write(array, start, start + part.length, 0);
      }
    },
    read(array, target) {
      for (let start = 0; start < target.length; start += page.length) {
        const count = Math.min(page.length, target.length - start);
        read(array, start, start + count, 0);
        target.set(page.subarray(0, count), start);
      }
    },
  };
}

/**
 * Copies elements one at a time.
 * @param {Access} access @param {number} id @param {Codec} element
 * @returns {Copier}
 */
export function listCopier({ bridge }, id, element) {
  const [empty, create, len, get, set] = ["empty", "new", "len", "get", "set"].map((verb) => bridge[verb + id]);
  /** @param {unknown[]} source @param {Copies} copies */
  const lowered = (source, copies) => {
    /** @type {unknown[]} */
    const items = [];
    for (const item of source) element.lower(item, items, copies);
    return items;
  };
  return {
    check(value) {
      if (!Array.isArray(value)) throw mismatch("an array", value);
      return value;
    },
    blank: (length) => Array.from({ length }),
    make(source, copies) {
      const items = lowered(source, copies);
      const array = items.length > 0 ? create(items[0], items.length) : empty();
      items.forEach((item, index) => set(array, index, item));
      return array;
    },
    write(array, source, copies) {
      if (source.length !== len(array)) throw new RangeError("the length of an array of the program's cannot change");
      lowered(source, copies).forEach((item, index) => set(array, index, item));
    },
    read(array, target, copies) {
      target.length = len(array);
      for (let index = 0; index < target.length; index++) target[index] = element.lift([get(array, index)], 0, copies);
    },
  };
}

/**
 * A mutable array crosses once in a call, however often it is named, and is copied back afterwards.
 * @param {Access} access @param {number} id @param {Copier} copier @param {boolean} mutable
 * @returns {Codec}
 */
export function arrayCodec({ bridge }, id, copier, mutable) {
  const len = bridge["len" + id];
  /** @param {Copies} copies @param {unknown} array @param {unknown} value @param {() => void} update */
  const pair = (copies, array, value, update) => {
    (copies.twins ??= new Map()).set(array, value).set(value, array);
    (copies.updates ??= []).push(update);
  };
  return {
    width: 1,
    lower(given, out, copies) {
      const value = copier.check(given);
      const twin = mutable ? copies.twins?.get(value) : undefined;
      const array = twin ?? copier.make(value, copies);
      if (mutable && twin === undefined) pair(copies, array, value, () => copier.read(array, value, copies));
      out.push(array);
    },
    lift(values, at, copies) {
      const array = values[at];
      const twin = mutable ? copies.twins?.get(array) : undefined;
      if (twin !== undefined) return twin;
      const value = copier.blank(len(array));
      copier.read(array, value, copies);
      if (mutable) pair(copies, array, value, () => copier.write(array, value, copies));
      return value;
    },
  };
}
