// Claude Code as its VS Code extension and its desktop app drive it: a binary that is not on PATH, and JSON lines.
import fs from "node:fs";
import path from "node:path";
import { matches, waitFor } from "./wait.mjs";

/** `app` is `vscode` or `desktop`. `command` is `claude` with its flags. */
export async function openInEditor(box, [, ...flags], { app = "vscode", env, ...options } = {}) {
  const folders = box.env.PATH.split(path.delimiter);
  const holdsClaude = (folder) => fs.existsSync(path.join(folder, "claude"));
  const binary = fs.realpathSync(path.join(folders.find(holdsClaude), "claude"));
  const PATH = folders.filter((folder) => !holdsClaude(folder)).join(path.delimiter);
  const protocol = ["--input-format=stream-json", "--output-format=stream-json", "--permission-prompt-tool=stdio"];
  const process = box.start([binary, ...flags, ...protocol, "--verbose"], {
    ...options,
    stdin: null,
    env: { PATH, CLAUDE_CODE_ENTRYPOINT: `claude-${app}`, ...env },
  });

  const send = (message) => process.stdin.write(`${JSON.stringify(message)}\n`);
  let requests = 0;
  const control = (request) => send({ type: "control_request", request_id: `${++requests}`, request });
  const received = () => process.stdout.split("\n").slice(0, -1).map(JSON.parse);
  const answered = new Set();
  const openQuestion = () =>
    received().find(({ request, request_id }) => request?.tool_name === "AskUserQuestion" && !answered.has(request_id));
  const shown = () => received().flatMap(textsOf).join("\n");

  control({ subtype: "initialize" });
  return {
    /** Replies, the output of commands, and the plugin's log rows. */
    shown,
    waitFor: (pattern) =>
      waitFor(
        () => matches(shown(), pattern) && shown(),
        () => `${pattern} in:\n${shown()}\n${process.stderr}`,
      ),
    enter(content) {
      send({ type: "user", message: { role: "user", content }, parent_tool_use_id: null, origin: { kind: "human" } });
    },
    /** Answers the next dialog, and returns its question. */
    async pick(label) {
      const { request, request_id } = await waitFor(openQuestion, () => `a dialog after:\n${shown()}`);
      const [{ question }] = request.input.questions;
      const response = { behavior: "allow", updatedInput: { ...request.input, answers: { [question]: label } } };
      answered.add(request_id);
      send({ type: "control_response", response: { subtype: "success", request_id, response } });
      return question;
    },
    /** The stop button. */
    interrupt: () => control({ subtype: "interrupt" }),
    async close() {
      process.stdin.end();
      await process.done;
    },
  };
}

function textsOf({ type, subtype, text, message }) {
  if (subtype === "ui_log") return text;
  return type === "assistant" ? message.content.flatMap((block) => block.text ?? []) : [];
}
