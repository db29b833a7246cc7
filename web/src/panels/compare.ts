import { Board } from "../board.ts";
import { button, count, fill, make, prefersCalm } from "../dom.ts";
import type { Run } from "../protocol.ts";
import type { Desk, Panel } from "./panel.ts";

const RACE_MS = 4000;
const HEADINGS = ["solver", "store", "result", "expanded", "stored", "time", "memory"];

const isExact = ({ row }: Run): boolean =>
  !["limit", "bounded", "unsupported"].includes(row.status);

function table(runs: Run[]): HTMLElement {
  const order = (one: Run, two: Run): number =>
    Number(isExact(two)) - Number(isExact(one)) || one.row.stats.seconds - two.row.stats.seconds;
  const line = ({ row, words, figures }: Run): HTMLElement => {
    const cells = [
      row.store,
      words,
      count(row.stats.expanded),
      count(row.stats.stored),
      ...figures,
    ];
    const head = make("th", { scope: "row" }, row.solver);
    return make("tr", {}, head, ...cells.map((cell) => make("td", {}, cell)));
  };
  const head = make("tr", {}, ...HEADINGS.map((text) => make("th", { scope: "col" }, text)));
  return make(
    "table",
    {},
    make("thead", {}, head),
    make("tbody", {}, ...runs.toSorted(order).map(line)),
  );
}

export function comparePanel(desk: Desk): Panel {
  let racers: { board: Board; expanded: number }[] = [];
  let racing = 0;
  const boards = make("div", { className: "race" });
  const rows = make("div", { className: "sheet", tabIndex: 0 });
  const skipped = make("details", { className: "aside" });
  const slider = make("input", { type: "range", max: "1", step: "0.01", ariaLabel: "Work done" });
  const controls = make(
    "div",
    { className: "row", hidden: true },
    button("Race again", race),
    slider,
  );

  /** Gives every solver the same work: this share of what the slowest took. */
  function spread(share: number): void {
    const work = share * Math.max(...racers.map(({ expanded }) => expanded));
    slider.valueAsNumber = share;
    for (const { board, expanded } of racers) {
      board.shade(work / Math.max(1, expanded));
      board.show(work >= expanded ? board.film.played.length : 0);
    }
  }

  function race(): void {
    const began = performance.now();
    const tick = (): void => {
      const share = prefersCalm() ? 1 : Math.min(1, (performance.now() - began) / RACE_MS);
      spread(share);
      if (share < 1) racing = requestAnimationFrame(tick);
    };
    cancelAnimationFrame(racing);
    tick();
  }
  slider.oninput = (): void => {
    cancelAnimationFrame(racing);
    spread(slider.valueAsNumber);
  };

  function show(runs: Run[], { row, film }: Run): void {
    const unfit = runs.filter((run) => run.row.status === "unsupported");
    fill(rows, table(runs.filter((run) => !unfit.includes(run))));
    const reasons = unfit.map((run) => make("p", {}, `${run.row.solver} ${run.row.note}`));
    fill(skipped, make("summary", {}, `Solvers that do not apply: ${unfit.length}`), ...reasons);
    skipped.hidden = unfit.length === 0;
    const board = film ? new Board(film) : undefined;
    if (!board?.hasVisits) return;
    racers.push({ board, expanded: row.stats.expanded });
    const work = make("small", {}, ` ${count(row.stats.expanded)} expanded`);
    boards.append(make("figure", {}, board.element, make("figcaption", {}, row.solver, work)));
    controls.hidden = false;
    spread(1);
  }

  function clear(): void {
    cancelAnimationFrame(racing);
    racers = [];
    controls.hidden = skipped.hidden = true;
    fill(boards);
    fill(rows);
  }

  return {
    element: make("div", {}, boards, controls, rows, skipped),
    action: "Compare",
    clear,
    async run() {
      clear();
      const runs: Run[] = [];
      const { disagreement } = await desk.ask({ name: "compare" }, ({ run }) => {
        if (run) show([...runs, run], run);
        if (run) runs.push(run);
      });
      const exact = runs.filter(isExact);
      const fit = runs.filter(({ row }) => row.status !== "unsupported").length;
      const each = "Each solver has 2 s, unless a time limit is set";
      if (disagreement) desk.say("bad", "The solvers disagree", disagreement);
      else if (exact[0])
        desk.say("good", `${exact[0].words}, proved by ${exact.length} of ${fit}`, each);
      else desk.say("warn", "No solver finished", each);
      if (racers.length > 0) race();
    },
  };
}
