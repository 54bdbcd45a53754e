// Finds the imports that break the layers of docs/architecture.md.

/** From the bottom up. A layer imports only from those before it. */
export const layers = ["base", "rules", "system", "project", "engine", "trackers", "work", "ui", "testing"];

/** `sources` maps each file's path below src/ to its text. Returns one line for each fault. */
export function layerFaults(sources) {
  const faults = [];
  const siblingImports = new Map();
  for (const [file, text] of Object.entries(sources)) {
    const own = file.replace(/(\/mod)?\.rs$/, "").split("/");
    for (const target of importedPaths(own, text)) {
      const isUpward = layers.indexOf(target[0]) > layers.indexOf(own[0]);
      const isSibling = target[0] === own[0] && own[1] && target[1] && target[1] !== own[1];
      if (isUpward) faults.push(`${file} imports upward: ${target.join("::")}`);
      if (!isSibling) continue;
      const [from, to] = [own, target].map((path) => path.slice(0, 2).join("/"));
      siblingImports.set(from, new Map(siblingImports.get(from)).set(to, file));
    }
  }
  return [...faults, ...cycles(siblingImports)];
}

/** Every path that starts with `crate` or `super`, from the crate's root. */
function importedPaths(own, text) {
  const code = text
    .replace(/^\s*\/\/.*$/gm, "")
    .replace(/^mod tests \{[\s\S]*/m, (tests) => tests.replaceAll("super::", ""));
  const written = code.match(/(?<![\w:])(crate|super)(::\w+)*(::\{[^;]*\})?/g) ?? [];
  return written.flatMap(withoutBraces).map((path) => {
    const names = path.split("::");
    if (names[0] === "crate") return names.slice(1);
    const levelsUp = names.lastIndexOf("super") + 1;
    return [...own.slice(0, -levelsUp), ...names.slice(levelsUp)];
  });
}

/** `a::{b, c::{d, e}}` gives `a::b`, `a::c::d` and `a::c::e`. */
function withoutBraces(path) {
  const innermost = /([\w:]+)::\{([^{}]*)\}/;
  let flat = path.replace(/\s+/g, "");
  while (innermost.test(flat)) {
    flat = flat.replace(innermost, (_, prefix, names) => names.replace(/[^,]+/g, (name) => `${prefix}::${name}`));
  }
  return flat.split(",").filter((one) => one.includes("::"));
}

/** `imports` maps a module to those that it imports, each with a file that does so. */
function cycles(imports) {
  const found = [];
  const finished = new Set();
  const visit = (module, trail) => {
    const start = trail.findIndex((step) => step.module === module);
    if (start >= 0) {
      const files = trail.slice(start).map((step) => step.file);
      found.push(`cycle: ${files.join(" → ")} → ${module}`);
    } else if (!finished.has(module)) {
      for (const [next, file] of imports.get(module) ?? []) visit(next, [...trail, { module, file }]);
      finished.add(module);
    }
  };
  for (const module of imports.keys()) visit(module, []);
  return found;
}
