// Making elements. A string always becomes text, never markup.

export type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => unknown)>;

export function nodes(children: Child[]): (Node | string)[] {
  return children.flatMap((child) => (Array.isArray(child) ? nodes(child) : child ? [child] : []));
}

/** An attribute such as `onclick` whose value is a function is a listener. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  const all = document.createDocumentFragment();
  for (const node of nodes(children)) all.append(node);
  element.replaceChildren(all);
}

export function button(label: Child, onclick: () => unknown, attributes: Attributes = {}): HTMLButtonElement {
  return h("button", { type: "button", onclick: () => onclick(), ...attributes }, label);
}

export function form(onsubmit: () => unknown, attributes: Attributes, ...children: Child[]): HTMLFormElement {
  const submit = (event: Event) => {
    event.preventDefault();
    onsubmit();
  };
  return h("form", { onsubmit: submit, ...attributes }, children);
}

export function field(caption: string, input: Child): HTMLLabelElement {
  return h("label", { class: "field" }, h("span", {}, caption), input);
}

export function textInput(attributes: Attributes = {}): HTMLInputElement {
  return h("input", { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
}

let lists = 0;

/** A list of suggestions for an input. It has to be put in the page too. */
export function suggestions(input: HTMLInputElement, words: string[]): HTMLDataListElement {
  const id = `suggestions-${++lists}`;
  input.setAttribute("list", id);
  return h(
    "datalist",
    { id },
    words.slice(0, 1000).map((value) => h("option", { value })),
  );
}

/** Text that keeps its lines, and scrolls by keyboard too. */
export function lines(...children: Child[]): HTMLPreElement {
  return h("pre", { tabindex: 0 }, children);
}

export function details(summary: string, ...children: Child[]): HTMLDetailsElement {
  return h("details", {}, h("summary", {}, summary), children);
}

/** The one way in for markup. It is only for what the library has written, in which all of the user's text is escaped. */
export function fromLibrary(markup: string): HTMLElement {
  return new DOMParser().parseFromString(markup, "text/html").body;
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export interface Screen {
  element: HTMLElement;
  /** Called whenever it comes into view, or the rules change while it is there. */
  show(): unknown;
}

export function go(screen: string): void {
  if (location.hash === `#${screen}`) dispatchEvent(new Event("hashchange"));
  else location.hash = screen;
}
