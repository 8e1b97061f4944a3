// Runs the grammar on the engine that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const read = (path) => readFileSync(new URL(path, import.meta.url));
await oniguruma.loadWASM(read("../node_modules/vscode-oniguruma/release/onig.wasm"));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(read("../syntaxes/reed.tmLanguage.json")),
}).loadGrammar("source.reed");

/** The innermost scope of the token between the marks in `marked`, which may have several lines. */
function scopeOf(marked) {
  let state = textmate.INITIAL;
  for (const line of marked.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line.replace(/[«»]/g, ""), state);
    const [start, end] = [line.indexOf("«"), line.indexOf("»") - 1];
    if (start >= 0) {
      return tokens.find((token) => token.startIndex === start && token.endIndex === end)?.scopes.at(-1);
    }
    state = ruleStack;
  }
}

for (const [marked, scope] of [
  ["«/// Doc.»", "comment.line.documentation"],
  ["/* a /* b */\n«func »*/", "comment.block"],
  ["/* a /* b */ */ «func»", "storage.type"],
  ['r#"a "\n«if»"#', "string.quoted.raw"],
  ['r#"a\\"# «if»', "keyword.control"],
  ['"a«\\u{1F600}»"', "constant.character.escape"],
  ['"«\\q»"', "invalid.illegal.escape"],
  ['"«{:08x}»"', "constant.other.placeholder"],
  ["«'\"'» if", "string.quoted.single"],
  ["«'😀'»", "string.quoted.single"],
  ["«0xFF_FF»", "constant.numeric.integer"],
  ["«2e-3»", "constant.numeric.float"],
  ["«0»..9", "constant.numeric.integer"],
  ["0..«1.5»", "constant.numeric.float"],
  ["t.«0».1", "constant.numeric.integer"],
  ["«@wasm.i32x4.add»(a, b)", "support.function.builtin"],
  ["«@inline» func", "storage.modifier.attribute"],
  ["func «größe»()", "entity.name.function"],
  ["«global» Count: mut i32", "storage.type"],
  ["let «global» = 1;", "variable.other"],
  ["«table» as u32", "variable.other"],
  ['«test» "a" {', "keyword.other"],
  ["x «as%» u8", "keyword.operator.word"],
  ["x «+|=» 1", "keyword.operator"],
  ["&?«any»", "support.type.primitive"],
  ["«any» = 1", "variable.other"],
  ["«max»::<u8>(1)", "entity.name.function.call"],
  ["new «Point» {", "entity.name.type"],
]) {
  test(marked, () => assert.equal(scopeOf(marked), `${scope}.reed`));
}
