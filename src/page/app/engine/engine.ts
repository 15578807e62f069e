// One worker with the library in it. Calls are answered in order.

import { expanded, fromBase91 } from "./bytes";
import type { Calls, Files, Problem, Told } from "./protocol";

/** What the library found wrong with a call. */
export class Refusal extends Error {
  constructor(readonly problems: Problem[]) {
    super(problems[0]?.message);
  }
}

/** The call was given up, by the user or for a later one. */
export class Stopped extends Error {
  constructor(readonly isReplaced: boolean) {
    super("stopped before the end");
  }
}

interface Waiting {
  resolve(reply: unknown): void;
  reject(error: Error): void;
}

function embedded(id: string): string {
  return document.getElementById(id)?.textContent ?? "";
}

const script = URL.createObjectURL(new Blob([embedded("worker")], { type: "text/javascript" }));
const module = (async () => WebAssembly.compile(await expanded(fromBase91(embedded("library"))).arrayBuffer()))();

export class Engine {
  #worker: Promise<Worker> | undefined;
  #waiting: Waiting[] = [];

  /** `watch` is told whether there is work in hand, and what share of it is done if that is known. */
  constructor(readonly watch: (isBusy: boolean, share?: number) => void = () => {}) {}

  call<Name extends keyof Calls>(name: Name, input: Calls[Name][0], files: Files): Promise<Calls[Name][1]> {
    // Half of a surrogate pair is no character, and the library would refuse the whole call for it.
    const whole = (_: string, value: unknown) =>
      typeof value === "string" ? value.replace(/\p{Cs}/gu, "\ufffd") : value;
    const message = JSON.stringify({ files, call: { [name]: input } }, whole);
    return new Promise((resolve, reject) => {
      this.#worker ??= this.#start();
      this.#waiting.push({ resolve, reject } as Waiting);
      this.#worker.then(
        (worker) => worker.postMessage(message),
        (error) => this.#fail(new Error(`this browser cannot run Rollbook (${error})`)),
      );
      this.watch(true);
    });
  }

  /** Gives up all that is in hand. The next call starts a new worker. */
  stop(isReplaced = false): void {
    if (this.#waiting.length > 0) this.#fail(new Stopped(isReplaced));
  }

  async #start(): Promise<Worker> {
    const worker = new Worker(script);
    const waiting = this.#waiting;
    // A worker that has been stopped may still have messages on their way.
    worker.onmessage = ({ data }) => waiting === this.#waiting && this.#hear(data);
    worker.onerror = () => waiting === this.#waiting && this.#fail(new Error("this browser cannot start a worker"));
    worker.postMessage(await module);
    return worker;
  }

  #hear(told: Told): void {
    if ("progress" in told) {
      this.watch(true, told.progress);
      return;
    }
    const waiting = this.#waiting.shift();
    this.watch(this.#waiting.length > 0);
    if ("reply" in told) waiting?.resolve(told.reply);
    else waiting?.reject("problems" in told ? new Refusal(told.problems) : new Error(told.crash));
  }

  #fail(error: Error): void {
    this.#worker?.then(
      (worker) => worker.terminate(),
      () => {},
    );
    for (const waiting of this.#waiting) waiting.reject(error);
    this.#worker = undefined;
    this.#waiting = [];
    this.watch(false);
  }
}
