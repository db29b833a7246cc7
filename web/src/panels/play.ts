import { Board, type Gesture, type Point } from "../board.ts";
import { button, count, fill, make } from "../dom.ts";
import type { Mark, Position } from "../protocol.ts";
import type { Desk, Panel } from "./panel.ts";

const PATIENCE_MS = 100;
const MOST_LISTED = 500;
/** The least distance between two spots, in the units of the drawing, where a cell is 40. */
const SPOT_GAP = 15;
const SIGNS: Record<Mark["status"], string> = {
  best: "★",
  worse: "+",
  "dead-end": "✕",
  win: "W",
  draw: "=",
  loss: "L",
  open: "?",
  unknown: "?",
};
const ARROWS: Record<string, Point> = {
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
};

/** A place near a point that no other spot has taken. */
function freeSpot(wanted: Point, taken: Point[]): Point {
  for (let turn = 0; ; turn++) {
    const [radius, angle] = [SPOT_GAP * Math.sqrt(turn) * 0.8, turn * 2.4];
    const at = { x: wanted.x + radius * Math.cos(angle), y: wanted.y + radius * Math.sin(angle) };
    if (taken.every(({ x, y }) => Math.hypot(x - at.x, y - at.y) >= SPOT_GAP)) {
      taken.push(at);
      return at;
    }
  }
}

export function playPanel(desk: Desk): Panel {
  let position: Position | undefined;
  let gestures: (Gesture | undefined)[] = [];
  const stage = make("div");
  const list = make("ol", { className: "moves", ariaLabel: "Legal moves" });
  const marks = make("input", { type: "checkbox", onchange: () => go(position?.line ?? []) });
  const opponent = make(
    "select",
    { onchange: () => go(position?.line ?? []) },
    new Option("second", "2"),
    new Option("first", "1"),
    new Option("neither side", "0"),
  );
  const sides = make("label", { hidden: true }, "The engine plays", opponent);
  /** Whether it was the visitor's turn, for each number of moves made. */
  const wasOwnTurn: boolean[] = [];

  const isEngineToMove = ({ player, moves }: Position): boolean =>
    player === Number(opponent.value) && moves.length > 0;

  async function visit(line: number[], engine_moves = false): Promise<void> {
    const next = await desk.ask({ name: "play", line, engine_moves, wants_marks: false });
    wasOwnTurn[next.line.length] = !isEngineToMove(next);
    if (marks.checked && !isEngineToMove(next)) return drawMarked(next);
    draw(next);
    if (isEngineToMove(next)) await visit(next.line, true);
  }

  /** Marks that are slow to come do not hold up the move. */
  async function drawMarked(next: Position): Promise<void> {
    const late = setTimeout(draw, PATIENCE_MS, next);
    const asked = desk.ask({
      name: "play",
      line: next.line,
      engine_moves: false,
      wants_marks: true,
    });
    draw({ ...next, marks: (await asked.finally(() => clearTimeout(late))).marks });
  }

  function go(line: number[], engineMoves = false): void {
    desk.perform(() => visit(line, engineMoves));
  }

  function choose(index: number): void {
    if (position?.moves[index] !== undefined && !isEngineToMove(position)) {
      go([...position.line, index]);
    }
  }

  function undo(): void {
    const line = position?.line ?? [];
    const back = wasOwnTurn.slice(0, line.length).lastIndexOf(true);
    if (back >= 0) go(line.slice(0, back));
  }

  function draw(next: Position): void {
    const [board, made] = [new Board(next.film), next.line.length];
    const hadFocus = list.contains(document.activeElement);
    fill(stage, board.element);
    if (made > 0 && position?.line.length === made - 1) board.show(made - 1);
    board.show(made);
    position = next;
    sides.hidden = next.player === null;
    const drawn = next.moves.slice(0, board.film.played.length - made);
    gestures = drawn.map((_, index) => board.gesture(made, made + 1 + index));
    const taken: Point[] = [];
    const items = next.moves.slice(0, MOST_LISTED).map((label, index) => {
      const [mark, gesture] = [next.marks?.[index], gestures[index]];
      const [sign, onclick] = [mark ? SIGNS[mark.status] : `${index + 1}`, () => choose(index)];
      const title = mark ? `${label}: ${mark.text}` : label;
      // The list offers the same moves to a keyboard and to a screen reader.
      const spot = make("span", { className: "spot", ariaHidden: "true", title, onclick }, sign);
      const choice = make(
        "button",
        { onclick },
        make("kbd", {}, `${index + 1}`),
        make("span", {}, label),
        mark && make("b", {}, `${sign} ${mark.text}`),
      );
      for (const it of mark ? [spot, choice] : [])
        it.style.setProperty("--mark", `var(--${mark?.status})`);
      if (gesture) board.pin(spot, freeSpot(gesture.at, taken));
      return make("li", {}, choice);
    });
    const unlisted = next.moves.length - items.length;
    fill(list, ...items, unlisted > 0 && make("li", {}, `and ${count(unlisted)} more`));
    if (hadFocus) (list.querySelector("button") ?? element).focus({ preventScroll: true });
    const reply = next.made && `The engine played ${board.label(made)} (${next.made.text})`;
    desk.say(next.standing.startsWith("Solved") ? "good" : "plain", next.standing, reply ?? "");
  }

  function press(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target === opponent) return;
    const way = ARROWS[event.key];
    const goesThatWay = (it: Gesture | undefined): boolean =>
      !!it && Math.sign(Math.round(it.by.x)) === way?.x && Math.sign(Math.round(it.by.y)) === way.y;
    if (way) choose(gestures.findIndex(goesThatWay));
    else if (/^[1-9]$/.test(event.key)) choose(Number(event.key) - 1);
    else if (event.key === "Backspace") undo();
    else return;
    event.preventDefault();
  }

  const element = make(
    "div",
    { className: "play", tabIndex: -1, onkeydown: press },
    stage,
    make(
      "div",
      { className: "row" },
      button("Undo", undo),
      button("Move for me", () => go(position?.line ?? [], true)),
      make("label", {}, marks, "Mark every move"),
      sides,
    ),
    list,
    make("p", { className: "aside" }, "Keys: 1 to 9 or the arrows move, and Backspace takes back."),
  );
  return {
    element,
    action: "Restart",
    run: () => visit([]),
    clear() {
      [position, gestures] = [undefined, []];
      fill(stage);
      fill(list);
    },
  };
}
