// The served page and the disk.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { eventually, visit } from "./support.mjs";

const bugs = ".claude/BUGS.md";

test("a save is refused if the file changed underneath, and both changes can be kept", async (t) => {
  const prepare = (box) => box.write({ [bugs]: `\ufeff${box.read(bugs).replaceAll("\n", "\r\n")}` });
  const { box, page, button, card, holds, retype, download, isAccessible } = await visit(t, "served", {
    prepare,
    expected: /409/,
  });
  const before = box.read(bugs);
  const mine = (text) => text.replace("Plot 10 sorts before plot 2", "Mine");
  await card("Plot 10 sorts").click();
  await page.keyboard.press("e");
  await retype("### Plot 10", "### Mine");

  // The change lands after the page last looked, so only the server can notice it.
  const theirs = before.replace("## Open", "## Theirs");
  await page.route("**/save", (route) => route.continue(box.write({ [bugs]: theirs })), { times: 1 });
  await button("Save").click();
  await page.getByText("BUGS.md changed on disk since you began, so it was not saved.").waitFor();
  await page.getByText("changed on disk while you edited it").waitFor();
  assert.equal(box.read(bugs), theirs);
  assert.equal(await download("Download mine"), mine(before));
  await isAccessible("a conflict");

  await button("Combine both").click();
  await page.locator(".cm-line", { hasText: "## Theirs" }).waitFor();
  await button("Save").click();
  await page.getByText("Saved BUGS.md.").waitFor();
  assert.equal(box.read(bugs), mine(theirs));
  await holds("ready", "Mine");
});

test("the page follows the disk, outlasts a broken file, and keeps edits when the server stops", async (t) => {
  const visited = await visit(t, "served", { expected: /422|ERR_CONNECTION|ERR_EMPTY/ });
  const { box, page, server, button, card, column, holds, retype, download } = visited;
  await card("Watering rota: Swaps").click();
  box.write({ ".claude/features/watering-rota.md": "A new plan." });
  await page.getByText("A new plan.").waitFor();
  assert.equal((await box.cli(["ship", "Sign in by email link"])).code, 0);
  await holds("ready", "Waiting list");

  const good = box.read(bugs);
  box.write({ [bugs]: Buffer.from("# Bugs\ncaf\xe9", "latin1") });
  await page.getByRole("alert").getByText("BUGS.md:2: this file is not UTF-8").waitFor();
  assert.ok((await column("ready")).includes("Emails go out twice"));
  box.write({ [bugs]: good });
  await page.getByRole("alert").waitFor({ state: "detached" });

  await button("Edit").click();
  await retype("## Members", "## People");
  await button("Discard").click();
  await page.locator(".cm-line", { hasText: "## Members" }).click();
  await page.keyboard.press("Control+z");
  await page.locator(".cm-line", { hasText: "## People" }).waitFor();
  server.kill("SIGINT");
  assert.equal((await server.done).code, 130);
  await page.getByText("The server has stopped").waitFor();
  assert.match(await download("Download"), /## People/);
});

test("repairs are one click, and change the disk only when saved", async (t) => {
  const broken =
    "### A\n\n**Requires:** [Plot map](map.md), a vendor.\n\n### B\n\n**Requires:** [Waiting lst](w.md).\n";
  const prepare = (box) => fs.appendFileSync(`${box.dir}/${bugs}`, `\n${broken}`);
  const { box, page, button, column, holds, isAccessible } = await visit(t, "served", { prepare, colorScheme: "dark" });
  assert.deepEqual(await column("error"), ["A", "A", "B"]);
  await page.locator(".card.error").first().click();
  await isAccessible("errors, in the dark");
  await button("Make 2 safe repairs").click();
  await eventually(() => column("error"), ["B"]);
  await holds("external", "A");
  await button('Link to "Waiting list"').click();
  await page.getByText("No problems").waitFor();
  assert.equal((await box.cli(["ready"])).code, 1);
  await button("Save").click();
  await page.getByText("Saved BUGS.md.").waitFor();
  assert.equal((await box.cli(["ready"])).code, 0);
});

test("an index that cannot be read is named, and a server that hangs is not called live", async (t) => {
  const prepare = (box) => box.write({ [bugs]: Buffer.from("# Bugs\ncaf\xe9", "latin1") });
  const { box, page, server, holds } = await visit(t, "served", { prepare, expected: /422/ });
  await page.getByRole("heading", { name: "The backlog cannot be read" }).waitFor();
  await page.getByRole("alert").getByText("BUGS.md:2: this file is not UTF-8").waitFor();
  box.write({ [bugs]: "### Mended\n\n**Requires:** none.\n" });
  await holds("ready", "Mended");

  await page.clock.install();
  process.kill(server.pid, "SIGSTOP");
  try {
    const connection = () => page.clock.fastForward(10_000).then(() => page.locator(".connection").textContent());
    await eventually(connection, "No answer");
  } finally {
    process.kill(server.pid, "SIGCONT");
  }
  await page.locator(".connection.live").waitFor();
});
