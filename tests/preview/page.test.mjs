// The exported page: other files, the keyboard, a phone, and backlogs that are empty or large.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { makeBacklog } from "../bench/lib/make-backlog.mjs";
import { eventually, visit } from "./support.mjs";

test("an empty page takes dropped and picked files, offline", async (t) => {
  const options = { from: null, files: { ".claude/FEATURES.md": "# Features\n" }, offline: true };
  const { box, page, button, card, column, isAccessible } = await visit(t, "file", options);
  await page.getByText("thirdshift add feature").waitFor();
  await isAccessible("empty");
  const index = (title) => `### [${title}](bugs/a.md)\n\n**Requires:** none.\n`;
  const own = (file) => path.join(box.root, file);
  const files = { "shop/.nightshift/BUGS.md": index("In a folder"), "shop/.nightshift/bugs/a.md": "Its breakout." };
  box.write(
    { ...files, "BUGS.md": index("Dropped"), "QUICK_WINS.md": "- **Picked.** Yes.\n", "notes.md": "" },
    box.root,
  );
  const pick = async (name, file) => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(name).click()]);
    await chooser.setFiles(own(file));
  };
  const session = await page.context().newCDPSession(page);
  const drop = async (file) => {
    const data = { items: [], files: [own(file)], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
    }
  };

  await pick("Open folder", "shop");
  await card("In a folder").click();
  await page.getByText("Its breakout.").waitFor();
  assert.equal(await page.locator("h1").textContent(), "shop");
  await drop("BUGS.md");
  await eventually(() => column("ready"), ["Dropped"]);
  await pick("Open files", "QUICK_WINS.md");
  await eventually(() => column("ready"), ["Picked"]);
  await drop("notes.md");
  await page.getByText("There is no FEATURES.md").waitFor();
  assert.deepEqual(await column("ready"), ["Picked"]);
  await drop("shop");
  await eventually(() => column("ready"), ["In a folder"]);
});

test("the keyboard reaches cards, details and the graph, which pans and zooms", async (t) => {
  const cycle = "### Hen\n\n**Requires:** [Egg](e.md).\n\n### Egg\n\n**Requires:** [Hen](h.md).\n";
  const prepare = (box) => box.write({ ".claude/BUGS.md": `${box.read(".claude/BUGS.md")}\n${cycle}` });
  const { page, button, card, show, isAccessible } = await visit(t, "file", { prepare });
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const focused = () =>
    page.evaluate(() => (document.activeElement.querySelector(".title") ?? document.activeElement).textContent);
  await isAccessible("the board");
  await press("/");
  while ((await focused()) !== "2-node cycle") await press("Tab");
  await press("ArrowRight", "ArrowRight", "ArrowDown", "ArrowUp", "Enter");
  await page.locator(".panel h2:focus", { hasText: "Waiting list" }).waitFor();
  await press("Escape");
  await page.locator(".card:focus", { hasText: "Waiting list" }).waitFor();
  await page.goBack();
  await page.locator(".panel h2", { hasText: "Waiting list" }).waitFor();
  await press("Escape");

  await show("Graph");
  await isAccessible("the graph");
  assert.deepEqual([await page.locator(".cycle .edge").count(), await page.locator(".edge.thick").count()], [2, 3]);
  await card("Reminders").click();
  const lit = async () => (await page.locator(".node:not(.faint) .title").allTextContents()).sort();
  const related = ["Emails go out twice", "MVP - Sign up for an evening", "Reminders", "Sign in by email link"];
  await eventually(lit, [...related, "Skip watering after rain"]);
  await button("Switch between light and dark").click();
  await isAccessible("a selection, in the dark");

  await page.getByRole("searchbox").fill("egg");
  await page.getByText("1 of 1").waitFor();
  await eventually(lit, ["Egg", ...related, "Skip watering after rain"]);
  await page.getByRole("searchbox").fill("");
  await eventually(lit, [...related, "Skip watering after rain"]);

  const place = () => card("Reminders").boundingBox();
  const first = await place();
  await page.mouse.move(first.x + 20, first.y + 20);
  await page.mouse.down();
  await page.mouse.move(first.x + 70, first.y + 20);
  await page.mouse.up();
  await eventually(async () => Math.round((await place()).x - first.x), 50);
  await card("Reminders").focus();
  await press("+");
  await eventually(async () => ((await place()).width / first.width).toFixed(2), "1.25");
  await button("1 cycle").click();
  await eventually(lit, ["Egg", "Hen"]);
  await card("Reminders").click();
  await press("W");
  await page.getByRole("region", { name: "What if" }).waitFor();
  await page.reload();
  await page.locator("html[data-theme=dark] .node").first().waitFor();
});

test("at phone width nothing runs off the side", async (t) => {
  const phone = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
  const { page, button, card, show, isAccessible } = await visit(t, "file", phone);
  const fits = async (state) => {
    const overflows = () =>
      [...document.querySelectorAll("html, .board, .columns, .body")].some((part) => part.scrollWidth > 360);
    assert.equal(await page.evaluate(overflows), false, state);
    await isAccessible(state);
  };
  await fits("the board");
  await card("Sign in by email link").tap();
  await button(/What if this ships/).tap();
  await page.getByText("2 more are ready").waitFor();
  await card("Seed swap board").tap();
  await fits("details");
  await button(/Edit entry/).tap();
  await fits("the editor");
  await show("Graph");
  await page.locator(".node", { hasText: "Shipped" }).waitFor();
  await fits("the graph");

  await page.locator(".node", { hasText: "Shipped" }).tap();
  await page.locator(".panel h2").waitFor();
  assert.ok((await page.locator(".frame").boundingBox()).height > 200, "the graph stays in sight");
  await button("Close the panel").tap();
  await button("Deselect").waitFor();
  assert.deepEqual(
    [await page.locator(".panel").count(), await page.locator(".node[aria-current=true]").count()],
    [0, 1],
  );
});

test("a large backlog draws only what is in sight", async (t) => {
  const prepare = (box) => makeBacklog(box.dir, 2000, "chain");
  const { page, card, column, show } = await visit(t, "file", { from: null, prepare });
  assert.equal(await page.locator(".column.blocked .count").textContent(), "1,999");
  assert.ok((await column("blocked")).length < 20);
  await page.locator(".column.blocked .card").first().press("End");
  await page.locator(".card:focus .title", { hasText: / 1998$/ }).waitFor();
  await page.keyboard.press("Home");
  await page.locator("[aria-posinset='1'] .card:focus").waitFor();
  await page.locator(".column.blocked .scroller").evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await eventually(async () => (await column("blocked")).at(-1).endsWith(" 1998"), true);

  await show("Graph");
  await page.getByText("18 of 2,000").waitFor();
  await page.getByRole("searchbox").fill("1000");
  await card(/ 1001$/).waitFor();
  assert.equal(await page.locator(".node").count(), 18);
  await page.getByRole("searchbox").fill("150");
  await page.getByRole("searchbox").press("Enter");
  await page.getByText(/^2 of \d+$/).waitFor();
  const second = await page.locator(".node.sought .title").textContent();
  await page.getByRole("searchbox").fill("");
  await eventually(() => page.locator(".node.faint").count(), 0);
  await card(second).waitFor();
});
