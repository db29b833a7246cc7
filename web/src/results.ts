// The right half of the page: the tabs, the status line, and the searches behind them.

import { byId, capitalised, fill, make } from "./dom.ts";
import { type Engine, Refusal, Stopped } from "./engine.ts";
import { checkPanel } from "./panels/check.ts";
import { comparePanel } from "./panels/compare.ts";
import { explorePanel } from "./panels/explore.ts";
import type { Desk, Panel, Tone } from "./panels/panel.ts";
import { playPanel } from "./panels/play.ts";
import { solvePanel } from "./panels/solve.ts";
import type { Command, News, Options, Replies } from "./protocol.ts";
import type { Sources } from "./sources.ts";

const PANELS = {
  Solve: solvePanel,
  Play: playPanel,
  Compare: comparePanel,
  Explore: explorePanel,
  Check: checkPanel,
};
const OPTIONS = ["solver", "time-limit", "memory-limit"] as const;
/** A request that is answered sooner shows no sign of work. */
const PATIENCE_MS = 150;

type Status = [tone: Tone, headline: string, detail?: string];

interface Tab {
  button: HTMLButtonElement;
  panel: Panel;
  /** Absent until it has run on the puzzle as that is now. */
  status?: Status | undefined;
}

export class Results implements Desk {
  readonly #engine: Engine;
  readonly #sources: Sources;
  readonly #tabs: Tab[];
  readonly #run = byId("run", HTMLButtonElement);
  readonly #stop = byId("stop", HTMLButtonElement);
  readonly #view = byId("panel", HTMLElement);
  #tab: Tab;
  #bounds = "";
  /** Counts the pieces of work, so that one which was replaced stays silent. */
  #performed = 0;

  constructor(engine: Engine, sources: Sources, solvers: string[]) {
    this.#engine = engine;
    this.#sources = sources;
    this.#tabs = Object.entries(PANELS).map(([name, panel]) => {
      const tab: Tab = { button: make("button", { role: "tab" }, name), panel: panel(this) };
      tab.button.onclick = (): void => this.#select(tab);
      return tab;
    });
    this.#tab = this.#tabs[0] as Tab;
    const bar = byId("tabs", HTMLElement);
    fill(bar, ...this.#tabs.map(({ button }) => button));
    bar.onkeydown = ({ key }): void => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      const next =
        step && this.#tabs.at((this.#tabs.indexOf(this.#tab) + step) % this.#tabs.length);
      if (!next) return;
      next.button.focus();
      this.#select(next);
    };
    byId("solver", HTMLSelectElement).append(...solvers.map((name) => new Option(name)));
    this.#run.onclick = (): void => this.run();
    this.#stop.onclick = (): void => engine.stop();
  }

  /** Drops every result, and runs the open tab on the new puzzle. */
  restart(): void {
    this.invalidate();
    for (const { panel } of this.#tabs) panel.clear();
    this.#select(this.#tab);
  }

  /** The puzzle was edited, so what is shown no longer holds. */
  invalidate(): void {
    this.#abandon();
    for (const tab of this.#tabs) tab.status = undefined;
    this.#view.classList.add("stale");
    this.#show("plain", "Edited", `Press ${this.#tab.panel.action}, or Ctrl+Enter`);
    for (const tab of this.#tabs) if (tab.button.textContent === "Play") tab.panel.clear();
  }

  run(): void {
    fill(byId("notes", HTMLElement));
    this.perform(() => this.#tab.panel.run());
  }

  perform(work: () => Promise<void>): void {
    this.#abandon();
    const own = this.#performed;
    const isCurrent = (): boolean => own === this.#performed;
    const waiting = setTimeout(() => isCurrent() && this.#wait(), PATIENCE_MS);
    this.#bounds = "";
    this.#view.ariaBusy = "true";
    work()
      .then(() => isCurrent() && this.#view.classList.remove("stale"))
      .catch((error: unknown) => isCurrent() && this.#fail(error))
      .finally(() => {
        clearTimeout(waiting);
        if (isCurrent()) this.#rest();
      });
  }

  ask<C extends Command>(command: C, listen?: (news: News) => void): Promise<Replies[C["name"]]> {
    const options: Options = {};
    for (const key of OPTIONS) {
      const { value } = byId(key, HTMLSelectElement);
      if (value) options[key] = value;
    }
    const texts = { ...this.#sources.texts, instance: this.#sources.instance };
    return this.#engine.ask({ command, texts, options }, (news) => {
      if (news.progress) {
        this.#bounds = news.progress.bounds;
        this.#show("plain", `Searching: ${news.progress.bounds}`, news.progress.work);
      }
      const notes = byId("notes", HTMLElement);
      const note = news.note && `Note: ${news.note}`;
      if (note && !notes.textContent.includes(note)) notes.append(make("p", {}, note));
      if (news.run) this.#view.classList.remove("stale");
      listen?.(news);
    });
  }

  say(...status: Status): void {
    this.#tab.status = status;
    this.#show(...status);
  }

  #select(tab: Tab): void {
    this.#abandon();
    this.#tab = tab;
    for (const { button } of this.#tabs) {
      button.ariaSelected = `${button === tab.button}`;
      button.tabIndex = button === tab.button ? 0 : -1;
    }
    this.#run.textContent = tab.panel.action;
    this.#view.ariaLabel = tab.button.textContent;
    this.#view.classList.remove("stale");
    fill(this.#view, tab.panel.element);
    if (tab.status) {
      this.#show(...tab.status);
    } else {
      tab.panel.clear();
      this.run();
    }
  }

  #fail(error: unknown): void {
    if (error instanceof Stopped) {
      this.say("warn", "Stopped", this.#bounds && `Proved so far: ${this.#bounds}`);
    } else if (error instanceof Refusal && error.mistake.is_limit) {
      this.say("warn", error.message);
    } else {
      const place = error instanceof Refusal ? error.mistake.place : null;
      if (error instanceof Refusal && place) this.#sources.add(error.mistake);
      const headline = place ? `A mistake in the ${place.file}, line ${place.line}` : "No result";
      this.say("bad", headline, error instanceof Error ? error.message : String(error));
    }
  }

  #abandon(): void {
    this.#performed++;
    this.#engine.stop();
    this.#rest();
  }

  #wait(): void {
    this.#stop.disabled = false;
    if (!this.#bounds) this.#show("plain", "Working…");
  }

  #rest(): void {
    if (document.activeElement === this.#stop) this.#run.focus();
    this.#stop.disabled = true;
    this.#view.ariaBusy = "false";
  }

  #show(tone: Tone, headline: string, detail = ""): void {
    const status = byId("status", HTMLElement);
    status.dataset.tone = tone;
    // Ten reports a second are too many to read aloud.
    status.ariaLive = headline.startsWith("Searching") ? "off" : "polite";
    fill(status, make("strong", {}, capitalised(headline)), make("span", {}, detail));
  }
}
