// Times the page as its user meets it: from the action until the new sheet has been laid out. Fails if a goal is missed.

import { statSync } from "node:fs";
import { launch, PAGE, Visitor } from "./support";

const TRIES = 9;

function report(work: string, times: number[], goal: number): void {
  const sorted = times.map(Math.round).sort((a, b) => a - b);
  const median = sorted[sorted.length >> 1] ?? Infinity;
  console.log(`${work.padEnd(40)} ${median} ms (${sorted[0]} to ${sorted.at(-1)}), goal ${goal} ms`);
  if (median > goal) process.exitCode = 1;
}

/** Runs in the page. Notes when each action and each new sheet came. */
function watch(): void {
  for (const action of ["click", "keydown"]) addEventListener(action, () => performance.mark("action"), true);
  new MutationObserver((changes) => {
    const sheets = changes.map(({ target }) => target as Element).find((target) => target.matches?.(".sheets"));
    if (sheets?.getBoundingClientRect()) performance.mark("sheet");
  }).observe(document, { childList: true, subtree: true });
}

async function timed({ page }: Visitor, act: (round: number) => Promise<unknown>): Promise<number[]> {
  const times: number[] = [];
  for (let round = 0; round < TRIES; round++) {
    await page.waitForTimeout(300);
    await page.evaluate(() => performance.clearMarks());
    await act(round);
    await page.waitForFunction(() => performance.getEntriesByName("sheet").length > 0);
    times.push(await page.evaluate(() => performance.measure("wait", "action", "sheet").duration));
  }
  return times;
}

console.log(`${"Size".padEnd(40)} ${(statSync(PAGE).size / 1e6).toFixed(2)} MB`);

const starts: number[] = [];
for (let round = 0; round < TRIES; round++) {
  // A browser of its own, so that nothing is cached. It is given time to finish starting.
  const browser = await launch();
  await new Promise((resolve) => setTimeout(resolve, 1000));
  const { page } = await Visitor.arrive(browser, "desktop", PAGE, watch);
  starts.push(await page.evaluate(() => performance.getEntriesByName("sheet")[0]?.startTime ?? Infinity));
  await browser.close();
}
report("The first sheet", starts, 1000);

const browser = await launch();
const visitor = await Visitor.arrive(browser, "desktop", PAGE, watch);
report("Roll another", await timed(visitor, () => visitor.press("Roll another")), 100);

await visitor.roll(7);
await visitor.entry("weight").click();
report("Roll one step again", await timed(visitor, () => visitor.press(/^Roll again/)), 100);

const add = async () => {
  await visitor.press("Add…");
  await visitor.type("Experience points", "2000");
  await visitor.press("Add");
};
report("Add experience", await timed(visitor, add), 100);

await visitor.visit("Editor");
await visitor.page.locator(".cm-content").click();
await visitor.page.keyboard.insertText('[[steps]]\nname = "luck"\nvalue = 1');
await visitor.sees("No mistakes found.");
report("A key in the editor", await timed(visitor, (round) => visitor.page.keyboard.press(String(round))), 100);
await browser.close();
