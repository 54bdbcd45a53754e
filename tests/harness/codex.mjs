// The real Codex, as a back end. A sandbox has it only once a test asks.
import fs from "node:fs";
import path from "node:path";
import { codexProgram } from "../../.ci/test-tools.mjs";

export const CODEX_KEY = "sk-dummy-key-that-codex-is-logged-in-with";

/** Puts it on the sandbox's PATH, logged in to `model`. `settings` are further lines for its `config.toml`. */
export function installCodex(box, { model = box.model, settings = "" } = {}) {
  fs.rmSync(path.join(box.bin, "codex"), { force: true });
  fs.symlinkSync(codexProgram, path.join(box.bin, "codex"));
  const config = `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
${settings}

[model_providers.scripted]
name = "Scripted"
base_url = "${model.url}/v1"
wire_api = "responses"
requires_openai_auth = true
request_max_retries = 0
stream_max_retries = 0
`;
  box.write({ "config.toml": config, "auth.json": { OPENAI_API_KEY: CODEX_KEY } }, path.join(box.home, ".codex"));
}

/** How a ChatGPT plan refuses a request once its limit is reached. */
export function planSpent(resetsAt) {
  const seconds = Math.round(resetsAt / 1000);
  const headers = { "x-codex-primary-used-percent": "100", "x-codex-primary-reset-at": `${seconds}` };
  return { status: 429, headers, error: { type: "usage_limit_reached", plan_type: "plus", resets_at: seconds } };
}
