// Handing a character on: as a link, or as the file that the command reads.

import { button, field, fill, h } from "../parts/dom";
import { openPanel } from "../parts/panel";
import { download, stem } from "../parts/transfer";
import { filesFor, shownKept } from "../state/characters";
import { linkTo } from "../state/link";
import type { OnShow } from "./on-show";

/** A saved file is named after the first words of its heading, up to any comma. */
export function savedName(heading: string): string {
  return `${stem(heading.split(",")[0] ?? "")}.toml`;
}

export async function openShare({ shown }: OnShow): Promise<void> {
  const rules = Object.entries(filesFor(shownKept())).filter(([name]) => shown.files.includes(name));
  const link = await linkTo({ path: shown.path, text: shown.text, files: Object.fromEntries(rules) });
  const box: HTMLTextAreaElement = h("textarea", { readonly: true, rows: 3, onfocus: () => box.select() }, link);
  const status = h("span", { role: "status" });
  const copy = async () => {
    box.select();
    try {
      await navigator.clipboard.writeText(link);
      fill(status, "Copied.");
    } catch {
      fill(status, "It is selected. Copy it as you would any text.");
    }
  };
  const isLocal = location.protocol === "file:";
  const name = savedName(shown.heading ?? "character");
  openPanel(
    "Share",
    field("A link to this character, with its house rules", box),
    h("div", { class: "row" }, button("Copy the link", copy, { class: "primary" }), status),
    isLocal &&
      h(
        "p",
        { class: "hint" },
        "This page is a file, so the other person pastes the link into their own copy, under Kept.",
      ),
    h("h3", {}, "As a file"),
    h(
      "div",
      { class: "row" },
      button(`Download ${name}`, () => download(name, shown.text)),
    ),
    h(
      "p",
      { class: "hint" },
      "It opens here under Kept, and with the rollbook command.",
      rules.length > 0 && " It needs these rules beside it:",
    ),
    h(
      "div",
      { class: "row" },
      rules.map(([name, text]) => button(`Download ${name}`, () => download(name, text))),
    ),
  );
}
