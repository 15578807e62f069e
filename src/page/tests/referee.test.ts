// A referee's evening, on a phone and on a laptop.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { file, launch, rollbook, Visitor } from "./support";

const browser = await launch();
after(() => browser.close());

const BASE = "fayetteville/character";

async function arrive(width: "phone" | "desktop"): Promise<Visitor> {
  const referee = await Visitor.arrive(browser, width);
  await referee.pick("Fayetteville character");
  return referee;
}

async function retype(referee: Visitor, old: string, typed: string): Promise<void> {
  await referee.page.locator(".book").getByRole("button", { name: old }).first().click();
  await referee.page.keyboard.insertText(typed);
  await referee.page.keyboard.press("Enter");
}

for (const width of ["phone", "desktop"] as const) {
  test(`${width}: a changed table becomes a house rule, with its odds, its snapshot and a copy for players`, async () => {
    const referee = await arrive(width);
    await referee.visit("Tables");
    await referee.type("Find a table", "hand");
    await referee.audit();
    await referee.press(/^Handedness/);
    await retype(referee, "76-97", "most");
    await referee.sees("is not a range");
    await referee.page.keyboard.press("Escape");
    await retype(referee, "76-97", "71-97");
    await referee.sees("27%", ".book");
    await referee.sees('71-97 = "Left"');
    await referee.audit();

    await referee.press("See what they change");
    await referee.sees("Same dice");
    await referee.press("Store a snapshot");
    await referee.sees("just as the snapshot has them");
    await referee.audit();
    const report = await referee.page.locator("pre").innerText();
    await referee.download(/^Download .*snap$/);
    await referee.press("handedness");
    await referee.sees("Without them");
    await referee.audit();
    await referee.visit("Editor");
    const rules = await referee.download("Download");
    assert.equal(report, await rollbook("diff", BASE, rules.name));
    assert.match(await rollbook("test", rules.name), /snapshot unchanged/);

    await referee.visit("Tables");
    await retype(referee, "Right", "Dexter");
    await referee.sees('"Dexter"');
    await referee.visit("Changes");
    await referee.sees("have changed since the snapshot");
    await referee.sees(/^\+ .*Dexter/);

    await referee.visit("Editor");
    await referee.press("Save a copy for my players");
    const player = await Visitor.arrive(browser, width, (await referee.download("Save the copy")).path);
    assert.deepEqual(await player.page.locator("nav a").allInnerTexts(), ["Character", "Kept"]);
    await player.sees("Fayetteville character, our rules", ".sheets");
    await player.press("Roll with…");
    await player.type("Or only where", "handedness == 'Dexter'");
    await player.press("Require");
    await player.sees("handedness == 'Dexter' ×");
    await player.sees("Dexter", "[data-step=handedness]");
    await Promise.all([referee.leave(), player.leave()]);
  });

  test(`${width}: TOML is written beside a live sheet, with completion, messages and a pasted table`, async () => {
    const referee = await arrive(width);
    const { page } = referee;
    const completeWith = async (typed: string, option: string) => {
      await page.keyboard.type(typed);
      await page
        .getByRole("option", { name: new RegExp(`^${option}`) })
        .first()
        .click();
    };
    await referee.visit("Editor");
    await referee.press("Paste a table…");
    await referee.type(/^From a book/, "## Omen\n\n| d6 | Omen |\n|---|---|\n| 1-4 | A raven |\n| 5-6 | A raven too |");
    await referee.sees("[tables.omen]", ".panel");
    await referee.audit();
    await referee.press("Add to the file");
    await page.keyboard.press("Control+End");
    await page.keyboard.insertText('\n[[steps]]\nname = "sign"\n');
    await completeWith("val", "value");
    await page.keyboard.type('"@race"');
    await referee.sees("No mistakes found.");
    await page.keyboard.press("ArrowLeft");
    for (const _ of "race") await page.keyboard.press("Backspace");
    await completeWith("om", "omen");
    await referee.sees("A raven", ".preview");

    await page.keyboard.type("s");
    await referee.sees("Did you mean", ".problems");
    await referee.sees("omens", ".cm-lintRange-error");
    await page.keyboard.press("Escape");
    await referee.audit();
    await page.keyboard.press("Backspace");
    // No run finds this, but `check` does.
    await page.keyboard.insertText(" == 'A ravne'");
    await referee.sees("ravne", ".cm-lintRange");
    await page.reload();
    await referee.sees("A ravne", ".cm-content");
    await referee.leave();
  });
}

test("files from disk are laid over the procedure, and a kept character can take them on", async () => {
  const referee = await arrive("desktop");
  await referee.press("Keep");
  await referee.visit("Editor");
  await referee.upload(
    "Open…",
    file("luck.toml", '\ufeff[[steps]]\r\nname = "luck"\r\nafter = "race"\r\nvalue = 77\r\n'),
  );
  await referee.sees("77", ".preview");
  await referee.visit("Character");
  await referee.press("Apply them");
  await referee.sees("Luck: none → 77");
  await referee.leave();
});

test("a table is changed by keyboard alone, and the change is taken back", async () => {
  const referee = await arrive("desktop");
  const { keyboard } = referee.page;
  await referee.visit("Tables");
  await referee.press(/^Handedness/);
  await referee.page.locator("h1:focus").waitFor();
  for (const key of ["Tab", "ArrowDown", "ArrowRight", "Enter"]) await keyboard.press(key);
  await keyboard.type("Sinister\n");
  await referee.sees('76-97 = "Sinister"');
  await referee.page.locator(".book button:focus", { hasText: "Sinister" }).waitFor();
  await referee.press("Undo");
  await referee.sees("Left", ".book");
  await referee.leave();
});

test("odds are charted for each value of a step", async () => {
  const referee = await arrive("phone");
  await referee.visit("Odds");
  await referee.press("handedness");
  await referee.sees("Left", ".chart");
  await referee.page.getByRole("combobox", { name: "For each" }).selectOption("sex");
  await referee.sees("Female", ".chart");
  assert.equal(
    await referee.page.locator("pre").innerText(),
    await rollbook("odds", "handedness", "--in", BASE, "--by", "sex"),
  );
  await referee.leave();
});

test("long work shows its progress, leaves the page in use, and can be stopped", async () => {
  const referee = await Visitor.arrive(browser, "desktop");
  await referee.visit("Odds");
  await referee.type(/^Of dice/, "hp + ac + len(equipment)");
  await referee.press("Show");
  await referee.page.locator("progress[aria-label=Counting][value]").waitFor();
  await referee.press("Stop");
  await referee.sees("Stopped before the end.");
  await referee.press("4d6kh3");
  await referee.sees("Mean 12.24", ".chart");
  await referee.leave();
});
