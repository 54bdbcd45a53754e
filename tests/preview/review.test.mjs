// The review screen, after real nights with scripted agents.
import assert from "node:assert/strict";
import { test } from "node:test";
import { loopbackGitHub } from "../harness/github.mjs";
import { sandbox, waitFor } from "../harness/index.mjs";
import { assertMorningDone, eightItems } from "../morning/eight-items.mjs";
import { builders, moduleOf, project } from "../night/support.mjs";
import { browserNames } from "./browser.mjs";
import { morningScene } from "./morning-scene.mjs";
import { browserNamed, eventually, visit } from "./support.mjs";

async function reviewing(t, options) {
  const visited = await visit(t, "served", { view: "review", ...options });
  const { page } = visited;
  const dialog = page.getByRole("dialog");
  return {
    ...visited,
    dialog,
    queue: (standing) => page.getByRole("region", { name: standing, exact: true }).locator(".title").allTextContents(),
    async open(title) {
      await page.getByRole("navigation", { name: "Items" }).getByText(title, { exact: true }).click();
      await page.getByRole("article", { name: title }).locator(".changed-file").first().waitFor();
    },
    /** Says yes to the open dialog, and waits for an outcome that matches. */
    async confirm(outcome) {
      await dialog.locator(".primary:enabled").click();
      await page.getByRole("status", { name: "Outcome" }).getByText(outcome).first().waitFor();
    },
  };
}

test("after a night of eight, one is sent back from a line, one is rejected, and the rest are merged", async (t) => {
  const { box } = await eightItems(t);
  const { page, dialog, queue, open, confirm, button, isAccessible } = await reviewing(t, { box });
  const order = await queue("To merge");
  const isBefore = (one, other) => order.indexOf(one) < order.indexOf(other);
  assert.ok(order.length === 8 && isBefore("First", "Second") && isBefore("Top", "Right") && isBefore("Right", "Join"));

  await open("Right");
  const comment = "Say what this exports";
  const oldHead = box.git("rev-parse", "thirdshift/right");
  await page
    .locator(".changed-file", { has: page.locator(".path", { hasText: /^right\.js$/ }) })
    .getByRole("heading")
    .getByRole("button")
    .focus();
  for (const key of ["ArrowDown", "ArrowDown", "c"]) await page.keyboard.press(key);
  await page.getByLabel("Your comment on line 2").fill(comment);
  await page.keyboard.press("Control+Enter");
  await page.locator("[data-line]:focus").waitFor();
  await page.reload();
  await page.locator(".noted", { hasText: "exports.name" }).getByText(comment).waitFor();
  await page.keyboard.press("r");
  await dialog.getByText(/Limits: \$/).waitFor();
  assert.match(await dialog.textContent(), /Comment on right\.js:2: Say what.*restacked afterwards: "Join"/s);
  await isAccessible("sending back");
  await page.keyboard.press("Control+Enter");
  await page.locator(".code-row.added", { hasText: `// Comment on right.js:2: ${comment}` }).waitFor();
  await eventually(async () => (await queue("To merge")).length, 8);
  const newHead = box.git("rev-parse", "thirdshift/right");
  assert.notEqual(newHead, oldHead);
  await page.getByTitle("Its head").getByText(newHead.slice(0, 7)).waitFor();
  assert.equal(await page.getByText("not sent yet").count(), 0);

  await open("Spare");
  await page.keyboard.press("x");
  await dialog.getByRole("textbox").fill("We no longer need it");
  await confirm(/Spare/);
  await eventually(() => queue("Rejected"), ["Spare"]);

  await button(/^Merge all 7/).click();
  await confirm(/Merged/);
  await eventually(async () => (await queue("Merged")).length, 7);
  await assertMorningDone(box, { reworked: "right", comment, rejected: "spare" });

  await open("Spare");
  await button("Restore").click();
  await confirm(/Spare/);
  await eventually(() => queue("To merge"), ["Spare"]);
});

test("a comment outlasts its server, and a pull request whose CI fails is merged only without the checks", async (t) => {
  const graph = { One: [] };
  const script = builders(graph, () => ({ "one.js": moduleOf(graph, "one") }));
  const { box, night } = await project(t, graph, { script, config: { deliver: "pr" } });
  const github = await loopbackGitHub(box);
  await night("--all");
  const first = await reviewing(t, { box });
  await first.page.locator(".code-row.added").first().getByRole("button").click();
  await first.page.getByLabel("Your comment on line 1").fill("Rename it");
  await waitFor(() => box.read(".git/thirdshift/unsent-comments.json").includes("Rename it"));
  await first.page.close();

  const head = github.tip("thirdshift/one");
  github.ci = (commit) => [{ name: "lint", conclusion: commit === head ? "failure" : "success" }];
  const { page, dialog, confirm, queue, isAccessible } = await reviewing(t, { box });
  await page.locator(".noted").getByText("Rename it").waitFor();
  await page.keyboard.press("m");
  await dialog
    .getByText(/CI has failed/)
    .first()
    .waitFor();
  await dialog.locator("[aria-busy=false]").waitFor();
  assert.ok(await dialog.locator(".primary").isDisabled());
  await dialog.getByLabel("Skip the checks").check();
  await dialog.locator(".primary:enabled").waitFor();
  await isAccessible("merging");
  await confirm(/Merged "One"/);
  assert.ok(github.pulls()[0].mergedAt);
  assert.equal(box.git("rev-parse", "main"), github.tip("main"));
  await eventually(() => queue("Merged"), ["One"]);
  await waitFor(() => !box.read(".git/thirdshift/unsent-comments.json").includes("Rename it"));
});

