// A scripted model on loopback, behind Anthropic's Messages API and OpenAI's Responses API.
import { once } from "node:events";
import { text as readText } from "node:stream/consumers";
import { steadyServer } from "./ports.mjs";
import { parseResponsesRequest, sendResponse } from "./responses.mjs";
import { waitFor } from "./wait.mjs";

/**
 * `script(request)` returns, or resolves to, a reply: a string, `toolCall()`, `apiError()`, or
 * `{ text, tools: [{ name, input }], usage, stopReason, headers }`.
 */
export async function scriptedModel(script = () => "Done.") {
  const server = steadyServer((incoming, response) =>
    serve(model, incoming, response).catch((error) => {
      if (incoming.complete) model.faults.push(error);
      send(response, {}, apiError(400, { message: `The test's script threw: ${error}` }));
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const model = {
    url: `http://127.0.0.1:${server.address().port}`,
    script,
    /** Every request that reached the script, oldest first. */
    requests: [],
    /** What the script threw. It fails the test. */
    faults: [],
    /** The first request, past or future, that `test` accepts. */
    waitForRequest: (test = () => true) =>
      waitFor(
        () => model.requests.find(test),
        () => `a request with ${test}. Prompts: ${JSON.stringify(model.requests.map((r) => r.prompt.slice(-200)))}`,
      ),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return model;
}

export const toolCall = (name, input = {}) => ({ tools: [{ name, input }] });

export function apiError(status, { message = `Scripted error ${status}`, headers = {} } = {}) {
  const types = { 400: "invalid_request", 401: "authentication", 429: "rate_limit", 529: "overloaded" };
  return { status, headers, error: { type: `${types[status] ?? "api"}_error`, message } };
}

/** A reply that waits for `release(reply)`. */
export function hold() {
  let release;
  const reply = new Promise((resolve) => (release = resolve));
  return Object.assign(reply, { release: (value = "Done.") => release(value) });
}

/** A script that gives these replies in order, and repeats the last. A function among them gets the request. */
export function inTurn(...replies) {
  let given = 0;
  return (request) => {
    const reply = replies[Math.min(given++, replies.length - 1)];
    return typeof reply === "function" ? reply(request) : reply;
  };
}

async function serve(model, incoming, response) {
  const sent = await readText(incoming);
  const path = new URL(incoming.url, model.url).pathname;
  if (path === "/v1/messages/count_tokens") return response.end('{"input_tokens":100}');
  if (!(path in protocols)) return response.writeHead(404).end();
  const request = protocols[path].parse(JSON.parse(sent), incoming.headers);
  if (asksForTitle(request))
    return send(response, request.body, request.body.output_config?.format ? title : "A title");
  request.receivedAt = performance.now();
  request.index = model.requests.push(request) - 1;
  response.on("close", () => (request.wasAborted = !response.writableEnded));
  protocols[path].send(response, request.body, await model.script(request));
}

const protocols = {
  "/v1/messages": { parse, send },
  "/v1/responses": { parse: parseResponsesRequest, send: sendResponse },
};

const title = '{"title":"A title"}';
const asksForTitle = ({ tools, system }) =>
  tools.length === 0 &&
  /title generator|You name conversations|(generate|naming|write)\b[^.]{0,80}\b(title|coding session)/i.test(system);

const blocksOf = (content = []) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const textOf = (content) =>
  blocksOf(content)
    .flatMap((block) => (block.type === "tool_result" ? textOf(block.content) : (block.text ?? [])))
    .join("\n");

function parse(body, headers) {
  const { messages } = body;
  const fresh = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const blocks = fresh.filter(({ role }) => role === "user").flatMap(({ content }) => blocksOf(content));
  const calls = messages.flatMap(({ content }) => blocksOf(content)).filter(({ type }) => type === "tool_use");
  const resultOf = ({ tool_use_id, content, is_error }) => ({
    name: calls.find(({ id }) => id === tool_use_id)?.name,
    text: textOf(content),
    isError: is_error === true,
  });
  return {
    body,
    headers,
    host: headers["x-session-id"] ? "opencode" : "claude",
    // For a child session, opencode 2 gives the parent's id in the second.
    session: headers["x-opencode-session-id"] ?? headers["x-session-id"] ?? headers["x-claude-code-session-id"],
    model: body.model,
    system: textOf(body.system),
    tools: (body.tools ?? []).map(({ name }) => name),
    /** The user's text since the model last spoke. */
    prompt: textOf(blocks.filter(({ type }) => type === "text")),
    /** What the model's last tool calls gave. */
    toolResults: blocks.filter(({ type }) => type === "tool_result").map(resultOf),
    /** The text of every message. */
    transcript: messages.map(({ content }) => textOf(content)).join("\n"),
    /** How often the model has spoken in this conversation. */
    step: messages.filter(({ role }) => role === "assistant").length,
    wasAborted: false,
  };
}

let ids = 0;

function send(response, body, given) {
  const reply = typeof given === "string" ? { text: given } : given;
  const { status = 200, headers, error, text, tools = [] } = reply;
  const json = (value) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
  if (error) return json({ type: "error", error });

  const content = [
    ...(text ? [{ type: "text", text }] : []),
    ...tools.map(({ name, input }) => ({ type: "tool_use", id: `toolu_${++ids}`, name, input })),
  ];
  const usage = { input_tokens: 100, output_tokens: 10, ...reply.usage };
  const stop = { stop_reason: reply.stopReason ?? (tools.length ? "tool_use" : "end_turn"), stop_sequence: null };
  const message = { id: `msg_${++ids}`, type: "message", role: "assistant", model: body.model, usage };
  if (!body.stream) return json({ ...message, content, ...stop });

  response.writeHead(status, { "content-type": "text/event-stream", ...headers });
  const emit = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  emit("message_start", { message: { ...message, content: [], stop_reason: null } });
  content.forEach((block, index) => {
    const [empty, delta] =
      block.type === "text"
        ? [{ text: "" }, { type: "text_delta", text: block.text }]
        : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
    emit("content_block_start", { index, content_block: { ...block, ...empty } });
    emit("content_block_delta", { index, delta });
    emit("content_block_stop", { index });
  });
  emit("message_delta", { delta: stop, usage });
  emit("message_stop");
  response.end();
}
