// What the tests share: the built page in Chromium, and the command to hold it to.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import type axe from "axe-core";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";

export const PAGE = resolve("../../target/rollbook.html");
const COMMAND = resolve(process.env.ROLLBOOK ?? "../../target/debug/rollbook");

export const SCREENS = {
  desktop: { viewport: { width: 1280, height: 800 } },
  phone: { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true },
};
export type Width = keyof typeof SCREENS;

/** Where the command runs, and downloads go. */
export const folder = mkdtempSync(join(tmpdir(), "rollbook-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export function file(name: string, text: string): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** What the command prints. It must succeed. */
export async function rollbook(...words: string[]): Promise<string> {
  return (await promisify(execFile)(COMMAND, words, { cwd: folder, maxBuffer: 1 << 28 })).stdout;
}

export function launch(): Promise<Browser> {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert(executablePath, "put `chromium` on the path, or name a browser in CHROMIUM");
  return chromium.launch({ executablePath });
}

/** One person with the page open. Any request or uncaught error fails the test when they leave. */
export class Visitor {
  readonly faults: string[] = [];

  private constructor(readonly page: Page) {
    page.setDefaultTimeout(30_000);
    page.on("request", (request) => {
      const isOwn =
        request.url().startsWith("blob:") || (request.isNavigationRequest() && request.url().startsWith("file:"));
      if (!isOwn) this.faults.push(`asked for ${request.url()}`);
    });
    page.on("pageerror", (error) => this.faults.push(String(error.stack)));
    page.on("console", (message) => message.type() === "error" && this.faults.push(message.text()));
    page.on("dialog", (dialog) => {
      if (dialog.type() === "alert") this.faults.push("a script ran");
      return dialog.accept();
    });
  }

  /** `prepare` runs in the page before its own script. */
  static async arrive(browser: Browser, width: Width, path = PAGE, prepare?: () => void): Promise<Visitor> {
    const visitor = new Visitor(await browser.newPage(SCREENS[width]));
    if (prepare) await visitor.page.addInitScript(prepare);
    await visitor.page.goto(pathToFileURL(path).href);
    await visitor.page.locator(".sheets > *").first().waitFor();
    return visitor;
  }

  async leave(): Promise<void> {
    await this.page.close();
    assert.deepEqual(this.faults, []);
  }

  press(name: string | RegExp): Promise<void> {
    return this.page.getByRole("button", { name, exact: true }).first().click();
  }

  visit(screen: string): Promise<void> {
    return this.page.getByRole("link", { name: screen, exact: true }).click();
  }

  type(label: string | RegExp, text: string): Promise<void> {
    return this.page.getByLabel(label, { exact: true }).fill(text);
  }

  /** Waits for some words to be in view. */
  async sees(words: string | RegExp, within = "body"): Promise<void> {
    await this.page.locator(within).getByText(words).filter({ visible: true }).first().waitFor();
  }

  entry(step: string): Locator {
    return this.page.locator(`[data-step="${step}"]`);
  }

  async pick(title: string): Promise<void> {
    await this.page.getByLabel("Procedure").selectOption({ label: title });
    await this.sees(title, ".sheets");
  }

  /** Rolls the character of a seed. */
  async roll(seed: number): Promise<void> {
    await this.press("Roll with…");
    await this.type("Seed", String(seed));
    await this.press("Roll");
    await this.sees(new RegExp(`^Seed ${seed}$`));
    await this.page.waitForFunction(() =>
      [...document.querySelectorAll<HTMLInputElement>(".panel input[pattern]")].every((input) => !input.value),
    );
    await this.press("Close");
  }

  /** Presses a button, and saves what it gives in the command's folder. */
  async download(button: string | RegExp): Promise<{ name: string; path: string; text: string }> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.press(button)]);
    const [name, text] = [download.suggestedFilename(), readFileSync(await download.path(), "utf8")];
    return { name, text, path: file(name, text) };
  }

  async upload(button: string, ...paths: string[]): Promise<void> {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.press(button)]);
    await chooser.setFiles(paths);
  }

  /** The screen as it stands breaks none of axe's rules, and does not scroll sideways. */
  async audit(): Promise<void> {
    if (!(await this.page.evaluate(() => "axe" in window))) {
      await this.page.evaluate(readFileSync("node_modules/axe-core/axe.min.js", "utf8"));
    }
    const faults = await this.page.evaluate(async () => {
      const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({
        preload: false,
        resultTypes: ["violations"],
      });
      return violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html.slice(0, 200)}`);
    });
    assert.deepEqual(faults, []);
    const width = await this.page.evaluate(() => document.documentElement.scrollWidth);
    assert(width <= (this.page.viewportSize()?.width ?? 0), `the page is ${width} wide`);
  }
}
