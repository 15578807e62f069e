// The user's own files, and the procedure that is in use.

import type { Files, Wishes } from "../engine/protocol";
import { edition } from "./edition";
import { Drawer, Slot } from "./store";

export const NO_WISHES: Wishes = { settings: [], conditions: [] };

export const ownFiles = new Drawer<string>("file");
export const snapshots = new Drawer<string>("snapshot");
/** What each new character is to be. */
export const wishes = new Slot("wishes", NO_WISHES);
/** Which results the odds and the changes are about. */
export const narrowing = new Slot("narrowing", NO_WISHES);
const chosen = new Slot("procedure", edition.procedure);

/** By the name of each procedure, as far as they are known yet. */
export const titles = new Map<string, string>();

/** `procedure` is sent when another is chosen, and `files` when one comes or goes. */
export const campaignEvents = new EventTarget();

export function files(): Files {
  const all = [...ownFiles.entries(), ...Object.entries(edition.campaign?.files ?? {})];
  return Object.fromEntries(all.sort(([a], [b]) => a.localeCompare(b)));
}

export function isOwn(name: string): boolean {
  return Object.hasOwn(files(), name);
}

export function procedure(): string {
  const name = chosen.get();
  return name.endsWith(".toml") && !isOwn(name) ? edition.procedure : name;
}

export function choose(name: string): void {
  chosen.set(name);
  campaignEvents.dispatchEvent(new Event("procedure"));
}

/** Turns to other rules, which may have none of the steps that were wished for. */
export function turnTo(name: string): void {
  wishes.set(NO_WISHES);
  narrowing.set(NO_WISHES);
  choose(name);
}

/** Writes a file, or with no text removes it. */
export function write(name: string, text: string | undefined): void {
  const was = isOwn(name);
  ownFiles.slot(name).set(text);
  if (was !== isOwn(name)) campaignEvents.dispatchEvent(new Event("files"));
}

/** The file that changes to the procedure go in: itself if it is the user's own, or else one that is yet to be written. */
export function houseRuleFile(): { name: string; text: string } {
  const base = procedure();
  const own = ownFiles.slot(base).get();
  if (own !== undefined) return { name: base, text: own };
  const stem = `our-${base.replace(/\.toml$/, "").replaceAll("/", "-")}`;
  let name = `${stem}.toml`;
  for (let number = 2; isOwn(name); number++) name = `${stem}-${number}.toml`;
  const title = `${titles.get(base) ?? base}, our rules`;
  return { name, text: `title = ${JSON.stringify(title)}\ninclude = [${JSON.stringify(base)}]\n` };
}

/** Writes a file of house rules, and plays by it from now on. */
export function adopt(name: string, text: string): void {
  write(name, text);
  if (name !== procedure()) choose(name);
}

export function snapshotName(procedure: string): string {
  return procedure.replace(/\.toml$/i, ".snap");
}

/** Equal for equal rules, so that a screen can tell whether its work is still good. */
export function fingerprint(...more: unknown[]): string {
  return JSON.stringify([procedure(), files(), ...more]);
}
