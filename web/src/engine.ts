// The engine, as the page sees it.

import type { Command, FromWorker, Mistake, News, Replies, Request } from "./protocol.ts";

/** The engine's refusal of a request. */
export class Refusal extends Error {
  readonly mistake: Mistake;

  constructor(mistake: Mistake) {
    super(mistake.message);
    this.mistake = mistake;
  }
}

/** The end of a request that was stopped, or replaced by another. */
export class Stopped extends Error {}

/**
 * A worker that answers one request at a time. A static site cannot share memory with it, so the
 * only way to stop it is to end it. Another is then made from the module that is already compiled.
 */
export class Engine {
  readonly #module: WebAssembly.Module;
  #worker: Worker;
  #abandon: ((reason: Error) => void) | undefined;

  constructor(module: WebAssembly.Module) {
    this.#module = module;
    this.#worker = this.#spawn();
  }

  /** Stops any earlier request. */
  ask<C extends Command>(
    request: Request & { command: C },
    listen?: (news: News) => void,
  ): Promise<Replies[C["name"]]> {
    this.stop();
    return new Promise((resolve, reject) => {
      this.#abandon = reject;
      this.#worker.onmessage = ({ data }: MessageEvent<FromWorker>): void => {
        if ("news" in data) {
          listen?.(data.news);
          return;
        }
        this.#abandon = undefined;
        if (data.isSpent) this.#replace();
        if ("Ok" in data.reply) resolve(data.reply.Ok as Replies[C["name"]]);
        else reject(new Refusal(data.reply.Err));
      };
      this.#worker.postMessage(request);
    });
  }

  stop(reason: Error = new Stopped()): void {
    if (!this.#abandon) return;
    this.#abandon(reason);
    this.#abandon = undefined;
    this.#replace();
  }

  #replace(): void {
    this.#worker.onmessage = null;
    this.#worker.terminate();
    this.#worker = this.#spawn();
  }

  #spawn(): Worker {
    const worker = new Worker("worker.js", { type: "module" });
    worker.onerror = (): void => this.stop(new Error("the engine could not be started"));
    worker.postMessage(this.#module);
    return worker;
  }
}
