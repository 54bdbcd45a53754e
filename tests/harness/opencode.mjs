// The real opencode, with the package under test as its plugin.
import { pathToFileURL } from "node:url";
import { reservePort } from "./ports.mjs";
import { waitFor } from "./wait.mjs";

export const opencodeEnv = Object.fromEntries(
  ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE"].map((n) => [`OPENCODE_DISABLE_${n}`, "1"]),
);

/** In each of its config folders opencode installs its SDK, unless it finds these. Offline, that takes over a minute. */
export const sdkInPlace = {
  "node_modules/.keep": "",
  "package-lock.json": { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } },
};

export function opencode(box) {
  const model = { limit: { context: 200_000, output: 8000 }, cost: { input: 3, output: 15 } };
  const options = { baseURL: `${box.model.url}/v1`, apiKey: "dummy" };
  const config = {
    model: "scripted/m1",
    small_model: "scripted/m1",
    enabled_providers: ["scripted"],
    share: "disabled",
    provider: { scripted: { npm: "@ai-sdk/anthropic", options, models: { m1: model, m2: model } } },
    plugin: [pathToFileURL(box.pkg).href],
  };
  const self = {
    /** Replaces these keys of the user's opencode.json, for later starts. */
    configure(changes) {
      box.write({ ...sdkInPlace, "opencode.json": Object.assign(config, changes) }, `${box.home}/.config/opencode`);
    },
    /** `opencode run ARGS`, to its end. */
    run: (args, options) => box.run(["opencode", "run", ...[args].flat()], options),
    /** `opencode serve`, and a client for it. */
    async serve(options = {}) {
      // With port 0, opencode tries its well-known port first.
      const server = box.start(
        ["opencode", "serve", "--hostname", "127.0.0.1", "--port", `${await reservePort()}`],
        options,
      );
      const [url] = await server.waitForOutput(/http:\/\/127\.0\.0\.1:\d+(?=\s)/);
      const api = client(url, options.cwd ?? box.dir);
      // Plugins load on a folder's first request.
      await api.get("/config");
      return Object.assign(api, { process: server });
    },
    /** The terminal UI, once it takes input. */
    async open({ args = [], ...options } = {}) {
      const ui = box.terminal(["opencode", ...args], options);
      await ui.waitFor(/ctrl\+p/);
      const { enter } = ui;
      return Object.assign(ui, {
        model: box.model,
        // Without the space, Enter only picks the command from a menu.
        enter: (text) => enter(/^\/\S+$/.test(text) ? `${text} ` : text),
        async quit() {
          ui.press("C-d");
          await ui.exited();
        },
      });
    },
  };
  self.configure({});
  return self;
}

export const headersFor = (dir) => ({
  "content-type": "application/json",
  "x-opencode-directory": encodeURIComponent(dir),
  // The server may close a kept connection just as the next request goes out on it.
  connection: "close",
});

function client(url, dir) {
  const request = async (method, path, body) => {
    const headers = headersFor(dir);
    const response = await fetch(url + path, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    return { status: response.status, body: text ? JSON.parse(text) : undefined };
  };
  const demand = async (method, path, sent) => {
    const { status, body } = await request(method, path, sent);
    if (status >= 400) throw new Error(`${method} ${path} gave ${status}: ${JSON.stringify(body)}`);
    return body;
  };
  const api = {
    url,
    /** `{ status, body }`, whatever the status. */
    request,
    get: (path) => demand("GET", path),
    post: (path, body = {}) => demand("POST", path, body),
    /** A new session, or with `{ id }` one that exists. */
    session: async (fields = {}) =>
      session(api, fields.id ?? (await api.post("/session", { title: "A test", ...fields })).id),
  };
  return api;
}

function session(api, id) {
  const path = `/session/${id}`;
  const message = (text, fields) => ({ parts: [{ type: "text", text }], ...fields });
  const self = {
    id,
    /** Sends a message and waits for the end of the turn. `fields` may hold `agent`, `model` and `variant`. */
    prompt: (text, fields) => api.post(`${path}/message`, message(text, fields)),
    promptAsync: (text, fields) => api.post(`${path}/prompt_async`, message(text, fields)),
    /** A slash command, without its slash. One that the plugin answers itself has status 500. */
    command: (command, typed = "", fields = {}) =>
      api.request("POST", `${path}/command`, { command, arguments: typed, ...fields }),
    /** Answers a question of ours. */
    answer: (label) => api.request("POST", `${path}/message`, message(label)),
    abort: () => api.post(`${path}/abort`),
    messages: () => api.get(`${path}/message`),
    /** The text that a person would see. */
    async shown() {
      const parts = (await self.messages()).flatMap(({ parts }) => parts);
      return parts.flatMap(({ type, synthetic, text }) => (type === "text" && !synthetic ? text : [])).join("\n");
    },
    /** The agent and the model that its last message went to. */
    async speaker() {
      const { agent, model } = (await self.messages()).findLast(({ info }) => info.role === "user").info;
      return { agent, model: model.modelID };
    },
    isRetrying: async () => (await api.get("/session/status"))[id]?.type === "retry",
    isIdle: async () => !(await api.get("/session/status"))[id],
    idle: () => waitFor(self.isIdle, `session ${id} to be idle`),
  };
  return self;
}

/** A shell line that posts `body`, as an agent would with `curl`. */
export function postLine(url, body, headers = {}) {
  const request = {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  };
  return `node -e 'fetch(${JSON.stringify(url)}, ${JSON.stringify(request)})'`;
}
