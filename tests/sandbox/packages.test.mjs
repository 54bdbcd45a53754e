// Real package managers and a real database, with the sandbox on.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { condaPrefix } from "../../.ci/test-tools.mjs";
import { reservePort } from "../harness/index.mjs";
import { accepted, summaryOf } from "../harness/scripted-run.mjs";
import { privateRegistry, token } from "./registry.mjs";
import { assertApproved, assertRan, config, walled } from "./support.mjs";

/** Each has the install that Thirdshift detects, and its login where its users keep one. */
const projects = {
  npm: {
    lockfile: "package-lock.json",
    files: () => ({
      ".gitignore": "node_modules\n",
      "package.json": { name: "orchard", version: "1.0.0", scripts: { test: "node index.js" } },
      "index.js": "\n",
    }),
    home: ({ url, port }) => ({
      ".npmrc": `registry=${url}/npm/\n//localhost:${port}/npm/:_authToken=${token}\nfetch-retries=0\naudit=false\nupdate-notifier=false\n`,
    }),
    env: { npm_config_offline: undefined },
    lock: "npm install --offline",
    fetch: "npm ci",
    add: `npm install pear && echo 'require("assert").equal(require("pear").count, 3)' > index.js`,
  },
  uv: {
    lockfile: "uv.lock",
    files: ({ url }) => ({
      ".gitignore": ".venv\n__pycache__\n",
      "pyproject.toml": `[project]\nname = "orchard"\nversion = "1"\nrequires-python = ">=3.8"\n
[[tool.uv.index]]\nname = "our-own"\nurl = "${url}/simple"\ndefault = true\n`,
      ...config("uv run --locked python orchard.py"),
      "orchard.py": "\n",
    }),
    env: { UV_INDEX_OUR_OWN_USERNAME: "me", UV_INDEX_OUR_OWN_PASSWORD: token },
    lock: "uv lock --offline",
    fetch: "uv sync --locked",
    add: "uv add pear && echo 'import pear; assert pear.count == 3' > orchard.py",
  },
  cargo: {
    lockfile: "Cargo.lock",
    files: ({ url }) => ({
      ...config("cargo test --locked --lib"),
      ".gitignore": "target\n",
      ".cargo/config.toml": `[registries.our-own]\nindex = "sparse+${url}/cargo/"\ncredential-provider = "cargo:token"\n`,
      "Cargo.toml": '[package]\nname = "orchard"\nversion = "1.0.0"\nedition = "2021"\n',
      "src/lib.rs": "\n",
    }),
    home: () => ({ ".cargo/credentials.toml": `[registries.our-own]\ntoken = "${token}"\n` }),
    env: { RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), ".rustup") },
    lock: "cargo generate-lockfile --offline",
    fetch: "cargo fetch --locked",
    // The check passes only on the crate as it was published.
    spoil: `cargo fetch && echo 'pub const COUNT: u32 = 4;' > "$(ls $CARGO_HOME/registry/src/*/pear-*/src/lib.rs)" && ! cargo test --lib`,
    add: "cargo add pear --registry our-own && echo '#[test] fn three() { assert_eq!(pear::COUNT, 3) }' > src/lib.rs",
  },
};

const trusting = (certificate) =>
  Object.fromEntries(["SSL_CERT_FILE", "CARGO_HTTP_CAINFO", "npm_config_cafile"].map((name) => [name, certificate]));

