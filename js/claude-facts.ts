// What a Claude Code mod can find out about its process.
import type { Engine } from "./claude-engine.js";
import type { Facts } from "./generated/core.js";

export async function factsOf($: Engine): Promise<Facts> {
  // Claude Code keeps some variables from the programs that it starts, and changes others. These we need as it has them.
  const variables = {
    // These say who is billed.
    ANTHROPIC_API_KEY: $.env.get("ANTHROPIC_API_KEY"),
    ANTHROPIC_AUTH_TOKEN: $.env.get("ANTHROPIC_AUTH_TOKEN"),
    CLAUDE_CODE_USE_BEDROCK: $.env.get("CLAUDE_CODE_USE_BEDROCK"),
    CLAUDE_CODE_USE_VERTEX: $.env.get("CLAUDE_CODE_USE_VERTEX"),
    CLAUDE_CODE_USE_FOUNDRY: $.env.get("CLAUDE_CODE_USE_FOUNDRY"),
    // Programs that Claude Code starts do not inherit the token, so the core hands it to those that need it.
    CLAUDE_CODE_OAUTH_TOKEN: $.env.get("CLAUDE_CODE_OAUTH_TOKEN"),
    CLAUDE_CODE_ENTRYPOINT: $.env.get("CLAUDE_CODE_ENTRYPOINT"),
    // The core takes relative folders out of these.
    PATH: $.env.get("PATH"),
    LD_LIBRARY_PATH: $.env.get("LD_LIBRARY_PATH"),
    DYLD_LIBRARY_PATH: $.env.get("DYLD_LIBRARY_PATH"),
    PYTHONPATH: $.env.get("PYTHONPATH"),
    NODE_PATH: $.env.get("NODE_PATH"),
    // These say who gets the code.
    ANTHROPIC_BASE_URL: $.env.get("ANTHROPIC_BASE_URL"),
    ANTHROPIC_BEDROCK_BASE_URL: $.env.get("ANTHROPIC_BEDROCK_BASE_URL"),
    ANTHROPIC_VERTEX_BASE_URL: $.env.get("ANTHROPIC_VERTEX_BASE_URL"),
    ANTHROPIC_FOUNDRY_BASE_URL: $.env.get("ANTHROPIC_FOUNDRY_BASE_URL"),
    OPENCODE_CONFIG: $.env.get("OPENCODE_CONFIG"),
    OPENCODE_CONFIG_CONTENT: $.env.get("OPENCODE_CONFIG_CONTENT"),
    HOME: $.env.get("HOME"),
    USERPROFILE: $.env.get("USERPROFILE"),
    APPDATA: $.env.get("APPDATA"),
    LOCALAPPDATA: $.env.get("LOCALAPPDATA"),
    TZ: $.env.get("TZ"),
    XDG_CACHE_HOME: $.env.get("XDG_CACHE_HOME"),
    XDG_CONFIG_HOME: $.env.get("XDG_CONFIG_HOME"),
    XDG_DATA_HOME: $.env.get("XDG_DATA_HOME"),
    CLAUDE_CONFIG_DIR: $.env.get("CLAUDE_CONFIG_DIR"),
    // These say that an agent's shell started this Claude Code.
    CLAUDE_CODE_SESSION_ID: $.env.get("CLAUDE_CODE_SESSION_ID"),
    OPENCODE_SESSION_ID: $.env.get("OPENCODE_SESSION_ID"),
    THIRDSHIFT_SESSION: $.env.get("THIRDSHIFT_SESSION"),
    THIRDSHIFT_AGENT: $.env.get("THIRDSHIFT_AGENT"),
    OC_NIGHT_DIR: $.env.get("OC_NIGHT_DIR"),
    OC_NIGHT_CONFIG: $.env.get("OC_NIGHT_CONFIG"),
    OC_NIGHT_LOG: $.env.get("OC_NIGHT_LOG"),
    OC_NIGHT_DELAY_MS: $.env.get("OC_NIGHT_DELAY_MS"),
    OC_NIGHT_MIN_INTERVAL_MS: $.env.get("OC_NIGHT_MIN_INTERVAL_MS"),
    OC_NIGHT_SHIFT: $.env.get("OC_NIGHT_SHIFT"),
  };
  const named = Promise.all(Object.entries(variables).map(async ([name, value]) => [name, await value] as const));
  const [pairs, hookEnv, info] = await Promise.all([named, $.process.hookEnv(), $.session.info()]);
  const pid = Number(hookEnv.CLAUDE_PID);
  const platform = info.platform === "windows" || info.platform === "macos" ? info.platform : "linux";
  const isInApp = (await $.env.get("CLAUDE_CODE_ENTRYPOINT"))?.startsWith("claude-");
  const env: Facts["env"] = {
    // Work in the sandbox lists them again, and refuses to start if that fails.
    ...(await inheritedVariables($, platform).catch(() => ({}))),
    ...Object.fromEntries(pairs),
    CLAUDE_CODE_SESSION_ATTENDED: hookEnv.CLAUDE_CODE_SESSION_ATTENDED,
    // An editor or the desktop app brings its own Claude Code, and names it only to the agent's shell.
    CLAUDE_CODE_EXECPATH: isInApp ? await programOf($, pid, platform).catch(() => undefined) : undefined,
  };
  return {
    pid,
    platform,
    home: (platform === "windows" ? env.USERPROFILE : env.HOME) ?? "",
    packageRoot: $.plugin.root,
    node: "node",
    env,
  };
}

/** What our programs start with. The sandbox can hold back, and redaction can hide, only what the core knows of. */
export async function inheritedVariables($: Engine, platform: Facts["platform"]): Promise<Facts["env"]> {
  const { argv, separator } = {
    linux: { argv: ["/usr/bin/env", "-0"], separator: "\0" },
    // Its `env` has `-0` only in recent versions.
    macos: {
      argv: ["/usr/bin/awk", 'BEGIN { for (name in ENVIRON) printf "%s=%s\\036", name, ENVIRON[name] }'],
      separator: "\x1e",
    },
    windows: { argv: ["cmd", "/d", "/c", "set"], separator: "\r\n" },
  }[platform];
  const { exitCode, stdout, stderr } = await $.process.run(argv);
  if (exitCode !== 0) throw new Error(`The environment could not be listed: ${stderr}`);
  const settings = stdout.split(separator).filter((setting) => setting.indexOf("=") > 0);
  return Object.fromEntries(settings.map((setting) => setting.split(/=(.*)/s, 2)));
}

async function programOf($: Engine, pid: number, platform: Facts["platform"]): Promise<string | undefined> {
  const askers = {
    linux: ["readlink", `/proc/${pid}/exe`],
    macos: ["ps", "-o", "comm=", "-p", `${pid}`],
    windows: ["powershell", "-NoProfile", "-Command", `(Get-Process -Id ${pid}).Path`],
  };
  return (await $.process.run(askers[platform])).stdout.trim() || undefined;
}
