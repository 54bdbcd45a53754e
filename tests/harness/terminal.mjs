// A real terminal: one tmux server for each program, on a socket of its own.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { Hopeless, matches, waitFor } from "./wait.mjs";

/** opencode drops keys that arrive while it changes screens. */
export const retypeAfterMs = 10_000;
/** Time for the screen to show that a line was cleared and typed again. */
const clearAgainAfterMs = 1000;
let opened = 0;

export function terminal(box, argv, { cwd = box.dir, env, columns = 160, rows = 100 } = {}) {
  const socket = path.join(box.root, `tmux-${++opened}`);
  const settings = [
    "remain-on-exit on",
    "remain-on-exit-format ''",
    "status off",
    "escape-time 0",
    "history-limit 10000",
  ];
  fs.writeFileSync(`${socket}.conf`, settings.map((setting) => `set -g ${setting}\n`).join(""));
  const options = { cwd, env: box.envWith({ PWD: cwd, ...env }), encoding: "utf8" };
  const tmux = (...args) => execFileSync("tmux", ["-u", "-f", `${socket}.conf`, "-S", socket, ...args], options);
  // tmux sometimes misses its child's exit, so a shell around the program notes the id and the exit code.
  const noting = `trap : INT; sh -c 'echo $$ > "$0.pid"; exec "$@"' "$0" "$@"; echo $? > "$0.code"`;
  const noted = (name) => (fs.existsSync(`${socket}.${name}`) ? fs.readFileSync(`${socket}.${name}`, "utf8") : "");
  const words = ["sh", "-c", noting, socket, ...(box.launcher ?? []), ...argv].map(escaped);
  tmux("new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, "-c", cwd, ...words);
  const hasEnded = () => noted("code") && tmux("display-message", "-p", "#{pane_dead}").trim() === "1";

  const self = {
    pid: async () => Number(await waitFor(() => noted("pid"))),
    /** What is on the screen and what has scrolled off it. With `colours`, escape codes too. */
    screen: ({ colours } = {}) => tmux("capture-pane", "-p", "-J", "-S", "-", ...(colours ? ["-e"] : [])).trimEnd(),
    type: (text) => void tmux("send-keys", "-l", "--", escaped(text)),
    /** Keys by tmux's names: Enter, Escape, Tab, Down, C-c. */
    press: (...keys) => void tmux("send-keys", ...keys),
    /** Types a line, waits for its echo and presses Enter. Nothing else may stand between it and the `prompt`. */
    async enter(text, { prompt = "" } = {}) {
      const squeezed = (shown) => shown.replace(/[\s┃│]/g, "");
      const echoes = (screen) => squeezed(screen).split(squeezed(text).slice(-30)).length;
      const before = echoes(self.screen());
      let typedAt = performance.now();
      self.type(text);
      await self.waitUntil((screen) => {
        const isEchoed = !text.trim() || echoes(screen) > before;
        if (isEchoed && (!prompt || squeezed(screen).includes(squeezed(prompt + text)))) return true;
        if (performance.now() - typedAt < (isEchoed ? clearAgainAfterMs : retypeAfterMs)) return false;
        typedAt = performance.now();
        self.press("C-u");
        self.type(text);
      }, `the echo of ${text}`);
      self.press("Enter");
    },
    /** Waits for text or a RegExp, and returns the screen. */
    waitFor: (pattern) => self.waitUntil((screen) => matches(screen, pattern), pattern),
    /** Waits for one screen that shows all of them. A host draws a dialog and the text above it at different times. */
    waitForAll: (...patterns) =>
      self.waitUntil((screen) => patterns.every((pattern) => matches(screen, pattern)), patterns.join(" and ")),
    waitUntil(test, what = test) {
      const state = () => `${what} on this screen:\n${self.screen().replace(/\s*\n/g, "\n")}`;
      return waitFor(() => {
        const isLastLook = hasEnded();
        const screen = self.screen();
        if (test(screen)) return screen || " ";
        if (isLastLook) throw new Hopeless(`${argv[0]} ended without ${state()}`);
      }, state);
    },
    /** Waits for the program to end, and returns its exit code as a shell would. */
    async exited() {
      await self.waitUntil(hasEnded, `the end of ${argv[0]}`);
      return Number(noted("code"));
    },
    /** Closes the window, as a person would. */
    close: () => void spawnSync("tmux", ["-S", socket, "kill-session"]),
  };
  box.defer(self.close);
  return self;
}

/** tmux reads a final semicolon as the end of its command. */
const escaped = (word) => word.replace(/;$/, "\\;");

/** Picks an option by its key. A dialog ignores keys in its first moments. */
export async function choose(ui, key, dialog) {
  await ui.waitFor(dialog);
  await ui.waitUntil((screen) => !screen.includes(dialog) || ui.press(key));
  ui.press("C-u");
}
