// Browsing the tables, and changing one.

import type { Amendment, Named } from "../engine/protocol";
import { button, type Child, count, fill, go, h, lines, type Screen } from "../parts/dom";
import { Alerts } from "../parts/problems";
import { quick } from "../parts/task";
import { adopt, files, houseRuleFile, isOwn, procedure } from "../state/campaign";
import { Slot } from "../state/store";
import { editedFile } from "./files";
import { gridView, newRowForm, type Position } from "./grid";

/** No table has this name, since it has a space. */
const STEPS = "The steps";
const CHANGED = "Changed by us";

const opened = new Slot<string | undefined>("table", undefined);
/** What each change found in its file, and what it left. */
const history: { name: string; before: string; after: string }[] = [];
let tables: Named[] = [];
let focus: Position | undefined;

const alerts = new Alerts();
const search = h("input", {
  type: "search",
  placeholder: "Find a table",
  "aria-label": "Find a table",
  oninput: drawIndex,
});
const index = h("div", { class: "index-list" });
const page = h("div", { class: "paper" });
const element = h(
  "div",
  { class: "tables" },
  h("div", { class: "index" }, h("h1", { class: "unseen" }, "Tables"), search, index),
  page,
);

function caption(name: string): string {
  return name.replaceAll("_", " ").replace(/^./u, (letter) => letter.toUpperCase());
}

function current(): string {
  const name = opened.get();
  const isKnown = name === STEPS || tables.some((table) => table.name === name);
  return (isKnown ? name : (tables.find((table) => table.usage !== "list") ?? tables[0])?.name) ?? STEPS;
}

function drawIndex(): void {
  const wanted = search.value.trim().toLowerCase().replaceAll("_", " ");
  const found = tables.filter((table) =>
    `${caption(table.name)} ${table.description ?? ""}`.toLowerCase().includes(wanted),
  );
  const shown = current();
  const entry = (name: string, usage: string) => {
    const open = async () => {
      opened.set(name);
      element.classList.add("reading");
      await show();
      scrollTo(0, 0);
      page.querySelector("h1")?.focus();
    };
    return button([caption(name), h("small", {}, usage.replace("lookup", ""))], open, {
      "aria-current": name === shown && "true",
    });
  };
  const own = new Set<string | null>(Object.keys(files()));
  // The files of a procedure are as the chapters of a book.
  const groups = new Map<string, Named[]>([[CHANGED, []]]);
  for (const table of found.sort((a, b) => Number(own.has(b.file)) - Number(own.has(a.file)))) {
    const title = table.changed_in.some((file) => file === procedure())
      ? CHANGED
      : caption((table.file ?? "").replace(/^.*\/|\.toml$/g, "").replaceAll("-", " "));
    groups.set(title, [...(groups.get(title) ?? []), table]);
  }
  fill(
    index,
    !wanted && entry(STEPS, ""),
    [...groups]
      .filter(([, tables]) => tables.length > 0)
      .map(([title, tables]) => [h("h2", {}, title), tables.map(({ name, usage }) => entry(name, usage))]),
    found.length === 0 && wanted && h("p", {}, "No table has that in its name."),
  );
}

async function amend(table: string, amendment: Amendment, next?: Position): Promise<void> {
  const { name, text } = houseRuleFile();
  const after = await quick.call("amend", { procedure: name, table, amendment }, { ...files(), [name]: text });
  history.push({ name, before: text, after });
  focus = next;
  await rewrite(name, after);
}

async function rewrite(name: string, text: string): Promise<void> {
  const isInUse = name === procedure();
  adopt(name, text);
  // A change of procedure draws the screen by itself.
  if (isInUse) await show();
}

function houseRules(table: Named): Child {
  const { name, text } = houseRuleFile();
  if (!isOwn(name)) return false;
  const last = history.at(-1);
  const undo = () => history.pop() && last && rewrite(name, last.before);
  const withdraw = () => alerts.try(() => amend(table.name, "withdraw"));
  const edit = () => {
    editedFile.set(name);
    go("editor");
  };
  return [
    h("h2", {}, "Our house rules"),
    h(
      "div",
      { class: "row" },
      button("See what they change", () => go("changes"), { class: "primary" }),
      last?.name === name && last.after === text && button("Undo", undo),
      table.changed_in.includes(name) && button("Restore this table", withdraw),
      button(`Edit ${name}`, edit),
    ),
    lines(text),
  ];
}

function heading(name: string, note?: string): Child {
  const back = () => {
    element.classList.remove("reading");
    index.querySelector<HTMLElement>("[aria-current]")?.focus();
  };
  return [
    button("‹ All tables", back, { class: "link to-index" }),
    h("header", {}, h("h1", { tabindex: -1 }, caption(name)), note && h("p", {}, note)),
    alerts.element,
  ];
}

async function draw(): Promise<void> {
  const request = { procedure: procedure() };
  tables = (await quick.call("names", request, files())).filter(({ sort }) => sort === "rolled" || sort === "lookup");
  drawIndex();
  const table = tables.find((table) => table.name === current());
  if (!table) {
    const steps = await quick.call("steps", request, files());
    fill(page, heading(STEPS, count(steps.length, "step")), lines(steps.map((step) => step.rule).join("\n")));
    return;
  }
  const grid = await quick.call("grid", { ...request, table: table.name }, files());
  const change = (amendment: Amendment, next?: Position) => amend(table.name, amendment, next);
  const view = gridView(grid, change, focus);
  fill(
    page,
    heading(grid.name, `@${grid.name} in ${grid.place}`),
    grid.description && h("p", {}, grid.description),
    h("p", { class: "hint" }, "Pick a cell or a range to change it. What is in {braces} is rolled or worked out."),
    view,
    newRowForm(grid, table.usage === "list", change),
    houseRules(table),
  );
  if (focus) view.querySelector<HTMLElement>("[tabindex='0']")?.focus();
  focus = undefined;
}

async function show(): Promise<void> {
  if (await alerts.try(draw)) return;
  element.classList.add("reading");
  fill(
    page,
    heading("The rules do not load"),
    button("Mend them in the editor", () => go("editor")),
  );
}

export const tablesScreen: Screen = { element, show };
