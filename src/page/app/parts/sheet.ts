// The library's own HTML sheet, in the page.

import { button, fill, fromLibrary, h } from "./dom";

/** Draws a sheet. With `marksNews`, the entries that differ from what was there stand out. */
export function drawSheet(place: HTMLElement, html: string, marksNews: boolean): void {
  const entries = () => [...place.querySelectorAll<HTMLElement>("[data-step], dl:not([data-step]) > div, tr, li")];
  const before = new Set(entries().map((entry) => entry.textContent));
  const parts = [...(fromLibrary(html).querySelector("main")?.children ?? [])];
  fill(place, !parts.some((part) => part.querySelector("h1")) && h("h1", { class: "unseen" }, "Stat block"), parts);
  // A stat block comes with no paper of its own.
  place.classList.toggle("paper", !place.querySelector(".sheet"));
  for (const table of place.querySelectorAll<HTMLElement>(".table:not([data-step])")) table.tabIndex = 0;
  // A screen reader would announce it as a heading with no name.
  for (const corner of place.querySelectorAll("th:empty")) corner.replaceWith(h("td", { class: "corner" }));
  if (!marksNews || before.size === 0) return;
  for (const entry of entries()) {
    if (!before.has(entry.textContent) && !entry.querySelector("tr, li")) entry.classList.add("news");
  }
}

/** Makes each entry of a drawn sheet open its step, for the keyboard too. */
export function offerSteps(place: HTMLElement, open: (step: string) => void): void {
  for (const entry of place.querySelectorAll<HTMLElement>("[data-step]")) {
    const { step = "", label } = entry.dataset;
    const opener = button(null, () => {}, {
      id: `step-${step}`,
      class: "unseen",
      "aria-label": `${label}: working and changes`,
    });
    (entry.querySelector("dd, td, li") ?? entry).append(opener);
    entry.addEventListener("click", () => {
      // A drag that selects words is no click.
      if (document.activeElement !== opener && getSelection()?.isCollapsed === false) return;
      opener.focus({ preventScroll: true });
      open(step);
    });
  }
}
