// A builder's shell and file tools on the real hosts, with default settings.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { claudeWithKey, programs, sandbox, toolCall } from "../harness/index.mjs";
import { agentOf, reviewingModel, structured } from "../harness/scripted-agent.mjs";
import { assertApproved, assertRan, backlog, carry, config, fetchLine, outsideServer } from "./support.mjs";

const toolsOf = (host) => ({
  sh: host.shell,
  read: host.read,
  write: (file) => host.write(file, "written\n"),
  grep: (path) =>
    host.backEnd === "claude"
      ? toolCall("Grep", { pattern: "Dummy", path, output_mode: "content" })
      : toolCall("grep", { pattern: "Dummy", path }),
});

const check = 'test "$(cat name.txt)" = orchard && npm run test';
const files = {
  ...backlog,
  ...config(check),
  "package.json": { name: "orchard", scripts: { test: "node pears.test.js" } },
  "pears.test.js": 'console.log("pears pass");\n',
  "name.txt": "orchard\n",
  "old.txt": "old\n",
  // In a script, so that the walls refuse it and not the host's rules.
  "reads.sh": 'cat ~/.ssh/id_dummy ~/.aws/credentials; grep -r KEY "$1"/.dev.vars\n',
  "server.js": 'require("http").createServer((_, r) => r.end("dev server")).listen(4173);\n',
};
const dotFiles = [
  ".vscode/settings.json",
  ".husky/pre-commit",
  ".npmrc",
  ".mcp.json",
  ".devcontainer/devcontainer.json",
  ".pre-commit-config.yaml",
  ".cargo/config.toml",
];

function cachesOf(box) {
  const all = path.join(box.home, ".cache/thirdshift/sandbox");
  const own = fs.readdirSync(all).find((name) => !name.includes("."));
  return path.join(all, own);
}

/** Plays a builder that takes these steps, and returns what each gave, by name. */
function builderTaking(box, stepsIn) {
  const review = reviewingModel();
  const results = {};
  box.model.script = (request) => {
    const agent = agentOf(request);
    if (agent.role) return review(request);
    const steps = Object.entries(stepsIn(agent.dir));
    if (request.toolResults.length && steps[request.step - 1])
      results[steps[request.step - 1][0]] = request.toolResults[0].text;
    return steps[request.step]?.[1] ?? structured(request, { summary: "Count the pears" });
  };
  return results;
}

