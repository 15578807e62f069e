// The list of procedures.

import type { Bundled } from "../engine/protocol";
import { campaignEvents, files, procedure, titles, turnTo } from "../state/campaign";
import { rollAnother } from "../state/characters";
import { edition } from "../state/edition";
import { fill, h } from "./dom";
import { quick } from "./task";

let catalogue: Bundled | undefined;

export async function bundled(): Promise<Bundled> {
  catalogue ??= await quick.call("bundled", {}, files());
  for (const { name, title } of catalogue.files) if (title) titles.set(name, title);
  return catalogue;
}

/** The user's own files that can be run. */
export async function ownProcedures(): Promise<string[]> {
  const own = (await quick.call("roles", {}, files())).filter(({ name, is_root }) => is_root || name === procedure());
  for (const { name, title } of own) {
    const isShared = own.some((other) => other.name !== name && other.title === title);
    if (title) titles.set(name, isShared ? `${title} (${name})` : title);
  }
  return own.map(({ name }) => name);
}

export function procedureName(name: string): string {
  return titles.get(name) ?? name;
}

export async function procedureOptions(): Promise<HTMLOptGroupElement[]> {
  const titled = (await bundled()).files.filter((file) => file.title);
  const own = [...new Set([...(edition.campaign?.procedures ?? []), ...(await ownProcedures())])];
  const group = (label: string, names: string[]) =>
    h(
      "optgroup",
      { label },
      names.map((value) => h("option", { value }, procedureName(value))),
    );
  const others = edition.campaign ? [] : titled.map((file) => file.name);
  return [group("This campaign", own), group("Built in", others)].filter((group) => group.firstChild);
}

export const picker = h("select", { "aria-label": "Procedure" }, h("option", { value: procedure() }, procedure()));

picker.addEventListener("change", () => {
  rollAnother();
  turnTo(picker.value);
});

export async function fillPicker(): Promise<void> {
  try {
    fill(picker, await procedureOptions());
  } catch {
    // The list stays as it was. The screen in view says what is wrong.
  }
  picker.value = procedure();
}

campaignEvents.addEventListener("files", fillPicker);
campaignEvents.addEventListener("procedure", () => {
  picker.value = procedure();
  if (picker.value !== procedure()) fillPicker();
});
