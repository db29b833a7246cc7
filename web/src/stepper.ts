// A board, and the controls that step or play through its frames.

import type { Board } from "./board.ts";
import { button, count, make } from "./dom.ts";

const STEP_MS = 420;
/** Playing speeds up to take no longer than this. */
const LONGEST_PLAY_MS = 20_000;

export function stepper(board: Board, first: number): HTMLElement {
  const last = board.film.played.length;
  const slider = make("input", { type: "range", min: "0", max: `${last}`, ariaLabel: "Move" });
  const caption = make("output", { className: "caption" });
  let playing = 0;

  function show(wanted: number): void {
    const frame = Math.max(0, Math.min(last, wanted));
    board.show(frame);
    slider.valueAsNumber = frame;
    caption.value = `${count(frame)} of ${count(last)}: ${board.label(frame)}`;
    slider.ariaValueText = caption.value;
  }

  function seek(frame: number): void {
    cancelAnimationFrame(playing);
    playing = 0;
    play.textContent = "Play";
    show(frame);
  }

  const play = button("Play", () => {
    if (playing) return seek(slider.valueAsNumber);
    const from = slider.valueAsNumber === last ? 0 : slider.valueAsNumber + 1;
    const [began, pace] = [performance.now(), Math.min(STEP_MS, LONGEST_PLAY_MS / last)];
    const tick = (): void => {
      const frame = from + Math.floor((performance.now() - began) / pace);
      if (frame >= last || !slider.isConnected) {
        seek(last);
        return;
      }
      if (frame !== slider.valueAsNumber) show(frame);
      playing = requestAnimationFrame(tick);
    };
    play.textContent = "Pause";
    tick();
  });
  const step = (sign: string, ariaLabel: string, by: number): HTMLElement =>
    make("button", { ariaLabel, onclick: () => seek(slider.valueAsNumber + by) }, sign);
  slider.oninput = (): void => seek(slider.valueAsNumber);
  play.className = "steady";

  const shade = make("input", { type: "checkbox", checked: board.hasTrail || last === 0 });
  shade.onchange = (): void => board.shade(Number(shade.checked));
  board.shade(Number(shade.checked));
  show(first);
  const controls = [step("←", "Back", -1), play, step("→", "Forward", 1), slider];
  return make(
    "div",
    { className: "stepper" },
    board.element,
    last > 0 && make("div", { className: "row" }, ...controls),
    make(
      "div",
      { className: "row spread" },
      last > 0 && caption,
      board.hasVisits && make("label", {}, shade, "What the search visited"),
    ),
  );
}
