// A film's frames, drawn by the renderer that the page of `engine show` uses.

import sceneStyle from "../../engine/src/draw/scene.css" with { type: "text" };
import { type Film, Scene } from "../../engine/src/draw/scene.js";
import boardStyle from "./board.css" with { type: "text" };
import { make, prefersCalm } from "./dom.ts";

export type Point = { x: number; y: number };

/** Where a move happens, in the units of the drawing. */
export interface Gesture {
  at: Point;
  /** How far what moved has gone. */
  by: Point;
}

const mean = (points: Point[]): Point => ({
  x: points.reduce((sum, { x }) => sum + x, 0) / points.length,
  y: points.reduce((sum, { y }) => sum + y, 0) / points.length,
});

export class Board {
  readonly element = make("div", { className: "board" });
  readonly film: Film;
  // Every film uses the same ids, so each needs a tree of its own.
  readonly #root = this.element.attachShadow({ mode: "open" });
  readonly #text = make("pre");
  readonly #scene: Scene | undefined;
  #frame = 0;

  constructor(json: string) {
    this.film = JSON.parse(json);
    // The one place where the page takes markup: the engine makes it, and escapes all text in it.
    this.#root.innerHTML = this.film.view ?? "";
    this.#root.append(make("style", {}, sceneStyle + boardStyle));
    if (this.film.view) this.#scene = new Scene(this.#root, this.film);
    else this.#root.append(this.#text);
    this.shade(0);
    this.show(0);
  }

  get hasPicture(): boolean {
    return this.#scene !== undefined;
  }

  get hasVisits(): boolean {
    return this.#root.querySelector(".shade") !== null;
  }

  /** Whether one piece leaves a trail, which says more than that others have been everywhere. */
  get hasTrail(): boolean {
    return (this.#scene?.focused.at(-1) ?? -1) >= 0;
  }

  label(frame: number): string {
    return this.film.moves[this.film.played[frame - 1] ?? -1]?.[0] ?? "start";
  }

  show(frame: number): void {
    this.#scene?.show(frame, Math.abs(frame - this.#frame) === 1 && !prefersCalm());
    this.#text.textContent = this.film.texts?.[frame] ?? "";
    this.#frame = frame;
  }

  /** Shades this share of what the search visited, the earliest first. */
  shade(share: number): void {
    this.#root.querySelectorAll(".shade").forEach((shade, index, all) => {
      shade.classList.toggle("unseen", index >= share * all.length);
    });
  }

  /** What changes between two frames. The board must be in the document. */
  gesture(from: number, to: number): Gesture | undefined {
    const scene = this.#scene;
    if (!scene) return undefined;
    const lacking = (own: number, other: number): Point[] => {
      const others = new Set(scene.piecesAt(other).map((piece) => JSON.stringify(piece)));
      const pieces = scene.piecesAt(own).filter((piece) => !others.has(JSON.stringify(piece)));
      return pieces.map(({ look, x, y }) => {
        const box = this.#root.querySelector<SVGGElement>(`#look${look}`)?.getBBox();
        return box ? { x: x + box.x + box.width / 2, y: y + box.y + box.height / 2 } : { x, y };
      });
    };
    const focus = (frame: number): Point => {
      const [x = 0, y = 0] = this.film.frames[frame] ?? [];
      return { x, y };
    };
    const [start, end] = [focus(from), focus(to)];
    const hasWalked = start.x > 0 && end.x > 0 && (start.x !== end.x || start.y !== end.y);
    const [gone, come] = hasWalked ? [[start], [end]] : [lacking(from, to), lacking(to, from)];
    if (gone.length + come.length === 0) return undefined;
    const [before, after] = [mean(gone.length ? gone : come), mean(come.length ? come : gone)];
    return { at: after, by: { x: after.x - before.x, y: after.y - before.y } };
  }

  /** Puts an element over a point of the drawing. */
  pin(element: HTMLElement, { x, y }: Point): void {
    element.style.left = `calc(100% * ${x} / var(--width))`;
    element.style.top = `calc(100% * ${y} / var(--height))`;
    this.#root.getElementById("scene")?.append(element);
  }
}
