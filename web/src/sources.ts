// The left half of the page: the spec, the input and the settings, and the mistakes in them.

import { autocompletion } from "@codemirror/autocomplete";
import { EditorView } from "@codemirror/view";
import { byId, fill, make } from "./dom.ts";
import { Editor } from "./editor.ts";
import { type Engine, Refusal, Stopped } from "./engine.ts";
import { completion, inputLanguage, specLanguage } from "./language.ts";
import type { Gallery, Mistake, Texts } from "./protocol.ts";

/** A check that takes longer is dropped for that of a later edit. */
const LONGEST_CHECK_MS = 1000;

export class Sources {
  /** Called after each edit. */
  onedit: () => void = () => {};
  readonly #editors: Record<"spec" | "input", Editor>;
  readonly #settings = byId("settings", HTMLTextAreaElement);
  readonly #instance = byId("instance", HTMLInputElement);
  /** Its own, so that no search keeps a mistake waiting. */
  readonly #checker: Engine;
  #mistakes: Mistake[] = [];
  #edits = 0;
  #checkingSince: number | undefined;

  constructor(checker: Engine, gallery: Gallery) {
    this.#checker = checker;
    const edited = (): void => {
      this.#check();
      this.onedit();
    };
    const completing = autocompletion({ override: [completion(gallery)] });
    const spec = [specLanguage, completing, EditorView.lineWrapping];
    this.#editors = {
      spec: new Editor(byId("spec", HTMLElement), "Spec", spec, edited),
      input: new Editor(byId("input", HTMLElement), "Input", inputLanguage, edited),
    };
    this.#settings.oninput = edited;
  }

  get texts(): Texts {
    const { spec, input } = this.#editors;
    return { spec: spec.text, input: input.text, settings: this.#settings.value };
  }

  /** The number of the chosen instance, from 1. */
  get instance(): number {
    return Math.max(1, Math.floor(this.#instance.valueAsNumber) || 1);
  }

  /** Begins another puzzle. */
  load({ spec, input, settings }: Texts): void {
    this.#editors.spec.load(spec);
    this.#editors.input.load(input);
    this.#settings.value = settings;
    this.#instance.value = "1";
    this.#check();
  }

  /** Replaces some of the texts, in a way that the editors can undo. */
  edit({ spec, input, settings }: Partial<Texts>): void {
    if (settings !== undefined) this.#settings.value = settings;
    if (spec !== undefined) this.#editors.spec.text = spec;
    if (input !== undefined) this.#editors.input.text = input;
    this.#instance.value = "1";
    this.#check();
    this.onedit();
  }

  /** Shows a mistake that only a search could find. */
  add(mistake: Mistake): void {
    const isKnown = this.#mistakes.some(({ message }) => message === mistake.message);
    if (!isKnown) this.#show([...this.#mistakes, mistake]);
  }

  #check(): void {
    const edit = ++this.#edits;
    const since = this.#checkingSince;
    // A check that is under way starts the next as it ends.
    if (since !== undefined && performance.now() - since < LONGEST_CHECK_MS) return;
    this.#checkingSince = performance.now();
    const finish = (mistakes: Mistake[], instances: number): void => {
      this.#checkingSince = undefined;
      if (edit !== this.#edits) {
        this.#check();
        return;
      }
      this.#show(mistakes);
      byId("instances", HTMLElement).hidden = instances < 2;
      byId("instance-count", HTMLElement).textContent = `of ${instances}`;
      this.#instance.max = `${instances}`;
      if (instances > 0 && this.instance > instances) this.#instance.value = "1";
    };
    this.#checker.ask({ command: { name: "lint" }, texts: { ...this.texts, instance: 1 } }).then(
      ({ mistakes, instances }) => finish(mistakes, instances),
      (error: unknown) => {
        if (!(error instanceof Stopped)) finish(error instanceof Refusal ? [error.mistake] : [], 0);
      },
    );
  }

  #show(mistakes: Mistake[]): void {
    this.#mistakes = mistakes;
    for (const [file, editor] of Object.entries(this.#editors)) {
      editor.underline(
        mistakes.flatMap(({ message, place }) => (place?.file === file ? { message, place } : [])),
      );
    }
    const item = ({ message, place }: Mistake): HTMLElement => {
      if (!place) return make("li", {}, message);
      const where = make("b", {}, `${place.file} ${place.line}:${place.column} `);
      const onclick = (): void => this.#editors[place.file].goTo(place);
      return make("li", {}, make("button", { onclick }, where, message));
    };
    fill(byId("mistakes", HTMLElement), ...mistakes.map(item));
  }
}
