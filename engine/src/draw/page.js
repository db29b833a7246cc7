// @ts-check

import { Scene } from "./scene.js";

/** The list holds only the moves so near the current one. */
const LISTED = 40;
const STEP_MS = 420;
/** Playing speeds up to take no longer than this. */
const LONGEST_PLAY_MS = 30_000;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {import("./scene.js").Film} */
const film = JSON.parse(byId("film").textContent ?? "");
const last = film.played.length;
const slider = /** @type {HTMLInputElement} */ (byId("slider"));
const shade = /** @type {HTMLInputElement} */ (byId("shade"));

// Costs and gains have 64 bits, which a number cannot hold.
const totals = [0n];
for (const move of film.played) totals.push(totals[totals.length - 1] + BigInt(film.moves[move][1]));
/** @param {number} at */
const totalAt = (at) => `${film.places ? Number(totals[at]) / 10 ** film.places : totals[at]}`;

let current = 0;
let zoom = 1;
/** The pending animation frame while playing, and otherwise 0. */
let playing = 0;

/** @param {number} frame */
const labelOf = (frame) => (frame === 0 ? "start" : film.moves[film.played[frame - 1]][0]);

const scene = film.texts ? undefined : new Scene(document, film);

/** Pixels for each unit of the drawing. */
const scale = () => byId("scene").clientWidth / Number(byId("scene").style.getPropertyValue("--width"));

/** Keeps the focus in sight when the board is larger than the view. */
function follow() {
  if (!scene || zoom === 1 || scene.focused[current] < 0) return;
  const [[x, y], view] = [film.frames[scene.focused[current]], byId("view")];
  view.scrollTo(x * scale() - view.clientWidth / 2, y * scale() - view.clientHeight / 2);
}

/** @param {number} factor */
function zoomBy(factor) {
  if (!scene || (factor > 1 && scale() > 2)) return;
  zoom = Math.max(1, zoom * factor);
  byId("scene").style.setProperty("--zoom", `${zoom}`);
  follow();
}

function listMoves() {
  const list = byId("moves");
  list.replaceChildren();
  for (let at = Math.max(0, current - LISTED); at <= Math.min(last, current + LISTED); at++) {
    const item = list.appendChild(document.createElement("li"));
    for (const text of [at, labelOf(at), totalAt(at)]) {
      item.appendChild(document.createElement("span")).textContent = `${text}`;
    }
    item.onclick = () => seek(at);
    if (at === current) item.setAttribute("aria-current", "step");
  }
  const item = /** @type {HTMLElement} */ (list.querySelector("[aria-current]"));
  list.scrollTop = item.offsetTop - list.clientHeight / 2;
}

/** @param {number} wanted */
function show(wanted) {
  const frame = Math.max(0, Math.min(last, wanted));
  const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const isRushed = playing !== 0 && last * STEP_MS > 2 * LONGEST_PLAY_MS;
  scene?.show(frame, Math.abs(frame - current) === 1 && !isCalm && !isRushed);
  if (film.texts) byId("state").textContent = film.texts[frame];
  current = frame;
  follow();
  slider.value = byId("frame").textContent = `${frame}`;
  byId("cost").textContent = totalAt(frame);
  byId("label").textContent = labelOf(frame);
  for (const id of ["first", "back"]) byId(id).ariaDisabled = `${frame === 0}`;
  for (const id of ["next", "last"]) byId(id).ariaDisabled = `${frame === last}`;
  listMoves();
}

function pause() {
  cancelAnimationFrame(playing);
  playing = 0;
  byId("play").ariaPressed = "false";
}

/** @param {number} frame */
function seek(frame) {
  pause();
  show(frame);
}

function playOrPause() {
  if (playing || last === 0) return pause();
  const from = current === last ? 0 : current + 1;
  const [began, pace] = [performance.now(), Math.min(STEP_MS, LONGEST_PLAY_MS / last)];
  const tick = () => {
    const frame = from + Math.floor((performance.now() - began) / pace);
    playing = requestAnimationFrame(tick);
    if (frame !== current) show(frame);
    if (current === last) pause();
  };
  byId("play").ariaPressed = "true";
  tick();
}

const leap = Math.max(10, Math.round(last / 20));
/** @type {[button: string | null, keys: string[], action: () => void][]} */
const controls = [
  ["first", ["Home"], () => seek(0)],
  ["back", ["ArrowLeft"], () => seek(current - 1)],
  ["play", [" "], playOrPause],
  ["next", ["ArrowRight"], () => seek(current + 1)],
  ["last", ["End"], () => seek(last)],
  ["in", ["+", "="], () => zoomBy(2)],
  ["out", ["-"], () => zoomBy(1 / 2)],
  [null, ["PageUp"], () => seek(current - leap)],
  [null, ["PageDown"], () => seek(current + leap)],
  [null, ["v", "V"], () => shade.click()],
];
for (const [button, , action] of controls) if (button) byId(button).onclick = action;
document.addEventListener("keydown", (event) => {
  // Space belongs to the button or the checkbox that has the focus.
  const isTaken = event.key === " " && (event.target instanceof HTMLButtonElement || event.target === shade);
  const control = controls.find(([, keys]) => keys.includes(event.key));
  if (!control || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  control[2]();
});
slider.oninput = () => seek(slider.valueAsNumber);

const visited = document.getElementById("visited");
shade.onchange = () => visited?.toggleAttribute("hidden", !shade.checked);
// Where pieces roam the whole board, the shading would only be in the way of the solution.
if (scene && last > 0 && scene.focused[last] < 0) shade.click();
byId("layer").hidden = !visited;
byId("zoom").hidden = !scene || scale() > 0.5;
show(0);
