// The harness's own promises, on which every real-host test rests.
import assert from "node:assert/strict";
import { test } from "node:test";
import { apiError, example, inTurn, isAlive, sandbox, toolCall, waitFor } from "../harness/index.mjs";

test("Claude Code runs a scripted tool call and reports a scripted error", async (t) => {
  const box = await sandbox(t, { files: { "note.txt": "water the beans" } });
  box.model.script = inTurn(toolCall("Read", { file_path: `${box.dir}/note.txt` }), "I read it.", apiError(401));
  const read = await box.claude.print("Read the note");
  assert.equal(read.stdout.trim(), "I read it.", read.stderr);
  const [first, second] = box.model.requests;
  assert.match(first.prompt, /Read the note/);
  assert.match(second.toolResults[0].text, /water the beans/);
  assert.deepEqual([first.host, second.step, second.toolResults[0].name], ["claude", 1, "Read"]);
  assert.ok(first.session);
  assert.equal((await box.claude.print("Again")).code, 1);
});

test("opencode runs a scripted tool call, and its title request stays out of the record", async (t) => {
  const box = await sandbox(t, { files: { "note.txt": "water the beans" } });
  box.model.script = inTurn(toolCall("read", { filePath: `${box.dir}/note.txt` }), "I read it.");
  const read = await box.opencode.run("Read the note");
  assert.match(read.stdout, /I read it\./, read.stderr);
  assert.equal(box.model.requests.length, 2);
  assert.match(box.model.requests[1].toolResults[0].text, /water the beans/);
  assert.equal(box.model.requests[1].host, "opencode");
});

test("the CLI sees a terminal under tmux and none in a pipe", async (t) => {
  const box = await sandbox(t, { from: example });
  const terminal = box.cliInTerminal(["ready"]);
  assert.equal(await terminal.exited(), 0);
  assert.ok(terminal.screen({ colours: true }).includes("\x1b[1m"));
  assert.ok(!(await box.cli(["ready"])).stdout.includes("\x1b"));
});

test("a detached process ends with its test", { skip: process.platform !== "linux" }, async (t) => {
  let pid;
  await t.test("start it", async (t) => {
    const box = await sandbox(t);
    pid = Number((await box.run(["sh", "-c", "setsid sleep 600 >/dev/null 2>&1 & echo $!"])).stdout);
    assert.ok(isAlive(pid));
  });
  await waitFor(() => !isAlive(pid));
});
