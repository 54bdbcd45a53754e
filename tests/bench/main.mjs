// `npm run bench -- [TOPIC…] [--peer "node /path/ready.js"] [--real-backlog DIR]`
//
// A topic is a module in this folder. Its default export takes { peer, realBacklog, scratch } and returns Markdown:
// a string, or a list of them. `peer` is an argument list, and `scratch` is an empty folder that is removed afterwards.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { peer: { type: "string" }, "real-backlog": { type: "string" } },
});
const modules = fs.readdirSync(new URL(".", import.meta.url)).filter((name) => /^(?!main\.).+\.mjs$/.test(name));
const topics = modules.map((name) => path.basename(name, ".mjs")).sort();
const unknown = positionals.find((topic) => !topics.includes(topic));
if (unknown) {
  console.error(`There is no topic "${unknown}". Choose from: ${topics.join(", ")}.`);
  process.exit(2);
}

// The harness reads it when a topic imports it.
process.env.THIRDSHIFT_TEST_TIMED = "1";

const peer = values.peer?.match(/"[^"]*"|'[^']*'|\S+/g)?.map((word) => word.replace(/^(["'])(.*)\1$/, "$2"));
const realBacklog = values["real-backlog"] && path.resolve(process.env.INIT_CWD ?? ".", values["real-backlog"]);
console.log(`${os.cpus().length} × ${os.cpus()[0]?.model}, ${os.type()}, Node ${process.versions.node}`);
for (const topic of positionals.length > 0 ? positionals : topics) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "thirdshift-bench-"));
  try {
    console.log(`\n## ${topic}\n`);
    const { default: measure } = await import(`./${topic}.mjs`);
    console.log([(await measure({ peer, realBacklog, scratch })) ?? []].flat().join("\n\n"));
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
