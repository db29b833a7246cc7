// The forms of the messages between the page and `rust/requests.rs`.

/** What a puzzle is made of. */
export interface Texts {
  spec: string;
  input: string;
  settings: string;
}

/** The keys of a spec's `[search]`. */
export type Options = Partial<Record<"solver" | "time-limit" | "memory-limit", string>>;

export interface Example {
  name: string;
  title: string;
  spec: string;
  samples: Omit<Texts, "spec">[];
}

/** As much of JSON Schema as completion needs. */
export interface Schema {
  description?: string;
  enum?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
}

export interface Gallery {
  examples: Example[];
  puzzles: { name: string; about: string }[];
  solvers: string[];
  schema: Schema;
  /** Each name, and the parameters if it is a function's. */
  builtins: [string, string | null][];
}

export interface Mistake {
  message: string;
  /** Lines and columns count characters from 1. */
  place: { file: "spec" | "input"; line: number; column: number } | null;
  is_limit: boolean;
}

export interface Stats {
  solver: string;
  expanded: number;
  stored: number;
  seconds: number;
}

export interface Mark {
  status: "best" | "worse" | "dead-end" | "win" | "draw" | "loss" | "open" | "unknown";
  is_best: boolean;
  text: string;
}

/** One solver's part in a comparison. */
export interface Run {
  row: { solver: string; store: string; status: string; note: string; stats: Stats };
  words: string;
  /** The time and the memory, with their units. */
  figures: [string, string];
  film: string | null;
}

export interface Census {
  limit?: string;
  states: number;
  moves: number;
  layers: number[];
  cost?: number | null;
  shortest_solutions?: string;
  hardest?: { cost: number | null; count: number; examples: string[]; hopeless: number };
}

export interface Position {
  standing: string;
  player: 1 | 2 | null;
  moves: string[];
  /** The index of each move made, among the moves that were legal then. */
  line: number[];
  /** The mark of the move that the engine has just made. */
  made: Mark | null;
  marks: Mark[] | null;
  /** The start and the moves made, and then the result of each legal move. */
  film: string;
}

export type Command =
  | { name: "gallery" | "lint" | "solve" | "compare" | "explore" }
  | { name: "check"; answer: string }
  | { name: "play"; line: number[]; wants_marks: boolean; engine_moves: boolean }
  | { name: "decode"; file: string; bytes: Uint8Array };

export interface Replies {
  gallery: Gallery;
  lint: { mistakes: Mistake[]; instances: number };
  solve: {
    words: string;
    answer: { status: string; answer: string | null; hints?: string[]; stats: Stats };
    film: string;
  };
  compare: { disagreement: string | null };
  explore: Census;
  check: {
    ruling: { status: string; message: string };
    replay: { record: { made: number; fault: string | null }; film: string } | null;
  };
  play: Position;
  decode: string;
}

export interface Request {
  command: Command;
  texts?: Texts & { instance: number };
  options?: Options;
}

/** What comes before a reply. */
export interface News {
  progress?: { bounds: string; work: string };
  note?: string;
  run?: Run;
  panic?: string;
}

export type Reply = { Ok: unknown } | { Err: Mistake };

/** A spent worker has failed, or holds much memory that it cannot give back. */
export type FromWorker = { news: News } | { reply: Reply; isSpent: boolean };
