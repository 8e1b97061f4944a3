// Converts values between JavaScript and WebAssembly, and refuses those that would not survive it.
import { arrayCodec, listCopier, mismatch, numberCopier } from "./arrays.js";
/** @import { Access, Codec, Crossing, TypedArrayName } from "./types.js" */

/** @param {(value: any) => unknown} lower @param {(value: any) => unknown} lift @returns {Codec} */
function scalar(lower, lift = (value) => value) {
  return { width: 1, lower: (value, out) => void out.push(lower(value)), lift: (values, at) => lift(values[at]) };
}

/** @param {string} type @returns {(value: unknown) => unknown} */
function only(type) {
  return (value) => {
    if (typeof value !== type) throw mismatch(`a ${type}`, value);
    return value;
  };
}

/** @param {number} bits @param {boolean} signed */
function integer(bits, signed) {
  const [wide, shift, size] = [bits === 64, 32 - bits, 1n << BigInt(bits)];
  const [least, limit] = (signed ? [-size / 2n, size / 2n] : [0n, size]).map((end) => (wide ? end : Number(end)));
  const checkType = only(wide ? "bigint" : "number");
  return scalar(
    (value) => {
      checkType(value);
      if (value >= least && value < limit && (wide || Number.isInteger(value))) return value;
      throw new RangeError(`${value} does not fit ${signed ? "i" : "u"}${bits}`);
    },
    (value) => {
      if (wide) return signed ? value : BigInt.asUintN(64, value);
      return signed ? (value << shift) >> shift : (value << shift) >>> shift;
    },
  );
}

/** @param {number} bits @param {[string, string][]} members */
function enumeration(bits, members) {
  const values = new Map(members.map(([name, value]) => [name, bits === 64 ? BigInt(value) : Number(value)]));
  const key = (/** @type {number | bigint} */ value) => BigInt.asUintN(bits, BigInt(value));
  const names = new Map([...values].map(([name, value]) => [key(value), name]));
  /** @param {unknown} value @returns {never} */
  const refuse = (value) => {
    throw new RangeError(`${String(value)} is not one of ${[...values.keys()].join(", ")}`);
  };
  return scalar(
    (name) => values.get(name) ?? refuse(name),
    (value) => names.get(key(value)) ?? refuse(value),
  );
}

/** @param {Codec[]} items @returns {Codec} */
function tuple(items) {
  return {
    width: items.reduce((width, item) => width + item.width, 0),
    lower(value, out, copies) {
      if (!Array.isArray(value) || value.length !== items.length) throw mismatch(`an array of ${items.length}`, value);
      items.forEach((item, index) => item.lower(value[index], out, copies));
    },
    lift: (values, at, copies) => items.map((item) => item.lift(values, (at += item.width) - item.width, copies)),
  };
}

/** @param {string[]} names @param {Codec} fields @returns {Codec} */
function record(names, fields) {
  return {
    width: fields.width,
    lower(value, out, copies) {
      if (typeof value !== "object" || value === null) throw mismatch(`an object with ${names.join(", ")}`, value);
      fields.lower(names.map((name) => value[name]), out, copies);
    },
    lift(values, at, copies) {
      const parts = fields.lift(values, at, copies);
      return Object.fromEntries(names.map((name, index) => [name, parts[index]]));
    },
  };
}

/** @param {Access} access @param {TypedArrayName} name @returns {Codec} */
function view(access, name) {
  const Class = /** @type {any} */ (globalThis[name]);
  return {
    width: 2,
    lower(value, out) {
      if (!(value instanceof Class)) throw mismatch(name, value);
      if (value.buffer !== access.buffer()) {
        throw new TypeError("a slice must be a view of the program's memory, made since that last grew");
      }
      out.push(value.byteOffset, value.length);
    },
    lift: (values, at) => new Class(access.buffer(), values[at] >>> 0, values[at + 1] >>> 0),
  };
}

/** @param {Access} access @param {number} id @returns {Codec} */
function string(access, id) {
  const bytes = arrayCodec(access, id, numberCopier(access, id, "Uint8Array"), false);
  const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { fatal: true, ignoreBOM: true })];
  return {
    width: 1,
    lower(value, out, copies) {
      if (typeof value !== "string" && !ArrayBuffer.isView(value)) throw mismatch("a string", value);
      bytes.lower(typeof value === "string" ? encoder.encode(value) : value, out, copies);
    },
    lift: (values, at, copies) => decoder.decode(bytes.lift(values, at, copies)),
  };
}

/** @param {TypedArrayName} name */
function elementOf(name) {
  if (name.startsWith("Float")) return scalar(only("number"));
  return integer(8 * globalThis[name].BYTES_PER_ELEMENT, !name.includes("Uint"));
}

/** @param {Crossing} type @param {Access} access @returns {Codec} */
export function codecOf(type, access) {
  const inner = (/** @type {Crossing} */ item) => codecOf(item, access);
  switch (type.kind) {
    case "int":
      return integer(type.bits, type.signed);
    case "float":
      return scalar(only("number"));
    case "bool":
      return scalar(only("boolean"), Boolean);
    case "enum":
      return enumeration(type.bits, type.members);
    case "tuple":
      return tuple(type.items.map(inner));
    case "record":
      return record(type.fields.map(([name]) => name), tuple(type.fields.map(([, field]) => inner(field))));
    case "view":
      return view(access, type.class);
    case "text":
      return string(access, type.array);
    case "numbers": {
      const copier = numberCopier(access, type.array, type.class, type.mutable ? undefined : elementOf(type.class));
      return arrayCodec(access, type.array, copier, type.mutable);
    }
    case "list":
      return arrayCodec(access, type.array, listCopier(access, type.array, inner(type.item)), type.mutable);
    case "nullable": {
      const item = inner(type.item);
      return {
        width: 1,
        lower: (value, out, copies) => (value === null ? void out.push(null) : item.lower(value, out, copies)),
        lift: (values, at, copies) => (values[at] === null ? null : item.lift(values, at, copies)),
      };
    }
    case "reference":
    case "vector":
      return scalar((value) => value);
  }
}
