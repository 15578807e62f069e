// The list of kept characters, and opening one from a file or a link.

import { button, field, fill, form, go, h, type Screen, textInput } from "../parts/dom";
import { openFiles, openLink } from "../parts/opening";
import { Alerts } from "../parts/problems";
import { download, fileButton } from "../parts/transfer";
import { type Kept, kept, show, shownId } from "../state/characters";
import { savedName } from "./share";

export const keptAlerts = new Alerts();
const list = h("div");
const removed = h("div", { role: "status" });
const link = textInput({ required: true });

function remove(id: string, character: Kept): void {
  if (shownId.get() === id) show(undefined);
  kept.slot(id).set(undefined);
  draw();
  const restore = button(
    "Put it back",
    () => {
      kept.slot(id).set(character);
      draw();
    },
    { class: "link" },
  );
  fill(removed, h("p", { class: "notice" }, `${character.heading} is removed. `, restore));
  restore.focus();
}

function item([id, character]: [string, Kept]): HTMLElement {
  const { heading, title, text, changedAt } = character;
  const open = () => {
    show(id);
    go("character");
  };
  const when = new Date(changedAt).toLocaleDateString(undefined, { dateStyle: "medium" });
  return h(
    "li",
    {},
    button([h("strong", {}, heading), h("small", {}, `${title} · ${when}`)], open, { class: "name" }),
    button("Download", () => download(savedName(heading), text), { "aria-label": `Download ${heading}` }),
    button("Remove", () => remove(id, character), { "aria-label": `Remove ${heading}` }),
  );
}

function draw(): void {
  const all = kept.entries().sort(([, a], [, b]) => b.changedAt - a.changedAt);
  const none = "None yet. A character is kept when you press Keep, or as soon as you build, change or open one.";
  fill(removed);
  fill(list, all.length > 0 ? h("ul", { class: "kept" }, all.map(item)) : h("p", {}, none));
}

async function open(files: File[]): Promise<void> {
  await openFiles(files);
  go("character");
}

export const keptScreen: Screen = {
  element: h(
    "div",
    { class: "paper narrow" },
    h("header", {}, h("h1", {}, "Kept characters")),
    removed,
    list,
    h("p", { class: "hint" }, "They are in this browser only. Download any that you would be sorry to lose."),
    h("h2", {}, "Open another"),
    h("p", { class: "hint" }, "If a saved file was made with house rules, open their files together with it."),
    keptAlerts.element,
    h(
      "div",
      { class: "row" },
      fileButton("Open saved files…", (files) => keptAlerts.try(() => open(files)), "files"),
    ),
    form(
      () => keptAlerts.try(() => openLink(link.value)),
      { class: "row" },
      field("Or paste a link", link),
      h("button", {}, "Open"),
    ),
  ),
  show: draw,
};
