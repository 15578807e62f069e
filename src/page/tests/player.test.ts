// A player's evening, on a phone and on a laptop.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { folder, launch, PAGE, rollbook, Visitor } from "./support";

const browser = await launch();
after(() => browser.close());

for (const width of ["phone", "desktop"] as const) {
  test(`${width}: a character is rolled, explained, changed, kept and handed on`, async () => {
    const player = await Visitor.arrive(browser, width);
    const { page } = player;
    await player.audit();
    await player.roll(7);
    const heading = await page.locator("h1").innerText();
    assert((await rollbook("run", "adnd/character", "--seed", "7")).includes(heading));
    await player.press("Roll another");
    await page.getByText(/^Seed 7$/).waitFor({ state: "detached" });
    await player.press("Undo");
    await player.sees(heading);

    await player.entry("scores").click();
    await player.sees(/4d6kh3 \[.*dropped/, ".panel");
    await player.audit();
    await player.press("Close");
    await player.entry("hp").click();
    await player.press(/^Roll again/);
    await player.sees(/made again/, ".sheets");
    await player.press("Close");
    await player.press("Undo");
    await page.getByText(/made again/).waitFor({ state: "detached" });

    await player.press("Add…");
    await player.type("Experience points", "3000");
    await player.type("An item", "Jade idol");
    await player.type("Years", "2");
    await player.audit();
    await player.press("Add");
    await player.sees("Equipment: + Jade idol");
    await page.reload();
    await player.sees("Jade idol", ".sheets");
    await player.entry("hp").click();
    await player.press(/^Later dice/);
    await player.sees(/^roll_hit_die.* = \d/, ".panel");
    await player.press("Close");

    await player.press("Share…");
    const saved = await player.download(/^Download/);
    const twin = `${width}.toml`;
    await rollbook("run", "adnd/character", "--seed", "7", "--save", twin);
    await rollbook("update", twin, "--add", "age=2", "--add", "experience=3000", "--add", "equipment=Jade idol");
    assert.equal(await rollbook("run", saved.name), await rollbook("run", twin));

    const link = await page.getByLabel(/^A link/).inputValue();
    const friend = await Visitor.arrive(browser, width);
    await friend.page.goto(new URL(link, pathToFileURL(PAGE)).href);
    await friend.sees("Jade idol", ".sheets");
    assert.equal(await friend.page.locator(".sheets").innerText(), await page.locator(".sheets").innerText());
    await rollbook("update", twin, "--add", "equipment=Silver key");
    await friend.visit("Kept");
    await friend.audit();
    await friend.upload("Open saved files…", `${folder}/${twin}`);
    await friend.sees("Silver key", ".sheets");
    await friend.visit("Kept");
    await friend.press(/^Remove/);
    await friend.press("Put it back");
    assert.equal(await friend.page.locator(".kept li").count(), 2);
    await Promise.all([player.leave(), friend.leave()]);
  });

  test(`${width}: a character is built with real dice, and a way back`, async () => {
    const player = await Visitor.arrive(browser, width);
    await player.press("Build one…");
    await player.press(/^I choose, and roll real dice/);
    await player.press(/^3d6/);
    await player.type(/^What the 3 dice show/, "6 6 7");
    await player.press("Next");
    await player.sees("Type 3 faces, each of 1-6.");
    await player.audit();
    for (let roll = 1; roll <= 6; roll++) {
      await player.type(/^What the 3 dice show/, "6 5 4");
      await player.press("Next");
      await player.page.locator(".story .past").nth(roll).waitFor();
    }
    await player.sees("15, 15, 15, 15, 15, 15");
    await player.press(/^Dwarf/);
    await player.sees("Dwarf", ".story");
    await player.page.reload();
    await player.press("Back");
    await player.press(/^Gnome/);
    await player.sees("Gnome", ".story");
    await player.audit();
    await player.press("Leave the rest to Rollbook");
    await player.sees("15, 15, 15, 15, 15, 15", ".sheets");
    await player.sees("Kept ✓");
    assert.match(await player.entry("race").innerText(), /Gnome/);
    await player.leave();
  });
}

test("a choice is changed by keyboard alone", async () => {
  const player = await Visitor.arrive(browser, "desktop");
  const { keyboard } = player.page;
  const reach = async (name: string | RegExp) => {
    const wanted = player.page.getByRole("button", { name, exact: true });
    await wanted.waitFor();
    for (let presses = 0; !(await wanted.evaluate((button) => button === document.activeElement)); presses++) {
      assert(presses < 40, `Tab does not reach ${name}`);
      await keyboard.press("Tab");
    }
    await keyboard.press("Enter");
  };
  await player.roll(7);
  await reach("Sex: working and changes");
  await player.sees("The rule", ".panel");
  await keyboard.press("Escape");
  assert.equal(await player.page.evaluate(() => document.activeElement?.id), "step-sex");
  await keyboard.press("Enter");
  await reach("Choose…");
  await reach(/^Female/);
  await player.sees("Sex: Male → Female");
  await player.leave();
});

test("one member of a party gains alone, and each sheet prints on its own", async () => {
  const player = await Visitor.arrive(browser, "desktop");
  await player.page.getByLabel("Procedure").selectOption("adnd/party");
  await player.entry("members.2.race").waitFor();
  await player.roll(3);
  await player.press("Add…");
  await player.page.getByRole("combobox", { name: "For" }).selectOption("members.2.");
  await player.page.locator("[name='members.2.equipment']").fill("Jade idol");
  await player.press("Add");
  await player.sees("Jade idol", "[data-within='members.2.']");
  assert.equal(await player.page.locator("[data-step$='equipment']", { hasText: "Jade idol" }).count(), 1);
  await player.entry("members").click();
  await player.press(/^Members 3/);
  await player.sees("Members 3", ".panel-head");
  await player.press("Roll again");
  await player.sees("members.3 made again", ".sheets");
  await player.sees("Jade idol", "[data-within='members.2.']");
  await player.page.emulateMedia({ media: "print" });
  assert.equal(await player.page.locator("button:visible, nav:visible").count(), 0);
  await player.leave();
});
