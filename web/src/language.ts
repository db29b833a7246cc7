// What the editor knows of specs: colours, and words to complete. The words come from the engine.

import type { Completion, CompletionContext, CompletionSource } from "@codemirror/autocomplete";
import { StreamLanguage, type StringStream } from "@codemirror/language";
import type { Gallery, Schema } from "./protocol.ts";

const KEYWORD = /^(?:and|or|not|if|else|for|in|true|false)\b/;
/** Keys whose strings are plain text, or text with `${...}`, and not expressions. */
const PROSE = /^(?:title|puzzle|say|found|none|unbounded|last|total|output|until|solver|store)$/;

interface State {
  /** What will close the string that is open. */
  quote: string | null;
  key: string;
  isInTest: boolean;
}

function inString(stream: StringStream, state: State, quote: string): string | null {
  if (stream.match(quote)) {
    state.quote = null;
    return "punctuation";
  }
  if (quote.startsWith('"') && stream.match(/^\\./)) return "string";
  if (state.isInTest || PROSE.test(state.key)) {
    if (stream.match(/^\$\{[^}"]*\}/)) return "variableName.function";
    stream.next();
    return "string";
  }
  if (stream.match(KEYWORD)) return "keyword";
  if (stream.match(/^\d[\d_]*/)) return "number";
  if (stream.match(/^\w+(?=\()/)) return "variableName.function";
  if (quote.startsWith('"') && stream.match(/^'[^'"]*'/)) return "string";
  if (!stream.match(/^\w+/)) stream.next();
  return null;
}

/** TOML, whose strings are mostly expressions. */
export const specLanguage = StreamLanguage.define<State>({
  startState: () => ({ quote: null, key: "", isInTest: false }),
  languageData: { commentTokens: { line: "#" } },
  token(stream, state) {
    if (stream.sol() && state.quote?.length === 1) state.quote = null;
    if (state.quote) return inString(stream, state, state.quote);
    if (stream.sol() && stream.match(/^\s*\[\[?[\w.-]+\]\]?(?=\s*(?:#|$))/)) {
      state.isInTest = stream.current().includes("[test]");
      return "heading";
    }
    if (stream.match(/^#.*/)) return "comment";
    if (stream.match(/^(?:[\w.-]+|"[^"]*")(?=\s*=)/)) {
      state.key = stream.current();
      return "propertyName";
    }
    if (stream.match(/^(?:"""|'''|"|')/)) {
      state.quote = stream.current();
      return "punctuation";
    }
    if (stream.match(/^(?:[+-]?\d[\d_.]*|true|false)/)) return "number";
    stream.next();
    return null;
  },
});

/** An input's numbers, apart from its other signs. */
export const inputLanguage = StreamLanguage.define<null>({
  token(stream) {
    if (stream.match(/^\d+/)) return "number";
    if (stream.match(/^\p{L}+/u)) return "propertyName";
    stream.next();
    return null;
  },
});

function schemaAt(root: Schema, keys: string[]): Schema | undefined {
  return keys.reduce<Schema | undefined>((schema, key) => {
    const other = schema?.additionalProperties;
    const inner = schema?.properties?.[key] ?? (typeof other === "object" ? other : undefined);
    return inner?.items ?? inner;
  }, root);
}

const keysOf = (schema: Schema | undefined): Completion[] =>
  Object.entries(schema?.properties ?? {}).map(([label, { description = "" }]) => ({
    label,
    info: description,
    type: "property",
  }));

function optionsAt(before: string, gallery: Gallery): Completion[] {
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const parts = (dotted = ""): string[] => dotted.split(".").filter((part) => part !== "");
  const header = /^\s*\[\[?((?:[\w-]+\.)*)$/.exec(line);
  if (header) return keysOf(schemaAt(gallery.schema, parts(header[1])));

  const table = parts([...before.matchAll(/^\s*\[\[?([\w.-]+)\]/gm)].at(-1)?.[1]);
  // With the closed strings gone, what is left shows the keys that lead here.
  const bare = line.replace(/"[^"]*"|'[^']*'/g, "");
  const inline = [...bare.matchAll(/([\w.-]+)\s*=\s*\{(?![^{]*\})/g)].flatMap((it) => parts(it[1]));
  const isInLongString = before.split('"""').length % 2 === 0;
  const key = /(?:^|[{,])\s*((?:[\w-]+\.)*)$/.exec(bare);
  if (key && !isInLongString && !/["']/.test(bare)) {
    return keysOf(schemaAt(gallery.schema, [...table, ...inline, ...parts(key[1])]));
  }

  const assigned = /([\w.-]+)\s*=\s*["']$/.exec(bare)?.[1];
  if (assigned === "puzzle")
    return gallery.puzzles.map((it) => ({ label: it.name, info: it.about }));
  const words =
    assigned && schemaAt(gallery.schema, [...table, ...inline, ...parts(assigned)])?.enum;
  if (words) return words.map((label) => ({ label, type: "enum" }));
  if (!isInLongString && !/^[^#]*["']/.test(bare)) return [];
  return gallery.builtins.map(([label, parameters]) =>
    parameters === null
      ? { label, type: "constant" }
      : { label, detail: `(${parameters})`, type: "function" },
  );
}

export function completion(gallery: Gallery): CompletionSource {
  return (context: CompletionContext) => {
    const word = context.matchBefore(/[A-Za-z_]\w*/);
    if (!word && !context.explicit) return null;
    const from = word?.from ?? context.pos;
    return {
      from,
      options: optionsAt(context.state.sliceDoc(0, from), gallery),
      validFor: /^\w*$/,
    };
  };
}
