import { Board } from "../board.ts";
import { capitalised, count, fill, make } from "../dom.ts";
import { stepper } from "../stepper.ts";
import type { Desk, Panel } from "./panel.ts";

export function checkPanel(desk: Desk): Panel {
  const answer = make("textarea", { rows: 3, spellcheck: false });
  const result = make("div");
  const label = make(
    "label",
    { className: "field" },
    "Someone's answer, or a list of moves",
    answer,
  );
  return {
    element: make("div", {}, label, result),
    action: "Check",
    clear: () => fill(result),
    async run() {
      fill(result);
      if (answer.value.trim() === "") return desk.say("plain", "Paste an answer to check");
      const { ruling, replay } = await desk.ask({ name: "check", answer: answer.value });
      const { made = 0, fault = null } = replay?.record ?? {};
      if (ruling.status === "accepted") desk.say("good", "Accepted");
      else if (fault) desk.say("bad", fault, `As an answer: ${ruling.message}`);
      else if (made === 0) desk.say("bad", "Not accepted", ruling.message);
      else desk.say("warn", "No bad move was found, but it is not accepted", ruling.message);
      if (!replay || (made === 0 && !fault)) return;
      const board = new Board(replay.film);
      const end =
        fault && ruling.status !== "accepted" ? "Just before the bad move" : board.film.verdict;
      const words = `${capitalised(end)}. Moves replayed: ${count(made)}.`;
      fill(result, make("p", { className: "aside" }, words), stepper(board, made));
    },
  };
}
