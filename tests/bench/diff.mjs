// The review screen in Chromium, on a diff of 20,000 lines.
import { sandbox } from "../harness/index.mjs";
import { scriptedAgent } from "../harness/scripted-agent.mjs";
import { accepted, building } from "../harness/scripted-run.mjs";
import { app, features } from "../night/support.mjs";
import { address, launch } from "../preview/browser.mjs";
import { ms, table } from "./lib/timing.mjs";
import { spread } from "./preview.mjs";

const LINES = 20_000;

/** `count` files in which every line changes, so that each is both highlighted and compared by word. */
function sources(count, version) {
  const line = (_, at) => `export const total${at} = (rows) => sum(rows, "${version}") + ${at}; // Row ${at}\n`;
  const text = Array.from({ length: LINES / 2 / count }, line).join("");
  return Object.fromEntries(Array.from({ length: count }, (_, at) => [`src/part-${at}.ts`, text]));
}

export default async function measure() {
  const browser = await launch();
  const rows = [];
  try {
    for (const count of [1, 200]) rows.push([count, ...(await measureDiff(browser, count))]);
  } finally {
    await browser.close();
  }
  return [
    table(
      ["Files", "Open the item", "A frame of scrolling", "Jump to the end", "A key in a comment", "Rows drawn"],
      rows,
    ),
    "Pairs are the median and the 95th percentile.",
  ];
}

async function measureDiff(browser, count) {
  let end;
  const files = { ...app(), ...features({ Large: [] }), ...sources(count, "old") };
  const box = await sandbox({ after: (cleanUp) => (end = cleanUp) }, { files });
  try {
    await scriptedAgent(
      box,
      building(() => sources(count, "new")),
    );
    await box.cli(await accepted(box, ["Large"]));
    const [url] = await box.startCli(["preview", "--no-open"]).waitForOutput(address);
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(url);
    await page.waitForSelector(".card");
    const opening = await page.evaluate(open);
    const frames = await page.evaluate(scroll);
    const jump = await page.evaluate(jumpToEnd);
    const drawn = await page.locator(".code-row").count();
    await page.locator("[data-line]").last().click();
    const keys = await page.evaluate(type);
    await page.close();
    return [ms(opening), spread(frames), ms(jump), spread(keys), drawn];
  } finally {
    await end();
  }
}

/** From asking for the tab to its first rows, with the server's part. */
async function open() {
  const started = performance.now();
  location.hash = "review";
  while (!document.querySelector(".code-row")) await new Promise(requestAnimationFrame);
  return performance.now() - started;
}

/** At a brisk 60 pixels a frame. */
async function scroll() {
  const times = [];
  for (let last = await new Promise(requestAnimationFrame); times.length < 200; ) {
    document.querySelector(".reading").scrollTop += 60;
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  return times;
}

async function jumpToEnd() {
  const started = performance.now();
  const reading = document.querySelector(".reading");
  reading.scrollTop = reading.scrollHeight;
  while (!document.querySelector(".changed-file:last-child > :last-child .code-row"))
    await new Promise(requestAnimationFrame);
  return performance.now() - started;
}

/** From the input until the page is laid out again. */
async function type() {
  const times = [];
  while (times.length < 30) {
    await new Promise(requestAnimationFrame);
    const box = document.querySelector("textarea");
    const started = performance.now();
    box.value += "x";
    box.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise((done) => setTimeout(done));
    document.body.getBoundingClientRect();
    times.push(performance.now() - started);
  }
  return times;
}