for (const [name, { lockfile, files, home, env, lock, add, fetch, spoil }] of Object.entries(projects)) {
  test(`${name}: a dependency comes from a private registry and is delivered, and its login stays outside`, async (t) => {
    const seen = {};
    const { box, run } = await walled(t, {
      env,
      async build(sh) {
        if (seen.added) return sh("echo 3 > pears.txt");
        seen.added = await sh(add);
        if (spoil) seen.spoiled = await sh(spoil);
        seen.secrets = await sh('env; cat ~/.npmrc ~/.cargo/credentials.toml "$NPM_CONFIG_USERCONFIG"');
        const publish = `require("https").request("${registry.url}/npm/pear", { method: "PUT" }, (r) => r.resume()).end()`;
        seen.published = await sh(`node -e '${publish}'`);
      },
    });
    const registry = await privateRegistry(box);
    box.write(home?.(registry) ?? {}, box.home);
    box.write(files(registry));
    assertRan(await box.run(["sh", "-c", lock]));
    box.commit("Begin the project");

    const summary = await run();
    assertRan(seen.added ?? assert.fail(JSON.stringify(summary)));
    if (spoil) assertRan(seen.spoiled);
    assertApproved(summary);
    assert.ok(summary.checks.length > 0 && summary.checks.every((check) => check.green));
    assert.match(box.git("show", `${summary.branch}:${lockfile}`), /"(node_modules\/)?pear"/);
    assert.ok(!(seen.secrets.stdout + box.git("log", "-p", summary.branch)).includes(token));
    assertRan(seen.published);
    const writes = registry.requests.filter(({ method }) => method === "PUT");
    assert.deepEqual(writes, [{ method: "PUT", url: "/npm/pear", isKnown: false }]);
    const usersCaches = await box.run(["sh", "-c", "cd && grep -rl pear .npm .cargo/registry .cache/uv"]);
    assert.equal(usersCaches.stdout, "");

    // Once the person has the package, a sandbox with empty caches needs no registry.
    box.git("checkout", summary.branch, "--", ":!.claude");
    box.commit("Take the dependency");
    assertRan(await box.run(["sh", "-c", fetch], { env: box.envWith(trusting(box.env.NODE_EXTRA_CA_CERTS)) }));
    fs.rmSync(path.join(box.home, ".cache/thirdshift/sandbox"), { recursive: true });
    registry.requests.length = 0;
    box.write(config("true", { worktree: { install: `${fetch} --offline` } }));
    box.write({ ".claude/QUICK_WINS.md": "# Quick wins\n\n## Open\n\n- **Weigh pears.** Say how heavy.\n" });
    box.commit("Install offline");
    const again = await accepted(box, ["Weigh pears", "--rigor", "light"]);
    assertApproved(await summaryOf(box, again));
    assert.deepEqual(registry.requests, []);
  });
}

test("a check against a local Postgres is refused with its opening, and passes with it", async (t) => {
  const port = await reservePort();
  const check = `psql -h localhost -p ${port} -U postgres -Atc 'select 6 * 7' | grep -x 42`;
  const { box, agent, run } = await walled(t, { files: config(check) });
  box.env.PATH = [path.join(condaPrefix("postgres"), "bin"), box.env.PATH].join(path.delimiter);
  await startPostgres(box, port);

  if (process.platform === "linux") {
    const refused = await run();
    assert.deepEqual([refused.terminal, agent.requests], ["env-base-red", []]);
    assert.ok(refused.outcome.message.includes(`"sandbox": { "ports": [${port}] }`), refused.outcome.message);
  }
  box.write(config(check, { sandbox: { ports: [port] } }));
  box.commit("Open the database");
  const summary = await run();
  assertApproved(summary);
  assert.match(summary.stderr, new RegExp(`also opens ports: ${port}`));
});

async function startPostgres(box, port) {
  // Postgres will not run as root.
  const asAUser = process.getuid() === 0 ? "bwrap --die-with-parent --unshare-user --uid 65534 --dev-bind / /" : "";
  const data = path.join(box.root, "postgres");
  fs.mkdirSync(data);
  assertRan(await box.run(["sh", "-c", `${asAUser} initdb --no-sync -A trust -U postgres -D "${data}"`]));
  const server = box.start(["sh", "-c", `exec ${asAUser} postgres -D "${data}" -p ${port} -h 127.0.0.1 -k "" 2>&1`]);
  await server.waitForOutput("ready to accept connections");
}
