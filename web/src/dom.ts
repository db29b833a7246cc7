// Making and finding elements. Text only ever goes in as text nodes, so it is never markup.

type Child = Node | string | false | null | undefined;

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<Omit<HTMLElementTagNameMap[K], "innerHTML" | "outerHTML">> = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

/** Replaces an element's children, leaving out those that are absent. */
export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child) => !!child).map((it) => it as Node | string));
}

export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} called ${id}`);
  return element;
}

export const button = (label: string, onclick: () => void): HTMLButtonElement =>
  make("button", { type: "button", onclick }, label);

export const count = (number: number): string => number.toLocaleString("en");

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const prefersCalm = (): boolean => matchMedia("(prefers-reduced-motion: reduce)").matches;
