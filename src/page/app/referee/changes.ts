// What the house rules change, and whether the rules are still as their snapshot has them.

import type { Tested } from "../engine/protocol";
import { button, type Child, count, field, fill, go, h, lines, type Screen } from "../parts/dom";
import { procedureName, procedureOptions } from "../parts/picker";
import { Alerts, problemList } from "../parts/problems";
import { Task } from "../parts/task";
import { download } from "../parts/transfer";
import { files, fingerprint, isOwn, narrowing, procedure, snapshotName, snapshots } from "../state/campaign";
import { askOdds, narrowingView } from "./odds";

const MOST_LINES = 3000;
const MOST_CHARTS = 12;

/** One part of the screen, whose work is done again only when what it depends on has changed. */
class Part {
  readonly task: Task;
  readonly alerts = new Alerts();
  readonly #body = h("div", { class: "column" });
  readonly element: HTMLElement;
  #done: string | undefined;

  constructor(doing: string) {
    this.task = new Task(doing);
    this.element = h("div", {}, this.task.element, this.alerts.element, this.#body);
  }

  async show(inputs: string, work: () => Promise<Child>): Promise<void> {
    if (inputs === this.#done) return;
    this.#done = inputs;
    this.task.stop(true);
    fill(this.#body);
    if ((await this.alerts.try(async () => fill(this.#body, await work()))) || inputs !== this.#done) return;
    this.#done = undefined;
    fill(
      this.#body,
      button("Try again", () => this.show(inputs, work)),
    );
  }
}

const diff = new Part("Comparing");
const test = new Part("Testing");
const other = h("select", { onchange: show });
const narrowed = h("div", { class: "row chips" });

/** What is gone is red and what is new is green, as on a terminal. */
function report(text: string): HTMLElement {
  const line = (words: string) => {
    const tag = /^\s*- /.test(words)
      ? "del"
      : /^\s*\+ /.test(words)
        ? "ins"
        : /^\S.*[^.]$/.test(words)
          ? "b"
          : undefined;
    return [tag ? h(tag, {}, words) : words, "\n"];
  };
  const all = text.trimEnd().split("\n");
  return lines(
    all.slice(0, MOST_LINES).map(line),
    all.length > MOST_LINES && `and ${count(all.length - MOST_LINES, "line")} more`,
  );
}

async function compare(isExact: boolean): Promise<Child> {
  const found = await diff.task.call(
    "diff",
    { old: other.value || null, new: procedure(), wishes: narrowing.get(), is_exact: isExact },
    files(),
  );
  if (!found) {
    const start = button("Change a table", () => go("tables"), { class: "link" });
    return h(
      "p",
      {},
      "These rules are built on no others, so there is nothing to compare yet. ",
      start,
      ", or pick other rules above.",
    );
  }
  const shown = h("div", {}, report(found.short));
  if (found.short !== found.whole) shown.append(button("Show every change", () => fill(shown, report(found.whole))));
  const charts = found.moved.slice(0, MOST_CHARTS).map((name) => button(name, () => askOdds(name), { class: "chip" }));
  return [
    h("p", {}, `From ${procedureName(found.old)} to ${procedureName(procedure())}:`),
    shown,
    found.could_count_more && button("Count exactly what was only sampled", () => showDiff(true)),
    charts.length > 0 && h("div", { class: "row chips" }, h("span", { class: "hint" }, "Chart the odds of"), charts),
  ];
}

function showDiff(isExact: boolean): void {
  diff.show(fingerprint(other.value, narrowing.get(), isExact), () => compare(isExact));
}

function verdict({ is_unchanged, changes }: Tested): Child {
  if (is_unchanged) return h("p", { class: "notice" }, "The rules are just as the snapshot has them.");
  if (changes === null)
    return h("p", {}, "None is stored yet. Store one, and any later change of the rules shows here.");
  return [h("p", { class: "notice" }, "The rules have changed since the snapshot was stored."), report(changes)];
}

async function runTest(): Promise<Child> {
  if (!isOwn(procedure()))
    return h("p", {}, "A snapshot guards rules of your own against slips. The built-in rules need none.");
  const name = snapshotName(procedure());
  const stored = snapshots.slot(name).get();
  const tested = await test.task.call("test", { procedure: procedure(), snapshot: stored ?? null }, files());
  const store = () => {
    snapshots.slot(name).set(tested.snapshot);
    show();
  };
  const examples = count(tested.examples, "worked example");
  return [
    verdict(tested),
    h(
      "div",
      { class: "row" },
      !tested.is_unchanged && button(stored ? "Accept the changes" : "Store a snapshot", store, { class: "primary" }),
      stored !== undefined && button(`Download ${name}`, () => download(name, stored)),
    ),
    tested.examples > 0 &&
      h("p", {}, tested.failed > 0 ? `${tested.failed} of ${examples} failed.` : `${examples} passed.`),
    problemList(tested.problems),
  ];
}

async function show(): Promise<void> {
  fill(narrowed, narrowingView(show, diff.alerts));
  const chosen = other.value;
  fill(
    other,
    h("option", { value: "" }, "The rules that these are built on"),
    await procedureOptions().catch(() => []),
  );
  other.value = chosen;
  if (other.selectedIndex < 0) other.selectedIndex = 0;
  showDiff(false);
  test.show(fingerprint(snapshots.slot(snapshotName(procedure())).get()), runTest);
}

export const changesScreen: Screen = {
  element: h(
    "div",
    { class: "paper narrow" },
    h("header", {}, h("h1", {}, "Changes")),
    h("div", { class: "row" }, field("Compare with", other)),
    narrowed,
    diff.element,
    h("h2", {}, "Snapshot"),
    test.element,
  ),
  show,
};
