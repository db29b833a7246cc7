// The visitor's work, in the browser's storage. Each puzzle has a key of its own, so that opening one
// never overwrites another.

import type { Texts } from "./protocol.ts";

const PREFIX = "statewave:draft:";
const LATEST = "statewave:latest";

export interface Draft extends Texts {
  /** The name of a shipped spec, or `own-` and a time. */
  id: string;
  title: string;
}

export const ownId = (): string => `own-${Date.now()}`;
export const isOwn = (id: string): boolean => id.startsWith("own-");

export function isTexts(value: unknown): value is Texts {
  const fields = Object(value) as Record<string, unknown>;
  return ["spec", "input", "settings"].every((key) => typeof fields[key] === "string");
}

/** A browser may refuse its storage, or have no room in it. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function find(id: string): Draft | undefined {
  const stored: unknown = attempt(() => JSON.parse(localStorage.getItem(PREFIX + id) ?? ""));
  return isTexts(stored) ? { title: id, ...stored, id } : undefined;
}

export function own(): Draft[] {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  const ids = keys.filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
  return ids
    .filter(isOwn)
    .sort()
    .flatMap((id) => find(id) ?? []);
}

/** Tells whether it could be kept. */
export function keep(draft: Draft): boolean {
  const store = (): boolean => {
    localStorage.setItem(PREFIX + draft.id, JSON.stringify(draft));
    return true;
  };
  return attempt(store) ?? false;
}

export const forget = (id: string): void => attempt(() => localStorage.removeItem(PREFIX + id));

/** The puzzle that was open last. */
export const latest = (): string => attempt(() => localStorage.getItem(LATEST)) ?? "";
export const setLatest = (id: string): void => attempt(() => localStorage.setItem(LATEST, id));
