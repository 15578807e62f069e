// A character in a link, with the rules that it needs. It is all after the `#`, which a browser sends to nobody.

import { compressed, expanded, fromBase64, packed } from "../engine/bytes";
import type { Files } from "../engine/protocol";

export const LINK_MARK = "#character=";
const MOST_BYTES = 4_000_000;

export interface Parcel {
  path: string;
  text: string;
  files: Files;
}

export async function linkTo(parcel: Parcel): Promise<string> {
  const code = btoa(packed(await compressed(JSON.stringify(parcel))));
  // A path on this machine is of no use to anyone else, and may have its user's name in it.
  const page = location.protocol === "file:" ? "rollbook.html" : location.href.replace(/#.*/, "");
  return page + LINK_MARK + code.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function parcelIn(link: string): Promise<Parcel> {
  try {
    const code = (link.split(LINK_MARK)[1] ?? "").replaceAll("-", "+").replaceAll("_", "/");
    const { path, text, files } = await expanded(fromBase64(code), MOST_BYTES).json();
    const entries = Object.entries<string>(files);
    if ([path, text, ...entries.flat()].every((part) => typeof part === "string")) {
      return { path, text, files: Object.fromEntries(entries) };
    }
  } catch {
    // Whatever is wrong with it, the remedy is the same.
  }
  throw new Error("this link holds no character, or has been cut short. Ask for it again, or for the saved file");
}
