// A text, with its mistakes underlined.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Mistake } from "./protocol.ts";

const colours = HighlightStyle.define([
  { tag: tags.heading, class: "code-heading" },
  { tag: tags.comment, class: "code-comment" },
  { tag: tags.punctuation, class: "code-comment" },
  { tag: tags.propertyName, class: "code-key" },
  { tag: tags.keyword, class: "code-keyword" },
  { tag: tags.number, class: "code-number" },
  { tag: tags.string, class: "code-string" },
  { tag: tags.function(tags.variableName), class: "code-function" },
]);

type Place = NonNullable<Mistake["place"]>;

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;

  constructor(parent: HTMLElement, label: string, language: Extension, edited: () => void) {
    this.#extensions = [
      language,
      lineNumbers(),
      history(),
      bracketMatching(),
      highlightSpecialChars(),
      syntaxHighlighting(colours),
      // The page runs the puzzle on Mod-Enter. Tab is not taken, so it leaves the editor.
      keymap.of([{ key: "Mod-Enter", run: () => true }, ...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of((update) => update.docChanged && edited()),
    ];
    this.#view = new EditorView({ parent });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** An edit, which can be undone. */
  set text(insert: string) {
    if (insert === this.text) return;
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert } });
  }

  /** Begins another text, with a history of its own. */
  load(doc: string): void {
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
  }

  underline(mistakes: { message: string; place: Place }[]): void {
    const { state } = this.#view;
    const diagnostics = mistakes.map(({ message, place }): Diagnostic => {
      const from = this.#offset(place);
      const word = /^(?:\w+|.)/u.exec(state.sliceDoc(from, state.doc.lineAt(from).to));
      return { from, to: from + (word?.[0].length ?? 0), severity: "error", message };
    });
    this.#view.dispatch(setDiagnostics(state, diagnostics));
  }

  goTo(place: Place): void {
    this.#view.dispatch({ selection: { anchor: this.#offset(place) }, scrollIntoView: true });
    this.#view.focus();
  }

  #offset({ line, column }: Place): number {
    const { doc } = this.#view.state;
    const { from, text } = doc.line(Math.min(line, doc.lines));
    return from + [...text].slice(0, column - 1).join("").length;
  }
}
