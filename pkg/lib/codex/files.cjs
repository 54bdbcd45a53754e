"use strict";
var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toESM = (mod, isNodeMode, target) => (target = mod != null ? __create(__getProtoOf(mod)) : {}, __copyProps(
  // If the importer is in node compatibility mode or this is not an ESM
  // file that has been converted to a CommonJS file using a Babel-
  // compatible transform (i.e. "__esModule" has not been set), then set
  // "default" to the CommonJS "module.exports" for node compatibility.
  isNodeMode || !mod || !mod.__esModule ? __defProp(target, "default", { value: mod, enumerable: true }) : target,
  mod
));
var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);

// js/codex/files.ts
var files_exports = {};
module.exports = __toCommonJS(files_exports);
var import_node_child_process = require("node:child_process");
var import_node_fs = __toESM(require("node:fs"));
var import_node_path = __toESM(require("node:path"));
var import_consumers = require("node:stream/consumers");
var PAGE_CHARACTERS = 3e4;
var MOST_IMAGE_BYTES = 8 << 20;
var IMAGE_TYPES = { ".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp" };
(0, import_consumers.text)(process.stdin).then((sent) => carryOut(JSON.parse(sent))).catch((error) => ({ text: error.message, failed: true })).then((result) => process.stdout.write(JSON.stringify(result)));
function carryOut({ tool, input }) {
  const place = import_node_path.default.resolve(input.path ?? ".");
  if (tool === "write") return write(place, input);
  if (tool === "edit") return edit(place, input);
  if (tool === "search") return search(place, input);
  return read(place, input);
}
function read(place, { firstLine = 1 }) {
  const stat = import_node_fs.default.statSync(place);
  if (stat.isDirectory()) {
    const entries = import_node_fs.default.readdirSync(place, { withFileTypes: true });
    return { text: entries.map((entry) => entry.name + (entry.isDirectory() ? "/" : "")).join("\n") };
  }
  if (!stat.isFile()) throw new Error(`${place} is no file.`);
  const imageType = IMAGE_TYPES[import_node_path.default.extname(place).toLowerCase()];
  if (imageType) {
    if (stat.size > MOST_IMAGE_BYTES) throw new Error(`${place} is too large to show.`);
    return { text: "An image.", image: `data:image/${imageType};base64,${import_node_fs.default.readFileSync(place, "base64")}` };
  }
  const lines = import_node_fs.default.readFileSync(place, "utf8").split(/\r?\n/);
  let page = "";
  for (let number = Math.max(1, Math.trunc(firstLine)); number <= lines.length; number++) {
    if (page.length > PAGE_CHARACTERS) return { text: `${page}[It goes on at line ${number} of ${lines.length}.]` };
    page += `${number}	${lines[number - 1]}
`;
  }
  return { text: page };
}
function search(place, { pattern = "", glob }) {
  const isFolder = import_node_fs.default.statSync(place).isDirectory();
  const wanted = isFolder ? glob || "." : `:(literal)${import_node_path.default.basename(place)}`;
  const flags = ["--no-index", "--exclude-standard", "--no-color", "-z", "-I", "-E", pattern ? "-n" : "-l"];
  const args = ["grep", ...flags, "-e", pattern, "--", wanted];
  const cwd = isFolder ? place : import_node_path.default.dirname(place);
  const { stdout, stderr, error } = (0, import_node_child_process.spawnSync)("git", args, { cwd, encoding: "utf8", maxBuffer: 16 << 20 });
  if (!stdout && (stderr || error)) throw error ?? new Error(stderr);
  const folders = [cwd, import_node_fs.default.realpathSync(cwd)];
  const found = [...stdout.matchAll(pattern ? /([^\0]+)\0(\d+)\0([^\n]*)\n/g : /([^\0]+)\0/g)];
  const matches = found.map(([, file = "", ...rest]) => ({
    places: folders.map((folder) => import_node_path.default.join(folder, file)),
    line: [file, ...rest].join(":")
  }));
  return { text: "Nothing matches.", matches };
}
function write(place, { content }) {
  if (typeof content !== "string") throw new Error("Give the file's content.");
  import_node_fs.default.mkdirSync(import_node_path.default.dirname(place), { recursive: true });
  import_node_fs.default.writeFileSync(place, content);
  return { text: "Written." };
}
function edit(place, input) {
  if (!input.old || typeof input.new !== "string") throw new Error("Give `old` and `new`.");
  const before = import_node_fs.default.readFileSync(place);
  const hasCrLf = before.includes("\r\n") && (!input.old.includes("\n") || !before.includes(input.old));
  const asInFile = (text) => Buffer.from(hasCrLf ? text.replaceAll(/\r?\n/g, "\r\n") : text);
  const old = asInFile(input.old);
  const start = before.indexOf(old);
  if (start < 0) throw new Error("`old` is not in the file.");
  if (before.lastIndexOf(old) !== start) throw new Error("`old` occurs more than once. Give more of its context.");
  const parts = [before.subarray(0, start), asInFile(input.new), before.subarray(start + old.length)];
  import_node_fs.default.writeFileSync(place, Buffer.concat(parts));
  return { text: "Edited." };
}
