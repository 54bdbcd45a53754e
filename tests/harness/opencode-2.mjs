// The real opencode 2, behind the same members as version 1. Its clients share one background service.
import fs from "node:fs";
import path from "node:path";
import { opencode2Program } from "../../.ci/test-tools.mjs";
import { headersFor, opencode, postLine } from "./opencode.mjs";
import { reservePort } from "./ports.mjs";
import { retypeAfterMs } from "./terminal.mjs";
import { waitFor } from "./wait.mjs";

export async function installOpencode2(box) {
  fs.symlinkSync(opencode2Program, path.join(box.bin, "opencode"));
  // Left alone, every sandbox's service would want the one port that the developer's own has.
  box.write({ ".config/opencode/service.json": { hostname: "127.0.0.1", port: await reservePort() } }, box.home);
  const common = opencode(box);
  let service;
  const self = {
    configure: common.configure,
    /** The service is started here, and not by its first client, so that it ends with the test. */
    async serve({ cwd = box.dir, env } = {}) {
      if (!service || service.process.hasEnded) service = await startService(box, env);
      const api = client(service, cwd);
      // Plugins load on a folder's first request.
      await api.get("/command");
      return Object.assign(api, { process: service.process });
    },
    async run(args, options) {
      await self.serve(options);
      return common.run(args, options);
    },
    async open(options) {
      await self.serve(options);
      const ui = await common.open(options);
      // It drops Enter until it has heard of the agents and models.
      await ui.waitFor(/Build · m\d/);
      const { enter } = ui;
      return Object.assign(ui, {
        async enter(text) {
          await enter(text);
          await untilSent(ui, text);
        },
      });
    },
  };
  return self;
}

/** A window that is still loading may drop an Enter, and the text then stays in its input box. */
function untilSent(ui, text) {
  let pressedAt = performance.now();
  return ui.waitUntil((screen) => {
    const [inputBox = ""] = screen.match(/(^ *┃.*\n)+ *╹/m) ?? [];
    if (!inputBox.includes(text.slice(0, 30))) return true;
    if (performance.now() - pressedAt < retypeAfterMs) return false;
    pressedAt = performance.now();
    ui.press("Enter");
  }, `the sending of ${text}`);
}

async function startService(box, env) {
  const process = box.start(["opencode", "serve", "--service"], { cwd: box.home, env });
  const file = path.join(box.env.XDG_STATE_HOME, "opencode/service.json");
  const registered = () => {
    const found = box.exists(file) && JSON.parse(box.read(file) || "{}");
    return found.pid === process.pid && found;
  };
  const { url, password } = await waitFor(registered, () => `the service, which printed ${process.stderr}`);
  const authorization = `Basic ${btoa(`opencode:${password}`)}`;
  const headers = { authorization, connection: "close" };
  await waitFor(async () => (await fetch(`${url}/api/session/active`, { headers })).ok);
  return { process, url, authorization };
}

function client({ url, authorization }, dir) {
  const headers = { ...headersFor(dir), authorization };
  const request = async (method, route, body) => {
    const response = await fetch(`${url}/api${route}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    return { status: response.status, body: text ? JSON.parse(text) : undefined };
  };
  const demand = async (method, route, sent) => {
    const { status, body } = await request(method, route, sent);
    if (status >= 400) throw new Error(`${method} ${route} gave ${status}: ${JSON.stringify(body)}`);
    return body?.data ?? body;
  };
  const create = (fields) => api.post("/session", { title: "A test", location: { directory: dir }, ...fields });
  const api = {
    url,
    request,
    /** The same post, for an agent to make from its shell. */
    shellLine: (route, body) => postLine(`${url}/api${route}`, body, headers),
    get: (route) => demand("GET", route),
    post: (route, body = {}) => demand("POST", route, body),
    session: async (fields = {}) => session(api, fields.id ?? (await create(fields)).id),
  };
  return api;
}

function session(api, id) {
  const route = `/session/${id}`;
  async function choose({ agent, model } = {}) {
    if (agent) await api.post(`${route}/agent`, { agent });
    if (model) await api.post(`${route}/model`, { model: { providerID: model.providerID, id: model.modelID } });
  }
  const self = {
    id,
    async prompt(text, fields) {
      await self.promptAsync(text, fields);
      await api.post(`/experimental${route}/wait`);
    },
    async promptAsync(text, fields) {
      await choose(fields);
      // A message that the plugin answers itself is refused.
      await api.request("POST", `${route}/prompt`, { text });
    },
    async command(name, text = "", fields = {}) {
      await choose(fields);
      let response;
      const sent = api.request("POST", `${route}/command`, { name, text }).then((given) => (response = given));
      sent.catch(() => {});
      // A command that asks goes on once its form is answered.
      return waitFor(async () => response ?? (await self.form()), `an answer to /${name}`);
    },
    /** The open question, if there is one. */
    form: async () => (await api.get(`${route}/form`))[0],
    async answer(label) {
      const { id: form } = await waitFor(self.form, "a form");
      await api.post(`${route}/form/${form}/reply`, { answer: { q0: label } });
    },
    abort: () => api.post(`${route}/interrupt`),
    messages: () => api.get(`${route}/message?order=asc&limit=200`),
    /** What starts no turn waits in the inbox, where a person sees it too. */
    async shown() {
      const waiting = (await api.get(`${route}/inbox`)).map(({ type, payload }) => ({ type, ...payload }));
      return [...(await self.messages()), ...waiting].flatMap(textsShownOf).join("\n");
    },
    async speaker() {
      const { agent, model } = (await self.messages()).findLast(({ type }) => type === "assistant");
      return { agent, model: model.id };
    },
    isRetrying: async () => (await self.messages()).some(({ retry }) => retry),
    isIdle: async () => !(await api.get("/session/active"))[id],
    idle: () => waitFor(self.isIdle, `session ${id} to be idle`),
  };
  return self;
}

function textsShownOf({ type, text, description, content }) {
  if (type === "user") return [text];
  if (type === "synthetic") return description ? [description] : [];
  if (type === "assistant") return content.filter((part) => part.type === "text").map((part) => part.text);
  return [];
}
