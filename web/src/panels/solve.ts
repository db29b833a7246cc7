import { Board } from "../board.ts";
import { count, fill, make } from "../dom.ts";
import { stepper } from "../stepper.ts";
import type { Desk, Panel, Tone } from "./panel.ts";

const TONES: Record<string, Tone> = { solved: "good", limit: "warn", bounded: "warn" };

export function solvePanel(desk: Desk): Panel {
  const element = make("div");
  return {
    element,
    action: "Solve",
    clear: () => fill(element),
    async run() {
      const { words, answer, film } = await desk.ask({ name: "solve" });
      const { solver, expanded, seconds } = answer.stats;
      desk.say(
        TONES[answer.status] ?? "plain",
        answer.status === "solved" ? `Solved: ${words}` : words,
        `${solver} expanded ${count(expanded)} states in ${count(Math.ceil(seconds * 1000))} ms`,
      );
      const board = new Board(film);
      fill(
        element,
        stepper(board, board.hasTrail ? board.film.played.length : 0),
        ...(answer.hints ?? []).map((hint) => make("p", { className: "aside" }, `Hint: ${hint}`)),
        answer.answer && make("h3", {}, "Answer"),
        answer.answer && make("pre", { className: "answer", tabIndex: 0 }, answer.answer),
      );
    },
  };
}
