// A puzzle in the fragment of a link, which a browser sends to no server: JSON, compressed by zlib,
// whose checksum tells a damaged link, and written in base64url.

import { isTexts } from "./drafts.ts";
import type { Texts } from "./protocol.ts";

export const MARKER = "#puzzle=";
const LONGEST_LINK = 60_000;
const MOST_BYTES = 2 << 20;

class TooLarge extends Error {}

/** What a stream makes of some bytes. A small link may unpack to gigabytes, so it stops in time. */
async function through(bytes: BlobPart, stream: GenericTransformStream): Promise<Blob> {
  const reader = new Blob([bytes])
    .stream()
    .pipeThrough<Uint8Array<ArrayBuffer>>(stream)
    .getReader();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  for (let size = 0, read = await reader.read(); !read.done; read = await reader.read()) {
    size += read.value.length;
    if (size > MOST_BYTES) throw new TooLarge();
    chunks.push(read.value);
  }
  return new Blob(chunks);
}

export async function toFragment({ spec, input, settings }: Texts): Promise<string> {
  const json = new Blob([JSON.stringify({ spec, input, settings })]);
  const packed =
    json.size < MOST_BYTES / 2 && (await through(json, new CompressionStream("deflate")));
  if (!packed || (packed.size * 4) / 3 > LONGEST_LINK - 100) {
    throw new Error("This puzzle is too large for a link. Save its files and send those.");
  }
  const base64 = btoa(String.fromCharCode(...new Uint8Array(await packed.arrayBuffer())));
  return MARKER + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function fromFragment(fragment: string): Promise<Texts> {
  try {
    if (fragment.length > LONGEST_LINK) throw new TooLarge();
    const base64 = fragment.slice(MARKER.length).replaceAll("-", "+").replaceAll("_", "/");
    const packed = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const json = await through(packed, new DecompressionStream("deflate"));
    const texts: unknown = JSON.parse(await json.text());
    if (!isTexts(texts)) throw new TypeError("not a puzzle");
    return { spec: texts.spec, input: texts.input, settings: texts.settings };
  } catch (cause) {
    const why = cause instanceof TooLarge ? "is too large to open" : "is damaged or was cut short";
    throw new Error(`This link ${why}. Ask for the puzzle's files. Your own work is untouched.`);
  }
}
