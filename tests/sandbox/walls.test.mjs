// What installs, checks and a custom agent's shell can reach.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { test } from "node:test";
import { waitFor } from "../harness/index.mjs";
import { assertApproved, assertRan, config, fetchLine, item, outsideServer, walled } from "./support.mjs";

const isLinux = process.platform === "linux";

test("installs, checks and shells get no secret, and nothing that they start outlives them", async (t) => {
  const mark = `sleep 600.${process.pid}`;
  const probe = `#!/bin/sh
found=$(env; cat ~/.ssh/id_dummy ~/.aws/credentials ~/.npmrc ~/.yarnrc.yml "$NPM_CONFIG_USERCONFIG"; git config -l)
case $found in *Dummy0*) echo "$found" | grep Dummy0; exit 1 ;; esac
test -e "$(git rev-parse --git-common-dir)/thirdshift/runs" && exit 2
touch ~/written 2>/dev/null
echo "$found" | grep -q save-exact && echo "$found" | grep -q enableColors && test "$OPENED" = yes || exit 4
node -e 'require("child_process").spawn("sh", ["-c", "${mark}"], { detached: true, stdio: "ignore" }).unref()'
`;
  // It watches for ever unless CI is set.
  const runner = "if (!process.env.CI) setInterval(() => {}, 1000);\n";
  const settings = { worktree: { install: "./probe" }, sandbox: { variables: ["OPENED"] } };
  const { box, run } = await walled(t, {
    files: { probe, "runner.js": runner, ...config("./probe && node runner.js", settings) },
    env: { AWS_SECRET_ACCESS_KEY: "Dummy0Aws", NPM_TOKEN: "Dummy0Npm", PIP_PASSWORD: "Dummy0Pip", OPENED: "yes" },
    build: async (sh) => assertRan(await sh("./probe && echo 3 > pears.txt")),
  });
  const credentials = {
    ".ssh/id_dummy": "Dummy0Ssh\n",
    ".aws/credentials": "Dummy0File\n",
    ".npmrc": "save-exact=true\n//npm.example.invalid/:_authToken=Dummy0Token\n",
    ".yarnrc.yml": 'enableColors: false\nnpmAuthToken: "Dummy0Yarn"\n',
  };
  box.write(credentials, box.home);
  if (isLinux) box.git("config", "remote.mirror.url", "https://me:Dummy0Remote@git.example.invalid/orchard.git");
  assertApproved(await run());
  assert.ok(!box.exists(path.join(box.home, "written")));
  if (isLinux) await waitFor(() => !commandLines().some((line) => line.includes(mark)), "the daemons to end");
  await waitFor(() => fs.readdirSync(box.env.TMPDIR).every((name) => !name.startsWith("thirdshift-")), "a clean-up");
});

test("the proxy's password is in no process's arguments, also with an opened port", async (t) => {
  const seen = {};
  const { box, run } = await walled(t, {
    files: config("true"),
    async build(sh) {
      seen.answer = assertRan(await sh(`echo 3 > pears.txt; ${fetchLine(outside.port)}`));
      seen.password = new URL(assertRan(await sh("echo $HTTP_PROXY")).trim()).password;
      seen.holders = isLinux ? commandLines().filter((line) => line.includes(seen.password)) : [];
    },
  });
  const outside = await outsideServer(box);
  box.write(config("true", { sandbox: { ports: [outside.port] } }));
  box.commit("Open a port");
  assertApproved(await run());
  assert.equal(seen.answer, "outside\n");
  assert.match(seen.password, /^\w{16,}$/);
  assert.equal(seen.holders.length, 0);
});

