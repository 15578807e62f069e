// The one panel, which opens beside a screen or at the foot of a phone. What is behind it stays in use.

import { button, type Child, fill, h } from "./dom";

const title = h("h2", { id: "panel-title", tabindex: -1 });
const body = h("div", { class: "panel-body" });
let opener: Element | null = null;

export const panel = h(
  "aside",
  { class: "panel", hidden: true, "aria-labelledby": "panel-title" },
  h("div", { class: "panel-head" }, title, button("Close", closePanel)),
  body,
);

export function openPanel(heading: string, ...children: Child[]): void {
  if (!panel.contains(document.activeElement) && document.activeElement !== document.body)
    opener = document.activeElement;
  pointAt(undefined);
  fill(title, heading);
  fill(body, children);
  panel.hidden = false;
  body.scrollTop = 0;
  title.focus();
}

/** Marks what the panel is about, and brings it out from under the panel. */
export function pointAt(element: Element | null | undefined): void {
  document.querySelector(".opened")?.classList.remove("opened");
  if (!element) return;
  element.classList.add("opened");
  const [own, cover] = [element.getBoundingClientRect(), panel.getBoundingClientRect()];
  if (cover.top > 0 && own.bottom > cover.top) scrollBy(0, Math.min(own.bottom - cover.top + 12, own.top - 12));
}

export function closePanel(): void {
  if (panel.hidden) return;
  panel.hidden = true;
  pointAt(undefined);
  fill(body);
  // A sheet that has been drawn again has another button in its place.
  const back = opener?.id ? document.getElementById(opener.id) : opener;
  if (back instanceof HTMLElement) back.focus({ preventScroll: true });
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.defaultPrevented) closePanel();
});
