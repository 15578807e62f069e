// The page's library and the command give the same bytes, although one has 32 bits and the other 64.

import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { after, test } from "node:test";
import { buildSync } from "esbuild";
import type { Engine } from "../app/engine/engine";
import type { Calls, Files } from "../app/engine/protocol";
import { file, launch, PAGE, rollbook, Visitor } from "./support";

/** The command is started once for each seed. Every procedure is also held to 1,000 results of one seed. */
const SEEDS = Number(process.env.SEEDS ?? 10);

const procedures = (await rollbook("list")).match(/^\S+/gm) ?? [];
const browser = await launch();
after(() => browser.close());
const { page } = await Visitor.arrive(browser, "desktop");
const client = buildSync({ entryPoints: ["app/engine/engine.ts"], bundle: true, write: false, globalName: "client" });
const engine = await page.evaluateHandle<Engine>(`${client.outputFiles[0]?.text}; new client.Engine()`);

function call<Name extends keyof Calls>(name: Name, input: Calls[Name][0], files: Files = {}): Promise<Calls[Name][1]> {
  const request = JSON.stringify([name, input, files]);
  const reply = engine.evaluate(
    (engine, request) => engine.call(...(JSON.parse(request) as Parameters<Engine["call"]>)),
    request,
  );
  return reply as Promise<Calls[Name][1]>;
}

/** Shows only the first line that differs, since there may be megabytes. */
async function same(ours: Promise<string | undefined>, theirs: Promise<string>): Promise<void> {
  const [left = [], right = []] = (await Promise.all([ours, theirs])).map((text) => text?.split("\n"));
  const at = left.findIndex((line, at) => line !== right[at]);
  assert.equal(left[at], right[at], `line ${at + 1}`);
  assert.equal(left.length, right.length);
}

test("the page is at most 3.5 MB", () => assert(statSync(PAGE).size <= 3_500_000));
test("there are procedures to compare", () => assert(procedures.length > 10));

for (const procedure of procedures) {
  test(`${procedure} gives the command's results`, async () => {
    await same(
      call("print", { procedure, seed: "1", count: 1000, format: "jsonl" }),
      rollbook("run", procedure, "--seed", "1", "-n", "1000", "--format", "jsonl"),
    );
    for (let number = 0; number < SEEDS; number++) {
      // Spread over all 64 bits.
      const seed = String(BigInt.asUintN(64, BigInt(number) * 0x9e3779b97f4a7c15n));
      const shown = call("play", { character: { procedure, seed } });
      const html = shown.then((shown) =>
        "html" in shown ? shown.html.replace(/ data-(step|label|within)="[^"]*"/g, "") : "",
      );
      await same(html, rollbook("run", procedure, "--seed", seed, "--format", "html"));
    }
    const tested = await call("test", { procedure, snapshot: readFileSync(`../../tables/${procedure}.snap`, "utf8") });
    assert.deepEqual([tested.changes, tested.is_unchanged, tested.problems], ["", true, []]);
  });
}

for (const [expression, procedure] of [
  ["4d6kh3", "fayetteville/character"],
  ["100d6", "fayetteville/character"],
  ["3d6! + d66", "fayetteville/character"],
  ["2d[0,4294967297]", "fayetteville/character"],
  ["3d[0,1,4294967296]kh2", "fayetteville/character"],
  ["d4294967298 > 4294967296", "fayetteville/character"],
  ["social_class", "fayetteville/character"],
  ["rolled.str", "adnd/method-v"],
  // This has too many outcomes to count, so it is sampled.
  ["d1000000000 * d1000 > 9000000000", "fayetteville/character"],
] as const) {
  test(`the odds of ${expression} are the command's`, async () => {
    const chart = call("odds", { procedure, expression, title: "Odds" });
    const words = ["odds", expression, "--in", procedure, "--title", "Odds", "--format"];
    await same(
      chart.then((chart) => chart?.csv),
      rollbook(...words, "csv"),
    );
    await same(
      chart.then((chart) => chart?.svg),
      rollbook(...words, "svg"),
    );
  });
}

test("a diff with estimates is the command's", async () => {
  const [old, changed] = ["adnd/character", "house-rules/half-ogre"];
  const diff = call("diff", { old, new: changed });
  await same(
    diff.then((diff) => diff?.whole),
    rollbook("diff", old, changed, "--all"),
  );
});

test("a diff of 3,000 rows is the command's", async () => {
  const rules = (word: string) => {
    const rows = Array.from({ length: 3000 }, (_, row) => `${row + 1} = "${row % 3 ? word : "Thing"} ${row}"`);
    return `steps = [{ name = "find", value = "@find" }]\n[tables.find]\nroll = "d3000"\n[tables.find.rows]\n${rows.join("\n")}`;
  };
  const files = { "old.toml": rules("Old"), "new.toml": rules("New") };
  for (const [name, text] of Object.entries(files)) file(name, text);
  const diff = call("diff", { old: "old.toml", new: "new.toml" }, files);
  await same(
    diff.then((diff) => diff?.whole),
    rollbook("diff", "old.toml", "new.toml", "--all"),
  );
});