test("git reaches a server over SSH without the proxy's password in its arguments", async (t) => {
  const seen = {};
  const server = net.createServer((socket) => {
    seen.holders = isLinux ? commandLines().filter((line) => line.includes(seen.password)) : [];
    socket.destroy();
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  t.after(() => server.close());
  const { port } = server.address();
  const { run } = await walled(t, {
    files: config("true", { sandbox: { ports: [port] } }),
    async build(sh) {
      seen.password = new URL(assertRan(await sh("echo 3 > pears.txt; echo $HTTP_PROXY")).trim()).password;
      await sh(`git ls-remote ssh://git@localhost:${port}/app.git`);
    },
  });
  assertApproved(await run());
  assert.equal(seen.holders?.length, 0);
});

test("a relative folder on PATH serves the checks, and nothing in it runs outside", async (t) => {
  const { box, run } = await walled(t, {
    files: config("own-check"),
    async build(sh) {
      const noting = `printf '#!/bin/sh\\necho $0 >> ${box.root}/outside.log\\n'`;
      assertRan(await sh(`mkdir -p bin; for name in git node; do ${noting} > bin/$name; done; chmod +x bin/*`));
    },
  });
  box.write({ "bin/own-check": "#!/bin/sh\n" });
  fs.chmodSync(path.join(box.dir, "bin/own-check"), 0o755);
  box.commit("Add a check");
  box.env.PATH = `./bin:${box.env.PATH}`;
  assertApproved(await run());
  assert.ok(!fs.existsSync(`${box.root}/outside.log`));
});

if (isLinux) {
  // A program that is given one of these broken files cannot start.
  const spoil = "mkdir -p lib; for name in libz.so.1 libcap.so.2; do echo broken > lib/$name; done";

  test("a folder for libraries in the checkout serves the checks, and the agent's is not loaded outside", async (t) => {
    const { box, run } = await walled(t, {
      files: config('test "$LD_LIBRARY_PATH" = "$PWD/lib"'),
      build: async (sh) => assertRan(await sh(spoil)),
    });
    box.env.LD_LIBRARY_PATH = `${box.dir}/lib`;
    assertApproved(await run());
  });

  test("a relative folder for libraries serves the checks, and nothing in it is loaded outside", async (t) => {
    const { run } = await walled(t, {
      files: config('test "$LD_LIBRARY_PATH" = lib:/opt/none'),
      env: { LD_LIBRARY_PATH: "lib:/opt/none" },
      build: async (sh) => assertRan(await sh(spoil)),
    });
    assertApproved(await run());
  });

  test("a socat that is too old to open a port is named", async (t) => {
    const { box, run } = await walled(t, { files: config("true", { sandbox: { ports: [5432] } }) });
    box.write({ socat: "#!/bin/sh\necho socat version 1.7.3.3\n" }, box.bin);
    fs.chmodSync(path.join(box.bin, "socat"), 0o755);
    assert.match(JSON.stringify(await run()), /opened ports need socat 1\.7\.4/);
  });
}

function commandLines() {
  return fs.readdirSync("/proc").map((pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
    } catch {
      return "";
    }
  });
}

test("with the checkout's virtualenv active, no check tests the checkout's code", async (t) => {
  const files = {
    ...config("python3 -B -c 'import calc; assert calc.add(1, 2) == 3'", {
      worktree: { install: "python3 -m venv --without-pip .venv && sh editable.sh" },
    }),
    ".gitignore": ".venv\n",
    "src/calc.py": "def add(a, b): return a + b\n",
    // What `pip install -e` writes.
    "editable.sh": 'echo "$PWD/src" > "$(echo .venv/lib/*/site-packages)/calc.pth"\n',
  };
  const { box, agent, run } = await walled(t, { files, build: (sh) => sh("echo 'not even Python' > src/calc.py") });
  assertRan(await box.run(["sh", "-c", "python3 -m venv --without-pip .venv && sh editable.sh"]));
  Object.assign(box.env, { VIRTUAL_ENV: `${box.dir}/.venv`, PATH: `${box.dir}/.venv/bin:${box.env.PATH}` });
  const summary = await run();
  assert.equal(summary.terminal, "checks-red-spent", JSON.stringify(summary));
  assert.match(JSON.stringify(summary), /SyntaxError|NameError/);
  assert.equal(agent.counts().reviewer, undefined);
});

test("an install that sets up git hooks goes through, and changes nothing of the user's", async (t) => {
  const link = 'ln -sf "$PWD/tools/gate" "$(git rev-parse --git-path hooks)/pre-commit"';
  const install = `git config core.hooksPath tools && ${isLinux ? link : "true"}`;
  const files = { "tools/gate": "#!/bin/sh\n", ...config("true", { worktree: { install } }) };
  const { box, run } = await walled(t, { files });
  box.write({ ".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n" });
  const before = [box.read(".git/config"), box.read(".git/hooks/pre-commit")];
  assertApproved(await run());
  assert.deepEqual([box.read(".git/config"), box.read(".git/hooks/pre-commit")], before);
});

test("a suite may use its own server, sockets and a headless browser, and no other program's socket", async (t) => {
  const suite = `const { execFile } = require("node:child_process");
const own = require("node:net").createServer().listen(process.env.TMPDIR + "/own.sock");
const site = require("node:http").createServer((_, r) => r.end("<script>document.write(6 * 7)</script>"));
const flags = "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking"
  + " --disable-component-update --disable-sync --dump-dom --user-data-dir=" + process.env.TMPDIR + "/profile";
site.listen(0, "127.0.0.1", () =>
  execFile(process.argv[2], [...flags.split(" "), "http://127.0.0.1:" + site.address().port], (error, page) => {
    console.log(error ?? page);
    process.exit(page.includes("42") ? 0 : 1);
  }));
`;
  const seen = {};
  const { box, run } = await walled(t, {
    files: { "suite.js": suite, ...config("true", { sandbox: { sockets: ["~/opened.sock"] } }) },
    async build(sh) {
      const call = (name) =>
        sh(`node -e 'require("net").connect(process.argv[1]).pipe(process.stdout)' ~/${name}.sock`);
      seen.suite = await sh(`node suite.js ${process.env.THIRDSHIFT_CHROMIUM ?? "chromium"} && echo 3 > pears.txt`);
      seen.opened = await call("opened");
      seen.closed = await call("closed");
    },
  });
  for (const name of ["opened", "closed"]) {
    const server = net.createServer((socket) => socket.end(`${name} answers`));
    await once(server.listen(path.join(box.home, `${name}.sock`)), "listening");
    box.defer(() => void server.close());
  }
  const summary = await run();
  assertRan(seen.suite);
  assertApproved(summary);
  assert.equal(assertRan(seen.opened), "opened answers");
  assert.equal(seen.closed.stdout, "");
  if (isLinux) assert.ok(seen.closed.stderr.includes('"sockets": ["~/closed.sock"]'), seen.closed.stderr);
});

test("the evening's proof names each refusal with its opening", async (t) => {
  const proxied = `node -e 'const p = new URL(process.env.HTTP_PROXY); require("http").get({ host: p.hostname, port: p.port,
    path: "http://fonts.example.invalid/", headers: { "proxy-authorization": "Basic " + btoa(unescape(p.username) + ":" + p.password) } },
    (r) => process.exit(r.statusCode == 200 ? 0 : 1))'`;
  const check = `cat ~/.cache/orchard/pears; cat ~/.aws/config; ${proxied}; : "\${ORCHARD_URL:?}"\n`;
  const files = { "check.sh": check, ...config("sh check.sh") };
  const { box, agent } = await walled(t, { files, env: { ORCHARD_URL: "somewhere" } });
  box.write({ ".aws/config": "region\n", ".cache/other": "" }, box.home);
  const night = ["night", "--all", "--for", "8h", "--accept"];
  const fingerprint = (await box.cli([...night, "none"])).stderr.match(/The fingerprint is (\w+)/)[1];
  const { code, stdout, stderr } = await box.cli([...night, fingerprint]);
  assert.equal(code, 2, stdout + stderr);
  for (const opening of [
    '"domains": ["fonts.example.invalid"]',
    '"write": ["~/.cache/orchard"]',
    '"read": ["~/.aws/config"]',
    '"variables": ["ORCHARD_URL"]',
  ]) {
    assert.ok((stdout + stderr).includes(`"sandbox": { ${opening} }`), `${opening} in ${stdout}${stderr}`);
  }
  assert.deepEqual(agent.requests, []);
});

test("where the sandbox cannot start nothing is spent, and only the person can go without it", async (t) => {
  const { box, agent, run } = await walled(t, {
    files: config("true"),
    build: (_, { dir, shell }) => fs.writeFileSync(path.join(dir, "pears.txt"), `${shell}\n`),
  });
  const broken = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n";
  box.write({ bwrap: broken, bash: isLinux ? '#!/bin/sh\nexec /bin/bash "$@"\n' : broken }, box.bin);
  const remedy = /The sandbox cannot start: .*Permission denied.*--no-sandbox/s;

  const refused = await run();
  assert.deepEqual([refused.code, refused.terminal, agent.requests], [2, "env-sandbox", []]);
  assert.match(JSON.stringify(refused), remedy);
  assert.match((await box.cli(["doctor"])).stdout, remedy);
  assert.match((await box.cli(["night", "--rehearse", "--for", "8h"])).stdout, remedy);

  const digest = await box.cli(["run", item, "--dry-run", "--no-sandbox"]);
  assert.match(digest.stdout + digest.stderr, /Can reach +ALL your files/);
  const summary = await run("--no-sandbox");
  assertApproved(summary);
  assert.equal(box.git("show", `${summary.branch}:pears.txt`), "null");
});