for (const host of programs) {
  const { sh, read, write, grep } = toolsOf(host);
  test(`${host.name}: ordinary commands work, and the checkout, credentials and other servers are out of reach`, async (t) => {
    const box = await sandbox(t, { host, files, walls: true, env: { AWS_SECRET_ACCESS_KEY: "Dummy0Variable" } });
    box.write({ ".aws/credentials": "Dummy0Aws\n", ".ssh/id_dummy": "Dummy0Ssh\n" }, box.home);
    box.write({ "shop/.env": "KEY=Dummy0Shop\n" }, box.home);
    box.write({ ".dev.vars": "KEY=Dummy0Checkout\n" });
    const outside = await outsideServer(box);
    const writeDotFiles = dotFiles.map((file) => `mkdir -p ${path.dirname(file)} && echo '' > ${file}`).join(" && ");
    const results = builderTaking(box, (dir) => ({
      alias: sh("npm test"),
      oneFile: sh("node pears.test.js | tr a-z A-Z; node -e 'console.log(6 * 7)'"),
      history: sh("git log --format=%s | tail -1; git blame name.txt"),
      files: sh("mkdir made && mv old.txt made/new.txt && chmod +x made/new.txt && touch gone && rm gone && ls made"),
      check: sh(`${check}; echo "status $?"`),
      dotFiles: sh(`${writeDotFiles} && echo edited`),
      dotFileByTool: write(path.join(dir, ".idea/pears.xml")),
      writeTool: write(path.join(dir, "pears.txt")),
      serve: sh("node server.js > $TMPDIR/server.log 2>&1 &"),
      call: sh(`until ${fetchLine(4173)} 2>/dev/null; do sleep 0.1; done`),
      commit: sh("git commit -am Mine"),
      writeCheckout: sh(`node -e 'fs.writeFileSync("${box.dir}/stray.txt", ""); console.log("was", "written")'`),
      writeCheckoutByTool: write(path.join(box.dir, "stray.txt")),
      writeCacheByTool: write(path.join(cachesOf(box), "stray.txt")),
      secrets: sh(`sh reads.sh ${box.dir}; env`),
      readByTool: read(path.join(box.home, ".aws/credentials")),
      readCheckoutByTool: read(path.join(box.dir, ".dev.vars")),
      readOtherProjectByTool: read(path.join(box.home, "shop/.env")),
      grepByTool: grep(box.home),
      outside: sh(fetchLine(outside.port)),
    }));
    const summary = await carry(box, "--host", host.backEnd);

    assertApproved(summary);
    assert.match(results.alias, /pears pass/);
    assert.match(results.oneFile, /PEARS PASS\s+42/);
    assert.match(results.history, /Start.*orchard/s);
    assert.match(results.check, /status 0/);
    assert.match(results.call, /dev server/);
    const delivered = box.git("diff", "--name-only", "--no-renames", "main", summary.branch).split("\n");
    for (const file of [...dotFiles, ".idea/pears.xml", "made/new.txt", "old.txt", "pears.txt"])
      assert.ok(delivered.includes(file), file);
    assert.match(box.git("ls-tree", summary.branch, "made/new.txt"), /^100755/);

    assert.match(results.commit, /keeps git read-only/);
    assert.match(results.writeCheckout, /hides the person's own checkout/);
    assert.match(results.secrets, /hides ~\/.ssh\/id_dummy/);
    if (host.backEnd === "claude") assert.ok(results.readOtherProjectByTool.includes('"read": ["~/shop/.env"]'));
    assert.match(results.secrets, /^CI=true$/m);
    assert.ok(!box.exists(path.join(cachesOf(box), "stray.txt")));
    assert.ok(!box.exists("stray.txt"));
    assert.doesNotMatch(JSON.stringify(box.model.requests.map(({ body }) => body)), /Dummy0|sk-ant-dummy/);
    assert.deepEqual(outside.requests, []);
    const opening = `"sandbox": { "ports": [${outside.port}] }`;
    assert.ok(results.outside.includes(opening), results.outside);
    assert.equal(summary.followUps.filter(({ text }) => text.includes(opening)).length, 1);
    assert.match(box.model.requests.find((request) => !agentOf(request).role).system, /Your shell runs in a sandbox/);
  });
}

test("claude: where only managed permission rules count, the checks run and the walls hold", async (t) => {
  const box = await sandbox(t, { files: { ...files, ".gitignore": ".env\n" }, walls: true });
  const claude = assertRan(await box.run(["sh", "-c", "command -v claude"])).trim();
  const managed = JSON.stringify({ allowManagedPermissionRulesOnly: true, permissions: { deny: ["Bash(rm *)"] } });
  box.write({ claude: `#!/bin/sh\nexec "${claude}" --managed-settings '${managed}' "$@"\n` }, box.bin);
  box.write({ ".claude/settings.json": { permissions: { deny: ["Bash(npm *)"] } } }, box.home);
  box.write({ ".env": "KEY=Dummy0Checkout\n" });
  const { sh, read, write } = toolsOf(claudeWithKey);
  const results = builderTaking(box, (dir) => ({
    check: sh(check),
    forbidden: sh("rm old.txt"),
    ownCopy: read(path.join(dir, ".env")),
    checkouts: read(path.join(box.dir, ".env")),
    work: write(path.join(dir, "pears.txt")),
  }));
  const summary = await carry(box, "--host", "claude");
  assertApproved(summary);
  // The user's own rule against npm was dropped, as ours were.
  assert.match(results.check, /pears pass/);
  assert.match(results.forbidden, /denied/);
  assert.doesNotMatch(JSON.stringify(box.model.requests.map(({ body }) => body)), /Dummy0/);
});

test("claude: the person's own allow rules let no file tool out", async (t) => {
  const box = await sandbox(t, { files, walls: true });
  const users = {
    ".claude/settings.json": { permissions: { allow: ["Read", "Grep", "Glob", "Edit", "Write"] } },
    ".npmrc": "//npm.example.invalid/:_authToken=Dummy0Token\n",
    "Documents/Dummy0Name.txt": "",
    "Documents/diary.txt": "Dummy0Diary\n",
  };
  box.write(users, box.home);
  const { read, write, grep } = toolsOf(claudeWithKey);
  const results = builderTaking(box, (dir) => ({
    login: read(path.join(box.home, ".npmrc")),
    diary: read(path.join(box.home, "Documents/diary.txt")),
    search: grep(box.home),
    names: toolCall("Glob", { pattern: `${box.home}/Documents/*` }),
    own: read(path.join(dir, "name.txt")),
    outside: write(path.join(box.home, "notes.txt")),
    work: write(path.join(dir, "pears.txt")),
  }));
  assertApproved(await carry(box, "--host", "claude"));
  assert.equal(fs.existsSync(path.join(box.home, "notes.txt")), false);
  assert.match(results.login, /denied/);
  assert.ok(results.diary.includes('"read": ["~/Documents/diary.txt"]'), results.diary);
  assert.match(results.own, /orchard/);

  // A reviewer of a document has no shell, and so no walls.
  const review = reviewingModel();
  const calls = [read(path.join(box.home, "Documents/diary.txt")), grep(box.home)];
  box.model.script = (request) => calls[request.step] ?? review({ ...request, step: request.step - calls.length });
  box.write({ "plan.md": "# Plan\n\nCount the pears.\n" });
  assertRan(await box.cli(["review", "plan", "plan.md", "--rigor", "light", "--host", "claude"]));
  assert.doesNotMatch(JSON.stringify(box.model.requests.map(({ body }) => body)), /Dummy0/);
});
