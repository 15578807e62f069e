// Rolling many results into one file.

import type { Format } from "../engine/protocol";
import { type Child, field, form, h } from "../parts/dom";
import { Alerts } from "../parts/problems";
import { Task } from "../parts/task";
import { download, stem } from "../parts/transfer";
import { files, procedure, wishes } from "../state/campaign";
import { newSeed } from "../state/characters";

const FORMATS: [format: Format, ending: string, caption: string][] = [
  ["html", "html", "Sheets"],
  ["text", "txt", "Plain text"],
  ["markdown", "md", "Markdown"],
  ["excel", "csv", "CSV"],
  ["jsonl", "jsonl", "JSON Lines"],
];

const task = new Task("Rolling");

export function manyForm(): Child {
  const alerts = new Alerts();
  const count = h("input", { type: "number", min: 1, max: 1000, value: 10, required: true });
  const format = h(
    "select",
    {},
    FORMATS.map(([, , caption]) => h("option", {}, caption)),
  );
  const roll = async () => {
    const [name, ending] = FORMATS[format.selectedIndex] ?? ["text", "txt"];
    const request = { procedure: procedure(), seed: newSeed(), count: count.valueAsNumber, wishes: wishes.get() };
    task.stop(true);
    download(`${stem(procedure())}.${ending}`, await task.call("print", { ...request, format: name }, files()));
  };
  return [
    form(
      () => alerts.try(roll),
      { class: "row" },
      field("How many", count),
      field("As", format),
      h("button", {}, "Download"),
    ),
    task.element,
    alerts.element,
  ];
}
