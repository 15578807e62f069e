// Adding to a character as play goes on. The rules say which steps to offer.

import type { About } from "../engine/protocol";
import { field, fill, form, fromLibrary, h, textInput } from "../parts/dom";
import { closePanel, openPanel } from "../parts/panel";
import { Alerts } from "../parts/problems";
import { quick } from "../parts/task";
import { filesFor, shownKept } from "../state/characters";
import type { OnShow } from "./on-show";

/** Each sheet of the character, such as the members of a party, by what the names of its steps start with. */
function sheetsOf(html: string): HTMLOptionElement[] {
  const sheets = [...fromLibrary(html).querySelectorAll<HTMLElement>("[data-within]")];
  return sheets.map((sheet) => h("option", { value: sheet.dataset.within }, sheet.querySelector("h1")?.textContent));
}

export async function openGains(onShow: OnShow): Promise<void> {
  const { path, text, html } = onShow.shown;
  const alerts = new Alerts();
  const who = h("select", {}, sheetsOf(html));
  const fields = h("div", { class: "fields" });
  let amounts: () => [string, string][] = () => [];

  const offer = async () => {
    const request = { character: { path, text }, within: who.value };
    const steps = (await quick.call("gains", request, filesFor(shownKept()))).filter((step) => step.may_add);
    const invited = steps
      .filter((step) => step.gains)
      .map((step): [About, HTMLInputElement] => [step, textInput({ name: step.name })]);
    const others = steps.filter((step) => !step.gains && !step.is_private);
    const other = h(
      "select",
      {},
      h("option"),
      others.map((step) => h("option", { value: step.name }, step.label)),
    );
    const otherAmount = textInput();
    amounts = () => [
      ...invited.map(([step, input]): [string, string] => [step.name, input.value]),
      [other.value, otherAmount.value],
    ];
    fill(
      fields,
      invited.map(([step, input]) => field(step.gains ?? "", input)),
      others.length > 0 && [
        field(invited.length > 0 ? "Something else" : "Add to", other),
        field("Amount", otherAmount),
      ],
    );
    return invited.length;
  };
  who.addEventListener("change", () => alerts.try(offer));
  if ((await offer()) === 0 && who.length > 1) {
    who.selectedIndex = 1;
    await offer();
  }

  const note = textInput({ autocapitalize: "sentences" });
  const [choices, dice] = [h("input", { type: "checkbox" }), h("input", { type: "checkbox" })];
  const add = async () => {
    const change = { amounts: amounts().filter(([, amount]) => amount.trim()), note: note.value.trim() || undefined };
    if (change.amounts.some(([name]) => !name)) throw new Error("pick what the amount is to be added to");
    if (change.amounts.length === 0 && !change.note) throw new Error("type an amount or a note first");
    await onShow.change(change, { choices: choices.checked, dice: dice.checked });
    closePanel();
    scrollTo(0, 0);
  };
  openPanel(
    "Add to the character",
    form(
      () => alerts.try(add),
      { class: "column" },
      who.length > 1 && field("For", who),
      fields,
      h("p", { class: "hint" }, "A minus sign takes away."),
      field("A note for the log", note),
      h("label", { class: "tick" }, choices, "Ask me any new choices"),
      h("label", { class: "tick" }, dice, "I roll real dice"),
      h("button", { class: "primary" }, "Add"),
    ),
    alerts.element,
  );
}
