// Each host, as people run it. A scenario is written once, and loops over `hosts` with `sandbox(t, { host })`.
import { setTimeout as sleep } from "node:timers/promises";
import { toolCall } from "./model.mjs";
import { installOpencode2 } from "./opencode-2.mjs";
import { choose } from "./terminal.mjs";

const claudeWithKey = {
  /** For a test's title. */
  name: "Claude Code with a key",
  /** What `--host` and a request's `host` call it. */
  backEnd: "claude",
  /** Variables for every process of the sandbox. */
  env: {},
  /** Who is said to pay for its agents. */
  payer: /to the API key/,
  /** Its terminal UI. `allowShell` lets the session's agent run commands without a prompt. */
  open: (box, { allowShell, ...options } = {}) =>
    box.claude.open({ args: allowShell ? ["--allowedTools", "Bash"] : [], ...options }),

  /** What the audit and the reports call its shell, in lower case. */
  shellTool: "bash",

  // What its model replies.
  tool: (name, input) => toolCall(`mcp__thirdshift__${name}`, input),
  shell: (command) => toolCall("Bash", { command }),
  ask: (question) => toolCall("AskUserQuestion", { questions: [{ multiSelect: false, ...question }] }),
  read: (file_path) => toolCall("Read", { file_path }),
  write: (file_path, content) => toolCall("Write", { file_path, content }),

  // What its person does.
  /** Answers a question of ours with the option of this number and label. */
  answer: (ui, number, label) => choose(ui, `${number}`, `${number}. ${label}`),
  /** Lets a command change a file under `.git`, where the host asks even though the shell is allowed. */
  allowEdit: (ui) => choose(ui, "1", "Do you want to proceed?"),
};

/** The plan switches on Claude Code's guard for organisations, as any managed settings do. */
const claudeOnTeamPlan = {
  ...claudeWithKey,
  name: "Claude Code on a Team plan",
  env: { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: "dummy", CLAUDE_CODE_SUBSCRIPTION_TYPE: "team" },
  payer: /to your Claude/,
};

/** For this long after an agent's tool has ended, opencode 1 cannot tell the person's message from the agent's. */
const doubtMs = 2100;

const opencode1 = {
  name: "opencode 1",
  backEnd: "opencode",
  env: {},
  payer: /opencode is logged in/,
  shellTool: "bash",
  open: (box, { allowShell: _byDefault, ...options } = {}) => box.opencode.open(options),

  tool: (name, input) => toolCall(`thirdshift_${name}`, input),
  shell: (command) => toolCall("bash", { command, description: "Run it" }),
  ask: (question) => toolCall("question", { questions: [question] }),
  read: (filePath) => toolCall("read", { filePath }),
  write: (filePath, content) => toolCall("write", { filePath, content }),

  async answer(ui, _number, label) {
    const question = new RegExp(`Type [\\w ,]*${label}`);
    // While a turn winds down, a question shows only as a toast, and takes no answer.
    await ui.waitUntil((screen) => question.test(screen) && !screen.includes("esc interrupt"), question);
    const lastToolEnded = ui.model.requests.findLast(({ toolResults }) => toolResults.length)?.receivedAt ?? 0;
    await sleep(Math.max(0, lastToolEnded + doubtMs - performance.now()));
    await ui.enter(label.toLowerCase());
  },
  allowEdit: async () => {},
};

const opencode2 = {
  ...opencode1,
  name: "opencode 2",
  /** Makes it the sandbox's `opencode`, in place of version 1. */
  install: installOpencode2,
  shellTool: "shell",
  shell: (command) => toolCall("shell", { command }),
  read: (path) => toolCall("read", { path }),
  write: (path, content) => toolCall("write", { path, content }),
  answer: claudeWithKey.answer,
};

export { claudeOnTeamPlan, claudeWithKey, opencode1, opencode2 };
export const hosts = [claudeWithKey, claudeOnTeamPlan, opencode1, opencode2];

/** Each program once, for a scenario that the plan makes no difference to. */
export const programs = [claudeWithKey, opencode1, opencode2];

/** The hosts whose agents this back end plays. */
export const hostsOf = (backEnd) => hosts.filter((host) => host.backEnd === backEnd);
