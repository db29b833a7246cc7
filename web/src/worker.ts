// The engine's thread. Its first message is the compiled module, and each later one a request.

import { decode, Engine, initSync } from "../pkg/statewave_web.js";
import type { FromWorker, News, Reply, Request } from "./protocol.ts";

const MOST_IDLE_BYTES = 256 << 20;

const send = (message: FromWorker): void => postMessage(message);
const failure = (message: string, is_limit: boolean): Reply => ({
  Err: { message, is_limit, place: null },
});

let panic: string | undefined;
Object.assign(globalThis, {
  tellPage(text: string): void {
    const news: News = JSON.parse(text);
    panic ??= news.panic;
    send({ news });
  },
});

function answer(engine: Engine, request: Request): Reply {
  const { command } = request;
  if (command.name === "decode") return { Ok: decode(command.file, command.bytes) };
  // The engine's strings are UTF-8, which has no place for half a surrogate pair.
  const whole = (_: string, value: unknown): unknown =>
    typeof value === "string" ? value.toWellFormed() : value;
  return JSON.parse(engine.answer(JSON.stringify(request, whole)));
}

function explain(error: unknown): Reply {
  if (panic) return failure(`the engine failed, which is a bug: ${panic}`, false);
  // Without a panic, only an allocation or a stack that cannot grow ends the module.
  const isExhausted = error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
  if (isExhausted) return failure("memory limit reached: the browser gives no more", true);
  return failure(error instanceof Error ? error.message : String(error), false);
}

self.onmessage = (first: MessageEvent<WebAssembly.Module>): void => {
  const { memory } = initSync({ module: first.data });
  const engine = new Engine();
  self.onmessage = ({ data }: MessageEvent<Request>): void => {
    try {
      const reply = answer(engine, data);
      const isLarge = memory.buffer.byteLength > MOST_IDLE_BYTES;
      send({ reply, isSpent: isLarge && data.command.name !== "play" });
    } catch (error) {
      send({ reply: explain(error), isSpent: true });
    }
  };
};
