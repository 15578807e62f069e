// Telling what went wrong.

import { Refusal, Stopped } from "../engine/engine";
import type { Problem } from "../engine/protocol";
import { button, type Child, details, fill, h, lines } from "./dom";

const MOST_SHOWN = 30;

/** A message of the library's as a sentence, with its `names` set as code. */
export function sentence(message: string): Child[] {
  const capital = message.replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());
  const ended = /[.?!]$/.test(capital) ? capital : `${capital}.`;
  return ended.split(/`([^`]+)`/).map((piece, at) => (at % 2 === 1 ? h("code", {}, piece) : piece));
}

/** `visit` gives what to do for a click on a problem's place, if there is anything to do. */
export function problemList(problems: Problem[], visit?: (problem: Problem) => (() => void) | undefined): Child {
  const item = (problem: Problem) => {
    const [place] = problem.places;
    const goThere = visit?.(problem);
    const where = place && `${place.file}, line ${place.line}`;
    return h(
      "li",
      { class: problem.is_warning ? "warning" : "error" },
      h("strong", {}, sentence(problem.message)),
      [...problem.notes, problem.help].map((words) => words && [" ", sentence(words)]),
      where && (goThere ? [" ", button(where, goThere, { class: "link" })] : details(where, lines(problem.report))),
    );
  };
  const more = problems.length > MOST_SHOWN && h("li", {}, `And ${problems.length - MOST_SHOWN} more.`);
  return problems.length > 0 && h("ul", { class: "problems" }, problems.slice(0, MOST_SHOWN).map(item), more);
}

export function problemsOf(error: unknown): Problem[] {
  if (error instanceof Refusal) return error.problems;
  const message = error instanceof Error ? error.message : String(error);
  return [{ is_warning: error instanceof Stopped, message, notes: [], help: null, places: [], report: "" }];
}

export function isReplaced(error: unknown): boolean {
  return error instanceof Stopped && error.isReplaced;
}

/** A place for the failures of one piece of the page. */
export class Alerts {
  readonly element = h("div", { role: "alert" });

  /** Does some work, and shows why if it fails. Gives whether it was done. */
  async try(work: () => unknown): Promise<boolean> {
    fill(this.element);
    try {
      await work();
      return true;
    } catch (error) {
      if (!isReplaced(error)) {
        fill(this.element, problemList(problemsOf(error)));
        this.element.scrollIntoView({ block: "nearest" });
      }
      return false;
    }
  }
}
