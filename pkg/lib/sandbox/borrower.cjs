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

// js/sandbox/borrower.ts
var import_node_crypto = require("node:crypto");
var import_node_fs = __toESM(require("node:fs"));
var import_node_path = __toESM(require("node:path"));
var loans = JSON.parse(import_node_fs.default.readFileSync(0, "utf8"));
for (const loan of loans) {
  const { from, to } = loan;
  for (const entry of loan.linked.flatMap((pattern) => matches(to, pattern.replace(/\/$/, "")))) {
    const own = import_node_path.default.join(to, entry);
    if (!import_node_fs.default.existsSync(own)) tolerantly(() => import_node_fs.default.unlinkSync(own));
  }
  for (const entry of loan.linked.flatMap((pattern) => matches(from, pattern))) {
    tolerantly(() => link(import_node_path.default.join(from, entry), import_node_path.default.join(to, entry)));
  }
  for (const entry of loan.copied.flatMap((pattern) => matches(from, pattern))) {
    tolerantly(() => copy(loan, entry));
  }
}
function matches(top, pattern) {
  let found = [""];
  for (const part of pattern.split("/")) {
    const [start = "", end] = part.split("*");
    const fits = (name) => name.startsWith(start) && name.endsWith(end ?? "");
    const names = (folder) => end === void 0 ? [part] : namesIn(import_node_path.default.join(top, folder)).filter(fits);
    found = found.flatMap((folder) => names(folder).map((name) => import_node_path.default.join(folder, name)));
  }
  const isFolder = (entry) => tolerantly(() => import_node_fs.default.statSync(import_node_path.default.join(top, entry)).isDirectory());
  return pattern.endsWith("/") ? found.filter(isFolder) : found;
}
function link(source, own) {
  import_node_fs.default.mkdirSync(import_node_path.default.dirname(own), { recursive: true });
  import_node_fs.default.symlinkSync(source, own);
}
function copy(loan, entry) {
  const source = import_node_path.default.join(loan.from, entry);
  const own = import_node_path.default.join(loan.to, entry);
  const stat = import_node_fs.default.lstatSync(source, { throwIfNoEntry: false });
  if (!stat) return;
  if (stat.isDirectory()) {
    import_node_fs.default.mkdirSync(own, { recursive: true });
    for (const name of namesIn(source)) copy(loan, import_node_path.default.join(entry, name));
  } else if (stat.isSymbolicLink()) {
    const target = import_node_path.default.relative(import_node_fs.default.realpathSync(loan.from), import_node_fs.default.realpathSync(source));
    if (target.startsWith("..") || import_node_fs.default.existsSync(own)) return;
    copy(loan, target);
    link(import_node_path.default.join(loan.to, target), own);
  } else if (!import_node_fs.default.existsSync(own)) {
    const draft = `${own}.${(0, import_node_crypto.randomUUID)()}`;
    import_node_fs.default.mkdirSync(import_node_path.default.dirname(own), { recursive: true });
    import_node_fs.default.copyFileSync(source, draft, import_node_fs.default.constants.COPYFILE_FICLONE);
    import_node_fs.default.renameSync(draft, own);
  }
}
function namesIn(folder) {
  return tolerantly(() => import_node_fs.default.readdirSync(folder)) ?? [];
}
function tolerantly(action) {
  try {
    return action();
  } catch {
    return void 0;
  }
}
