// `npm run fuzz -- [SECONDS | FILE]`: fuzzes the parsers, or replays one input. It builds with cargo-fuzz's flags for
// `--sanitizer none`, so it needs neither that program nor a nightly Rust.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ask, cache, fuzzPackage, root, run, useRust } from "../../.ci/tools.mjs";

const read = (file) => fs.readFileSync(path.join(root, "tests", file), "utf8");
const example = ["FEATURES", "BUGS", "QUICK_WINS", "FEATURES_HISTORY"].map((name) =>
  read(`example/.claude/${name}.md`),
);
const record = read("decisions/fixtures/record.md");

/** By the selectors of parsers.rs. */
const seeds = {
  b: [example.join("\f"), "## A\n\n### One\n\n**Requires:** [Two](#two), a key.\n\n### Two\n\nSome\ntext.\n"],
  c: [read("project/fixtures/second-shift.config.json")],
  d: [record],
  e: ["8.30 p.m.", "07:30:00", "1h 30m", "1.5 hours", "PT9999999H", "7304484 days ago"],
  h: [
    "# A\n```\n```\n## Hardening\n\n- revise-spec graduated 2027-01-01 08:00 at abcdef0, scope: a, content: 01234567\n",
  ],
  i: [
    "## High priority\n\n- [ ] **Dig it.** Deep\n  - [ ] A step\n  ```\n  a\n  ```\n\nDone\n----\n1. [x] Rake\n",
    "## Phase 1 (Priority: P1)\n### Tests\n- [ ] T001 [P] [US1] Dig\n- [ ] T002 Plant (depends on T001)\n",
    "---\nid: TASK-1\ntitle: >-\n  Dig\nstatus: To Do\ndependencies: [2]\n---\n## Acceptance Criteria\n- [ ] #1 Deep\n",
    '{"id":"a","title":"Dig","description":"b","dependencies":[{"depends_on_id":"c","type":"parent-child"}]}\n{"id":"c"}',
    '{"userStories":[{"id":"US-1","title":"Dig","priority":1,"acceptanceCriteria":["Deep"]}]}',
  ],
  j: [
    "on: push\njobs:\n  a:\n    steps:\n      - run: cd a && uv run pytest\n      - run: cargo test\ftest: a\flint *a:\f" +
      '{"tasks":{"test":"a"}}\f[tool.mypy]\nfiles = ["a"]\f\fa:\n  script: [make ci]',
  ],
  k: ["Done.\n\n**[BLOCKED: no key]**", "```\n【任务完成】", "ok, call it a night", "先收工"],
  l: [
    '[[package]]\nname = "abc"\nversion = "1"\nsource = "git+https://a/b.git?c#d"\npath = "../e"\n',
    'a.b/Cd v1.0.0/go.mod h1:e=\n"sha512-AAAAAAAA" "file:~/f.tgz"\ngomodcache/a.b/c@v1/d\ngem_home/gems/a-1/b',
    "registry=https://a:b@c:1/d\n//c:1/:_password=ZQ==\n[include]\npath = ~/f\nmachine c password g",
  ],
  m: ["---\na: b\n---\n# A\n> - [x] *b* [c](https://d) ![e](f) <g>\n\n|h|\n|-|\n|~~i~~|\n\n[j]: k"],
  p: ["# Plan\n\n## Task 1: A\n\nAfter: none\n\nB\n\n## Task 2: C\n\nAfter: 1\n\nD\n"],
  q: [
    "251590000000\nquota",
    "Sun, 28 Mar 2027 08:00:00 GMT\n",
    "\nTry again in 69888888h 30m",
    "\nlimit reached|1900000000",
    "\nresets Mar 28, 2027 at 1:30am (Europe/London)",
    "\navailable at 9999-12-30T21:50:00Z",
  ],
  r: [
    '{"enabled":true,"endTime":"8:30","endAt":1806200000000,"graceSeconds":4000000000,"sessionId":"a"}',
    '{"enabled":true,"sessions":[{"id":"a","endAt":253402207100000,"maxCostUsd":1e30,"b":[]}]}',
    '{"enabled":true,"sessions":[{"id":"a"}],"understood":{"end":"2027-03-28T08:00:00Z"}}',
  ],
  s: ["curl -u a:b https://c:d@e --token f API_KEY='ghij' Authorization: Bearer klmnopqr"],
  v: [`<!-- thirdshift:record {"format":1} -->\n\`\`\`markdown\n${record}\n\`\`\``, "<b>Fixes #1</b> @a <!-- b -->"],
  w: ["bug “a b” 'it's' \"c\""],
};

const [what = "300"] = process.argv.slice(2);
const corpus = path.join(cache, "fuzz", "corpus");
fs.mkdirSync(corpus, { recursive: true });
for (const [selector, texts] of Object.entries(seeds)) {
  for (const [index, text] of texts.entries()) fs.writeFileSync(path.join(corpus, selector + index), selector + text);
}

useRust();
const coverage = ["level=4", "inline-8bit-counters", "pc-table", "trace-compares"];
const flags = ["--cfg fuzzing -Cpasses=sancov-module", ...coverage.map((f) => `-Cllvm-args=-sanitizer-coverage-${f}`)];
// Naming the target keeps the flags from build scripts.
const build = [...fuzzPackage(), "--target", ask("rustc", ["--print", "host-tuple"])];
const fuzzing = [`-max_total_time=${what}`, "-max_len=4096", "-timeout=10", "-fork=1", "-ignore_crashes=1", corpus];
const options = /^\d+$/.test(what) ? [`-artifact_prefix=${path.dirname(corpus)}/`, ...fuzzing] : [what];
os.setPriority(Math.max(10, os.getPriority()));
run("cargo", ["run", ...build, "--", ...options], { env: { ...process.env, RUSTFLAGS: flags.join(" ") } });
