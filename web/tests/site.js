// Serves web/dist on the loopback interface, and opens it in Chromium: `$CHROMIUM`, or that on PATH.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { chromium } from "playwright-core";

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
/** GitHub Pages serves a project below its name. */
const BASE = "/statewave/";

export const dist = new URL("../dist/", import.meta.url);

function browserPath() {
  const folders = process.env.PATH.split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found = names.flatMap((name) => folders.map((it) => join(it, name))).find(existsSync);
  if (process.env.CHROMIUM ?? found) return process.env.CHROMIUM ?? found;
  throw new Error("no browser: put chromium on PATH, or its path in CHROMIUM");
}

export async function openSite() {
  const server = createServer(async ({ url }, response) => {
    const name = url.slice(BASE.length) || "index.html";
    const body = /^[\w.]+$/.test(name) && (await readFile(new URL(name, dist)).catch(() => null));
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "text/plain" });
    response.end(body || "");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${server.address().port}${BASE}`;
  const browser = await chromium.launch({ executablePath: browserPath(), args: ["--disable-gpu"] });

  /** A new visitor. `faults` collects the page's errors, and its requests to any other place. */
  async function visit(options = {}) {
    const context = await browser.newContext({
      viewport: { width: 1280, height: 800 },
      ...options,
    });
    const [page, faults] = [await context.newPage(), []];
    // Only a page that hangs takes so long.
    page.setDefaultTimeout(120_000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("request", (it) => it.url().startsWith(url) || faults.push(it.url()));
    await page.goto(url);
    await status(page, /Solved/);
    return { page, faults };
  }

  return { url, visit, close: () => browser.close().then(() => server.close()) };
}

/** Waits for the status line to say something. */
export const status = (page, text) => page.locator("#status", { hasText: text }).waitFor();

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export const tab = (page, name) => page.getByRole("tab", { name }).click();

export const editor = (page, name) => page.getByRole("textbox", { name, exact: true });

export async function write(page, name, text) {
  await editor(page, name).focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

/** Opens a shipped spec, and waits until its tab has run. */
export async function choose(page, name) {
  await page.selectOption("#puzzle", name);
  await page.locator("#panel[aria-busy=false]").waitFor();
}
