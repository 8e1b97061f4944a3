// Highlighting and indentation for Reed.
import { StreamLanguage, type StringStream } from "@codemirror/language";

const words = (list: string): Set<string> => new Set(list.split(" "));
const RESERVED = words(
  "as become break catch const continue defer else enum for func if in is let loop mut new pub return struct switch " +
    "throw try var while",
);
/** These are keywords only at the start of an item. */
const CONTEXTUAL = words("global static threadlocal param memory table tag import export use type record union impl test start");
const ATOMS = words("true false null self");
const TYPE = /^(?:[iu](?:8|16|32|64)|f32|f64|v128|bool|str|\p{Lu}.*)$/u;

interface State {
  /** How many block comments are open. */
  comments: number;
  /** What ends the open string, if one is open. */
  closer: string;
  isRaw: boolean;
  /** How many brackets are open. */
  depth: number;
}

function comment(stream: StringStream, state: State): string {
  while (state.comments > 0 && !stream.eol()) {
    if (stream.match("/*")) state.comments++;
    else if (stream.match("*/")) state.comments--;
    else stream.next();
  }
  return "comment";
}

function string(stream: StringStream, state: State): string {
  while (state.closer && !stream.eol()) {
    if (stream.match(state.closer)) state.closer = "";
    else if (stream.next() === "\\" && !state.isRaw) stream.next();
  }
  return "string";
}

function word(stream: StringStream, state: State): string | null {
  const text = stream.current();
  if (RESERVED.has(text) || (state.depth === 0 && CONTEXTUAL.has(text) && stream.match(/^\s+[\p{L}_"]/u, false))) {
    return "keyword";
  }
  return ATOMS.has(text) ? "atom" : TYPE.test(text) ? "typeName" : null;
}

function token(stream: StringStream, state: State): string | null {
  if (state.comments > 0) return comment(stream, state);
  if (state.closer) return string(stream, state);
  if (stream.eatSpace()) return null;
  if (stream.match(/^\/\/.*/)) return "comment";
  if (stream.match("/*")) {
    state.comments = 1;
    return comment(stream, state);
  }
  if (stream.match(/^(?:r#*)?"/)) {
    state.isRaw = stream.current().startsWith("r");
    state.closer = `"${stream.current().slice(1, -1)}`;
    return string(stream, state);
  }
  if (stream.match(/^'(?:\\.[^']*|[^'\\])'/u)) return "string";
  if (stream.match(/^(?:0[xob][\da-fA-F_]+|\d[\d_]*(?:\.\d[\d_]*)?(?:[eE][+-]?\d+)?)/)) return "number";
  if (stream.match(/^@(?:wasm\.[\w.]*|\w+)/)) return "meta";
  if (stream.match(/^[\p{XID_Start}_]\p{XID_Continue}*/u)) return word(stream, state);
  const symbol = stream.next() ?? "";
  if ("([{".includes(symbol)) state.depth++;
  if (")]}".includes(symbol) && state.depth > 0) state.depth--;
  return null;
}

export const reed = StreamLanguage.define<State>({
  name: "reed",
  startState: () => ({ comments: 0, closer: "", isRaw: false, depth: 0 }),
  token,
  indent: (state, after, { unit }) => (state.closer ? null : unit * Math.max(0, state.depth - Number(/^[)\]}]/.test(after)))),
  languageData: { commentTokens: { line: "//" }, indentOnInput: /^\s*[)\]}]$/ },
});
