/** A reference that JavaScript can hold and hand back. For `&extern`, any value of JavaScript's. */
export type Reference = NonNullable<unknown>;

/** A call that was under way. Lines and columns count from 1. */
export interface Frame {
  readonly function: string;
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** A failed check or a trap. The instance can still be used. */
export class Panic extends Error {
  private constructor();
  /** The check that failed, such as `integer_overflow`, or `trap`. */
  readonly kind: string;
  /** The message without its position. */
  readonly reason: string;
  /** The calls under way, innermost first. A stripped module has none. */
  readonly frames: readonly Frame[];
}

/** The program ended itself, in a call other than `main`. */
export class Exit extends Error {
  private constructor();
  readonly status: number;
}

/** The program's surroundings. */
export interface Options {
  /** The module, if it is not the file beside the bindings. */
  wasm?: URL | Response | PromiseLike<Response> | ArrayBuffer | ArrayBufferView | WebAssembly.Module;
  /** Takes what `@print` writes. By default that goes to standard output, or to a browser's console. */
  stdout?: (text: string) => void;
  /** Takes what `@eprint` writes. */
  stderr?: (text: string) => void;
  /** The whole of standard input. */
  stdin?: string | Uint8Array;
  /** The arguments, starting with the program's name. */
  args?: readonly string[];
  /** The environment variables. */
  env?: Readonly<Record<string, string>>;
}
