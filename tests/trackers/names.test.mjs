// Repositories and issues under other names than the plain ones.
import assert from "node:assert/strict";
import { test } from "node:test";
import { project, queue, verdictsOn } from "./support.mjs";

test("a clone whose origin is the name from before a transfer works as any other", async (t) => {
  const { box, github, ticket, agree, run } = await project(t);
  const old = "http://github.localhost/before/old.git";
  box.git("config", "--global", "--add", `url.${github.bare}.insteadOf`, old);
  box.git("remote", "set-url", "origin", old);
  github.intercept = ({ method, path, query }) => {
    if (!path.startsWith("/repos/before/old")) return;
    const url = `http://api.github.localhost${path.replace("before/old", "o/r")}?${new URLSearchParams(query)}`;
    return [method === "GET" ? 301 : 307, { message: "Moved Permanently", url }, { location: url }];
  };

  await agree(["http://github.localhost/o/r/issues/1"]);
  assert.equal((await run()).code, 0);
  assert.equal((await run(["1", "--address"])).code, 0);
  assert.equal((await box.cli(["review", "pr", "2"])).code, 0);
  assert.deepEqual([ticket.labels[0], github.pulls().map((pull) => verdictsOn(pull).length)], [queue, [2]]);
});

test("an issue that was transferred is refused, even if it kept its number", async (t) => {
  const { box, github } = await project(t);
  const html_url = "http://github.localhost/o/other/issues/1";
  github.intercept = ({ path }, serve) => (path.endsWith("/issues/1") ? [200, { ...serve()[1], html_url }] : undefined);
  assert.match((await box.cli(["run", "1"])).stderr, /#1 has moved to .*o\/other\/issues\/1/);
});

test("a ticket waits for issues that it names by address, also for those that cannot be seen", async (t) => {
  const { box, github } = await project(t);
  const body = "### Depends on\n\n- http://github.localhost/o/r/issues/1\n- #2\n- a/done#1\n- a/private#1";
  github.issue("Use sums", body);
  github.intercept = ({ path }) => (path === "/repos/a/done/issues/1" ? [200, { state: "closed" }] : undefined);
  const terminal = box.cliInTerminal(["agree", "2"]);
  await terminal.waitFor("to be worked on unattended?");
  assert.match(terminal.screen(), /Waits for[^#]*#1[^#]*https:\/\/github\.localhost\/a\/private\/issues\/1/);
  assert.doesNotMatch(terminal.screen().split("Waits for")[1], /a\/done|#2/);
});
