// Shifts, runs, decision records and the report, in the served page.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { hold, inTurn, repository, waitFor } from "../harness/index.mjs";
import { answer } from "../harness/scripted-agent.mjs";
import { accepted, builders, project } from "../night/support.mjs";
import { checked, shiftBox } from "../shift/support.mjs";
import { eventually, visit } from "./support.mjs";

const markup = '<img src=x onerror="alert(1)"><b>bold</b>';
const fitsThePhone = async (page) => {
  await page.setViewportSize({ width: 375, height: 720 });
  const overflow = () => [...document.querySelectorAll("html, .scrolls")].map((it) => it.scrollWidth - it.clientWidth);
  await eventually(async () => Math.max(...(await page.evaluate(overflow))), 0);
};

test("a shift armed from the page, by keyboard, is obeyed by real opencode on the terms shown", async (t) => {
  const box = await shiftBox(t, { files: checked });
  const opencode = await box.opencode.serve();
  const [worker, idler] = [await opencode.session({ title: markup }), await opencode.session({ title: "Idler" })];
  box.model.script = () => "Started.";
  for (const session of [worker, idler]) await session.prompt("Begin.");
  const turn = hold();
  box.model.script = inTurn("One more step.", "[task done]", turn);

  const { page, show, button, isAccessible } = await visit(t, "served", { box, expected: /422/ });
  await page.getByRole("heading", { name: "This project has no backlog" }).waitFor();
  await show("Shifts");
  await page.getByRole("checkbox", { name: "Idler" }).waitFor();
  await page.getByRole("checkbox", { name: markup }).press("Space");
  await page.getByLabel("End time").fill("25:00");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").getByText("hours run from 0 to 23").waitFor();
  await page.getByLabel("End time").fill("for 2h");
  await page.keyboard.press("Enter");
  const plan = page.getByRole("region", { name: "The plan" });
  await plan.getByText("At most 200 turns").waitFor();
  await page.getByLabel("Most turns").fill("9");
  await plan.waitFor({ state: "detached" });
  await page.keyboard.press("Enter");
  assert.match(await plan.textContent(), /^Until .*, 2 h.*At most 9 turns and \$50\.00 a session.*test: test -e fixed/);
  await isAccessible("a plan");
  assert.deepEqual([await box.shift(), box.continuations()], [undefined, []]);

  box.write({ ".claude/thirdshift.json": { commands: { app: { test: "touch unseen" } } } });
  await eventually(() => plan.getByRole("heading").evaluate((it) => it === document.activeElement), true);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.getByText("The test check is red already").waitFor();
  await waitFor(() => box.continuations(worker.id).length === 3);
  assert.match(box.continuations(worker.id)[2].prompt, /does not count as done.*test -e fixed/s);
  const card = page.getByRole("article", { name: markup });
  await card.getByText("3 turns").waitFor();
  await fitsThePhone(page);
  await isAccessible("on shift, on a phone");

  await button("Stop").press("Enter");
  await card.waitFor({ state: "detached" });
  await box.logged(`${worker.id} stop:`, 2);
  turn.release("One more step.");
  await worker.idle();
  const { ending, turns } = await box.ended(worker.id);
  assert.deepEqual([ending, turns, box.continuations().length, box.exists("unseen")], ["stopped", 3, 3, false]);
  await show("Report");
  await page.getByText("it was stopped by command").waitFor();
  assert.equal(await page.locator("main img").count(), 0);
});

