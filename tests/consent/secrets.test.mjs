import assert from "node:assert/strict";
import { test } from "node:test";
import { project } from "../trackers/support.mjs";

test("a secret in a ticket's own text is neither posted again nor committed, and an edit to it counts", async (t) => {
  const { box, github, ticket, agree, run } = await project(t);
  const body = "Set `password: 'hunter22'`, Zx81-plain, MAX_TOKEN=4096 and cache_key=user.id.";
  const isAgreed = async () => JSON.parse((await box.cli(["agree", "--json", "1"])).stdout).agreed;
  ticket.body = body;
  await agree(["1"], { env: { DEPLOY_KEY: "Zx81-plain" } });
  ticket.body = body.replace("22", "23");
  assert.equal(await isAgreed(), false);

  ticket.body = body;
  assert.equal((await run()).code, 0);
  const committed = github.git("log", "--patch", "main..thirdshift/1").replace(/\s+/g, " ");
  for (const text of [ticket.comments[0].body, github.pulls()[0].body, committed]) {
    assert.doesNotMatch(text, /hunter22|Zx81/);
    assert.match(text, /MAX_TOKEN=4096 and cache_key=user\.id/);
  }
});
