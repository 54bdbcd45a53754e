// As much of starting a program on Windows as shows here: Node says that it is on Windows, and cmd.exe is a script.
import assert from "node:assert/strict";
import { test } from "node:test";
import { sandbox, waitFor } from "../harness/index.mjs";

test("one of npm's .cmd scripts starts through cmd.exe, and its arguments stay text", async (t) => {
  const box = await sandbox(t);
  box.write({ "tool.CMD": "@echo off\n", "cmd.exe": '#!/bin/sh\necho "$@"\n' }, box.bin);
  box.write({ "windows.cjs": 'Object.defineProperty(process, "platform", { value: "win32" });\n' });
  const command = { argv: ["tool", "a & b"], cwd: box.dir, env: {} };
  const { code, stderr } = await box.run([process.execPath, "-r", "./windows.cjs", `${box.pkg}/lib/detach.cjs`], {
    stdin: JSON.stringify({ command, log: `${box.dir}/log` }),
    env: { PATH: box.bin, PATHEXT: ".EXE;.CMD", comspec: `${box.bin}/cmd.exe` },
  });
  assert.equal(code, 0, stderr);
  assert.match(await waitFor(() => box.read("log")), /\/c "".*tool\.CMD" "a & b""/);
});
