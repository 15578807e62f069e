// The ways to start a character other than a plain roll.

import type { Wishes } from "../engine/protocol";
import { button, field, form, h, textInput } from "../parts/dom";
import { openPanel } from "../parts/panel";
import { Alerts } from "../parts/problems";
import { quick } from "../parts/task";
import { wishForms, wishList } from "../parts/wishes";
import { files, procedure, wishes } from "../state/campaign";
import { interview, newSeed, rollAnother } from "../state/characters";
import { manyForm } from "./many";

export function openBuild(refresh: () => unknown): void {
  const way = (label: string, note: string, choices: boolean, dice: boolean) => {
    const start = () => {
      const character = { procedure: procedure(), seed: newSeed() };
      interview.set({ character, change: { wishes: wishes.get() }, asking: { choices, dice, answers: [] } });
      refresh();
    };
    return button([h("strong", {}, label), h("small", {}, note)], start);
  };
  openPanel(
    "Build one",
    h(
      "div",
      { class: "options stacked" },
      way("I choose", "Rollbook rolls the dice.", true, false),
      way("I choose, and roll real dice", "You type what they show.", true, true),
      way("I only roll real dice", "Rollbook makes the choices.", false, true),
    ),
    h("p", { class: "hint" }, "You can go back at any time, or leave the rest to Rollbook."),
  );
}

export async function openWishes(refresh: () => Promise<unknown>): Promise<void> {
  const again = async () => {
    await refresh();
    await openWishes(refresh);
  };
  /** Tried first, so that a wish that the rules refuse is not kept. */
  const roll = async (wanted: Wishes, seed = newSeed()) => {
    await quick.call("play", { character: { procedure: procedure(), seed }, change: { wishes: wanted } }, files());
    wishes.set(wanted);
    rollAnother(seed);
    await again();
  };
  const alerts = new Alerts();
  const seed = textInput({ required: true, inputmode: "numeric", pattern: "[0-9]{1,19}", title: "A whole number" });
  openPanel(
    "Roll with…",
    h("p", { class: "hint" }, "Every new character will have what you fix here."),
    h("div", { class: "row chips" }, wishList(wishes, again)),
    await wishForms(wishes, roll),
    h("h3", {}, "A seed from a sheet"),
    form(
      () => alerts.try(() => roll(wishes.get(), seed.value)),
      { class: "row" },
      field("Seed", seed),
      h("button", {}, "Roll"),
    ),
    alerts.element,
    h("h3", {}, "Many at once"),
    manyForm(),
  );
}
