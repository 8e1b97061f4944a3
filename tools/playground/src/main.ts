// Connects the editor, the compiler and the panes.
import { compile } from "./compiler.ts";
import { element, fill, span } from "./dom.ts";
import { Editor } from "./editor.ts";
import { EXAMPLES } from "./examples.ts";
import { showStages, showWat } from "./listings.ts";
import type { Answer, Request } from "./protocol.ts";
import { run, stop } from "./runner.ts";
import { fromFragment, type Shared, toFragment } from "./share.ts";

const TYPING_PAUSE_MILLISECONDS = 200;
const [examples, mode, backend] = ["examples", "mode", "backend"].map(element<HTMLSelectElement>);
const [stdin, status] = [element<HTMLTextAreaElement>("stdin"), element("status")];
const tabs = [...document.querySelectorAll<HTMLElement>("[role=tab]")];
const editor = new Editor(element("editor"), () => refresh(TYPING_PAUSE_MILLISECONDS));

let pane = "output";
/** Counts changes, so that an answer to an earlier text or setting is dropped. */
let revision = 0;
let runs = 0;
let timer: ReturnType<typeof setTimeout> | undefined;

const settings = (): Shared => ({ source: editor.source, mode: mode.value, backend: backend.value, stdin: stdin.value });
const count = (number: number, noun: string): string => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function summary({ problems, checks, size }: Answer): string {
  if (size === null) return count(problems.filter(({ severity }) => severity === "error").length, "error");
  const kept = checks.filter(({ removed }) => removed === null).length;
  const built = `${count(size, "byte")} from ${backend.value} in ${mode.value}`;
  return `${built} · ${count(checks.length - kept, "check")} removed, ${kept} kept`;
}

function refresh(delay = 0): void {
  const own = ++revision;
  status.ariaBusy = "true";
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const product: Request["product"] = pane === "wat" || pane === "mir" ? pane : "none";
    const answer = await compile({ ...settings(), product }, () => own === revision);
    if (!answer) return;
    editor.mark(answer.problems, answer.checks);
    fill(element("problems"), answer.problems.map(({ severity, rendered }) => span(severity, rendered)));
    if (product === "wat") showWat(answer.wat ?? "");
    if (product === "mir") showStages(answer.stages);
    status.textContent = summary(answer);
    status.ariaBusy = "false";
  }, delay);
}

function show(name: string): void {
  pane = name;
  for (const tab of tabs) {
    tab.ariaSelected = String(tab.dataset.pane === name);
    element(`${tab.dataset.pane}-pane`).hidden = tab.dataset.pane !== name;
  }
}

async function start(): Promise<void> {
  const [own, shared] = [++runs, settings()];
  stop();
  show("output");
  element("output").replaceChildren();
  const answer = await compile({ ...shared, product: "program" }, () => own === runs);
  if (answer?.program) run(answer.program, shared.source, shared.stdin, (...position) => editor.goTo(position));
  else if (answer) element("output").append(span("error", "The program has errors."));
}

async function share(): Promise<void> {
  history.replaceState(null, "", `#${await toFragment(settings())}`);
  try {
    await navigator.clipboard.writeText(location.href);
    element("notice").textContent = "The link is copied.";
  } catch {
    element("notice").textContent = "The link is in the address bar.";
  }
}

function open(example: { source: string; stdin?: string }): void {
  stdin.value = example.stdin ?? "";
  editor.source = example.source;
  element("notice").textContent = "";
}

async function openLink(): Promise<void> {
  const shared = await fromFragment(location.hash.slice(1));
  if (shared) {
    for (const [menu, value] of [[mode, shared.mode], [backend, shared.backend]] as const) {
      if ([...menu.options].some((option) => option.value === value)) menu.value = value;
    }
    open(shared);
  } else if (location.hash) {
    element("notice").textContent = "The link is damaged or cut short.";
  }
}

examples.append(...EXAMPLES.map(({ name }) => new Option(name)));
examples.addEventListener("change", () => {
  open(EXAMPLES[examples.selectedIndex - 1]);
  examples.selectedIndex = 0;
});
for (const menu of [mode, backend]) menu.addEventListener("change", () => refresh());
for (const tab of tabs) {
  tab.addEventListener("click", () => {
    show(tab.dataset.pane ?? pane);
    refresh();
  });
}
element("run").addEventListener("click", start);
element("stop").addEventListener("click", stop);
element("share").addEventListener("click", share);
addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && start());
addEventListener("hashchange", openLink);
open(EXAMPLES[0]);
await openLink();
