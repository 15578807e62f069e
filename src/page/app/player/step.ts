// One step in the panel: its working, what it comes from, and the ways to change it.

import type { About, Change, Line, Working } from "../engine/protocol";
import { button, type Child, details, field, form, h, lines, suggestions, textInput } from "../parts/dom";
import { openPanel, pointAt } from "../parts/panel";
import { Alerts } from "../parts/problems";
import { quick } from "../parts/task";
import { filesFor, shownKept } from "../state/characters";
import type { OnShow } from "./on-show";

const MOST_LINES = 400;
const LONGEST_VALUE = 90;

export function newsList(changes: string[]): HTMLElement {
  const items = (changes.length > 0 ? changes : ["Nothing on the sheet has changed."]).map((line) => h("li", {}, line));
  return h("ul", { class: "notice changes", tabindex: 0 }, items);
}

function tree(all: Line[], room = { lines: MOST_LINES }): Child {
  const shown = all.slice(0, Math.max(room.lines, 0));
  room.lines -= shown.length;
  const item = ({ words, place, is_house_rule, parts }: Line) =>
    h("li", {}, words, is_house_rule && [" ", h("mark", {}, `house rule, ${place}`)], tree(parts, room));
  const rest = shown.length < all.length && h("li", {}, `and ${all.length - shown.length} more`);
  return all.length > 0 && h("ul", { class: "tree" }, shown.map(item), rest);
}

function ways(
  about: About,
  value: string | null,
  change: (change: Change, asking?: { choices: boolean; dice: boolean }) => void,
): Child {
  const reroll = { reroll: about.name };
  const setting = textInput({ required: true, value: about.texts.length > 0 ? "" : (value ?? "") });
  const amount = textInput({ required: true });
  const set = () => change({ wishes: { settings: [[about.name, setting.value]] } });
  const add = () => change({ amounts: [[about.name, amount.value]] });
  const buttons = about.is_choice
    ? [
        button("Choose…", () => change(reroll, { choices: true, dice: false }), { class: "primary" }),
        button("Pick again for me", () => change(reroll)),
      ]
    : about.rolls && [
        button("Roll again", () => change(reroll), { class: "primary" }),
        button("Roll real dice…", () => change(reroll, { choices: false, dice: true })),
      ];
  return [
    buttons && h("div", { class: "row" }, buttons),
    about.may_set &&
      form(
        set,
        { class: "row" },
        field("Change to", setting),
        suggestions(setting, about.texts),
        h("button", {}, "Change"),
      ),
    about.may_add &&
      form(
        add,
        { class: "row" },
        field(about.gains ? `Add ${about.gains.toLowerCase()}` : "Add to it", amount),
        h("button", {}, "Add"),
      ),
  ];
}

function source(
  { name, label, value, has_dice }: Working["sources"][number],
  open: (step: string) => void,
): HTMLElement {
  const words = value && value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE)}…` : value;
  const caption = [h("span", {}, label, has_dice && h("em", {}, " rolled")), h("strong", {}, words)];
  return button(caption, () => open(name), { class: "past" });
}

/** With no step, lists them all. `trail` has the steps that led here. */
export async function openStep(
  onShow: OnShow,
  step: string | null,
  trail: (string | null)[] = [],
  news?: string[],
): Promise<void> {
  const character = shownKept();
  const { path, text } = character ?? onShow.shown;
  const request = { character: { path, text }, rolls: character?.rolls ?? onShow.rolls, step };
  const { about, line, rolled, sources } = await quick.call("working", request, filesFor(character));
  const alerts = new Alerts();
  const change = (change: Change, asking?: { choices: boolean; dice: boolean }) =>
    alerts.try(async () => {
      const news = await onShow.change(change, asking);
      if (news) await openStep(onShow, step, trail, news);
    });
  const open = (next: string) => alerts.try(() => openStep(onShow, next, [...trail, step]));
  const back = () => alerts.try(() => openStep(onShow, trail.at(-1) ?? null, trail.slice(0, -1)));
  const rollRow = ({ name, label, line }: Working["rolled"][number]) =>
    h(
      "div",
      { class: "behind" },
      source({ name, label, value: line.value, has_dice: false }, open),
      button("Roll again", () => change({ reroll: name }), { "aria-label": `Roll again: ${label}` }),
    );
  const hasSteps = !about || line?.value === null;
  const isDerived = about && !about.is_choice && !about.rolls;
  const rule = about && details("The rule", lines(about.rule), h("p", { class: "hint" }, line?.place));
  rule?.toggleAttribute("open", Boolean(isDerived));
  openPanel(
    about?.label ?? "Every step",
    trail.length > 0 && button("‹ Back", back, { class: "link" }),
    news && h("div", { role: "status" }, newsList(news)),
    line && !hasSteps && tree([line]),
    isDerived && rolled.length > 0 && [h("h3", {}, "The nearest rolls behind it"), h("div", {}, rolled.map(rollRow))],
    about && ways(about, line?.value ?? null, change),
    alerts.element,
    sources.length > 0 && [
      about && h("h3", {}, hasSteps ? "Its steps" : "It comes from"),
      h(
        "div",
        {},
        sources.map((step) => source(step, open)),
      ),
    ],
    rule,
  );
  pointAt(document.getElementById(`step-${trail[0] ?? step}`)?.closest("[data-step]"));
}
