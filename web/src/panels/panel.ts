import type { Command, News, Replies } from "../protocol.ts";

export type Tone = "good" | "warn" | "bad" | "plain";

/** What a panel can do with the puzzle in the editors. */
export interface Desk {
  /** Shows progress meanwhile. It fails if the request is refused or stopped. */
  ask<C extends Command>(command: C, listen?: (news: News) => void): Promise<Replies[C["name"]]>;
  /** Does work that asks, and shows how that fails. */
  perform(work: () => Promise<void>): void;
  /** Shows a result in the status line. */
  say(tone: Tone, headline: string, detail?: string): void;
}

/** What a tab shows. */
export interface Panel {
  readonly element: HTMLElement;
  /** The label of the button that runs it. */
  readonly action: string;
  run(): Promise<void>;
  /** Forgets its results, since they are of another puzzle. */
  clear(): void;
}
