// @ts-check
// The one renderer of a film's frames, for the page of `show` and for the playground.

/**
 * @typedef {object} Film
 * @property {?string} view The layers of the board, as SVG in which all text is escaped.
 * @property {string} verdict How it ends, in words.
 * @property {number} places The decimal places of a cost, whose last is its unit.
 * @property {string} measure What the moves add up to.
 * @property {[string, string][]} moves The label and cost of each distinct move.
 * @property {number[]} played The solution, as indices into `moves`.
 * @property {?string[]} texts Each state, if the puzzle has no picture.
 * @property {number[][]} frames Otherwise, for each state: the x and y of its focus (0 for none),
 *   its number of pieces, and then the index, look, x and y of each piece that changed.
 * @property {number[]} kinds For each look, a number shared by those that differ only in colour.
 */

/** @typedef {{look: number, x: number, y: number}} Piece */

/** The trail comes in stretches of so many moves, so that a step repaints only one. */
const TRAIL_PART = 256;
const GLIDE_MS = 210;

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
export class Scene {
  /**
   * @param {Document | ShadowRoot} root What holds the film's view.
   * @param {Film} film
   */
  constructor(root, { frames, kinds }) {
    this.root = root;
    this.frames = frames;
    this.kinds = kinds;
    const last = frames.length - 1;
    /** @type {Piece[]} */
    this.shown = [];
    /** @type {SVGElement[]} */
    this.elements = [];
    /** The frame at which each part of the trail now ends. */
    this.ends = Array.from({ length: Math.ceil(last / TRAIL_PART) }, (_, at) => at * TRAIL_PART);
    this.stretches = this.ends.map(() => this.part("trail").appendChild(svgElement("polyline")));
    /** For each frame, the latest one up to it that has a focus, or -1. */
    this.focused = new Int32Array(frames.length);
    for (const [at, [x]] of frames.entries()) this.focused[at] = x ? at : (this.focused[at - 1] ?? -1);
  }

  /** @param {string} id */
  part(id) {
    return /** @type {HTMLElement} */ (this.root.getElementById(id));
  }

  /**
   * @param {number} frame
   * @param {boolean} glide Whether pieces slide from where they were.
   */
  show(frame, glide) {
    const pieces = this.piecesAt(frame);
    const layer = this.part("pieces");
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
        gone.find(({ look }) => this.kinds[look] === this.kinds[piece.look]);
      if (!from) return;
      gone.splice(gone.indexOf(from), 1);
      const transform = [`translate(${from.x - piece.x}px, ${from.y - piece.y}px)`, "none"];
      this.elements[index].animate({ transform }, { duration: GLIDE_MS, easing: "ease-out" });
    });
  }

  /** @param {number} frame */
  drawTrail(frame) {
    this.stretches.forEach((stretch, index) => {
      const start = index * TRAIL_PART;
      const end = Math.max(start, Math.min(frame, start + TRAIL_PART));
      if (end === this.ends[index]) return;
      this.ends[index] = end;
      const passed = end > start ? this.focused.subarray(start, end + 1) : [];
      const points = [...passed].filter((at) => at >= 0).map((at) => this.frames[at].slice(0, 2));
      stretch.setAttribute("points", points.join(" "));
    });
  }
}
