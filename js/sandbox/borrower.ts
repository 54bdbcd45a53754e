// Fills the sandbox's package caches from the user's. It runs inside the walls, on orders from `rules/sandbox/loans.rs`.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { Loan } from "../generated/core.js";

const loans: Loan[] = JSON.parse(fs.readFileSync(0, "utf8"));
for (const loan of loans) {
  const { from, to } = loan;
  // The user may have emptied their cache since.
  for (const entry of loan.linked.flatMap((pattern) => matches(to, pattern.replace(/\/$/, "")))) {
    const own = path.join(to, entry);
    if (!fs.existsSync(own)) tolerantly(() => fs.unlinkSync(own));
  }
  for (const entry of loan.linked.flatMap((pattern) => matches(from, pattern))) {
    tolerantly(() => link(path.join(from, entry), path.join(to, entry)));
  }
  for (const entry of loan.copied.flatMap((pattern) => matches(from, pattern))) {
    tolerantly(() => copy(loan, entry));
  }
}

/** The paths below `top` that the pattern may stand for. */
function matches(top: string, pattern: string): string[] {
  let found = [""];
  for (const part of pattern.split("/")) {
    const [start = "", end] = part.split("*");
    const fits = (name: string) => name.startsWith(start) && name.endsWith(end ?? "");
    const names = (folder: string) => (end === undefined ? [part] : namesIn(path.join(top, folder)).filter(fits));
    found = found.flatMap((folder) => names(folder).map((name) => path.join(folder, name)));
  }
  const isFolder = (entry: string) => tolerantly(() => fs.statSync(path.join(top, entry)).isDirectory());
  return pattern.endsWith("/") ? found.filter(isFolder) : found;
}

function link(source: string, own: string): void {
  fs.mkdirSync(path.dirname(own), { recursive: true });
  fs.symlinkSync(source, own);
}

function copy(loan: Loan, entry: string): void {
  const source = path.join(loan.from, entry);
  const own = path.join(loan.to, entry);
  const stat = fs.lstatSync(source, { throwIfNoEntry: false });
  if (!stat) return;
  if (stat.isDirectory()) {
    fs.mkdirSync(own, { recursive: true });
    for (const name of namesIn(source)) copy(loan, path.join(entry, name));
  } else if (stat.isSymbolicLink()) {
    const target = path.relative(fs.realpathSync(loan.from), fs.realpathSync(source));
    if (target.startsWith("..") || fs.existsSync(own)) return;
    copy(loan, target);
    link(path.join(loan.to, target), own);
  } else if (!fs.existsSync(own)) {
    // Another worktree's install may be reading this cache, and must not find half a file.
    const draft = `${own}.${randomUUID()}`;
    fs.mkdirSync(path.dirname(own), { recursive: true });
    fs.copyFileSync(source, draft, fs.constants.COPYFILE_FICLONE);
    fs.renameSync(draft, own);
  }
}

function namesIn(folder: string): string[] {
  return tolerantly(() => fs.readdirSync(folder)) ?? [];
}

/** What cannot be borrowed is downloaded. */
function tolerantly<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
