// OpenAI's Responses API, as Codex speaks it. Requests and replies have the same shapes as for the other hosts.

const textOf = (content = []) => (typeof content === "string" ? content : content.map(({ text }) => text).join("\n"));
const isCall = ({ type }) => type.endsWith("_call");
const isFromModel = (item) => isCall(item) || item.role === "assistant";

/** Today's models are given one tool, `exec`, and call the others from the JavaScript that they hand it. */
function toolsOf({ tools = [], input }) {
  const listed = [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap((tool) => tool.tools ?? tool);
  const described = listed.find(({ name }) => name === "exec")?.description ?? "";
  const nested = [...described.matchAll(/^### `(\w+)`/gm)].map(([, name]) => name);
  return [...listed.map(({ name, type }) => name ?? type), ...nested];
}

export function parseResponsesRequest(body, headers) {
  const { input } = body;
  const fresh = input.slice(input.findLastIndex(isFromModel) + 1);
  const said = (items, role) => items.filter((item) => item.role === role).map(({ content }) => textOf(content));
  const resultOf = ({ call_id, output }) => ({ name: call_id.split("-")[0], text: textOf(output) });
  return {
    body,
    headers,
    host: "codex",
    session: headers["session-id"],
    model: body.model,
    system: [body.instructions ?? "", ...said(input, "developer")].join("\n"),
    tools: toolsOf(body),
    prompt: said(fresh, "user").join("\n"),
    toolResults: fresh.filter(({ type }) => type.endsWith("_output")).map(resultOf),
    transcript: input
      .filter(({ role }) => role !== "developer")
      .map(({ content, output }) => textOf(content ?? output))
      .join("\n"),
    step: input.filter((item, at) => isFromModel(item) && !isFromModel(input[at - 1])).length,
    wasAborted: false,
  };
}

let ids = 0;

export function sendResponse(response, body, given) {
  const reply = typeof given === "string" ? { text: given } : given;
  const { status = 200, headers, error, text, tools = [] } = reply;
  if (error) {
    return response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(JSON.stringify({ error }));
  }
  const message = { type: "message", role: "assistant", content: [{ type: "output_text", text }] };
  const items = [...(text ? [message] : []), ...tools.map((tool) => callOf(tool, toolsOf(body).includes("exec")))];
  const usage = { input_tokens: 100, output_tokens: 10, ...reply.usage };
  usage.total_tokens = usage.input_tokens + usage.output_tokens;
  const id = `resp_${++ids}`;

  response.writeHead(status, { "content-type": "text/event-stream", ...headers });
  const emit = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  emit("response.created", { response: { id } });
  for (const item of items) emit("response.output_item.done", { item });
  emit("response.completed", { response: { id, usage } });
  response.end();
}

function callOf({ name, input }, throughExec) {
  const call_id = `${name}-${++ids}`;
  if (!throughExec) return { type: "function_call", call_id, name, arguments: JSON.stringify(input) };
  const script = `// @exec: {"yield_time_ms": 300000}\ntext(await tools.${name}(${JSON.stringify(input)}));`;
  return { type: "custom_tool_call", call_id, name: "exec", input: script };
}
