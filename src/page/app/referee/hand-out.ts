// A copy of the page for players, with the campaign's rules in it.

import type { Shown } from "../engine/protocol";
import { form, h } from "../parts/dom";
import { closePanel, openPanel } from "../parts/panel";
import { ownProcedures, procedureName } from "../parts/picker";
import { Alerts } from "../parts/problems";
import { quick } from "../parts/task";
import { download } from "../parts/transfer";
import { files, procedure } from "../state/campaign";
import { newSeed } from "../state/characters";
import { pageWith } from "../state/edition";
import { newId, Slot } from "../state/store";

/** The same in every copy, so that players keep their characters when they are given a later one. */
const campaignId = new Slot<string | undefined>("campaign", undefined);

async function save(procedures: string[]): Promise<void> {
  const [first] = procedures;
  if (!first) throw new Error("tick at least one procedure");
  // Making a character shows that the rules work, and which files they take. The rest stay the referee's secret.
  const make = (procedure: string) => quick.call("play", { character: { procedure, seed: newSeed() } }, files());
  const used = ((await Promise.all(procedures.map(make))) as Shown[]).flatMap((shown) => shown.files);
  const needed = Object.fromEntries(Object.entries(files()).filter(([name]) => used.includes(name)));
  const id = campaignId.get() ?? newId();
  campaignId.set(id);
  download("rollbook-for-players.html", pageWith({ procedure: first, campaign: { id, files: needed, procedures } }));
  closePanel();
}

export async function openHandOut(): Promise<void> {
  const alerts = new Alerts();
  const names = [...new Set([procedure(), ...(await ownProcedures())])];
  const ticks = names.map((value) => h("input", { type: "checkbox", value, checked: value === procedure() }));
  const ticked = () => ticks.filter((tick) => tick.checked).map((tick) => tick.value);
  openPanel(
    "A copy for my players",
    h(
      "p",
      {},
      "It is one file, which works offline. Players can roll, build and keep characters by your rules, but not change the rules.",
    ),
    form(
      () => alerts.try(() => save(ticked())),
      { class: "column" },
      h("h3", {}, "What they can roll"),
      ticks.map((tick) => h("label", { class: "tick" }, tick, procedureName(tick.value))),
      h("p", { class: "hint" }, "Only the files that these use go into it."),
      h("button", { class: "primary" }, "Save the copy"),
    ),
    alerts.element,
  );
}
