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
var orders = JSON.parse(import_node_fs.default.readFileSync(0, "utf8"));
for (const own of orders.earlierLinks) tolerantly(() => import_node_fs.default.existsSync(own) || import_node_fs.default.unlinkSync(own));
for (const { source, own } of orders.copies) tolerantly(() => copy(source, own));
for (const { source, own } of orders.links) tolerantly(() => link(source, own));
function link(source, own) {
  import_node_fs.default.mkdirSync(import_node_path.default.dirname(own), { recursive: true });
  import_node_fs.default.symlinkSync(source, own);
}
function copy(source, own) {
  const stat = import_node_fs.default.lstatSync(source);
  if (stat.isDirectory()) {
    import_node_fs.default.mkdirSync(own, { recursive: true });
    for (const name of import_node_fs.default.readdirSync(source)) copy(import_node_path.default.join(source, name), import_node_path.default.join(own, name));
  } else if (stat.isSymbolicLink()) {
    tolerantly(() => link(import_node_fs.default.readlinkSync(source), own));
  } else if (!import_node_fs.default.existsSync(own)) {
    const draft = `${own}.${(0, import_node_crypto.randomUUID)()}`;
    import_node_fs.default.mkdirSync(import_node_path.default.dirname(own), { recursive: true });
    import_node_fs.default.copyFileSync(source, draft, import_node_fs.default.constants.COPYFILE_FICLONE);
    import_node_fs.default.renameSync(draft, own);
  }
}
function tolerantly(action) {
  try {
    action();
  } catch {
  }
}