test("an item shows its evidence, and a question is answered in free words", async (t) => {
  const box = await sandbox(t, { walls: true });
  const { cwd } = await morningScene(box, await browserNamed("Chromium"), ["sign-in-by-email-link", "waiting-list"]);

  for (const browser of browserNames) {
    const { page, button, dialog, open, isAccessible } = await reviewing(t, { box, cwd, browser });
    await open("Sign in by email link");
    const row = page.locator(".noted", { hasText: "A link could be used again" }).locator(".code-row");
    assert.equal((await row.textContent()).trim(), "const link = links.get(hashOf(token));");
    assert.deepEqual(await row.locator(".hljs-keyword").allTextContents(), ["const"]);
    assert.equal(
      (await page.locator(".code-row.added").first().locator("mark").allTextContents()).join("").trim(),
      ", randomBytes",
    );
    assert.match(
      await page.getByRole("region", { name: "Proof" }).textContent(),
      /Before: failed.*no link was sent.*After: passed/s,
    );
    await page.getByText("Opened one link twice").waitFor();
    await isAccessible(`an item in ${browser}`);

    await button(/a used link/i).click();
    await eventually(() => dialog.getByRole("img").evaluate((picture) => picture.naturalWidth), 480);
    await page.keyboard.press("Escape");
    await dialog.waitFor({ state: "detached" });
    await page.keyboard.press("t");
    await page
      .getByRole("list", { name: "Transcript" })
      .getByText("Let members sign in")
      .first()
      .waitFor({ state: "attached" });
    await button("Switch between light and dark").click();
    await page.keyboard.press("t");
    await page.locator(".code-row").first().waitFor();
    await isAccessible(`an item in the dark, in ${browser}`);
    await page.close();
  }

  const phone = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
  const { page, button, open, confirm, isAccessible } = await reviewing(t, { box, cwd, ...phone });
  await open("Waiting list");
  const overflow = () =>
    [...document.querySelectorAll("html, .reading, .verdicts")].map((it) => it.scrollWidth - it.clientWidth);
  assert.deepEqual(await page.evaluate(overflow), [0, 0, 0]);
  await isAccessible("an item on a phone");
  await page.getByLabel("Your answer").fill("To the end, once only");
  await button("Send 1 answer").tap();
  await page
    .getByRole("dialog")
    .getByText(/Limits: \$/)
    .waitFor();
  await confirm(/Resuming/);
  await page.locator(".code-row.added", { hasText: "To the end, once only" }).first().waitFor();
  await page.locator(".whence").getByText("To merge").waitFor();
});

test("a diff shows odd files as they are, and of 20,000 lines only those in sight", async (t) => {
  const markup = '<img src=x onerror="alert(1)">';
  const files = {
    "old name.txt": "one\ntwo\nthree\nfour\n",
    "gone.txt": "gone\n",
    "blank.txt": "a\nb\n\n",
    "dos.txt": "x\n",
  };
  const long = Array.from({ length: 20_000 }, (_, at) => `const line${at + 1} = ${at};\n`).join("");
  const odd = {
    "old name.txt": null,
    "nëw näme.txt": files["old name.txt"],
    "gone.txt": null,
    "blank.txt": "a\nc\n\n",
    "dos.txt": "x\r\n",
    "a.html": `${markup}\n--- a/x\n\u202eevil`,
    "a.png": Buffer.from([0, 1, 2]),
    "zz.txt": "ends\n\n \n",
  };
  const graph = { Odd: [], Long: [], Middling: [] };
  const middling = long.slice(0, long.indexOf("const line901 "));
  const changes = { odd, long: { "long.mjs": long }, middling: { "middling.mjs": middling } };
  const script = builders(graph, ({ task }) => changes[task.item]);
  const { box, night } = await project(t, graph, { script, files });
  await night("--all", "--jobs", "2");
  const { page, open, dialog } = await reviewing(t, { box });

  await open("Odd");
  const headings = (await page.locator(".changed-file h3").allTextContents()).filter(
    (text) => !text.startsWith("docs/"),
  );
  assert.deepEqual(headings, [
    "a.htmlnew+3 −0",
    "a.pngnewbinary",
    "blank.txt+1 −1",
    "dos.txt+1 −1",
    "gone.txtdeleted+0 −1",
    "nëw näme.txtrenamed from old name.txt",
    "zz.txtnew+3 −0",
  ]);
  const first = await page.locator(".changed-file").first().locator(".code-row").allTextContents();
  assert.deepEqual([first, await page.locator("main img").count()], [[markup, "--- a/x", "U+202Eevil"], 0]);
  assert.equal(await page.locator("[data-remark='ends in CRLF']").count(), 1);
  await page
    .locator(".code-row", { hasText: /^gone$/ })
    .getByRole("button")
    .click();
  await page.getByLabel("Your comment on line 1").fill("Keep this");
  await page.getByRole("button", { name: /^Send back/ }).click();
  await dialog.getByText("Comment on gone.txt: About the earlier line gone: Keep this").waitFor();
  await page.keyboard.press("Escape");

  await open("Middling");
  await page.locator(".changed-file", { hasText: "middling.mjs" }).getByText("const line1 = 0;").waitFor();
  await eventually(async () => {
    await page.keyboard.press("Control+f");
    return page.getByText("const line900 = 899;").count();
  }, 1);

  await open("Long");
  await page.getByText("const line1 = 0;").waitFor({ state: "attached" });
  await page.locator(".reading").press("End");
  await page.getByText("const line20000 = 19999;").waitFor();
  await eventually(async () => (await page.locator(".code-row").count()) < 400, true);
});
