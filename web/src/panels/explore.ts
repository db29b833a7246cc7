import { count, fill, make } from "../dom.ts";
import type { Census } from "../protocol.ts";
import type { Desk, Panel } from "./panel.ts";

/** Deeper spaces have several depths to a bar. */
const MOST_BARS = 40;
const EXAMPLES = 3;

function chart(layers: number[]): HTMLElement {
  const span = Math.ceil(layers.length / MOST_BARS);
  const bars = Array.from({ length: Math.ceil(layers.length / span) }, (_, at) => {
    const part = layers.slice(at * span, (at + 1) * span);
    const depths = part.length > 1 ? `${at * span}–${at * span + part.length - 1}` : `${at * span}`;
    return { depths, states: part.reduce((sum, states) => sum + states, 0) };
  });
  const most = Math.max(...bars.map(({ states }) => states));
  const rows = bars.map(({ depths, states }) => {
    const bar = make("div", { className: "bar" });
    bar.style.width = `${(100 * states) / most}%`;
    const cells = [make("td", {}, count(states)), make("td", {}, bar)];
    return make("tr", {}, make("th", { scope: "row" }, depths), ...cells);
  });
  const head = make("tr", {}, make("th", {}, "depth"), make("th", {}, "states"), make("td"));
  return make("table", { className: "depths" }, head, ...rows);
}

function figures({ states, limit, shortest_solutions, cost, hardest }: Census): HTMLElement {
  const figure = (name: string, value: string | undefined, note = ""): HTMLElement =>
    make(
      "div",
      {},
      make("dt", {}, name),
      make("dd", {}, value ?? "not known", make("small", {}, note)),
    );
  const share = hardest && `${((100 * hardest.hopeless) / Math.max(1, states)).toFixed(1)}%`;
  const farthest = hardest && (hardest.cost === null ? "none" : `cost ${count(hardest.cost)}`);
  return make(
    "dl",
    { className: "figures" },
    figure("States", count(states), limit ? "at least" : "reachable"),
    figure(
      "Best solutions",
      shortest_solutions,
      typeof cost === "number" ? `of cost ${count(cost)}` : "",
    ),
    figure("Dead ends", share, hardest && `${count(hardest.hopeless)} reach no goal`),
    figure("Hardest start", farthest, hardest && `${count(hardest.count)} so hard`),
  );
}

export function explorePanel(desk: Desk): Panel {
  const element = make("div");
  return {
    element,
    action: "Explore",
    clear: () => fill(element),
    async run() {
      const census = await desk.ask({ name: "explore" });
      if (census.limit) desk.say("warn", `${census.limit} limit reached`, "The counts are partial");
      else desk.say("good", "The whole space", `${count(census.moves)} moves between its states`);
      const hardest = census.hardest?.examples.slice(0, EXAMPLES) ?? [];
      fill(
        element,
        figures(census),
        hardest.length > 0 && make("h3", {}, "Hardest starts"),
        ...hardest.map((state) => make("pre", { className: "answer", tabIndex: 0 }, state)),
        census.layers.length > 0 && make("h3", {}, "States by depth"),
        census.layers.length > 0 && chart(census.layers),
      );
    },
  };
}
