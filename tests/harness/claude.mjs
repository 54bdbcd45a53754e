// The real Claude Code, with the package under test as its plugin.
import fs from "node:fs";
import path from "node:path";
import { openInEditor } from "./claude-editor.mjs";

const key = "sk-ant-dummy-key-for-the-scripted-model";

export const claudeEnv = (box) => ({
  ANTHROPIC_API_KEY: key,
  ANTHROPIC_BASE_URL: box.model.url,
  CLAUDE_CONFIG_DIR: path.join(box.home, ".claude"),
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
  CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false",
  CLAUDE_CODE_MAX_RETRIES: "0",
  DISABLE_AUTOUPDATER: "1",
});

export function claude(box) {
  const firstRun = {
    hasCompletedOnboarding: true,
    theme: "dark",
    customApiKeyResponses: { approved: [key.slice(-20)], rejected: [] },
    projects: Object.fromEntries([box.root, box.dir].map((dir) => [dir, { hasTrustDialogAccepted: true }])),
  };
  box.write({ ".claude/.claude.json": firstRun }, box.home);
  // A real plan has a stored login.
  const subscriptionType = box.env.CLAUDE_CODE_SUBSCRIPTION_TYPE;
  const login = { accessToken: "dummy", expiresAt: Date.now() + 864e5, scopes: ["user:inference"], subscriptionType };
  if (subscriptionType) box.write({ ".claude/.credentials.json": { claudeAiOauth: login } }, box.home);

  /** `plugin: false` leaves the package out, and `args` are further flags. */
  const command = ({ plugin = box.pkg, args = [] }) => [
    "claude",
    ...(plugin ? ["--plugin-dir", plugin] : []),
    ...(args.includes("--permission-mode") ? [] : ["--permission-mode", "manual"]),
    ...args,
  ];
  return {
    /** `claude -p`, to its end. */
    print: (prompt, options = {}) => box.run([...command(options), "-p", "--", prompt], options),
    /** `claude -p`, left running. */
    start: (prompt, options = {}) => box.start([...command(options), "-p", "--", prompt], options),
    /** As the VS Code extension runs it, or with `app: "desktop"` the desktop app. */
    openInEditor: (options = {}) => openInEditor(box, command(options), options),
    /** Gives later processes these managed settings. They see a private /etc, so it needs Linux. */
    manage(settings, file = "managed-settings.json") {
      const folder = path.join(box.root, "managed");
      box.write({ [file]: settings }, folder);
      const others = fs.readdirSync("/etc").filter((name) => name !== "claude-code");
      box.launcher = [
        ...["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/etc"],
        ...others.flatMap((name) => ["--ro-bind-try", `/etc/${name}`, `/etc/${name}`]),
        ...["--ro-bind", folder, "/etc/claude-code"],
      ];
    },
    /** The interactive UI, once it takes input. */
    async open(options = {}) {
      const ui = box.terminal(command(options), options);
      await ui.waitFor(/^❯/m);
      const { enter } = ui;
      return Object.assign(ui, {
        // An interrupt puts its message back on the input line, and a key that was meant for a dialog may land there.
        enter: (text) => enter(text, { prompt: "❯" }),
        async quit() {
          await ui.enter("/exit");
          await ui.exited();
        },
      });
    },
  };
}
