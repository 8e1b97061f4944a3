// The messages between the page and its workers. The compiler's side of them is in compiler/src/answer.rs.
import type { Frame } from "../../../driver/core/src/js/runtime/public.js";

export interface Request {
  source: string;
  mode: string;
  backend: string;
  product: "none" | "program" | "wat" | "mir";
}

/** Both count from 0, the column in UTF-16 code units. */
export type Position = [line: number, column: number];

export interface Problem {
  severity: "error" | "warning";
  message: string;
  rendered: string;
  range: [Position, Position] | null;
}

export interface Check {
  at: Position;
  kind: string;
  /** Why it is not needed. */
  removed: string | null;
}

export interface Stage {
  name: string;
  /** Null if the stage changed nothing. */
  text: string | null;
}

export interface Program {
  wasm: number[];
  bindings: string;
}

export interface Answer {
  problems: Problem[];
  checks: Check[];
  size: number | null;
  program: Program | null;
  wat: string | null;
  stages: Stage[];
}

/** What a running program tells the page. */
export type Progress =
  | { type: "output"; stream: "stdout" | "stderr" | "note"; text: string }
  | { type: "exit"; status: number; milliseconds: number }
  | { type: "failure"; message: string; frames: readonly Frame[] };

/** The answer of a compiler that could not give one. */
export function breakdown(message: string): Answer {
  const problem: Problem = { severity: "error", message, rendered: `error: ${message}\n`, range: null };
  return { problems: [problem], checks: [], size: null, program: null, wat: null, stages: [] };
}
