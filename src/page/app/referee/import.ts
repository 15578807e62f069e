// Turning a pasted table, or a file of them, into TOML.

import { button, field, fill, h, lines, textInput } from "../parts/dom";
import { closePanel, openPanel } from "../parts/panel";
import { Alerts, problemList } from "../parts/problems";
import { Task } from "../parts/task";
import { bytesOf, fileButton } from "../parts/transfer";

const LONGEST_SHOWN = 20_000;

const task = new Task("Reading");

export function openImport(use: (toml: string) => void): void {
  const alerts = new Alerts();
  const result = h("div", { class: "column" });
  const pasted = h("textarea", {
    rows: 7,
    spellcheck: "false",
    placeholder: "1-3 Goblins\n4-5 Wolves\n6 A lost pedlar",
  });
  const roll = textInput({ placeholder: "2d6" });
  let file: File | undefined;

  const read = () =>
    alerts.try(async () => {
      fill(result);
      if (!file && !pasted.value.trim()) return;
      const bytes = await bytesOf(file ?? new Blob([pasted.value]));
      task.stop(true);
      const request = { name: file?.name ?? "pasted table", bytes, roll: roll.value.trim() || null };
      const { toml, problems } = await task.call("import", request, {});
      const add = () => {
        closePanel();
        use(toml);
      };
      const shown = toml.length > LONGEST_SHOWN ? `${toml.slice(0, LONGEST_SHOWN)}\n…` : toml;
      fill(result, toml && [button("Add to the file", add, { class: "primary" }), lines(shown)], problemList(problems));
    });
  const from = (chosen?: File) => {
    file = chosen;
    read();
  };
  pasted.addEventListener("input", () => from());
  roll.addEventListener("change", read);
  openPanel(
    "Paste a table",
    field("From a book, a blog, a spreadsheet or Markdown", pasted),
    h(
      "div",
      { class: "row" },
      field("Dice, if it names none", roll),
      fileButton("From a file…", ([first]) => from(first), "files"),
    ),
    task.element,
    alerts.element,
    result,
  );
  pasted.focus();
}
