// Measures web/dist: its size, its searches against the command's on one thread, and how soon it shows
// a mistake. Usage: node bench.js ENGINE [size|search|mistakes]...

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { choose, dist, editor, openSite, press, status, write } from "./tests/site.js";

const RUNS = 3;
const SEARCHES = [
  ["rules/hanoi", "10 4", "bfs"],
  ["rules/pancakes", "9  3 7 1 9 4 8 2 6 5", "bfs"],
  ["rules/connect-four", "4 4", "auto"],
  ["sliding-tiles", "8 6 7\n2 5 4\n3 0 1", "dijkstra"],
  ["raft", `1500 1\n${`${".".repeat(1500)}\n`.repeat(1500)}`, "bfs"],
];

const [program, ...chosen] = process.argv.slice(2);
const median = (values) => values.toSorted((one, two) => one - two)[values.length >> 1];

function size() {
  const sizes = readdirSync(dist).map((name) => gzipSync(readFileSync(new URL(name, dist))).length);
  const total = sizes.reduce((sum, bytes) => sum + bytes);
  console.log(`first load: ${(total / 1e6).toFixed(2)} MB with gzip (target 2.5)`);
}

/** Both times are those of the search's own statistics. Each side runs in a fresh process or worker. */
async function search(site) {
  for (const [spec, input, solver] of SEARCHES) {
    const [native, browser] = [[], []];
    for (let run = 0; run < RUNS; run++) {
      const flags = `--solver ${solver} --threads 1 --adapter json --memory-limit 1GiB --time-limit 10s`;
      const json = execFileSync(program, ["run", spec, ...flags.split(" ")], { input });
      native.push(JSON.parse(json).stats.seconds * 1000);
      const { page } = await site.visit();
      await page.selectOption("#solver", solver);
      await choose(page, spec);
      await write(page, "Input", input);
      await press(page, "Solve");
      await status(page, /Solved.* ms/);
      browser.push(
        Number(/([\d,]+) ms/.exec(await page.textContent("#status"))[1].replaceAll(",", "")),
      );
      await page.context().close();
    }
    const [ours, theirs] = [median(browser), median(native)];
    console.log(
      `${spec}, ${solver}: ${ours} ms against ${theirs.toFixed(0)} ms, ${(ours / theirs).toFixed(1)} times (target 3)`,
    );
  }
}

/** From a key that breaks an expression, or the name of a puzzle, to the frame with its underline. */
async function mistakes(site) {
  const { page } = await site.visit();
  const names = await page
    .locator("#puzzle option")
    .evaluateAll((all) => all.map((it) => it.value));
  const times = [];
  await page.getByRole("tab", { name: "Check" }).click();
  for (const name of names) {
    await choose(page, name);
    await editor(page, "Spec").focus();
    const timed = page.evaluate(() => {
      const line = [...document.querySelectorAll("#spec .cm-line")].find((it) =>
        /^(?:puzzle|do) *= "|\b(?:start|in) = "/.test(it.textContent),
      );
      const quote = [...line.querySelectorAll(".code-comment")].find(
        (it) => it.textContent[0] === '"',
      );
      getSelection().collapse(quote.firstChild, 1);
      return new Promise((resolve) => {
        const wait = (since) =>
          requestAnimationFrame(() =>
            document.querySelector(".cm-lintRange-error")
              ? resolve(performance.now() - since)
              : wait(since),
          );
        addEventListener("keydown", (event) => wait(event.timeStamp), {
          once: true,
          capture: true,
        });
      });
    });
    await page.waitForTimeout(100);
    await page.keyboard.press("@");
    times.push(await timed);
  }
  const [middle, most] = [median(times), Math.max(...times)].map((time) => time.toFixed(0));
  console.log(
    `a mistake shows after ${middle} ms, and at most ${most} ms, in ${times.length} specs (target 100)`,
  );
}

const site = await openSite();
for (const [name, measure] of Object.entries({ size, search, mistakes })) {
  if (chosen.length === 0 || chosen.includes(name)) await measure(site);
}
await site.close();
