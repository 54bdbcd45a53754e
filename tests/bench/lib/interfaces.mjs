// Timing a command as a person gives it: from Enter to its question, and from their yes to its result.
//
// Each interface opens on a sandbox and gives `{ time, close }`. `time` takes a step of `../morning.mjs`, and returns
// milliseconds, or nothing if the interface has no such command.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { matches, patience } from "../../harness/wait.mjs";
import { address, launch } from "../../preview/browser.mjs";

export const interfaces = {
  terminal: atTerminal,
  "Claude Code": async (box) => inHost(await box.claude.open(), pressYes),
  opencode: async (box) => inHost(await box.opencode.open(), typeYes),
  "the page": onPage,
};

async function atTerminal(box) {
  async function time({ line, question, result }) {
    const start = performance.now();
    const terminal = box.cliInTerminal(line.split(" "));
    if (question) {
      await untilShown(terminal, question);
      terminal.press("y", "e", "s", "Enter");
    }
    await untilShown(terminal, result);
    const taken = performance.now() - start;
    assert.equal(await terminal.exited(), 0, terminal.screen());
    return taken;
  }
  return { time, close() {} };
}

/** `sayYes` returns the moment of the key that counted. */
async function inHost(ui, sayYes) {
  // A host's first command also loads the core, which the topic `start` measures.
  await ui.enter("/thirdshift:ready ");
  await ui.waitFor("Delivered");
  async function time({ line, question, result }) {
    await ui.enter(`/thirdshift:${line} `);
    let start = performance.now();
    let toQuestion = 0;
    if (question) {
      await untilShown(ui, question);
      toQuestion = performance.now() - start;
      start = await sayYes(ui);
    }
    await untilShown(ui, result);
    return toQuestion + performance.now() - start;
  }
  return { time, close: ui.close };
}

/** The dialog ignores keys in its first moments. */
async function pressYes(ui) {
  await untilShown(ui, "2. Yes");
  let pressedAt;
  while (ui.screen().includes("2. Yes")) {
    pressedAt = performance.now();
    ui.press("2");
    await sleep(50);
  }
  ui.press("C-u");
  return pressedAt;
}

async function typeYes(ui) {
  await ui.enter("yes");
  return performance.now();
}

async function onPage(box) {
  const server = box.startCli(["preview", "--no-open"]);
  const [url] = await server.waitForOutput(address);
  const browser = await launch();
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(patience);
  const items = page.getByRole("navigation", { name: "Items" });
  const dialog = page.getByRole("dialog");

  async function list() {
    await page.goto(`${url}#review`);
    await items.getByText("Join", { exact: true }).waitFor();
  }

  async function open(item) {
    await items.getByText(item, { exact: true }).click();
    await page.getByRole("article", { name: item }).locator(".changed-file").first().waitFor();
  }

  async function act({ key, words, shows }, result) {
    await page.keyboard.press(key);
    if (words) await dialog.getByRole("textbox").fill(words);
    await dialog.locator(".primary:enabled").click();
    const place = shows ? page.locator(".code-row.added") : page.getByRole("status", { name: "Outcome" });
    await place
      .getByText(shows ?? result)
      .first()
      .waitFor();
  }

  async function time({ onPage: way, result }) {
    if (!way) return undefined;
    if (way.list) return timed(list);
    const opening = await timed(() => open(way.item));
    return way.key ? timed(() => act(way, result)) : opening;
  }

  async function close() {
    await browser.close();
    server.kill();
  }
  return { time, close };
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The harness's own waits look less and less often, which would blur the time. */
async function untilShown(ui, pattern) {
  const deadline = performance.now() + patience;
  while (!matches(ui.screen(), pattern)) {
    assert.ok(performance.now() < deadline, `No ${pattern} on this screen:\n${ui.screen()}`);
    await sleep(20);
  }
}
