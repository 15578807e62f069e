// Asking the odds of anything, by the house rules and by the book.

import type { Chart, Named } from "../engine/protocol";
import {
  button,
  type Child,
  details,
  field,
  fill,
  form,
  fromLibrary,
  go,
  h,
  lines,
  type Screen,
  suggestions,
  textInput,
} from "../parts/dom";
import { openPanel } from "../parts/panel";
import { Alerts } from "../parts/problems";
import { quick, Task } from "../parts/task";
import { download, stem } from "../parts/transfer";
import { inWords, wishForms, wishList } from "../parts/wishes";
import { files, fingerprint, isOwn, narrowing, procedure } from "../state/campaign";
import { Slot } from "../state/store";

const EXAMPLES = 6;

const question = new Slot("question", "3d6");
const byStep = new Slot("by", "");
let answered: string | undefined;

const task = new Task("Counting");
const alerts = new Alerts();
const input = textInput({ required: true, class: "question" });
const by: HTMLSelectElement = h("select", { onchange: () => askOdds(input.value, by.value) });
const hints = h("div", { class: "row chips" });
const narrowed = h("div", { class: "row chips" });
const charts = h("div", { class: "charts" });

/** The wishes that narrow a question, with a button for more. */
export function narrowingView(changed: () => unknown, alerts: Alerts): Child {
  const open = async () => {
    const forms = await wishForms(narrowing, (wishes) => {
      narrowing.set(wishes);
      changed();
    });
    openPanel("Only for…", forms);
  };
  return [wishList(narrowing, changed), button("Only for…", () => alerts.try(open), { class: "link" })];
}

export function askOdds(expression: string, by = ""): void {
  byStep.set(by);
  question.set(expression);
  go("odds");
}

function figure(caption: string, chart: Chart): HTMLElement {
  const name = stem(question.get());
  const downloads = [
    button("Download the picture", () => download(`${name}.svg`, chart.svg)),
    button("Download as CSV", () => download(`${name}.csv`, chart.csv)),
  ];
  const figures = details("As figures", lines(chart.text), h("div", { class: "row" }, downloads));
  // On a phone the picture's own figures are too small to read.
  figures.open = innerWidth < 600;
  const picture = h("div", { class: "chart", tabindex: 0 }, fromLibrary(chart.svg).querySelector("svg"));
  return h("figure", {}, caption && h("h2", {}, caption), picture, figures);
}

async function answer(): Promise<void> {
  const [expression, wishes] = [question.get(), narrowing.get()];
  const title = [expression, ...inWords(wishes), by.value && `by ${by.value}`].filter(Boolean).join(", ");
  const request = { procedure: procedure(), expression, wishes, by: by.value || undefined, title };
  const asked = fingerprint(request);
  if (asked === answered) return;
  answered = undefined;
  task.stop(true);
  fill(charts);
  const now = await task.call("odds", request, files());
  if (!now) return;
  fill(charts, figure(isOwn(procedure()) ? "By our rules" : "", now));
  // The question may be about a step or a table that only the house rules have.
  const before =
    isOwn(procedure()) && (await task.call("odds", { ...request, of_base: true }, files()).catch(() => null));
  if (before && before.csv !== now.csv) charts.append(figure("Without them", before));
  else if (before) charts.append(h("p", { class: "hint" }, "These odds are the same without our rules."));
  answered = asked;
}

async function show(): Promise<void> {
  input.value = question.get();
  fill(narrowed, narrowingView(show, alerts));
  const request = { procedure: procedure() };
  const [names, steps] = await Promise.all([
    quick.call("names", request, files()),
    quick.call("steps", request, files()),
  ]).catch((): [Named[], []] => [[], []]);
  const open = steps.filter((step) => !step.is_private);
  const settable = open.filter((step) => step.may_set).map(({ name, label }) => h("option", { value: name }, label));
  fill(by, h("option", { value: "" }, "(all together)"), settable);
  by.value = open.some(({ name }) => name === byStep.get()) ? byStep.get() : "";
  alerts.try(answer);
  const rolled = names.filter(({ sort }) => sort === "rolled").map(({ name }) => `@${name}`);
  const examples = open
    .filter((step) => step.texts.length > 1)
    .slice(0, EXAMPLES)
    .map(({ name }) => name);
  fill(
    hints,
    h("span", { class: "hint" }, "Try"),
    ["4d6kh3", "d20 + 3 >= 15", ...examples].map((words) => button(words, () => askOdds(words), { class: "chip" })),
    suggestions(input, [...open.map(({ name }) => name), ...rolled]),
  );
}

export const oddsScreen: Screen = {
  element: h(
    "div",
    { class: "paper narrow" },
    h("header", {}, h("h1", {}, "Odds")),
    form(
      () => askOdds(input.value, by.value),
      { class: "row" },
      field("Of dice, a step, a @table or any expression of these", input),
      field("For each", by),
      h("button", { class: "primary" }, "Show"),
    ),
    hints,
    narrowed,
    task.element,
    alerts.element,
    charts,
  ),
  show,
};
