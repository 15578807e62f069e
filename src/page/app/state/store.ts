// What lasts between visits. Whatever the browser refuses is held in memory, and tried again with each later write.

import { edition } from "./edition";

const PREFIX = `rollbook/${edition.campaign?.id ?? "own"}/`;

const values = new Map<string, unknown>();
const unsaved = new Set<string>();
let trouble: "full" | "blocked" | undefined;

/** `trouble` is sent when saving starts or stops failing, and `change` when another tab has written. */
export const storeEvents = new EventTarget();

function take(key: string | null, json: string | null): boolean {
  const name = key?.startsWith(PREFIX) ? key.slice(PREFIX.length) : undefined;
  if (name === undefined || unsaved.has(name)) return false;
  try {
    if (json === null) values.delete(name);
    else values.set(name, JSON.parse(json));
  } catch {
    // Something else wrote it, and it is left as it is.
  }
  return true;
}

function flush(): void {
  const before = trouble;
  trouble = undefined;
  // Removing comes first, since it makes room.
  for (const name of [...unsaved].sort((a, b) => Number(values.has(a)) - Number(values.has(b)))) {
    try {
      if (values.has(name)) localStorage.setItem(PREFIX + name, JSON.stringify(values.get(name)));
      else localStorage.removeItem(PREFIX + name);
      unsaved.delete(name);
    } catch (error) {
      trouble = error instanceof DOMException && error.name === "QuotaExceededError" ? "full" : "blocked";
    }
  }
  if (trouble !== before) storeEvents.dispatchEvent(new Event("trouble"));
}

try {
  for (const [key, json] of Object.entries(localStorage)) take(key, json);
} catch {
  trouble = "blocked";
}

addEventListener("storage", ({ key, newValue }) => {
  // Tabs share their drawers, but each has its own view of them.
  const isInDrawer = key?.includes("/", PREFIX.length);
  if (isInDrawer && take(key, newValue)) storeEvents.dispatchEvent(new Event("change"));
});

export function storeTrouble(): "full" | "blocked" | undefined {
  return trouble;
}

/** One stored value. */
export class Slot<Value> {
  constructor(
    readonly name: string,
    readonly initial: Value,
  ) {}

  get(): Value {
    return values.has(this.name) ? (values.get(this.name) as Value) : this.initial;
  }

  set(value: Value | undefined): void {
    if (value === undefined) values.delete(this.name);
    else values.set(this.name, value);
    unsaved.add(this.name);
    flush();
  }
}

/** Values by name. Each is stored on its own, so that two tabs do not undo one another's work. */
export class Drawer<Value> {
  constructor(readonly name: string) {}

  slot(name: string): Slot<Value | undefined> {
    return new Slot(`${this.name}/${name}`, undefined);
  }

  entries(): [string, Value][] {
    const own = [...values].filter(([name]) => name.startsWith(`${this.name}/`));
    return own.map(([name, value]) => [name.slice(this.name.length + 1), value as Value]);
  }

  hasUnsaved(): boolean {
    return [...unsaved].some((name) => name.startsWith(`${this.name}/`));
  }
}

export function newId(): string {
  return crypto.getRandomValues(new BigUint64Array(1)).join("");
}
