import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { inTurn, toolCall } from "../harness/index.mjs";
import { building } from "../harness/scripted-run.mjs";
import { assertEnded, good, project, settings } from "./support.mjs";

const image = (text) => Buffer.from(`\x89PNG\r\n${text}`, "latin1");

test("frames reach a second clone, and there is no approval until every screen has a render of its own", async (t) => {
  let status = 503;
  const app = http.createServer((_, response) => response.writeHead(status).end());
  await once(app.listen(0, "127.0.0.1"), "listening");
  t.after(() => app.close());
  const readyProbe = `http://127.0.0.1:${app.address().port}/`;
  const design = { provider: "figma", liveRender: { command: "sh shoot.sh {state} {out}", readyProbe } };
  const shots = ["", `printf '\\211PNG\\r\\nsame' > "$2"`, `printf '\\211PNG\\r\\n%s' "$1" > "$2"`];
  const script = building(() => ({ "sum.js": good, "shoot.sh": shots.shift() }));
  const files = { ...settings({ design, run: { checksRedMax: 9 } }), "shoot.sh": "exit 1\n" };
  const { box, github, agent, agree, run } = await project(t, { files, script });
  assertEnded(await run(), 2, "env-design-undeclared");

  box.write({ "empty.png": image("frame\n"), "full.png": image("frame 2") }, box.root);
  const frames = [
    ["/", "empty", `${box.root}/empty.png`, "No sums"],
    ["/", "it's `full`; $(exit 1)", "https://figma.example/2", "A sum"],
  ];
  const record = (more) => toolCall("mcp__thirdshift__record", { item: "1", frames, ...more });
  const [wrong, right] = ["README.md", "../full.png"].map((file) => record({ frame_images: ["", file] }));
  box.model.script = inTurn(wrong, right, "Done.");
  await box.claude.print("/thirdshift:intake 1", { args: ["--allowedTools", "mcp__thirdshift"] });
  assert.match(box.model.requests[1].toolResults[0].text, /RS-2: .*README.md is no PNG/);
  await agree();

  const elsewhere = { cwd: github.clone("second") };
  assertEnded(await run(["1"], elsewhere), 2, "env-not-ready");
  status = 200;
  assertEnded(await run(["--resume", "--max-calls", "3"], elsewhere), 4, "cost-spent");
  const [, none, same] = agent.requests.map(({ task }) => task.part?.redChecks);
  assert.match(none, /render of RS-1: .* left no image/);
  assert.match(same, /render of RS-2: it is the same image as RS-1/);
  assert.deepEqual(github.pulls(), []);

  // The review is in a new worktree.
  const seen = [];
  agent.script = (request) => {
    const dir = `${request.dir}/.thirdshift-work/design`;
    seen.push(...fs.readdirSync(dir).map((name) => fs.readFileSync(`${dir}/${name}`)));
    return script(request);
  };
  assertEnded(await run(["--resume", "--max-calls", "9"], elsewhere), 0, "approved");
  assert.deepEqual(seen, ["frame\n", "empty", "frame 2", frames[1][1]].map(image));
  assert.match(github.pulls()[0].comments[0].body, /RS-1 \| honored.*\n\| RS-2 \| honored/);
  assert.ok(!JSON.stringify(github.issues).includes(box.root));
});
