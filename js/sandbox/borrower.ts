// Fills the sandbox's package caches from the user's. It runs inside the walls, on orders from `engine/sandbox/borrowing.rs`.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { BorrowerOrders } from "../generated/core.js";

const orders: BorrowerOrders = JSON.parse(fs.readFileSync(0, "utf8"));
for (const own of orders.earlierLinks) tolerantly(() => fs.existsSync(own) || fs.unlinkSync(own));
for (const { source, own } of orders.copies) tolerantly(() => copy(source, own));
for (const { source, own } of orders.links) tolerantly(() => link(source, own));

function link(source: string, own: string): void {
  fs.mkdirSync(path.dirname(own), { recursive: true });
  fs.symlinkSync(source, own);
}

function copy(source: string, own: string): void {
  const stat = fs.lstatSync(source);
  if (stat.isDirectory()) {
    fs.mkdirSync(own, { recursive: true });
    for (const name of fs.readdirSync(source)) copy(path.join(source, name), path.join(own, name));
  } else if (stat.isSymbolicLink()) {
    tolerantly(() => link(fs.readlinkSync(source), own));
  } else if (!fs.existsSync(own)) {
    // Another worktree's install may be reading this cache, and must not find half a file.
    const draft = `${own}.${randomUUID()}`;
    fs.mkdirSync(path.dirname(own), { recursive: true });
    fs.copyFileSync(source, draft, fs.constants.COPYFILE_FICLONE);
    fs.renameSync(draft, own);
  }
}

/** What cannot be borrowed is downloaded. */
function tolerantly(action: () => unknown): void {
  try {
    action();
  } catch {}
}
