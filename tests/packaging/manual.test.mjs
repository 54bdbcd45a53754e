// The manual's links and length, and the help and the tools against the package. tests/manual/ has the generated parts.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { repository, sandbox } from "../harness/index.mjs";

const inDocs = fs.readdirSync(`${repository}/docs`).filter((name) => name.endsWith(".md"));
const pages = ["README.md", ...inDocs.map((name) => `docs/${name}`)];
const textOf = (file) => fs.readFileSync(path.join(repository, file), "utf8");

test("every slash command is in the help, and every tool in the manual", async (t) => {
  const box = await sandbox(t, { script: () => "Hello." });
  const [tools] = textOf("docs/commands.md").match(/^## The agent's tools.+?^## /ms);
  const help = (await box.cli(["--help"])).stdout;

  for (const name of fs.readdirSync(`${box.pkg}/skills`)) {
    const isAlias = box.read(`${box.pkg}/skills/${name}/SKILL.md`).includes("The same as /thirdshift:");
    assert.ok(isAlias || name === "help" || help.includes(`\n  ${name} `), `${name} is not in the help`);
  }
  await box.claude.print("Hello");
  const offered = JSON.stringify(box.model.requests[0].body).match(/(?<=mcp__thirdshift__)\w+/g) ?? [];
  assert.ok(offered.includes("ready"), `${offered}`);
  for (const name of offered) assert.ok(tools.includes(`\`${name}\``), `the tool ${name} is not in the manual`);
});

test("the names of the tools that we replace work at a terminal", async (t) => {
  const box = await sandbox(t);
  for (const [typed, meant] of [
    ["handover", "run"],
    ["review-lead", "review code"],
    ["pr-revision", "run"],
    ["review 12", "review pr"],
  ]) {
    const { stdout } = await box.cli(["-C", box.dir, ...typed.split(" "), "--help"]);
    assert.ok(stdout.includes(`Usage: thirdshift ${meant} [OPTIONS]`), stdout);
  }
});

test("every link in the manual leads to a file, and to a heading in it", () => {
  const prose = (file) => fs.readFileSync(file, "utf8").replace(/^```.*?^```/gms, "");
  const anchor = (heading) => heading.toLowerCase().replace(/[^\w -]/g, "");
  const anchors = (file) => [...prose(file).matchAll(/^#+ (.+)/gm)].map(([, one]) => anchor(one).replaceAll(" ", "-"));
  for (const page of [...pages, "CHANGELOG.md", "tests/README.md"]) {
    const from = path.join(repository, page);
    const text = prose(from).replace(/`[^`\n]*`/g, "");
    for (const [link, name, heading] of text.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const file = name ? path.resolve(from, "..", name) : from;
      assert.ok(fs.existsSync(file) && (!heading || anchors(file).includes(heading)), `${page}: ${link}`);
    }
  }
});

test("the README leads to every page", () => {
  for (const name of inDocs) assert.ok(textOf("README.md").includes(`](docs/${name}`), `${name} is not in the README`);
});

test("the manual stays short enough to be read", () => {
  const words = (page) => textOf(page).match(/\S+/g).length;
  const total = pages.reduce((sum, page) => sum + words(page), 0);
  assert.ok(words("docs/guide.md") < 3000, `The guide has ${words("docs/guide.md")} words.`);
  assert.ok(total < 18000, `The manual has ${total} words.`);
});
