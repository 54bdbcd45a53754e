// Nobody's edits are lost: neither those typed in the page nor those made on disk.
import assert from "node:assert/strict";
import { test } from "node:test";
import { reservePort } from "../harness/index.mjs";
import { address } from "./browser.mjs";
import { eventually, visit } from "./support.mjs";

const [features, bugs] = [".claude/FEATURES.md", ".claude/BUGS.md"];
const entries = (...titles) => titles.map((title) => `### ${title}\n\nAbout it.\n\n**Requires:** none.\n`).join("\n");

async function editing(t, options) {
  const files = { [features]: entries("A", "🌙 B", "C"), [bugs]: entries("D") };
  const visited = await visit(t, "served", { from: null, files, ...options });
  const { page, button } = visited;
  await button("Edit").click();
  const line = (text) => page.locator(".cm-line", { hasText: text });
  const undo = () => page.locator(".cm-content").press("Control+z");
  const save = () => Promise.all([page.waitForResponse("**/save"), page.keyboard.press("Control+s")]);
  return { ...visited, line, undo, save };
}

test("changes on disk above and below the cursor leave it in place", async (t) => {
  const { box, page, line, save } = await editing(t);
  await line("🌙 B").click();
  await page.keyboard.press("End");
  box.write({ [features]: entries("New", "A", "🌙 B", "Last") });
  await line("Last").waitFor();
  await page.keyboard.type("ee");
  await save();
  assert.equal(box.read(features), entries("New", "A", "🌙 Bee", "Last"));
});

for (const [choice, kept] of [
  ["Combine both", "A"],
  ["Discard", "Mine"],
]) {
  test(`undo after ${choice} does not take back the disk's change`, async (t) => {
    const { box, page, button, line, undo, save } = await editing(t);
    await line("### A").click();
    await page.keyboard.press("Backspace");
    await page.keyboard.insertText("Mine");
    box.write({ [features]: entries("A", "🌙 B", "Theirs") });
    await page.getByText("changed on disk while you edited it").waitFor();
    await button(choice).click();
    await line("Theirs").waitFor();
    for (let left = kept === "A" ? 3 : 1; left > 0; left -= 1) await undo();
    await page.keyboard.press("Control+End");
    await page.keyboard.type("End.");
    await save();
    assert.equal(box.read(features), `${entries(kept, "🌙 B", "Theirs")}End.`);
  });
}

test("undoing a repair does not take back what the disk changed while the file was out of sight", async (t) => {
  const { box, page, button, line, undo, save } = await editing(t);
  await page.getByLabel("File", { exact: true }).selectOption("BUGS.md");
  const theirs = entries("A", "Theirs").replace("none", "a vendor");
  box.write({ [features]: theirs });
  await button("Make 1 safe repair").click();
  await page.getByLabel("File", { exact: true }).selectOption("FEATURES.md");
  await line("**External:**").waitFor();
  await undo();
  await page.keyboard.press("Control+End");
  await page.keyboard.type("End.");
  await save();
  assert.equal(box.read(features), `${theirs}End.`);
});

test("edits can be downloaded after a refused save, and when a new server has the port", async (t) => {
  const port = await reservePort();
  const { box, page, server, button, retype, download } = await editing(t, { port, expected: /40\d|422|ERR_/ });
  await retype("### A", "### Mine");
  await page.route("**/save", (route) => route.fulfill({ status: 422, body: "The disk is full." }), { times: 1 });
  await button("Save").click();
  await page.getByText("The disk is full.").waitFor();
  assert.equal(await download("Download mine"), entries("Mine", "🌙 B", "C"));

  server.kill("SIGINT");
  await server.done;
  await box.startCli(["preview", "--no-open", "--port", `${port}`]).waitForOutput(address);
  // The page asks again only once it has taken in the first refusal.
  for (const _ of [1, 2]) await page.waitForResponse((response) => response.status() === 403);
  assert.equal(await page.locator(".connection").textContent(), "Stopped");
  assert.equal(await download("Download"), entries("Mine", "🌙 B", "C"));
  await page.close();
});

test("Ctrl-S saves from the dashboard's tabs too", async (t) => {
  const { box, page, show, retype, save } = await editing(t);
  await retype("### A", "### Mine");
  await show("Runs");
  await page.getByRole("region", { name: "Runs" }).waitFor();
  await save();
  assert.equal(box.read(features), entries("Mine", "🌙 B", "C"));
});

test("an edit of the last line combines with an add, and undo then leaves the file as it is on disk", async (t) => {
  const files = { [features]: entries("A", "B").trimEnd() };
  const { box, page, button, line, undo, save } = await editing(t, { files });
  await page.locator(".cm-content").press("Control+End");
  await page.keyboard.insertText("\n**External:** rain.");
  assert.equal((await box.cli(["add", "feature", "Added"])).code, 0);
  const added = box.read(features);
  await button("Combine both").click();
  await line("Added").waitFor();
  await undo();
  await eventually(() => page.locator(".cm-line").allTextContents(), added.split("\n"));
  await page.keyboard.press("Control+Shift+z");
  await save();
  assert.equal(box.read(features), added.replace("none.\n\n### Added", "none.\n**External:** rain.\n\n### Added"));
});

test("where both changed the same words the person chooses, and no marker is shown or saved", async (t) => {
  const { box, page, button, retype, save, isAccessible } = await editing(t, { expected: /422/ });
  await retype("About it.", "My words.");
  box.write({ [features]: entries("A", "🌙 B", "C", "New").replace("About it.", "Their words.") });
  await button("Combine both").click();
  await page.getByRole("figure", { name: "On disk" }).getByText("Their words.").waitFor();
  await isAccessible("a clash");
  await button("Keep both").click();
  await save();
  const combined = entries("A", "🌙 B", "C", "New").replace("About it.", "My words.\nTheir words.");
  assert.equal(box.read(features), combined);

  await retype("My words.", "<<<<<<< HEAD");
  await save();
  await page.getByText("line 3 is a conflict marker").waitFor();
  assert.equal(box.read(features), combined);
});

test("a save of two files says which was written, and a shipped entry's breakout can be saved", async (t) => {
  const plan = ".claude/features/a.md";
  const files = { [features]: entries("[A](features/a.md)", "B"), [plan]: "The plan.\n" };
  const { box, page, button, retype } = await editing(t, { files, expected: /409/ });
  await retype("### B", "### Mine");
  await page.getByLabel("File", { exact: true }).selectOption("features/a.md");
  await retype("The plan.", "A better plan.");
  assert.equal((await box.cli(["ship", "A"])).code, 0);
  await page.getByLabel("File", { exact: true }).getByText("FEATURES_HISTORY.md").waitFor({ state: "attached" });
  await button("Save 2 files").click();
  await page.getByText("Saved features/a.md. FEATURES.md changed on disk since you began").waitFor();
  assert.equal(box.read(plan), "A better plan.\n");
});
