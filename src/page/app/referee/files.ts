// The editor's screen: the campaign's files, one of them open beside a live sheet.

import type { Problem } from "../engine/protocol";
import { button, count, field, fill, form, h, type Screen, textInput } from "../parts/dom";
import { openFiles } from "../parts/opening";
import { closePanel, openPanel } from "../parts/panel";
import { bundled, fillPicker, procedureName } from "../parts/picker";
import { Alerts, problemList } from "../parts/problems";
import { download, fileButton } from "../parts/transfer";
import {
  adopt,
  choose,
  files,
  houseRuleFile,
  isOwn,
  procedure,
  snapshotName,
  snapshots,
  write,
} from "../state/campaign";
import { Slot } from "../state/store";
import { Editor } from "./editor";
import { openHandOut } from "./hand-out";
import { openImport } from "./import";
import { Preview } from "./preview";

export const editedFile = new Slot<string | undefined>("edited", undefined);

const alerts = new Alerts();
const list: HTMLSelectElement = h("select", { "aria-label": "File", onchange: () => open(list.value) });
const summary = h("p", { role: "status", class: "summary" });
const problems = h("div");
const preview = new Preview(found);
const frame = h("div", { class: "editor" });
let editor: Editor | undefined;
/** The procedure that was in use when a file was last picked. */
let pickedFor: string | undefined;

/** A bundled procedure has a file of house rules on show, which is written once it is typed in. */
function shownFile(): { name: string; text: string } {
  const name = editedFile.get() ?? "";
  return isOwn(name) ? { name, text: files()[name] ?? "" } : houseRuleFile();
}

function typed(name: string, text: string): void {
  if (text === shownFile().text) return;
  if (isOwn(name)) {
    write(name, text);
    preview.update(true);
  } else {
    // The editor cannot be drawn again from within its own update.
    queueMicrotask(() => adopt(name, text));
  }
}

function found(all: Problem[], isChecked: boolean): void {
  const visit = ({ places }: Problem) => {
    const place = places.find((place) => place.file === editor?.name) ?? places.find((place) => isOwn(place.file));
    return (
      place &&
      (() => {
        if (place.file !== editor?.name) open(place.file);
        editor?.select(place.from, place.to);
      })
    );
  };
  const warnings = all.filter((problem) => problem.is_warning).length;
  const counts = [
    all.length > warnings && count(all.length - warnings, "mistake"),
    warnings > 0 && count(warnings, "warning"),
  ];
  fill(summary, counts.filter(Boolean).join(", ") || (isChecked ? "No mistakes found." : "The rules load."));
  fill(problems, problemList(all, visit));
  editor?.mark(all);
  if (isChecked) fillPicker();
}

function open(name: string): void {
  editedFile.set(name);
  show();
}

function show(): void {
  if (pickedFor !== undefined && pickedFor !== procedure() && editedFile.get() !== procedure())
    editedFile.set(undefined);
  pickedFor = procedure();
  const { name, text } = shownFile();
  const option = (value: string) =>
    h("option", { value }, isOwn(value) ? value : `New rules for ${procedureName(procedure())}`);
  fill(list, [...new Set([houseRuleFile().name, ...Object.keys(files())])].map(option));
  list.value = name;
  editor ??= new Editor(typed);
  if (!frame.firstChild) frame.append(editor.view.dom);
  editor.open(name, text);
  preview.update(false);
}

function openNew(): void {
  const name = textInput({
    required: true,
    pattern: "[\\p{L}\\p{N}_][\\p{L}\\p{N}_ .\\-]*",
    title: "Letters, figures, spaces and hyphens",
  });
  const alerts = new Alerts();
  const create = () => {
    const title = name.value.trim().replace(/\.toml$/i, "");
    if (isOwn(`${title}.toml`)) throw new Error("there is a file of that name already");
    closePanel();
    editedFile.set(`${title}.toml`);
    adopt(`${title}.toml`, `title = ${JSON.stringify(title)}\n\n[[steps]]\nname = "luck"\nvalue = "3d6"\n`);
  };
  openPanel(
    "New procedure",
    h("p", { class: "hint" }, "It starts with one step. For house rules, pick a procedure at the top and just type."),
    form(() => alerts.try(create), { class: "row" }, field("Name", name), h("button", { class: "primary" }, "Create")),
    alerts.element,
  );
}

function remove(): void {
  const { name } = shownFile();
  if (!isOwn(name) || !confirm(`Delete ${name}? Characters that were made with it will not open without it.`)) return;
  write(name, undefined);
  snapshots.slot(snapshotName(name)).set(undefined);
  choose(procedure());
}

function take(chosen: File[]): void {
  alerts.try(async () => {
    const [first] = await openFiles(chosen);
    if (first) open(first);
  });
}

/** Imported tables go at the end of the file on show. */
function append(toml: string): void {
  const { name, text } = shownFile();
  editor?.open(name, `${text.trimEnd()}\n\n${toml}`);
  editor?.select(text.length, text.length);
}

export const filesScreen: Screen = {
  element: h(
    "div",
    { class: "files" },
    h("h1", { class: "unseen" }, "Editor"),
    h(
      "div",
      { class: "toolbar" },
      h(
        "div",
        { class: "row" },
        list,
        button("Download", () => download(shownFile().name, shownFile().text)),
        button("Delete", remove),
        button("New…", openNew),
        fileButton("Open…", take, "files"),
        fileButton("Open a folder…", take, "folder"),
        button("Paste a table…", () => openImport(append)),
      ),
      button("Save a copy for my players", () => alerts.try(openHandOut), { class: "primary" }),
    ),
    alerts.element,
    h(
      "div",
      { class: "beside" },
      h("div", { class: "writing" }, frame, summary, preview.checker.element, problems),
      preview.element,
    ),
  ),
  // A new file is named after the title of its base.
  show: () => bundled().then(show, show),
};
