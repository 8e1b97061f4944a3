// The WAT and MIR panes.
import { structuredPatch } from "diff";
import { element, fill, span } from "./dom.ts";
import type { Stage } from "./protocol.ts";

const MAX_DIFF_MILLISECONDS = 1000;
const stageMenu = element<HTMLSelectElement>("stage");
const onlyChanges = element<HTMLInputElement>("changes");
let stages: Stage[] = [];

export function showWat(wat: string): void {
  const parts = wat.split(/(^ *;;.*| ;; panic: .*)/m);
  const classOf = (comment: string): string => (comment.startsWith(" ;; panic: ") ? "panic" : "quote");
  fill(element("wat"), parts.map((part, index) => (index % 2 === 0 ? part : span(classOf(part), part))));
}

export function showStages(next: Stage[]): void {
  const chosen = stageMenu.selectedIndex;
  const isSame = stages[chosen] && stages[chosen].name === next[chosen]?.name;
  stages = next;
  fill(stageMenu, stages.map(({ name, text }) => new Option(text === null ? `${name} (no change)` : name)));
  stageMenu.selectedIndex = isSame ? chosen : 0;
  showStage();
}

function textAfter(index: number): string {
  return stages.slice(0, index + 1).findLast(({ text }) => text !== null)?.text ?? "";
}

function* changes(before: string, after: string): Generator<Node | string> {
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, timeout: MAX_DIFF_MILLISECONDS });
  if (!patch) yield* [span("note", "This pass changed too much to compare. Its result:\n\n"), after];
  else if (patch.hunks.length === 0) yield span("note", "This pass changed nothing.");
  for (const { newStart, lines } of patch?.hunks ?? []) {
    yield span("note", `line ${newStart}\n`);
    for (const line of lines) yield span({ "+": "added", "-": "deleted" }[line[0]] ?? "", `${line}\n`);
  }
}

function showStage(): void {
  const index = stageMenu.selectedIndex;
  const after = textAfter(index);
  fill(element("mir"), onlyChanges.checked && index > 0 ? changes(textAfter(index - 1), after) : [after]);
}

stageMenu.addEventListener("change", showStage);
onlyChanges.addEventListener("change", showStage);
