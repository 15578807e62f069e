// Taking in files and links. Each goes where it belongs: a character, rules or a snapshot.

import type { Files } from "../engine/protocol";
import { adopt, files, houseRuleFile, snapshots, turnTo, write } from "../state/campaign";
import { receive, show } from "../state/characters";
import { parcelIn } from "../state/link";
import { go } from "./dom";
import { quick } from "./task";
import { bytesOf } from "./transfer";

/** Within the folder that was opened, if one was. */
function pathOf(file: File): string {
  return file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name;
}

function mayReplace(name: string, old: string | undefined, text: string): boolean {
  return old === undefined || old === text || confirm(`Replace ${name} with the file that you are opening?`);
}

async function openCharacter(path: string, text: string, own: Files): Promise<void> {
  const shown = await quick.call("play", { character: { path, text } }, { ...files(), ...own });
  if ("html" in shown) receive(shown, own);
  go("character");
}

/** A procedure is put to use. A house rule that includes none is laid over the one in use. */
async function putToUse(names: string[]): Promise<void> {
  const opened = (await quick.call("roles", {}, files())).filter(({ name }) => names.includes(name));
  const root = opened.find((file) => file.is_root);
  if (root) {
    show(undefined);
    turnTo(root.name);
  }
  for (const { name } of opened.filter((file) => file.lacks_base)) {
    const file = houseRuleFile();
    const path = "../".repeat(file.name.split("/").length - 1) + name;
    if (file.name !== name) adopt(file.name, await quick.call("include", { text: file.text, name: path }, {}));
  }
}

/** Gives the names of the files of rules among them. */
export async function openFiles(chosen: File[]): Promise<string[]> {
  const wanted = chosen.filter((file) => /\.(toml|snap)$/i.test(file.name) && !/(^|\/)\./.test(pathOf(file)));
  if (wanted.length === 0)
    throw new Error("only `.toml` and `.snap` files can be opened. A table of another kind can be imported");
  const rules: string[] = [];
  const characters: [string, string][] = [];
  for (const file of wanted) {
    const name = pathOf(file);
    const { text, is_saved } = await quick.call("open", { name, bytes: await bytesOf(file) }, files());
    if (is_saved) {
      characters.push([name, text]);
    } else if (/\.snap$/i.test(name)) {
      if (mayReplace(name, snapshots.slot(name).get(), text)) snapshots.slot(name).set(text);
    } else if (mayReplace(name, files()[name], text)) {
      write(name, text);
      rules.push(name);
    }
  }
  await putToUse(rules);
  for (const [path, text] of characters) await openCharacter(path, text, {});
  return rules;
}

export async function openLink(link: string): Promise<void> {
  const parcel = await parcelIn(link.trim());
  // Where the sender's rules are ours too, the character follows ours as they change.
  const ours = files();
  const own = Object.entries(parcel.files).filter(([name, text]) => ours[name] !== text);
  await openCharacter(parcel.path, parcel.text, Object.fromEntries(own));
}
