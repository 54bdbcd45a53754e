// The Host shims, inside the real hosts. A probe plugin reaches each primitive, which no one command of ours does.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { example, isAlive, sandbox, waitFor } from "../harness/index.mjs";

/** Each runs `/probe CHECK`, ends the host, and returns text that holds the result. */
const hosts = {
  async "Claude Code -p"(box, check) {
    await bundle("claude", `${box.pkg}/hooks/claude.js`);
    const { stdout, stderr } = await box.claude.print(`/probe ${check}`);
    return stdout + stderr;
  },
  async "opencode run"(box, check) {
    await useOpencodeProbe(box);
    const { stderr } = await box.opencode.run(["--command", "probe", check]);
    return box.model.requests[0]?.prompt ?? stderr;
  },
};

for (const [name, probe] of Object.entries(hosts)) {
  test(`a process that a slash command detaches outlives ${name}`, async (t) => {
    const box = await sandbox(t, { from: example });
    const pid = resultIn(await probe(box, "detach"));
    assert.ok(isAlive(pid));
    box.write({ go: "" });
    await waitFor(() => !isAlive(pid));
    assert.match(box.read("logs/detached.log"), /^kept=yes gone=yes\n[\s\S]*Watering rota/);
  });

  test(`files and processes keep the Host trait's promises in ${name}`, async (t) => {
    const box = await sandbox(t);
    box.write({ large: Buffer.alloc(9_000_000) });
    fs.symlinkSync("large", `${box.dir}/link`);
    assert.deepEqual(resultIn(await probe(box, "primitives")), {
      secondCreate: "EEXIST",
      content: "é!!",
      kind: "file",
      size: 4,
      belowFile: "ENOTDIR",
      listing: ["moved file"],
      largeSize: 9_000_000,
      realPath: `${box.dir}/large`,
      absent: Array(5).fill("ENOENT"),
      removed: "ENOENT",
      child: { stdout: "typed", stderr: "given\n", code: 3 },
      signalled: null,
      noProgram: "ENOENT",
      alive: [true, false],
    });
  });
}

const resultIn = (text) => JSON.parse(/result=(.*)/.exec(text)?.[1] ?? assert.fail(text));

function bundle(probe, outfile, options) {
  const entry = fileURLToPath(new URL(`probe/${probe}.mjs`, import.meta.url));
  return build({ entryPoints: [entry], outfile, bundle: true, format: "esm", target: "es2022", ...options });
}

async function useOpencodeProbe(box) {
  await bundle("opencode", `${box.root}/probe.js`, { platform: "node" });
  box.opencode.configure({
    plugin: [[`${box.root}/probe.js`, { packageRoot: box.pkg }]],
    command: { probe: { template: "$ARGUMENTS" } },
  });
}
