// The source editor, with problems and safety checks marked in it.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { reed } from "./language.ts";
import type { Check, Position, Problem } from "./protocol.ts";

const setChecks = StateEffect.define<DecorationSet>();
const checkMarks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) => effects.find((effect) => effect.is(setChecks))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** The mark for the checks at one place, which counts as kept if any of them is. */
function checkMark(checks: Check[]): Decoration {
  const describe = ({ kind, removed }: Check): string =>
    `${kind.replaceAll("_", " ")}: ${removed === null ? "kept" : `removed: ${removed}`}`;
  return Decoration.mark({
    class: checks.some(({ removed }) => removed === null) ? "check kept" : "check removed",
    attributes: { title: [...new Set(checks.map(describe))].join("\n") },
  });
}

export class Editor {
  readonly #view: EditorView;

  constructor(parent: HTMLElement, onChange: () => void) {
    const extensions = [
      [lineNumbers(), lintGutter(), history(), bracketMatching(), indentOnInput(), indentUnit.of("    ")],
      [reed, syntaxHighlighting(classHighlighter), checkMarks],
      // The page runs the program on this key.
      keymap.of([{ key: "Mod-Enter", run: () => true }, ...defaultKeymap, ...historyKeymap, ...lintKeymap, indentWithTab]),
      EditorView.contentAttributes.of({ "aria-label": "Source" }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && onChange()),
    ];
    this.#view = new EditorView({ parent, extensions });
  }

  get source(): string {
    return this.#view.state.doc.toString();
  }

  set source(insert: string) {
    const changes = { from: 0, to: this.#view.state.doc.length, insert };
    this.#view.dispatch({ changes, selection: { anchor: 0 }, scrollIntoView: true });
  }

  goTo(position: Position): void {
    this.#view.dispatch({ selection: { anchor: this.#offset(position) }, scrollIntoView: true });
    this.#view.focus();
  }

  mark(problems: Problem[], checks: Check[]): void {
    const { state } = this.#view;
    const diagnostics = problems.flatMap(({ severity, message, range }) =>
      range ? [{ severity, message, from: this.#offset(range[0]), to: this.#offset(range[1]) }] : [],
    );
    const places = [...Map.groupBy(checks, ({ at }) => this.#offset(at))].filter(([from]) => from < state.doc.length);
    const marks = places.map(([from, group]) => {
      const word = state.wordAt(from);
      return checkMark(group).range(from, word?.from === from ? word.to : from + 1);
    });
    this.#view.dispatch(setDiagnostics(state, diagnostics), { effects: setChecks.of(Decoration.set(marks, true)) });
  }

  #offset([number, column]: Position): number {
    const { doc } = this.#view.state;
    const line = doc.line(Math.min(number + 1, doc.lines));
    return Math.min(line.from + column, line.to);
  }
}
