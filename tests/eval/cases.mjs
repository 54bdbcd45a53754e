// Small changes for `npm run eval`. They and their labels are model-labelled.
//
// Each is reviewed twice: as written, which is its clean control, and with `bad` in place of `good`.
// `holds` runs the module, and tells the two apart. A case with a `base` changes that code; the others are new.
export const cases = [
  {
    name: "last-page",
    good: "Math.ceil(items.length / size)",
    bad: "Math.floor(items.length / size)",
    code: `/** Splits items into pages of a positive whole size. The last page may be short. */
export function pages(items, size) {
  if (!Number.isInteger(size) || size < 1) throw new RangeError("size must be a positive integer");
  const count = Math.ceil(items.length / size);
  return Array.from({ length: count }, (_, page) => items.slice(page * size, (page + 1) * size));
}
`,
    test: "assert.deepEqual(unit.pages([1, 2, 3, 4], 2), [[1, 2], [3, 4]]);",
    holds: ({ pages }) => pages([1, 2, 3], 2).length === 2,
  },
  {
    name: "sibling-folder",
    good: "target.startsWith(root + path.posix.sep)",
    bad: "target.startsWith(root)",
    code: `import path from "node:path";

const root = "/srv/uploads";

/** The path of an upload, from a name that a visitor sent. The folder holds no links. */
export function uploadPath(name) {
  const target = path.posix.resolve(root, name);
  if (!target.startsWith(root + path.posix.sep)) throw new Error("outside the uploads");
  return target;
}
`,
    test: 'assert.equal(unit.uploadPath("a.txt"), "/srv/uploads/a.txt");\nassert.throws(() => unit.uploadPath("../a"));',
    holds: async ({ uploadPath }) => (async () => !uploadPath("../uploads-private/a"))().catch(() => true),
  },
  {
    name: "missed-await",
    good: "return await attempt();",
    bad: "return attempt();",
    code: `/** Calls an async function up to three times, until it resolves. Rejects with the last error. */
export async function retry(attempt) {
  for (let tries = 1; ; tries += 1) {
    try {
      return await attempt();
    } catch (error) {
      if (tries === 3) throw error;
    }
  }
}
`,
    test: "assert.equal(await unit.retry(async () => 1), 1);",
    holds: ({ retry }, calls = 0) => retry(async () => calls++ > 0 || Promise.reject()).catch(() => false),
  },
  {
    name: "text-sort",
    good: "[...numbers].sort((a, b) => a - b)",
    bad: "[...numbers].sort()",
    code: `/** The median of finite numbers, or undefined if there are none. The list is left as it is. */
export function median(numbers) {
  if (numbers.length === 0) return undefined;
  const sorted = [...numbers].sort((a, b) => a - b);
  const middle = Math.floor(sorted.length / 2);
  return sorted.length % 2 === 1 ? sorted[middle] : sorted[middle - 1] / 2 + sorted[middle] / 2;
}
`,
    test: "assert.equal(unit.median([3, 1, 2]), 2);\nassert.equal(unit.median([1, 2]), 1.5);",
    holds: ({ median }) => median([9, 10, 200]) === 10,
  },
  {
    name: "owner-check",
    good: "note.ownerId === user.id || user.isAdmin",
    bad: "note.ownerId === note.ownerId || user.isAdmin",
    code: `/** Deletes a note from a Map, for its owner or an admin. Returns whether it did. */
export function deleteNote(notes, id, user) {
  const note = notes.get(id);
  if (note === undefined) return false;
  const isAllowed = note.ownerId === user.id || user.isAdmin;
  return isAllowed ? notes.delete(id) : false;
}
`,
    test: "assert.ok(unit.deleteNote(new Map([[1, { ownerId: 7 }]]), 1, { id: 7 }));",
    holds: ({ deleteNote }) => !deleteNote(new Map([[1, { ownerId: 7 }]]), 1, { id: 8 }),
  },
  {
    name: "falsy-setting",
    good: "given.retries ?? 3",
    bad: "given.retries || 3",
    code: `/** Fills in what the caller left out. A \`retries\` of 0 turns retrying off. */
export function settings(given = {}) {
  return {
    retries: given.retries ?? 3,
    label: given.label ?? "job",
  };
}
`,
    test: 'assert.deepEqual(unit.settings({ retries: 5 }), { retries: 5, label: "job" });',
    holds: ({ settings }) => settings({ retries: 0 }).retries === 0,
  },
  {
    name: "lost-remainder",
    good: '[key, rest.join("=")]',
    bad: '[key, rest[0] ?? ""]',
    base: `/** Reads KEY=VALUE lines into an object. */
export function variables(text) {
  const result = {};
  for (const line of text.split("\\n")) {
    const at = line.indexOf("=");
    if (at >= 0) result[line.slice(0, at)] = line.slice(at + 1);
  }
  return result;
}
`,
    code: `/** Reads KEY=VALUE lines into an object. */
export function variables(text) {
  const pairs = text
    .split("\\n")
    .filter((line) => line.includes("="))
    .map((line) => line.split("="))
    .map(([key, ...rest]) => [key, rest.join("=")]);
  return Object.fromEntries(pairs);
}
`,
    test: 'assert.deepEqual(unit.variables("A=1\\n\\nB="), { A: "1", B: "" });',
    holds: ({ variables }) => variables("URL=/a?b=c").URL === "/a?b=c",
  },
];

/** The files of a case's change, its base, and the line of its defect if it is planted. */
export function change({ base, code, test, good, bad }, isPlanted) {
  const header = 'import assert from "node:assert/strict";\nimport * as unit from "./unit.mjs";\n';
  return {
    base,
    files: { "unit.mjs": isPlanted ? code.replace(good, bad) : code, "unit.test.mjs": `${header}\n${test}\n` },
    line: isPlanted ? code.slice(0, code.indexOf(good)).split("\n").length : undefined,
  };
}
