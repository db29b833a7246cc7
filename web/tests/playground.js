import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import { deflateSync } from "node:zlib";
import { choose, editor, openSite, press, status, tab, write } from "./site.js";

const site = await openSite();
after(site.close);

const COUNTER = `state.x = { in = "0..=9", start = 0 }
action.up = { if = "x < 9", do = "x += 1", say = "up" }
action.leap = { if = "x == 0", do = "x = 3", cost = 5, say = "leap" }
action.fall = { if = "x == 0", do = "x = 9", say = "fall" }
goal.when = "x == 3"`;

function scenario(name, body, options) {
  test(name, async () => {
    const { page, faults } = await site.visit(options);
    try {
      await body(page);
      assert.deepEqual(faults, []);
    } catch (error) {
      error.message += `\nstatus: ${await page.textContent("#status")}\nfaults: ${faults}`;
      throw error;
    } finally {
      await page.context().close();
    }
  });
}

async function enter(page, spec, input = " ") {
  await write(page, "Spec", spec);
  await write(page, "Input", input);
}

const link = (bytes) => `${site.url}#puzzle=${deflateSync(bytes).toString("base64url")}`;

scenario("it opens on a solved, drawn example, which steps and plays", async (page) => {
  await status(page, "Solved: cost 24");
  assert.ok((await page.locator("#pieces > *").count()) > 0);
  await page.getByRole("slider", { name: "Move" }).fill("22");
  await press(page, "Back");
  assert.match(await page.textContent(".caption"), /^21 of 24/);
  await press(page, "Play");
  await page.locator(".caption", { hasText: "24 of 24" }).waitFor();
});

scenario("the gallery has every shipped spec, and each gives a result", async (page) => {
  const files = readdirSync(new URL("../../specs", import.meta.url), { recursive: true });
  const shipped = files.filter((it) => it.endsWith(".toml")).map((it) => it.slice(0, -5));
  const offered = await page
    .locator("#puzzle option")
    .evaluateAll((all) => all.map((it) => it.value));
  assert.deepEqual(offered.toSorted(), shipped.toSorted());
  // The largest, such as a table of chess endings, need not finish.
  await page.selectOption("#time-limit", "1s");
  for (const name of shipped) {
    await choose(page, name);
    assert.match(await page.textContent("#status"), /^(Solved|No solution|Time limit)/, name);
    assert.equal(await page.textContent("#mistakes"), "", name);
  }
});

scenario("every mistake is underlined at its place, and words are completed", async (page) => {
  await enter(page, COUNTER.replace("x < 9", "'😀' == y").replace("x == 3", "x == top"));
  await page.locator("#mistakes li", { hasText: "top" }).waitFor();
  assert.deepEqual(await page.locator(".cm-lintRange-error").allTextContents(), ["y", "top"]);
  await enter(page, COUNTER, "\n\nextra");
  await page.locator("#input .cm-lintRange-error", { hasText: "extra" }).waitFor();
  for (const [typed, offered] of [
    ["[goal]\nheu", "heuristic"],
    ["[state]\nx = { sub", "subset_of"],
    ['[goal]\nwhen = "dist', "distances"],
    ['[search]\nsolver = "dij', "dijkstra"],
  ]) {
    await write(page, "Spec", typed.slice(0, -1));
    await page.keyboard.type(typed.at(-1));
    await page.locator(".cm-completionLabel", { hasText: offered }).waitFor();
  }
});

scenario("a search shows its bounds, stops, and keeps to its limits", async (page) => {
  await choose(page, "rules/hanoi");
  await write(page, "Input", "20 5");
  await page.selectOption("#time-limit", "10min");
  await page.selectOption("#solver", "bfs");
  await status(page, /Searching: lower bound [1-9]/);
  await press(page, "Stop");
  await status(page, /Stopped.*lower bound [1-9]/);
  await page.selectOption("#memory-limit", "32MiB");
  await page.keyboard.press("Control+Enter");
  await status(page, /Memory limit reached: lower bound [1-9]/);
  assert.equal(await editor(page, "Input").textContent(), "20 5");
  // What the last search held does not count against the next.
  await write(page, "Input", "5 3");
  await press(page, "Solve");
  await status(page, "Solved: cost 31");
  await write(page, "Input", "20 5");
  await page.selectOption("#memory-limit", "1GiB");
  await page.selectOption("#time-limit", "1s");
  await press(page, "Solve");
  await status(page, /Time limit reached: lower bound [1-9]/);
});

scenario("play takes the mouse and keys, and marks every move", async (page) => {
  await tab(page, "Play");
  await status(page, "Move 1:");
  await page.locator(".spot").first().click();
  await status(page, "Move 2:");
  await page.locator(".moves button").first().focus();
  await page.keyboard.press("Backspace");
  await status(page, "Move 1:");
  await page.keyboard.press("ArrowRight");
  await status(page, "Move 2:");

  await enter(page, COUNTER);
  await page.getByLabel("Mark every move").check();
  await page.locator(".moves b").first().waitFor();
  const marks = await page.locator(".moves b").allTextContents();
  assert.deepEqual(marks, ["★ best: 3 to go", "+ 2 worse: 5 to go", "✕ a dead end"]);
  await page.getByRole("button", { name: "leap" }).click();
  await status(page, "Solved: cost 5");
});

