// Ties pkg/ to the sources that it was built from. Hashes stand in for a rebuild, which differs by toolchain.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { ask, root } from "./tools.mjs";

const record = "pkg/build.json";
const sources = [
  ...["Cargo.toml", "Cargo.lock", "package.json", "package-lock.json", "LICENSE", ".ci/package.mjs", ".ci/cores.mjs"],
  ...["src", ":!src/testing", "js", "plugin-manifests", "pkg-template"],
];

/** @param {string[]} pathspecs */
function hashOf(pathspecs) {
  const listed = ask("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...pathspecs]);
  if (listed === undefined) throw new Error("Building and checking pkg/ needs a git checkout.");
  const hash = createHash("sha256");
  for (const file of [...new Set(listed.split("\0"))].sort()) {
    const full = path.join(root, file);
    if (file && fs.existsSync(full)) hash.update(`${file}\0`).update(fs.readFileSync(full));
  }
  return hash.digest("hex");
}

const hashes = () => `${JSON.stringify({ sources: hashOf(sources), package: hashOf(["pkg", `:!${record}`]) })}\n`;

export function recordBuild() {
  fs.writeFileSync(path.join(root, record), hashes());
}

export function isFresh() {
  const file = path.join(root, record);
  return fs.existsSync(file) && fs.readFileSync(file, "utf8") === hashes();
}
