// Starting the server: from a shell and from both real hosts.
import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";
import { example, isAlive, sandbox, waitFor } from "../harness/index.mjs";
import { address } from "./browser.mjs";

/** A project whose "browser" notes the address that it was given. */
async function project(t, files) {
  const box = await sandbox(t, { from: example, files });
  box.write({ browser: `#!/bin/sh\nenv > '${box.root}/browser.env'\necho "$1" > '${box.dir}/opened'\n` }, box.bin);
  box.env.BROWSER = path.join(box.bin, "browser");
  return box;
}

const status = (url, headers) =>
  new Promise((resolve, reject) =>
    http.get(url, { headers }, (got) => resolve(got.resume().statusCode)).on("error", reject),
  );

/** Why the page at this address cannot merge, or `null`. */
const refusalAt = async (url) => (await (await fetch(`${url}api/review`)).json()).refusal;

async function isServing(t, said) {
  const [url, pid] = [said.match(address)?.[0], Number(said.match(/process is (\d+)/)?.[1])];
  assert.ok(url && pid, said);
  t.after(() => isAlive(pid) && process.kill(pid));
  const { snapshot } = await (await fetch(`${url}api/backlog`)).json();
  assert.match(snapshot.files["FEATURES.md"], /Watering rota/);
  return url;
}

test("the server listens on loopback, opens the browser without the token, and checks who asks", async (t) => {
  const box = await project(t);
  box.env.CLAUDE_CODE_OAUTH_TOKEN = "a-dummy-login";
  const server = box.startCli(["preview"]);
  const [url] = await server.waitForOutput(address);
  const { port, origin, pathname } = new URL(url);
  if (process.platform === "linux") {
    const bound = new RegExp(`(\\w+):${Number(port).toString(16).padStart(4, "0")} \\S+ 0A`, "i");
    assert.equal(fs.readFileSync(`/proc/${server.pid}/net/tcp`, "utf8").match(bound)[1], "0100007F");
  }
  const opened = await waitFor(() => box.read("opened").trim());
  assert.ok(!opened.includes(pathname.slice(1, -1)));
  assert.doesNotMatch(fs.readFileSync(`${box.root}/browser.env`, "utf8"), /a-dummy-login/);
  assert.equal((await fetch(opened)).url, url);
  const refused = [status(opened), status(origin), status(url, { host: "a.invalid" }), status(url, { origin: "null" })];
  assert.deepEqual(await Promise.all(refused), [403, 403, 403, 403]);

  for (const flags of [[], ["--detach"]]) {
    const second = await box.cli(["preview", "--no-open", "--port", port, ...flags]);
    assert.match(second.stderr, /cannot listen.*in use.*another --port/);
    assert.equal(second.code, 2);
  }
});

test("links out of the project are neither shown nor saved through", async (t) => {
  const box = await project(t, { ".env": "private" });
  box.write({ "outside.md": "private" }, box.root);
  const link = (target, file) => {
    fs.rmSync(path.join(box.dir, ".claude", file));
    fs.symlinkSync(target, path.join(box.dir, ".claude", file));
  };
  link("../../../outside.md", "bugs/double-emails.md");
  link("../../.env", "features/watering-rota.md");
  const url = await isServing(t, (await box.cli(["preview", "--detach", "--no-open"])).stdout);
  assert.doesNotMatch(await (await fetch(`${url}api/backlog`)).text(), /private/);
  for (const file of ["bugs/double-emails.md", "features/watering-rota.md"]) {
    const body = JSON.stringify({ path: file, base: "private", text: "changed" });
    const saved = await fetch(`${url}api/backlog/save`, {
      method: "POST",
      body,
      headers: { origin: new URL(url).origin },
    });
    assert.ok([404, 422].includes(saved.status), file);
  }
  assert.deepEqual([box.read(".env"), box.read("../outside.md")], ["private", "private"]);

  link("../.env", "FEATURES_HISTORY.md");
  assert.equal((await fetch(`${url}api/backlog`)).status, 422);
  assert.match((await box.cli(["preview", "--out", "page.html"])).stderr, /FEATURES_HISTORY.md is a link/);
  assert.ok(!box.exists("page.html"));
});

test("other commands run without the previewer's files, and an export carries the libraries' licences", async (t) => {
  const box = await project(t);
  await box.cli(["preview", "--out", "page.html"]);
  for (const library of ["preact", "@codemirror/view", "@dagrejs/dagre"]) {
    assert.match(box.read("page.html"), new RegExp(`\n${library} [\\d.]+\n[^]{0,200}Copyright`));
  }
  assert.doesNotMatch(box.read("page.html"), /hljs|highlight\.js/, "the review screen stays with the server");
  for (const name of ["preview", "listen.cjs"]) fs.rmSync(path.join(box.pkg, "lib", name), { recursive: true });
  assert.equal((await box.cli(["ready"])).code, 0);
});

test("in Claude Code the slash command leaves a server that outlives the session", async (t) => {
  const box = await project(t);
  const { stdout, stderr } = await box.claude.print("/thirdshift:preview --review");
  const shown = await isServing(t, stdout + stderr);
  const opened = await waitFor(() => box.read("opened").trim());
  assert.match(opened, /#review$/);
  assert.match(await refusalAt(shown), /shown in a session/);
  assert.equal(await refusalAt((await fetch(opened)).url.match(address)[0]), null);
  assert.deepEqual(box.model.requests, []);
});

test("in opencode the slash command starts a server and shows its address", async (t) => {
  const box = await project(t);
  const session = await (await box.opencode.serve()).session();
  await session.command("thirdshift:preview", "--no-open");
  assert.match(await refusalAt(await isServing(t, await session.shown())), /shown in a session/);
  assert.deepEqual(box.model.requests, []);
});
