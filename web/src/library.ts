// Which puzzle is open: a shipped one, one of the visitor's own, a file, or one from a link.

import { byId, fill, make } from "./dom.ts";
import * as drafts from "./drafts.ts";
import type { Engine } from "./engine.ts";
import { fromFragment, MARKER, toFragment } from "./link.ts";
import type { Example, Texts } from "./protocol.ts";
import type { Results } from "./results.ts";
import type { Sources } from "./sources.ts";

const FIRST_EXAMPLE = "rules/keys-and-doors";
const LARGEST_FILE = 16 << 20;
const NOTHING = { input: "", settings: "" };

export function announce(message: string): void {
  byId("notice-text", HTMLElement).textContent = message;
  byId("notice", HTMLElement).hidden = message === "";
}

const report = (error: unknown): void =>
  announce(error instanceof Error ? error.message : `${error}`);

const original = ({ name, title, spec, samples }: Example): drafts.Draft => ({
  id: name,
  title,
  spec,
  ...(samples[0] ?? NOTHING),
});

export class Library {
  readonly #examples: Example[];
  readonly #sources: Sources;
  readonly #results: Results;
  readonly #decoder: () => Engine;
  readonly #menu = byId("puzzle", HTMLSelectElement);
  readonly #samples = byId("sample", HTMLSelectElement);
  #open = { id: "", title: "" };

  constructor(examples: Example[], sources: Sources, results: Results, decoder: () => Engine) {
    this.#examples = examples;
    this.#sources = sources;
    this.#results = results;
    this.#decoder = decoder;
    sources.onedit = (): void => {
      this.#keep();
      results.invalidate();
    };
    this.#menu.onchange = (): void => this.#show(this.#find(this.#menu.value));
    this.#samples.onchange = (): void => {
      this.#replace(this.#example?.samples[this.#samples.selectedIndex - 1] ?? {});
    };
    byId("reset", HTMLElement).onclick = (): void => this.#reset();
    byId("share", HTMLElement).onclick = (): Promise<void> => this.#share().catch(report);
    for (const part of ["spec", "input"] as const) {
      const picker = byId(`${part}-file`, HTMLInputElement);
      byId(`open-${part}`, HTMLElement).onclick = (): void => picker.click();
      picker.onchange = (): Promise<void> => this.#read(part, picker).catch(report);
      byId(`save-${part}`, HTMLElement).onclick = (): void => this.#save(part);
    }
    window.onhashchange = (): void => {
      if (location.hash.startsWith(MARKER)) void this.start();
    };
  }

  /** Opens the puzzle of the link or, if there is none, the one that was open last. */
  async start(): Promise<void> {
    const { hash } = location;
    const shared = hash.startsWith(MARKER) && (await fromFragment(hash).catch(report));
    history.replaceState(null, "", location.pathname + location.search);
    if (shared) this.#adopt("From a link", shared);
    else if (!this.#open.id) this.#show(this.#find(drafts.latest()));
  }

  get #example(): Example | undefined {
    return this.#examples.find(({ name }) => name === this.#open.id);
  }

  #find(id: string): drafts.Draft {
    const example = this.#examples.find(({ name }) => name === id);
    return drafts.find(id) ?? (example ? original(example) : this.#find(FIRST_EXAMPLE));
  }

  /** Opens texts from outside as a puzzle of their own, unless one just like it is there. */
  #adopt(title: string, texts: Texts): void {
    const isSame = (draft: Texts): boolean =>
      draft.spec === texts.spec && draft.input === texts.input && draft.settings === texts.settings;
    const own = drafts.own();
    const draft = { ...texts, id: drafts.ownId(), title: `${own.length + 1}. ${title}` };
    this.#show(own.find(isSame) ?? draft);
    this.#keep();
  }

  #show(draft: drafts.Draft): void {
    this.#open = { id: draft.id, title: draft.title };
    drafts.setLatest(draft.id);
    const group = (label: string, options: HTMLOptionElement[]): HTMLElement | false =>
      options.length > 0 && make("optgroup", { label }, ...options);
    const shipped = (isRules: boolean): HTMLOptionElement[] =>
      this.#examples
        .filter(({ name }) => name.startsWith("rules/") === isRules)
        .map(({ name, title }) => new Option(title || name, name))
        .sort((one, two) => one.text.localeCompare(two.text));
    const own = drafts.own().filter(({ id }) => id !== draft.id);
    if (drafts.isOwn(draft.id)) own.push(draft);
    fill(
      this.#menu,
      group(
        "Yours",
        own.map(({ id, title }) => new Option(title, id)),
      ),
      group("Rules in TOML", shipped(true)),
      group("Built in, with the olympiad problems", shipped(false)),
    );
    this.#menu.value = draft.id;
    const samples = this.#example?.samples.map((_, at) => new Option(`Sample ${at + 1}`)) ?? [];
    fill(this.#samples, new Option("Edited"), ...samples);
    this.#samples.hidden = samples.length === 0;
    byId("reset", HTMLElement).textContent = this.#example ? "Reset" : "Delete";
    this.#sources.load(draft);
    this.#nameSample();
    this.#results.restart();
  }

  #nameSample(): void {
    const { input, settings } = this.#sources.texts;
    const at = this.#example?.samples.findIndex(
      (it) => it.input === input && it.settings === settings,
    );
    this.#samples.selectedIndex = (at ?? -1) + 1;
  }

  #keep(): void {
    const draft = { ...this.#open, ...this.#sources.texts };
    this.#nameSample();
    const example = this.#example && original(this.#example);
    // An example that is as it shipped is not kept, so that it follows later releases.
    if (example && JSON.stringify(example) === JSON.stringify(draft)) drafts.forget(draft.id);
    else if (!drafts.keep(draft)) announce("This browser cannot keep your work. Save it to files.");
  }

  #replace(texts: Partial<Texts>): void {
    this.#sources.edit(texts);
    this.#results.restart();
  }

  #reset(): void {
    const example = this.#example;
    if (example) {
      this.#replace(original(example));
    } else if (confirm(`Delete “${this.#open.title}” from this browser?`)) {
      drafts.forget(this.#open.id);
      this.#show(this.#find(FIRST_EXAMPLE));
    }
  }

  async #share(): Promise<void> {
    const link = byId("link", HTMLInputElement);
    link.value = new URL(await toFragment(this.#sources.texts), location.href).href;
    byId("sharing", HTMLDialogElement).showModal();
    link.select();
    byId("copy", HTMLElement).onclick = (): Promise<void> =>
      navigator.clipboard.writeText(link.value).catch(report);
  }

  async #read(part: "spec" | "input", picker: HTMLInputElement): Promise<void> {
    const file = picker.files?.[0];
    picker.value = "";
    if (!file) return;
    if (file.size > LARGEST_FILE) throw new Error(`${file.name} is larger than 16 MiB.`);
    const bytes = new Uint8Array(await file.arrayBuffer());
    const text = await this.#decoder().ask({ command: { name: "decode", file: file.name, bytes } });
    if (part === "spec") this.#adopt(file.name, { spec: text, ...NOTHING });
    else this.#replace({ input: text });
  }

  #save(part: "spec" | "input"): void {
    const href = URL.createObjectURL(new Blob([this.#sources.texts[part]], { type: "text/plain" }));
    const name = this.#example?.name.split("/").at(-1) ?? "puzzle";
    make("a", { href, download: part === "spec" ? `${name}.toml` : `${name}.txt` }).click();
    URL.revokeObjectURL(href);
  }
}
