// Runs the library off the page's thread. The first message is the compiled module, and each later one is a call.

import type { Told } from "./protocol";

interface Exports {
  memory: WebAssembly.Memory;
  reserve(length: number): number;
  call(): void;
}

const TOO_DEEP =
  "tables or functions read one another more deeply than this browser allows. Look for one that reads itself without end";

let module: WebAssembly.Module;
let library: Exports | undefined;
let panic: string | undefined;

/** WebAssembly's addresses arrive with a sign. */
function bytes({ memory }: Exports, start: number, length: number): Uint8Array {
  return new Uint8Array(memory.buffer, start >>> 0, length >>> 0);
}

function tell(start: number, length: number): void {
  const told: Told | { panic: string } = JSON.parse(new TextDecoder().decode(library && bytes(library, start, length)));
  if ("panic" in told) panic = told.panic;
  else postMessage(told);
}

function call(message: string): void {
  try {
    library ??= new WebAssembly.Instance(module, { page: { tell } }).exports as unknown as Exports;
    const input = new TextEncoder().encode(message);
    bytes(library, library.reserve(input.length), input.length).set(input);
    library.call();
  } catch (error) {
    const isTooDeep = /call stack|recursion/i.test(String(error));
    postMessage({ crash: isTooDeep ? TOO_DEEP : `Rollbook could not finish this (${panic ?? error})` } satisfies Told);
    // An instance that has trapped cannot be trusted again.
    library = panic = undefined;
  }
}

addEventListener("message", ({ data }: MessageEvent<WebAssembly.Module | string>) => {
  if (typeof data === "string") call(data);
  else module = data;
});
