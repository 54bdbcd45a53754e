// An MCP server over stdio with two of the Atlassian server's tools. It logs each call to the file that it is given.
const fs = require("node:fs");

const inputSchema = { type: "object", properties: { issueIdOrKey: { type: "string" } } };
const issue = { key: "SHOP-7", fields: { summary: "Add sums", description: "Export a function that adds." } };
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "atlassian", version: "1" },
  }),
  "tools/list": () => ({ tools: ["getJiraIssue", "editJiraIssue"].map((name) => ({ name, inputSchema })) }),
  "tools/call": ({ name }) => {
    fs.appendFileSync(process.argv[2], `${name}\n`);
    return { content: [{ type: "text", text: JSON.stringify(issue) }] };
  },
};

require("node:readline")
  .createInterface(process.stdin)
  .on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: methods[method]?.(params) ?? {} }));
  });
