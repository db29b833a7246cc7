// @ts-check

/**
 * @typedef {object} Film
 * @property {[string, string][]} moves The label and cost of each distinct move.
 * @property {number[]} played The solution, as indices into `moves`.
 * @property {?string[]} texts Each state, if the puzzle has no picture.
 * @property {number[][]} frames Otherwise, for each state: the x and y of its focus (0 for none),
 *   its number of pieces, and then the index, look, x and y of each piece that changed.
 * @property {number[]} kinds For each look, a number shared by those that differ only in colour.
 */

/** @typedef {{look: number, x: number, y: number}} Piece */

/** The list holds only the moves so near the current one. */
const LISTED = 40;
/** The trail comes in parts of so many moves, so that a step repaints only one. */
const TRAIL_PART = 256;
const STEP_MS = 420;
/** Playing speeds up to take no longer than this. */
const LONGEST_PLAY_MS = 30_000;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Film} */
const film = JSON.parse(byId("film").textContent ?? "");
const last = film.played.length;
const slider = /** @type {HTMLInputElement} */ (byId("slider"));
const shade = /** @type {HTMLInputElement} */ (byId("shade"));

// Costs and gains have 64 bits, which a number cannot hold.
const totals = [0n];
film.played.forEach((move, at) => (totals[at + 1] = totals[at] + BigInt(film.moves[move][1])));

let current = 0;
let zoom = 1;
/** The pending animation frame while playing, and otherwise 0. */
let playing = 0;

/** @param {number} frame */
const labelOf = (frame) => (frame === 0 ? "start" : film.moves[film.played[frame - 1]][0]);

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 */
function svgElement(name, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, `${value}`);
  return element;
}

/** @param {Piece} piece */
const keyOf = ({ look, x, y }) => `${look} ${x} ${y}`;

/** The board, with its pieces and its trail. */
class Scene {
  /** @param {number[][]} frames */
  constructor(frames) {
    this.frames = frames;
    /** @type {Piece[]} */
    this.shown = [];
    /** @type {SVGElement[]} */
    this.elements = [];
    /** The frame at which each part of the trail now ends. */
    this.ends = Array.from({ length: Math.ceil(last / TRAIL_PART) }, (_, at) => at * TRAIL_PART);
    this.parts = this.ends.map(() => byId("trail").appendChild(svgElement("polyline")));
    /** For each frame, the latest one up to it that has a focus, or -1. */
    this.focused = new Int32Array(frames.length);
    frames.forEach(([x], at) => (this.focused[at] = x ? at : (this.focused[at - 1] ?? -1)));
  }

  /**
   * @param {number} frame
   * @param {boolean} glide Whether pieces slide from where they were.
   */
  show(frame, glide) {
    const pieces = this.piecesAt(frame);
    const layer = byId("pieces");
    while (this.elements.length > pieces.length) this.elements.pop()?.remove();
    pieces.forEach((piece, index) => {
      if (this.shown[index] && keyOf(this.shown[index]) === keyOf(piece)) return;
      const element = svgElement("use", { href: `#look${piece.look}`, x: piece.x, y: piece.y });
      if (this.elements[index]) this.elements[index].replaceWith(element);
      else layer.append(element);
      this.elements[index] = element;
    });
    if (glide) this.glide(pieces);
    this.shown = pieces;
    this.drawTrail(frame);
    this.follow(frame);
  }

  /** @param {number} frame */
  piecesAt(frame) {
    /** @type {Piece[]} */
    const pieces = [];
    const count = this.frames[frame][2];
    // Going back in time, the first change met at each index is the one that still stands.
    for (let at = frame, missing = count; missing > 0; at--) {
      const data = this.frames[at];
      for (let i = 3; i < data.length; i += 4) {
        if (data[i] >= count || pieces[data[i]]) continue;
        pieces[data[i]] = { look: data[i + 1], x: data[i + 2], y: data[i + 3] };
        missing--;
      }
    }
    return pieces;
  }

  /**
   * Slides each piece that has arrived from the place of a like one that has gone.
   * @param {Piece[]} pieces
   */
  glide(pieces) {
    const [before, after] = [this.shown, pieces].map((list) => new Set(list.map(keyOf)));
    const gone = this.shown.filter((piece) => !after.has(keyOf(piece)));
    pieces.forEach((piece, index) => {
      if (before.has(keyOf(piece))) return;
      const from =
        gone.find(({ look }) => look === piece.look) ??
        gone.find(({ look }) => film.kinds[look] === film.kinds[piece.look]);
      if (!from) return;
      gone.splice(gone.indexOf(from), 1);
      const transform = [`translate(${from.x - piece.x}px, ${from.y - piece.y}px)`, "none"];
      this.elements[index].animate({ transform }, { duration: STEP_MS / 2, easing: "ease-out" });
    });
  }

  /** @param {number} frame */
  drawTrail(frame) {
    this.parts.forEach((part, index) => {
      const start = index * TRAIL_PART;
      const end = Math.max(start, Math.min(frame, start + TRAIL_PART));
      if (end === this.ends[index]) return;
      this.ends[index] = end;
      const passed = end > start ? this.focused.subarray(start, end + 1) : [];
      const points = [...passed].filter((at) => at >= 0).map((at) => this.frames[at].slice(0, 2));
      part.setAttribute("points", points.join(" "));
    });
  }

  /**
   * Keeps the focus in sight when the board is larger than the view.
   * @param {number} frame
   */
  follow(frame) {
    if (zoom === 1 || this.focused[frame] < 0) return;
    const [x, y] = this.frames[this.focused[frame]];
    const [view, scale] = [byId("view"), this.scale()];
    view.scrollTo(x * scale - view.clientWidth / 2, y * scale - view.clientHeight / 2);
  }

  /** Pixels for each unit of the drawing. */
  scale() {
    const board = byId("scene");
    return board.clientWidth / Number(board.style.getPropertyValue("--width"));
  }

  /** @param {number} factor */
  zoomBy(factor) {
    if (factor > 1 && this.scale() > 2) return;
    zoom = Math.max(1, zoom * factor);
    byId("scene").style.setProperty("--zoom", `${zoom}`);
    this.follow(current);
  }
}

const scene = film.texts ? undefined : new Scene(film.frames);

function listMoves() {
  const list = byId("moves");
  list.replaceChildren();
  for (let at = Math.max(0, current - LISTED); at <= Math.min(last, current + LISTED); at++) {
    const item = list.appendChild(document.createElement("li"));
    for (const text of [at, labelOf(at), totals[at]]) {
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
  slider.value = byId("frame").textContent = `${frame}`;
  byId("cost").textContent = `${totals[frame]}`;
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
  ["in", ["+", "="], () => scene?.zoomBy(2)],
  ["out", ["-"], () => scene?.zoomBy(1 / 2)],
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
byId("zoom").hidden = !scene || scene.scale() > 0.5;
show(0);
