// What is written into this copy of the page, and making a copy with a campaign's rules in it.

import type { Files } from "../engine/protocol";

interface Edition {
  /** The procedure that it opens on. */
  procedure: string;
  /** Only a copy for players has these. Copies with one id share their characters. */
  campaign?: { id: string; files: Files; procedures: string[] };
}

export const edition: Edition = JSON.parse(document.getElementById("campaign")?.textContent ?? "{}");

/** The page as it was before anything was drawn. */
const blank = document.documentElement.cloneNode(true) as HTMLElement;

export function pageWith(edition: Edition): string {
  const copy = blank.cloneNode(true) as HTMLElement;
  // Without a `<`, no text can end the script that holds it.
  copy.querySelector("#campaign")?.replaceChildren(JSON.stringify(edition).replaceAll("<", "\\u003c"));
  return `<!DOCTYPE html>\n${copy.outerHTML}\n`;
}
