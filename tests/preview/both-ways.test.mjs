// What the page does alike when it is served and when it is opened as a file.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { browserNames } from "./browser.mjs";
import { eventually, visit } from "./support.mjs";

const ways = ["served", "file"];

for (const [way, browser] of ways.flatMap((way) => browserNames.map((browser) => [way, browser]))) {
  test(`${way}, in ${browser}: what if, search, and an edit to a Requires line`, async (t) => {
    const { box, page, button, card, column, holds, retype, show, download, isAccessible } = await visit(t, way, {
      browser,
    });
    const before = box.read(".claude/FEATURES.md");
    const report = JSON.parse((await box.cli(["ready", "--json"])).stdout);
    const ready = await column("ready");
    assert.deepEqual(ready.toSorted(), report.ready.map((unit) => unit.title).sort());
    const advice = await page.locator(".next .title").allTextContents();
    assert.deepEqual(
      advice,
      report.recommendations.map((pick) => pick.title),
    );

    await card("Sign in by email link").click();
    await page.getByText("Only a hash of the link's token is stored.").waitFor();
    await button(/What if this ships/).click();
    const freed = () => page.locator(".card", { hasText: "Newly ready" }).locator(".title").allTextContents();
    await eventually(freed, ["Waiting list", "Watering rota: MVP - Sign up for an evening"]);
    await isAccessible("what if");
    await button("Reset").click();
    await eventually(() => column("ready"), ready);

    await page.getByRole("searchbox").fill("PAPER shed");
    await eventually(async () => [(await column("blocked")).length, await column("ready")], [3, []]);
    await page.getByRole("searchbox").fill("");
    await button("Bugs").click();
    await eventually(() => column("ready"), ["Emails go out twice", "Plot 10 sorts before plot 2"]);
    await button("Bugs").click();

    await card("Waiting list").click();
    await button(/Edit entry/).click();
    await retype("**Requires:** [Sign in", "**Requires:** none.");
    await holds("ready", "Waiting list");
    await show("Graph");
    await eventually(() => page.locator(".edge").count(), 5);

    await page.locator(".cm-content").focus();
    for (const _ of "none.") await page.keyboard.press("Backspace");
    await page.keyboard.type("[🌙](x.md)");
    await eventually(async () => (await page.locator(".cm-lintRange-error").allTextContents()).join(""), "[🌙](x.md)");
    await page.getByText("FEATURES.md:15:15").waitFor();
    for (const _ of "[🌙](x.md)") await page.keyboard.press("Backspace");
    await page.keyboard.type("[nothing fits");
    await page.keyboard.press("Escape");
    for (const _ of "nothing fits") await page.keyboard.press("Backspace");
    await page.keyboard.type("skip");
    await page.getByRole("option", { name: /Skip watering/ }).click();
    await button("Longest chain: 5").waitFor();
    await eventually(() => page.locator(".edge").count(), 6);
    assert.match(await card("Waiting list").textContent(), /Blocked/);
    assert.equal(box.read(".claude/FEATURES.md"), before);

    const link = "[Skip watering after rain](FEATURES.md#skip-watering-after-rain)";
    const after = before.replace("** [Sign in by email link](features/email-sign-in.md).", `** ${link}`);
    if (way === "file") {
      assert.equal(await download("Download"), after);
      return page.getByRole("option", { name: "FEATURES.md (downloaded)" }).waitFor({ state: "attached" });
    }
    await page.keyboard.press("Control+s");
    await page.getByText("Saved FEATURES.md.").waitFor();
    assert.equal(box.read(".claude/FEATURES.md"), after);
  });
}

for (const way of ways) {
  test(`${way}: hostile text stays text`, async (t) => {
    const requests = [];
    const canary = http.createServer((request, response) => requests.push(request.url) && response.end());
    await once(canary.listen(0, "127.0.0.1"), "listening");
    t.after(() => canary.close());
    const at = `http://127.0.0.1:${canary.address().port}`;
    const tag = `<img src="${at}/tag" onerror="window.ran=1">`;
    const text = [
      `</script><script>window.ran=1</script> ${tag} ![picture](${at}/picture) [press](javascript:window.ran=1)`,
      `<style>@import "${at}/style";</style>\n<iframe src="${at}/frame"></iframe>\n<!-- <script>`,
      `--> <meta http-equiv="refresh" content="0;url=${at}/refresh">`,
      `| a |\n|:-:|\n| [web](${at}/link) |`,
    ].join("\n\n");
    const entries = `## ${tag}\n\n### [Trap ${tag}](bugs/trap.md)\n\n${text}\n\n**Requires:** none.\n**External:** ${tag}\n`;
    const files = { ".claude/BUGS.md": `${entries}\n### Next\n\n**Requires:** ${tag}\n`, ".claude/bugs/trap.md": text };
    const { page, button, card, show } = await visit(t, way, { files });
    const live = () =>
      page.locator("#app :is([src], script, iframe, style, meta, [onerror], [href^=javascript])").count();

    await card("Trap").click();
    await page.locator(".breakout").getByText("<script>window.ran=1</script>").waitFor();
    assert.equal(await page.locator(".panel h2").textContent(), `Trap ${tag}`);
    await page.locator(".breakout").getByText("Image: picture").waitFor();
    assert.deepEqual(await page.locator(".breakout a").allTextContents(), ["web"]);
    assert.equal(await live(), 0);
    await show("Graph");
    await button(/Edit entry/).click();
    await page.locator(".findings").getByText("onerror").first().waitFor();
    assert.deepEqual([await live(), await page.evaluate(() => window.ran), requests], [0, undefined, []]);
  });
}

for (const way of ways) {
  test(`${way}: delivered work is set apart as by ready, and never recommended`, async (t) => {
    const title = "Sign in by email link";
    const prepare = (box) => {
      const [key, head] = ["sign-in-by-email-link", box.git("commit-tree", "-p", "HEAD", "-m", "Work", "HEAD^{tree}")];
      const [branch, base] = [`thirdshift/${key}`, box.git("rev-parse", "HEAD")];
      box.git("branch", branch, head);
      const mark = { format: 1, key, title, run: "r", branch, head, base, record: "r.md", content: "", isEntry: true };
      box.write({ [`.git/thirdshift/delivered/${key}.json`]: mark });
    };
    const { box, page, card, column, holds, isAccessible } = await visit(t, way, { prepare });
    const report = JSON.parse((await box.cli(["ready", "--json"])).stdout);
    assert.deepEqual([report.delivered.length, await column("delivered")], [1, [title]]);
    assert.equal((await column("ready")).length, report.ready.length);
    assert.ok(!(await page.locator(".next .title").allTextContents()).includes(title));
    assert.match(await card(title).textContent(), /Waits for a merge: thirdshift\/sign-in/);
    await isAccessible("delivered work");
    if (way === "file") return;
    box.git("branch", "-D", "thirdshift/sign-in-by-email-link");
    await holds("ready", title);
  });
}
