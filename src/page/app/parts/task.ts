// An engine whose work, if it takes more than a moment, shows its progress and can be stopped.

import { Engine } from "../engine/engine";
import { button, fill, h } from "./dom";

const A_MOMENT = 400;

export class Task extends Engine {
  readonly element: HTMLElement;

  constructor(doing: string) {
    const element = h("div", { class: "task", role: "status" });
    const bar = h("progress", { "aria-label": doing });
    const clock = h("span", { "aria-hidden": "true" });
    let timer: number | undefined;
    super((isBusy, share) => {
      if (share === undefined) bar.removeAttribute("value");
      else bar.value = share;
      if (!isBusy) {
        clearInterval(timer);
        timer = undefined;
        fill(element);
        return;
      }
      const start = Date.now();
      timer ??= window.setInterval(() => {
        clock.textContent = `${Math.round((Date.now() - start) / 1000)} s`;
        if (!element.firstChild)
          fill(
            element,
            `${doing}…`,
            bar,
            clock,
            button("Stop", () => this.stop()),
          );
      }, A_MOMENT);
    });
    this.element = element;
  }
}

/** For all that is expected to take no time. */
export const quick = new Task("Working");
