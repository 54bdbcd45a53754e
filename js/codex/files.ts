// One call of a Codex session's file tools, from stdin. It runs inside the walls, if there are any.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { text as readText } from "node:stream/consumers";

/** As the model wrote it, so any field may be missing. */
type Input = Partial<Record<"path" | "content" | "old" | "new" | "pattern" | "glob", string>> & { firstLine?: number };
export type FileCall = { tool: string; input: Input };
/** A line that a search found, with its file as it was reached and as it really is. */
type Match = { places: string[]; line: string };
/** `text` is for when there is no match to show. */
export type ToolResult = { text: string; matches?: Match[]; image?: string; failed?: boolean; denied?: boolean };

const PAGE_CHARACTERS = 30_000;
const MOST_IMAGE_BYTES = 8 << 20;
const IMAGE_TYPES: Record<string, string> = { ".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp" };

readText(process.stdin)
  .then((sent) => carryOut(JSON.parse(sent)))
  .catch((error: Error): ToolResult => ({ text: error.message, failed: true }))
  .then((result) => process.stdout.write(JSON.stringify(result)));

function carryOut({ tool, input }: FileCall): ToolResult {
  const place = path.resolve(input.path ?? ".");
  if (tool === "write") return write(place, input);
  if (tool === "edit") return edit(place, input);
  if (tool === "search") return search(place, input);
  return read(place, input);
}

function read(place: string, { firstLine = 1 }: Input): ToolResult {
  const stat = fs.statSync(place);
  if (stat.isDirectory()) {
    const entries = fs.readdirSync(place, { withFileTypes: true });
    return { text: entries.map((entry) => entry.name + (entry.isDirectory() ? "/" : "")).join("\n") };
  }
  if (!stat.isFile()) throw new Error(`${place} is no file.`);
  const imageType = IMAGE_TYPES[path.extname(place).toLowerCase()];
  if (imageType) {
    if (stat.size > MOST_IMAGE_BYTES) throw new Error(`${place} is too large to show.`);
    return { text: "An image.", image: `data:image/${imageType};base64,${fs.readFileSync(place, "base64")}` };
  }
  const lines = fs.readFileSync(place, "utf8").split(/\r?\n/);
  let page = "";
  for (let number = Math.max(1, Math.trunc(firstLine)); number <= lines.length; number++) {
    if (page.length > PAGE_CHARACTERS) return { text: `${page}[It goes on at line ${number} of ${lines.length}.]` };
    page += `${number}\t${lines[number - 1]}\n`;
  }
  return { text: page };
}

function search(place: string, { pattern = "", glob }: Input): ToolResult {
  const isFolder = fs.statSync(place).isDirectory();
  const wanted = isFolder ? glob || "." : `:(literal)${path.basename(place)}`;
  const flags = ["--no-index", "--exclude-standard", "--no-color", "-z", "-I", "-E", pattern ? "-n" : "-l"];
  const args = ["grep", ...flags, "-e", pattern, "--", wanted];
  const cwd = isFolder ? place : path.dirname(place);
  const { stdout, stderr, error } = spawnSync("git", args, { cwd, encoding: "utf8", maxBuffer: 16 << 20 });
  if (!stdout && (stderr || error)) throw error ?? new Error(stderr);
  const folders = [cwd, fs.realpathSync(cwd)];
  // Each is a file's name, and with a pattern also a line's number and its text.
  const found = [...stdout.matchAll(pattern ? /([^\0]+)\0(\d+)\0([^\n]*)\n/g : /([^\0]+)\0/g)];
  const matches = found.map(([, file = "", ...rest]) => ({
    places: folders.map((folder) => path.join(folder, file)),
    line: [file, ...rest].join(":"),
  }));
  return { text: "Nothing matches.", matches };
}

function write(place: string, { content }: Input): ToolResult {
  if (typeof content !== "string") throw new Error("Give the file's content.");
  fs.mkdirSync(path.dirname(place), { recursive: true });
  fs.writeFileSync(place, content);
  return { text: "Written." };
}

function edit(place: string, input: Input): ToolResult {
  if (!input.old || typeof input.new !== "string") throw new Error("Give `old` and `new`.");
  // As bytes, so that the rest of a file in another encoding stays as it is.
  const before = fs.readFileSync(place);
  // `read` shows no carriage returns.
  const hasCrLf = before.includes("\r\n") && (!input.old.includes("\n") || !before.includes(input.old));
  const asInFile = (text: string) => Buffer.from(hasCrLf ? text.replaceAll(/\r?\n/g, "\r\n") : text);
  const old = asInFile(input.old);
  const start = before.indexOf(old);
  if (start < 0) throw new Error("`old` is not in the file.");
  if (before.lastIndexOf(old) !== start) throw new Error("`old` occurs more than once. Give more of its context.");
  const parts = [before.subarray(0, start), asInFile(input.new), before.subarray(start + old.length)];
  fs.writeFileSync(place, Buffer.concat(parts));
  return { text: "Edited." };
}
