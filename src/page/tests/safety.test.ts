// Hostile text, broken input, and a browser that refuses.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { file, launch, PAGE, Visitor } from "./support";

const browser = await launch();
after(() => browser.close());

const HOSTILE = `</script><!--"><img src=x id=planted onerror=alert(1)>$&`;
const QUOTED = JSON.stringify(HOSTILE);
const RULES = `title = ${QUOTED}
sheet.heading = ${QUOTED}
[tables.loot]
description = ${QUOTED}
rows = [${QUOTED}, "Rope"]
[[steps]]
name = "loot"
label = ${QUOTED}
section = ${QUOTED}
prompt = ${QUOTED}
choose = "values(@loot)"
default = "first(values(@loot))"
[[steps]]
name = "bag"
gains = ${QUOTED}
value = "[@loot]"
`;

function link(parcel: unknown): string {
  return `#character=${gzipSync(JSON.stringify(parcel)).toString("base64url")}`;
}

test("text in rules, saved files and links stays text on every screen", async () => {
  const referee = await Visitor.arrive(browser, "desktop");
  const staysText = async (visitor: Visitor, within: string) => {
    await visitor.sees(/onerror=alert\(1\)/i, within);
    assert.equal(await visitor.page.locator("#planted").count(), 0);
  };
  await referee.visit("Editor");
  await referee.upload("Open…", file("hostile.toml", RULES));
  await staysText(referee, ".preview");
  await referee.press("Save a copy for my players");
  const copy = await referee.download("Save the copy");
  await referee.visit("Tables");
  await staysText(referee, ".book");
  await referee.visit("Odds");
  await referee.type(/^Of dice/, "loot");
  await referee.press("Show");
  await referee.sees("<img", ".chart");
  assert.equal(await referee.page.locator("#planted").count(), 0);

  const player = await Visitor.arrive(browser, "desktop", copy.path);
  await staysText(player, ".sheets");
  await player.entry("loot").click();
  await staysText(player, ".panel-body");
  await player.press("Choose…");
  await staysText(player, ".options");
  await player.press(/^Rope/);
  await staysText(player, ".changes");
  await player.press("Add…");
  await staysText(player, ".fields");
  await player.visit("Kept");
  await staysText(player, ".kept");

  const friend = await Visitor.arrive(browser, "desktop");
  const text = `saved_format = 1\nprocedure = "r.toml"\nseed = 1\n[values]\nloot = ${QUOTED}\n${QUOTED} = 1\n[[log]]\nnote = ${QUOTED}\n`;
  await friend.page.goto(friend.page.url() + link({ path: "a.toml", text, files: { "r.toml": RULES } }));
  await staysText(friend, ".problems");
  await staysText(friend, ".sheets");
  await friend.visit("Editor");
  assert.equal(
    await friend.page.getByLabel("File", { exact: true }).locator("option").count(),
    1,
    "a link adds no file",
  );
  await Promise.all([referee.leave(), player.leave(), friend.leave()]);
});

test("a broken link or file is refused in words", async () => {
  const player = await Visitor.arrive(browser, "phone");
  const whole = { path: "a.toml", text: "saved_format = 1\n", files: {} };
  for (const broken of [
    link(whole).slice(0, -9),
    link({ ...whole, text: 7 }),
    link({ ...whole, text: " ".repeat(5e6) }),
    "hello",
  ]) {
    await player.visit("Kept");
    await player.type("Or paste a link", broken);
    await player.press("Open");
    await player.sees("This link holds no character");
  }
  await player.upload("Open saved files…", file("lost.toml", 'saved_format = 1\nprocedure = "gone.toml"\nseed = 1\n'));
  await player.sees("Cannot read gone.toml");
  await player.leave();
});

test("the page's policy lets nothing out, not even from a worker", async () => {
  const { page } = await Visitor.arrive(browser, "desktop");
  // Any page may fetch a `data:` address unless its policy forbids that.
  const attempt = `fetch("data:,").then(() => "allowed", () => "refused")`;
  assert.equal(await page.evaluate(attempt), "refused");
  assert.equal(await page.workers()[0]?.evaluate(attempt), "refused");
  await page.close();
});

test("rules that go deeper than the browser's stack say so, and the page goes on", async () => {
  const referee = await Visitor.arrive(browser, "desktop");
  const deep = `functions.f = { parameters = ["n"], value = "${"(1 + ".repeat(60)}f(n + d6)${")".repeat(60)}" }`;
  await referee.visit("Kept");
  await referee.upload("Open saved files…", file("deep.toml", `${deep}\nsteps = [{ name = "x", value = "f(1)" }]`));
  await referee.sees("more deeply than this browser allows");
  await referee.pick("Fayetteville character");
  await referee.leave();
});

test("a full store says so, and saves all once there is room", async () => {
  const player = await Visitor.arrive(browser, "phone");
  await player.page.evaluate(() => {
    for (let size = 1 << 22; size > 0; size >>= 1) {
      try {
        localStorage.setItem("ballast", (localStorage.getItem("ballast") ?? "") + "x".repeat(size));
      } catch {}
    }
  });
  await player.press("Keep");
  await player.sees("store is full");
  await player.page.evaluate(() => localStorage.removeItem("ballast"));
  await player.press("Roll another");
  await player.page.getByText("store is full").waitFor({ state: "detached" });
  await player.page.reload();
  await player.visit("Kept");
  await player.page.locator(".kept li").waitFor();
  await player.leave();
});

test("a blocked store says so, and the page works without it", async () => {
  const player = await Visitor.arrive(browser, "phone", PAGE, () => {
    const get = () => {
      throw new DOMException("Access is denied", "SecurityError");
    };
    Object.defineProperty(window, "localStorage", { get });
  });
  await player.sees("does not let the page save");
  await player.press("Keep");
  await player.visit("Kept");
  assert.match((await player.download(/^Download/)).text, /^saved_format = 1/);
  await player.leave();
});
