// What the compiler tells the runtime, and the types that the runtime's files share.

export type TypedArrayName = `${"Int" | "Uint"}${8 | 16 | 32}Array` | `Big${"Int" | "Uint"}64Array` | `Float${32 | 64}Array`;

export type Crossing =
  | { kind: "int"; bits: number; signed: boolean }
  | { kind: "float" | "bool" | "reference" | "vector" }
  | { kind: "enum"; bits: number; members: [name: string, value: string][] }
  | { kind: "tuple"; items: Crossing[] }
  | { kind: "record"; fields: [name: string, Crossing][] }
  | { kind: "view"; class: TypedArrayName }
  | { kind: "text"; array: number }
  | { kind: "numbers"; array: number; class: TypedArrayName; mutable: boolean }
  | { kind: "list"; array: number; item: Crossing; mutable: boolean }
  | { kind: "nullable"; item: Crossing };

export type Signature = { params: [name: string, Crossing][]; result: Crossing };

export type Item =
  | ({ kind: "function" } & Signature)
  | { kind: "global"; value: Crossing; mutable: boolean }
  | { kind: "memory" | "table" | "tag" };

export interface Description {
  imports: { module: string; name: string; item: Item }[];
  exports: { name: string; item: Item }[];
  memory: [exported: string] | [module: string, name: string] | null;
  bridge: number[] | null;
}

/** The kinds of panic, and the names of the exports and sections that the compiler reserves. */
export interface Protocol extends Record<"code" | "site" | "quiet" | "stackBase" | "flush" | "start", string> {
  kinds: [number: number, name: string, template: string][];
  operands: string[];
  sites: string;
  messages: string;
}

/** The mutable arrays that have crossed in one call. */
export interface Copies {
  /** The array on the other side, for one of either side. */
  twins?: Map<unknown, unknown>;
  /** Each copies an array back to where it came from. */
  updates?: (() => void)[];
}

/** Converts values of one type. */
export interface Codec {
  /** The number of WebAssembly values. */
  width: number;
  /** Checks a value of JavaScript's, and appends its WebAssembly values to `out`. */
  lower(value: any, out: unknown[], copies: Copies): void;
  /** Makes a value of JavaScript's of the WebAssembly values from index `at` on. */
  lift(values: any[], at: number, copies: Copies): any;
}

/** What codecs need of an instance. */
export interface Access {
  /** The exports of the module that reaches into GC arrays. */
  bridge: Record<string, any>;
  /** The current buffer of the memory that addresses refer to. */
  buffer(): ArrayBuffer;
}
