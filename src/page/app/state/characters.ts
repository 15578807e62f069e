// The kept characters, and what the first screen is showing.

import type { Character, Files, Line, Play, Shown } from "../engine/protocol";
import { files, procedure } from "./campaign";
import { Drawer, newId, Slot } from "./store";

export interface Kept {
  path: string;
  text: string;
  heading: string;
  title: string;
  /** The dice that it was made with, which a saved file does not hold. */
  rolls: Line[];
  /** Rules that came with it in a link. They are for it alone. */
  files: Files;
  changedAt: number;
}

const MOST_SEEDS = 50;

export const kept = new Drawer<Kept>("kept");
/** The id of the kept character on show. With none, the last of `seeds` is on show, by the rules as they stand. */
export const shownId = new Slot<string | undefined>("shown", undefined);
const seeds = new Slot<string[]>("seeds", []);
/** A character, or a change to one, whose questions are being answered. */
export const interview = new Slot<Required<Play> | undefined>("interview", undefined);

export function newSeed(): string {
  // Short enough to copy from a printed sheet.
  return String(BigInt(newId()) % 1_000_000_000n);
}

export function seed(): string {
  if (seeds.get().length === 0) seeds.set([newSeed()]);
  return seeds.get().at(-1) ?? "";
}

export function show(id: string | undefined): void {
  interview.set(undefined);
  shownId.set(id);
}

export function rollAnother(seed = newSeed()): void {
  seeds.set([...seeds.get().slice(1 - MOST_SEEDS), seed]);
  show(undefined);
}

export function hasEarlierRoll(): boolean {
  return seeds.get().length > 1;
}

export function backToEarlierRoll(): void {
  seeds.set(seeds.get().slice(0, -1));
}

export function shownKept(): Kept | undefined {
  const id = shownId.get();
  return id === undefined ? undefined : kept.slot(id).get();
}

export function shownCharacter(): Character {
  const character = shownKept();
  return character ? { path: character.path, text: character.text } : { procedure: procedure(), seed: seed() };
}

export function filesFor(character: Kept | undefined): Files {
  return { ...files(), ...character?.files };
}

/** Keeps a character and shows it. Without an id it is a new one. */
export function keep(shown: Shown, rolls: Line[], id = newId(), own = kept.slot(id).get()?.files ?? {}): void {
  const title = shown.title ?? shown.rules[0] ?? "";
  const heading = shown.heading ?? `${title} ${shown.seed}`;
  kept.slot(id).set({ path: shown.path, text: shown.text, heading, title, rolls, files: own, changedAt: Date.now() });
  show(id);
}

/** Keeps one that comes from outside, unless it is here already. */
export function receive(shown: Shown, own: Files): void {
  const isSame = ([, known]: [string, Kept]) =>
    known.text === shown.text && JSON.stringify(known.files) === JSON.stringify(own);
  const [id] = kept.entries().find(isSame) ?? [];
  if (id === undefined) keep(shown, [], newId(), own);
  else show(id);
}