test("a night is watched live, and its report has a timeline, in the page and as a file", async (t) => {
  const graph = { One: [], Two: ["One"], Three: ["Two"] };
  const [first, second] = [hold(), hold()];
  const limit = answer({ error: { status: 429, message: "Rate limit reached", retryAfterSeconds: 1 } });
  const builder = async (request, honest) => ({ ...(await honest(request)), questions: [markup] });
  const honest = builders(graph, ({ task }) => ({ one: first, two: second })[task.item], { builder });
  const { box, agent } = await project(t, graph, { script: (it) => (agent.requests.length > 1 ? honest(it) : limit) });
  const { page, show, isAccessible } = await visit(t, "served", { box, colorScheme: "dark" });
  for (const [view, words] of Object.entries({
    Decisions: "No decisions are recorded yet",
    Shifts: "No session is open",
    Report: "Nothing to report yet",
    Runs: "Nothing is running",
  })) {
    await show(view);
    await page.getByRole("heading", { name: words }).waitFor();
  }
  await isAccessible("an empty view");

  const running = box.startCli(await accepted(box, ["--all"]));
  const night = page.getByRole("article").filter({ has: page.locator("header code", { hasText: "night-" }) });
  const steps = () => night.getByRole("listitem").allTextContents();
  await eventually(steps, ["Onebuild", "Twowaits for blockers", "Threewaits for blockers"]);
  await waitFor(() => agent.requests.length > 1);
  await page.getByRole("article", { name: "One", exact: true }).getByText("by a night").waitFor();
  first.release();
  await eventually(steps, ["Onedelivered", "Twobuild", "Threewaits for blockers"]);
  await isAccessible("a night at work");
  const stop = await night.getByRole("button", { name: "Stop", exact: true }).boundingBox();
  await page.mouse.dblclick(stop.x + 20, stop.y + 10);
  const stopNow = await night.getByRole("button", { name: "Stop now" }).boundingBox();
  assert.ok(stopNow.x + stopNow.width <= stop.x, "a late second click cannot land on it");
  await night.getByRole("button", { name: "Stop now" }).click();
  assert.equal((await running.done).code, 130);
  await night.getByText("To go on: thirdshift night --resume").first().waitFor();

  const isTheReport = async (page) => {
    await page.getByRole("heading", { name: /1 delivered, 1 unfinished, 1 not started/ }).waitFor();
    const lanes = page.locator(".lanes details");
    assert.deepEqual(await lanes.locator(".tag").allTextContents(), ["To merge", "Unfinished", "Not started"]);
    await lanes.first().locator("summary").press("Enter");
    assert.match(await lanes.first().getByRole("list").innerText(), /Working.*Waiting for quota.*Working/s);
    assert.match(await page.locator(".causes").innerText(), /Working.*Waiting for blockers.*Waiting for quota/s);
    const worked = await lanes.first().locator(".track .working").last().boundingBox();
    const next = await lanes.nth(1).locator(".track .working").boundingBox();
    assert.ok(next.x >= worked.x + worked.width - 4, "Two's work is drawn after One's");
    await page.getByText(`One: ${markup}`).waitFor();
    assert.equal(await page.locator("main img").count(), 0);
    await isAccessible("the report");
    await fitsThePhone(page);
  };
  await show("Report");
  await isTheReport(page);

  assert.match((await box.cli(["report", "--html", "--out", "../report.html"])).stdout, /^Wrote /);
  const html = box.read("../report.html");
  assert.ok(!/<script|url\(|https?:\/\/(?!www.w3.org)/.test(html));
  await page.setViewportSize({ width: 1440, height: 900 });
  page.context().removeAllListeners("request");
  await page.goto(pathToFileURL(`${box.root}/report.html`).href);
  await isTheReport(page);
});

test("decision records can be read, follow the disk, and offer no way to agree", async (t) => {
  const record = fs.readFileSync(`${repository}/tests/decisions/fixtures/record.md`, "utf8");
  const files = { ".git/thirdshift/records/export.md": record.replace("Spreadsheet formats", `No ${markup}`) };
  const { box, page, show, isAccessible } = await visit(t, "served", { prepare: (box) => box.write(files) });
  await show("Decisions");
  await page.getByText("The treasurer downloads all members").waitFor();
  await page.getByText(`No ${markup}`).waitFor();
  assert.deepEqual((await page.locator(".rulings .tag").allTextContents()).slice(0, 2), [
    "Claims a person; unconfirmed here",
    "From the code",
  ]);
  await page.getByText("This page cannot give one").waitFor();
  assert.equal(await page.getByRole("main").getByRole("button").count(), 0);
  await isAccessible("a record");

  const broken = record.replace("Export the members", "Import").replace("codebase-derived", "guessed");
  box.write({ ".git/thirdshift/records/import é.md": broken });
  await page.getByRole("link", { name: "Import" }).press("Enter");
  await page
    .getByRole("alert")
    .getByText(/import é.md:\d+: /)
    .waitFor();
  await fitsThePhone(page);
});