scenario("the engine answers in a game, and never loses at tic-tac-toe", async (page) => {
  await tab(page, "Play");
  await choose(page, "rules/tic-tac-toe");
  await page.getByLabel("Mark every move").check();
  await page.locator(".moves b").first().waitFor();
  assert.deepEqual(await page.locator(".moves b").allTextContents(), Array(9).fill("= a draw"));
  while (await page.locator(".moves button").count()) {
    await page.locator(".moves button").first().click();
    await page.locator("#panel[aria-busy=false]").waitFor();
  }
  assert.match(await page.textContent("#status"), /^(Player 2 wins|A draw)/);
});

scenario("solvers are compared, and the space is explored", async (page) => {
  await choose(page, "raft");
  await tab(page, "Compare");
  await status(page, /Cost 10, proved by/);
  const solvers = await page.locator(".sheet tbody th").allTextContents();
  assert.ok(solvers.includes("bfs") && solvers.includes("dijkstra"), solvers);
  assert.ok((await page.locator(".race figure").count()) >= 2);
  await enter(page, COUNTER);
  await tab(page, "Explore");
  await status(page, "The whole space");
  const figures = await page.locator(".figures dd").allTextContents();
  assert.deepEqual(figures, [
    "10reachable",
    "1of cost 3",
    "60.0%6 reach no goal",
    "cost 31 so hard",
  ]);
});

scenario("an answer is replayed to its first bad move", async (page) => {
  await enter(page, `${COUNTER}\noutput.found = "\${cost} \${moves}"`);
  await tab(page, "Check");
  for (const [answer, said] of [
    ["3 up leap up", "Move 2, `leap`, cannot be made there"],
    ["5 leap", "Move 1, `leap`, is 2 worse"],
    ["3 up up up", "Accepted"],
  ]) {
    await page.getByLabel("Someone's answer").fill(answer);
    await press(page, "Check");
    await status(page, said);
  }
  assert.equal(await page.textContent(".caption"), "3 of 3: up");
});

scenario("work survives a reload, and no link overwrites it", async (page) => {
  await enter(page, COUNTER);
  await press(page, "Share");
  await page.getByLabel("Link").waitFor();
  const shared = await page.getByLabel("Link").inputValue();
  await press(page, "Close");
  await write(page, "Spec", COUNTER.replace("x == 3", "x == 2"));
  await page.reload();
  await status(page, "Solved: cost 2");
  await page.goto(shared);
  await status(page, "Solved: cost 3");
  await write(page, "Input", "mine");
  await choose(page, "rules/keys-and-doors");
  await status(page, "Solved: cost 2");
  for (const [address, said] of [
    [shared.slice(0, -9), "damaged"],
    [link("[1]"), "damaged"],
    [link(Buffer.alloc(20 << 20)), "too large"],
  ]) {
    await page.goto(address);
    await page.locator("#notice", { hasText: said }).waitFor();
    await press(page, "Dismiss");
  }
  await page.reload();
  await status(page, "Solved: cost 2");
  await press(page, "Reset");
  await status(page, "Solved: cost 24");
});

scenario("files are opened as the command line reads them, and saved", async (page) => {
  const open = (id, buffer) =>
    page.setInputFiles(id, { name: "a.txt", mimeType: "text/plain", buffer });
  await open("#spec-file", Buffer.from(`\ufeff${COUNTER.replaceAll("\n", "\r\n")}`, "utf16le"));
  await status(page, "Solved: cost 3");
  await open("#input-file", Buffer.from("caf\xe9", "latin1"));
  await page.locator("#notice", { hasText: "expected UTF-8" }).waitFor();
  const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "Save the spec")]);
  assert.equal(readFileSync(await saved.path(), "utf8"), COUNTER);
});

scenario("text is never markup", async (page) => {
  const evil = "<img src=x id=evil>";
  const spec = `title = "${evil}"\ninput = "map = grid('<>.')"
state.at = { in = "cells(map)", start = "find(map, '<')" }
action.go = { if = "at + R in cells(map)", do = "at += R", say = "${evil}" }
goal.when = "map[at] == '>'"\noutput = { found = "${evil}", state = "${evil}" }`;
  await page.goto(link(JSON.stringify({ spec, input: "<.>", settings: "" })));
  await page.locator(".answer", { hasText: evil }).waitFor();
  for (const [name, shown] of [
    ["Play", ".moves"],
    ["Explore", ".answer"],
  ]) {
    await tab(page, name);
    await page.locator(shown, { hasText: evil }).waitFor();
    assert.equal(await page.locator("#evil").count(), 0);
  }
  await page.getByLabel("Settings").fill(evil);
  await page.locator("#mistakes", { hasText: "<img" }).waitFor();
  assert.equal(await page.locator("#evil").count(), 0);
});

scenario(
  "a phone has no sideways scroll, and plays by touch",
  async (page) => {
    for (const name of ["Compare", "Explore", "Check", "Play"]) {
      await page.getByRole("tab", { name }).tap();
      await page.locator("#panel[aria-busy=false]").waitFor();
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, name);
    }
    await page.locator(".spot").last().tap();
    await status(page, "Move 2:");
  },
  { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true },
);
