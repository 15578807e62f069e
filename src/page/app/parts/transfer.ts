// Files into and out of the browser.

import { packed } from "../engine/bytes";
import { button, type Child, h } from "./dom";

/** Well past the library's own limit, which has a better message, and still quick to hand over. */
const MOST_BYTES = 20_000_000;

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name.replace(/.*\//, "") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Words as the start of a file's name. */
export function stem(words: string): string {
  return (
    words
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.slice(0, 5)
      .join("-") ?? "rollbook"
  );
}

export async function bytesOf(file: Blob): Promise<string> {
  if (file.size > MOST_BYTES) throw new Error("this file is too large to open. Split it into several");
  return packed(new Uint8Array(await file.arrayBuffer()));
}

export function fileButton(label: string, take: (files: File[]) => unknown, kind: "files" | "folder"): Child {
  const input = h("input", { type: "file", multiple: true, hidden: true, webkitdirectory: kind === "folder" });
  input.addEventListener("change", () => {
    take([...(input.files ?? [])]);
    // So that the same file can be opened again.
    input.value = "";
  });
  return [button(label, () => input.click()), input];
}
