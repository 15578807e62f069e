// One table as the book has it. Arrow keys move among its cells, and Enter changes one.

import type { Amendment, Cell, Grid } from "../engine/protocol";
import { button, type Child, count, details, field, fill, form, h, textInput } from "../parts/dom";
import { Alerts } from "../parts/problems";
import { files } from "../state/campaign";

export type Position = { row: number; column: number };
type Amend = (amendment: Amendment, next?: Position) => Promise<void>;

const ROWS_AT_ONCE = 300;
const MOVES: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

function title(name: string): string {
  return name.replaceAll("_", " ");
}

function edit(opener: HTMLButtonElement, label: string, typed: string, commit: (typed: string) => Promise<void>): void {
  const input = textInput({
    value: typed,
    "aria-label": label,
    size: Math.min(typed.length + 4, 60),
    enterkeyhint: "done",
  });
  const alerts = new Alerts();
  const row = opener.closest("tr");
  const remark = h("tr", { class: "remark" }, h("td", { colspan: 1000 }, alerts.element));
  let tried = typed;
  const close = () => {
    tried = input.value;
    remark.remove();
    editor.replaceWith(opener);
  };
  const finish = () => {
    if (input.value === tried) return;
    tried = input.value;
    row?.after(remark);
    alerts.try(() => commit(input.value));
  };
  const leave = () => {
    close();
    opener.focus();
  };
  const editor = form(() => (input.value === typed ? leave() : finish()), {}, input);
  input.addEventListener("keydown", (event) => event.key === "Escape" && leave());
  // Leaving a cell keeps what was typed, as in a spreadsheet. The wait lets an element that is being removed go first.
  input.addEventListener("blur", () =>
    setTimeout(() => input.isConnected && document.hasFocus() && (input.value === typed ? close() : finish())),
  );
  opener.replaceWith(editor);
  input.focus();
  input.select();
}

export function gridView(grid: Grid, amend: Amend, focus?: Position): HTMLElement {
  const hasChances = grid.rows.some((row) => row.chance);
  const own = new Set(Object.keys(files()));
  const openers = new Map<string, HTMLButtonElement>();
  const body = h("tbody");

  const cellView = (cell: Cell, row: number, column: number, isLast: boolean) => {
    const isChanged = own.has(cell.changed_in ?? "");
    const attributes = {
      scope: column < grid.keys && "row",
      colspan: isLast && grid.header.length - column,
      class: isChanged && "changed",
    };
    const content: Child[] = [
      cell.words || h("span", { class: "unseen" }, "empty"),
      isChanged && h("span", { class: "unseen" }, ", changed"),
    ];
    const { typed } = cell;
    if (typed === null) return h(column < grid.keys ? "th" : "td", attributes, h("span", {}, content));
    const label = `${title(grid.header[column] ?? "")}, row ${row + 1}`;
    const commit = (typed: string) => amend({ cell: { row, column, typed } }, { row, column });
    const opener = button(content, () => edit(opener, label, typed, commit), {
      tabindex: -1,
      onfocus: () => {
        for (const other of body.querySelectorAll("[tabindex='0']")) other.setAttribute("tabindex", "-1");
        opener.tabIndex = 0;
      },
      onkeydown: (event: KeyboardEvent) => {
        const [down, right] = MOVES[event.key] ?? [];
        if (down === undefined || right === undefined) return;
        event.preventDefault();
        openers.get(`${row + down} ${column + right}`)?.focus();
      },
    });
    openers.set(`${row} ${column}`, opener);
    return h(column < grid.keys ? "th" : "td", attributes, opener);
  };

  let drawn = 0;
  const drawRows = (upTo: number) => {
    for (const { cells, chance, is_banned } of grid.rows.slice(drawn, upTo)) {
      const row = drawn++;
      const views = cells.map((cell, column) => cellView(cell, row, column, column === cells.length - 1));
      const last = hasChances && h("td", { class: "chance" }, is_banned ? "banned" : chance);
      body.append(h("tr", { class: is_banned && "banned" }, views, last));
    }
    more.hidden = drawn === grid.rows.length;
    fill(more, `Show more (${count(grid.rows.length - drawn, "row")} left)`);
  };
  const more = button(null, () => drawRows(drawn + ROWS_AT_ONCE));
  drawRows((focus?.row ?? 0) + ROWS_AT_ONCE);
  (openers.get(`${focus?.row} ${focus?.column}`) ?? [...openers.values()][0])?.setAttribute("tabindex", "0");

  const header = grid.header.map((name) => h("th", { scope: "col" }, title(name)));
  const chances = hasChances && h("th", { scope: "col", class: "chance" }, "chance");
  const table = h("table", { "aria-label": title(grid.name) }, h("thead", {}, h("tr", {}, header, chances)), body);
  return h("div", { class: "book" }, h("div", { class: "table" }, table), more);
}

/** A row of a list has no key. */
export function newRowForm(grid: Grid, isList: boolean, amend: Amend): Child {
  const alerts = new Alerts();
  const inputs = grid.header.map((_, column) => textInput({ required: column < grid.keys }));
  const fields = inputs.map((input, column) => field(title(grid.header[column] ?? ""), input)).slice(isList ? 1 : 0);
  const add = () => alerts.try(() => amend({ row: inputs.map((input) => input.value) }, { row: 0, column: 0 }));
  return details("Add a row", form(add, { class: "row" }, fields, h("button", {}, "Add")), alerts.element);
}
