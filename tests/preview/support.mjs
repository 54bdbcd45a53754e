// A previewer in a browser. Every visit fails its test on a console error or a request to anywhere else.
import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { example, patience, sandbox, waitFor } from "../harness/index.mjs";
import { address, launch } from "./browser.mjs";

const axe = fs.readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const downloadsPath = fs.mkdtempSync(path.join(os.tmpdir(), "thirdshift-downloads-"));
const launched = {};
export const browserNamed = (name) => (launched[name] ??= launch(name, { downloadsPath }));
after(async () => {
  await Promise.all(Object.values(launched).map(async (browser) => (await browser).close()));
  fs.rmSync(downloadsPath, { recursive: true, force: true });
});

/**
 * `way` is "served" or "file". `expected` matches the console errors that the test brings about.
 * `box` is a sandbox that the test has made itself, and `cwd` a project in it. `view` is the tab to open,
 * and `port` is for a test that starts a second server in the first one's place.
 */
export async function visit(t, way, choices = {}) {
  const {
    from = example,
    files,
    box: given,
    cwd,
    prepare,
    expected,
    view,
    port,
    browser = "Chromium",
    ...options
  } = choices;
  const context = await (await browserNamed(browser)).newContext({
    viewport: { width: 1440, height: 900 },
    ...options,
  });
  const faults = [];
  const box = given ?? (await sandbox(t, { from, files }));
  t.after(() => assert.deepEqual(faults, []));
  prepare?.(box);

  const portFlag = port ? ["--port", `${port}`] : [];
  const server = way === "served" && box.startCli(["preview", "--no-open", ...portFlag], { cwd });
  // It closes before the server ends, or the page would log a refused connection.
  box.defer(() => context.close());
  if (!server) assert.equal((await box.cli(["preview", "--out", "../page.html"])).stderr, "");
  const url = server ? (await server.waitForOutput(address))[0] : pathToFileURL(path.join(box.root, "page.html")).href;

  const page = await context.newPage();
  page.setDefaultTimeout(patience);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (line) => line.type() === "error" && !expected?.test(line.text()) && faults.push(line.text()));
  context.on(
    "request",
    (sent) => [url, "data:", "blob:"].some((own) => sent.url().startsWith(own)) || faults.push(sent.url()),
  );
  await page.goto(view ? `${url}#${view}` : url);
  await (view ? page.locator("main [aria-busy=false]").first() : page.getByRole("searchbox")).waitFor();
  return { box, page, server, url, ...verbs(page) };
}

export async function eventually(read, expected) {
  let last;
  const complaint = () => `${JSON.stringify(expected)}, and found ${JSON.stringify(last)}`;
  await waitFor(async () => isDeepStrictEqual((last = await read()), expected), complaint);
}

function verbs(page) {
  const button = (name) => page.getByRole("button", { name, exact: typeof name === "string" });
  const column = (state) => page.locator(`.column.${state} .card .title`).allTextContents();
  return {
    button,
    column,
    card: (title) => page.locator(".card, .node", { has: page.locator(".title", { hasText: title }) }).first(),
    show: (view) => page.getByRole("link", { name: view }).click(),
    holds: (state, title) => eventually(async () => (await column(state)).includes(title), true),

    /** Replaces the editor's first line that holds `old`, key by key. */
    async retype(old, text) {
      await page
        .locator(".cm-line", { hasText: old })
        .first()
        .click({ position: { x: 20, y: 8 } });
      await page.keyboard.press("Home");
      await page.keyboard.press("Shift+End");
      await page.keyboard.type(text);
    },

    /** It looks in the folder, since Playwright is told of no download from Firefox. */
    async download(name) {
      const earlier = fs.readdirSync(downloadsPath);
      await button(name).click();
      const isNew = (file) => !earlier.includes(file) && !/\.(part|crdownload)$|^\./.test(file);
      const read = (file) => file && fs.readFileSync(path.join(downloadsPath, file), "utf8");
      return waitFor(() => read(fs.readdirSync(downloadsPath).find(isNew)), "a download");
    },

    async isAccessible(state) {
      if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe);
      const { violations } = await page.evaluate(async () => {
        await Promise.allSettled(document.getAnimations().map((animation) => animation.finished));
        return window.axe.run({ resultTypes: ["violations"], preload: false });
      });
      const found = violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
      assert.deepEqual(found, [], state);
    },
  };
}
