// Completion in the editor. The keys come from the library's schema, and the names from the rules as they last loaded.

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import type { Named } from "../engine/protocol";
import { bundled } from "../parts/picker";
import { files } from "../state/campaign";

interface Schema {
  description?: string;
  type?: string | string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
}

const WORD = /[\p{L}\p{N}_]*$/u;
const SORTS: Record<string, Named["sort"][]> = {
  tables: ["rolled", "lookup"],
  steps: ["step"],
  functions: ["function"],
};

let names: Named[] = [];

export function learnNames(known: Named[]): void {
  names = known;
}

function named(kind: string): Completion[] {
  const own = names.filter(({ sort }) => SORTS[kind]?.includes(sort));
  return own.map(({ name, usage, description }) => ({ label: name, detail: usage, info: description ?? undefined }));
}

/** The schema of what is under a heading. */
function under(schema: Schema, path: string[]): Schema | undefined {
  const [key, ...rest] = path;
  if (key === undefined) return schema;
  const inner = schema.properties?.[key] ?? schema.additionalProperties;
  return typeof inner === "object" ? under(inner.items?.properties ? inner.items : inner, rest) : undefined;
}

function keysOf(schema: Schema | undefined, isWanted: (key: Schema) => boolean, ending: string): Completion[] {
  const keys = Object.entries(schema?.properties ?? {}).filter(([, key]) => isWanted(key));
  return keys.map(([label, { description }]) => ({ label, info: description, apply: label + ending }));
}

function isHeading(key: Schema): boolean {
  return [key.type].flat().includes("object") || key.items?.type === "object";
}

function headingAbove({ state, pos }: CompletionContext): string[] {
  for (let number = state.doc.lineAt(pos).number - 1; number > 0; number--) {
    const heading = /^\s*\[+([\p{L}\p{N}_.]+)\]/u.exec(state.doc.line(number).text)?.[1];
    if (heading) return heading.split(".");
  }
  return [];
}

export async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const line = context.state.doc.lineAt(context.pos);
  const before = line.text.slice(0, context.pos - line.from);
  const word = WORD.exec(before)?.[0] ?? "";
  const offer = (options: Completion[], typed = word) => ({ from: context.pos - typed.length, options });
  const catalogue = await bundled();
  const schema: Schema = JSON.parse(catalogue.schema);

  const heading = /^\s*\[+([\p{L}\p{N}_.]*)$/u.exec(before)?.[1];
  if (heading !== undefined) {
    const path = heading.split(".").slice(0, -1);
    const isChange = path.length === 2 && (path[0] === "change" || path[0] === "add");
    return offer(isChange ? named(path[1] ?? "") : keysOf(under(schema, path), isHeading, ""));
  }
  if (before.endsWith(`@${word}`)) return offer(named("tables"));

  const section = under(schema, headingAbove(context));
  const [, key = "", value] = /^\s*(\w+)\s*=(.*)$/.exec(before) ?? [];
  const isInQuotes = (value ?? "").split('"').length % 2 === 0;
  if (isInQuotes && ["include", "call", "based_on"].includes(key)) {
    const titled = catalogue.files.map(({ name, title, description }) => ({
      label: name,
      info: description ?? undefined,
      boost: title ? 1 : 0,
    }));
    return offer([...Object.keys(files()).map((label) => ({ label })), ...titled], /[^"]*$/.exec(before)?.[0]);
  }
  if (!word && !context.explicit) return null;
  if (before.trim() === word) return offer(keysOf(section, (key) => key.type !== "object", " = "));
  if (isInQuotes && ["after", "before", "pay"].includes(key)) return offer(named("steps"));
  // The schema gives no type to an expression.
  const isExpression = isInQuotes && section?.properties?.[key] && !section.properties[key].type;
  const isInText = (value ?? before).split("'").length % 2 === 0;
  return (isExpression || /\{[^}]*$/.test(before)) && !isInText
    ? offer([...named("steps"), ...named("functions")])
    : null;
}
