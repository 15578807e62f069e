// What follows each edit: the sheet at once, and the whole of `check` once the typing stops.

import type { Problem } from "../engine/protocol";
import { button, h } from "../parts/dom";
import { isReplaced, problemsOf } from "../parts/problems";
import { drawSheet } from "../parts/sheet";
import { Task } from "../parts/task";
import { files, procedure, wishes } from "../state/campaign";
import { newSeed, seed } from "../state/characters";
import { learnNames } from "./completion";

const PAUSE_BEFORE_CHECK = 600;
/** A run that has taken longer than this is given up for a later edit. A shorter one is waited for. */
const PATIENCE = 300;

export class Preview {
  readonly checker = new Task("Checking");
  readonly #runner = new Task("Rolling");
  readonly #sheet = h("div", { class: "sheets" });
  readonly element = h(
    "section",
    { class: "preview", "aria-label": "The sheet by these rules" },
    h(
      "div",
      { class: "toolbar" },
      h("span", { class: "hint" }, "The same dice, by the rules as you type them."),
      button("Other dice", () => this.#reroll()),
    ),
    this.#runner.element,
    this.#sheet,
  );
  #seed: string | undefined;
  #edits = 0;
  #running: Promise<unknown> = Promise.resolve();

  /** `found` is given the problems so far, and whether `check` has had its say. */
  constructor(readonly found: (problems: Problem[], isChecked: boolean) => void) {}

  async update(isTyping: boolean): Promise<void> {
    const edit = ++this.#edits;
    this.checker.stop(true);
    await Promise.race([this.#running, pause(PATIENCE)]);
    if (edit !== this.#edits) return;
    const running = this.#run(isTyping);
    this.#running = running;
    const faults = await running;
    if (edit !== this.#edits) return;
    this.found(faults, false);
    const request = { procedure: procedure() };
    const learn = () => this.#runner.call("names", request, files()).then(learnNames, () => {});
    if (!isTyping) learn();
    await pause(PAUSE_BEFORE_CHECK);
    if (edit !== this.#edits) return;
    if (isTyping) learn();
    const checked = await this.checker.call("check", request, files()).catch(problemsOf);
    const isNews = (fault: Problem) => checked.every((known) => known.message !== fault.message);
    if (edit === this.#edits) this.found([...checked, ...faults.filter(isNews)], true);
  }

  async #run(isTyping: boolean): Promise<Problem[]> {
    this.#runner.stop(true);
    this.#seed ??= seed();
    try {
      const request = { procedure: procedure(), seed: this.#seed, wishes: wishes.get() };
      drawSheet(this.#sheet, await this.#runner.call("print", { ...request, format: "html" }, files()), isTyping);
      this.#sheet.classList.remove("stale");
      return [];
    } catch (error) {
      if (isReplaced(error)) return [];
      this.#sheet.classList.add("stale");
      return problemsOf(error);
    }
  }

  #reroll(): void {
    this.#seed = newSeed();
    this.update(false);
  }
}

function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
