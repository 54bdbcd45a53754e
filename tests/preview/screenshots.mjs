// `npm run screenshots`: the pictures in docs/images, taken of the served example project.
// `npm run screenshots -- timeline` retakes only those that it names.
import path from "node:path";
import { example, repository, sandbox } from "../harness/index.mjs";
import { address, launch } from "./browser.mjs";
import { morningScene } from "./morning-scene.mjs";
import { scriptedNight } from "./scripted-night.mjs";

const card = (page, title) => page.locator(".card, .node", { has: page.locator(".title", { hasText: title }) }).click();

const scenes = {
  review: {
    colorScheme: "dark",
    view: "review/sign-in-by-email-link",
    height: 900,
    walls: true,
    project: (box) => morningScene(box, browser),
    async arrange(page) {
      await page.locator(".code-row", { hasText: "15 * 60_000" }).getByRole("button").click();
      await page.keyboard.insertText("Some members read their email once a day. Make it an hour.");
      await page.getByRole("button", { name: "Done" }).click();
      await page.locator(".reading").evaluate((reading) => reading.scrollTo(0, 0) ?? reading.focus());
    },
  },
  board: { colorScheme: "light", view: "board", arrange: () => {} },
  graph: { colorScheme: "dark", view: "graph", arrange: (page) => card(page, "Reminders") },
  editor: {
    colorScheme: "light",
    view: "graph",
    async arrange(page) {
      await page.getByRole("button", { name: "Edit" }).click();
      await page.locator(".cm-line", { hasText: "none." }).nth(1).click();
      for (const _ of "none.") await page.keyboard.press("Backspace");
      await page.keyboard.insertText("[Waiting lst](waiting.md), [Plot map](plot-map.md).");
      await page.locator(".node.error").waitFor();
      await page.getByRole("button", { name: "Fit the graph" }).click();
    },
  },
  timeline: {
    colorScheme: "dark",
    view: "report",
    height: 606,
    project: scriptedNight,
    arrange: (page) => page.locator(".timeline").evaluate((timeline) => timeline.scrollIntoView({ block: "center" })),
  },
};

const untouched = (box) => ({ cwd: box.project("plotshare", { from: example }) });
const wanted = process.argv.slice(2);
const browser = await launch();
try {
  for (const [name, { colorScheme, view, arrange, height = 780, project = untouched, walls }] of Object.entries(
    scenes,
  )) {
    if (wanted.length > 0 && !wanted.includes(name)) continue;
    let end;
    const box = await sandbox({ after: (cleanUp) => (end = cleanUp) }, { walls });
    try {
      const [url] = await box.startCli(["preview", "--no-open"], await project(box)).waitForOutput(address);
      const page = await browser.newPage({ viewport: { width: 1400, height }, deviceScaleFactor: 1.5, colorScheme });
      await page.goto(`${url}#${view}`);
      await page.getByRole("main").waitFor();
      await arrange(page);
      await page.mouse.move(0, 0);
      const file = path.join(repository, `docs/images/previewer-${name}.png`);
      await page.screenshot({ path: file, animations: "disabled" });
      await page.close();
    } finally {
      await end();
    }
  }
} finally {
  await browser.close();
}
