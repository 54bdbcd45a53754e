// The previewer in Chromium: opening, typing and scrolling as the backlog grows.
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { address, launch } from "../preview/browser.mjs";
import { makeBacklog } from "./lib/make-backlog.mjs";
import { ms, succeed, table, thirdshift } from "./lib/timing.mjs";

const KEYSTROKES = 30;

export default async function measure({ scratch }) {
  const browser = await launch();
  const [opening, typing] = [[], []];
  try {
    for (const size of [100, 1000, 10_000]) {
      const dir = makeBacklog(path.join(scratch, `${size}`), size);
      const entries = size.toLocaleString("en");
      succeed(thirdshift("preview", dir, "--out", `${dir}.html`));
      const file = pathToFileURL(`${dir}.html`).href;
      const opened = [await best(() => open(browser, file)), await best(() => serveAndOpen(browser, dir))];

      const page = await newPage(browser);
      await page.goto(file);
      await page.waitForSelector(".card");
      const frames = await page.evaluate(scroll);
      const drawn = await page.locator(".card").count();
      opening.push([entries, ...opened.map(ms), await page.evaluate(showGraph).then(ms), spread(frames), drawn]);
      await page.getByRole("button", { name: "Edit" }).click();
      await page.locator(".cm-line", { hasText: "**Requires:**" }).first().click();
      await page.keyboard.press("End");
      const beside = [];
      for (const view of ["Board", "Graph"]) {
        await page.getByRole("link", { name: view }).click();
        beside.push(spread(await type(page)));
      }
      typing.push([entries, ...beside]);
      await page.close();
    }
  } finally {
    await browser.close();
  }
  return [
    table(
      [
        "Entries",
        "Open the file",
        "Start the server and open",
        "Show the graph",
        "A frame of scrolling",
        "Cards drawn",
      ],
      opening,
    ),
    table(["Entries", "Keystroke to diagnostics, beside the board", "Beside the graph"], typing),
    "Pairs are the median and the 95th percentile. Each keystroke makes or mends an error.",
  ];
}

const newPage = (browser) => browser.newPage({ viewport: { width: 1440, height: 900 } });
const best = async (time) => Math.min(await time(), await time(), await time());

export function spread(times) {
  const at = (share) => times.toSorted((a, b) => a - b)[Math.floor(times.length * share)].toFixed(1);
  return `${at(0.5)} / ${at(0.95)} ms`;
}

/** From asking for the page, in a tab with nothing cached, to the frame after its first cards. */
async function open(browser, url) {
  const page = await newPage(browser);
  await page.goto(url, { waitUntil: "commit" });
  await page.waitForFunction(() => document.querySelector(".card"));
  const time = await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => done(performance.now()))));
  await page.close();
  return time;
}

async function serveAndOpen(browser, dir) {
  const started = performance.now();
  const [node, ...args] = thirdshift("preview", dir, "--no-open");
  const server = spawn(node, args, { stdio: ["ignore", "pipe", "inherit"] });
  try {
    const [url] = String(await once(server.stdout, "data")).match(address);
    return performance.now() - started + (await open(browser, url));
  } finally {
    server.kill();
  }
}

/** From the key's event until the mark and the list of problems are updated and laid out. */
async function type(page) {
  await page.locator(".cm-content").focus();
  const times = [];
  for (let stroke = 0; stroke < KEYSTROKES; stroke += 1) {
    const isBreaking = stroke % 2 === 0;
    await page.evaluate((isBreaking) => {
      let pressed;
      addEventListener("keydown", (event) => (pressed = event.timeStamp), { capture: true, once: true });
      window.updated = new Promise((done) => {
        const observer = new MutationObserver(() => {
          const signs = [".cm-lintRange-error", ".findings .problems .error"];
          if (signs.some((sign) => Boolean(document.querySelector(sign)) !== isBreaking)) return;
          observer.disconnect();
          document.body.getBoundingClientRect();
          const time = performance.now() - pressed;
          requestAnimationFrame(() => setTimeout(done, 200, time));
        });
        observer.observe(document.body, { subtree: true, childList: true, attributes: true });
      });
    }, isBreaking);
    await page.keyboard.press(isBreaking ? "x" : "Backspace");
    times.push(await page.evaluate(() => window.updated));
  }
  return times;
}

/** The time of each frame while the blocked column scrolls by a brisk 60 pixels a frame. */
async function scroll() {
  const [list, times] = [document.querySelector(".column.blocked .scroller"), []];
  list.scrollTop = (list.scrollHeight - 60 * 60) / 2;
  for (let last = await new Promise(requestAnimationFrame); times.length < 60; ) {
    list.scrollTop += 60;
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  return times;
}

async function showGraph() {
  const started = performance.now();
  location.hash = "graph";
  while (!document.querySelector(".node")) await new Promise(requestAnimationFrame);
  return performance.now() - started;
}
