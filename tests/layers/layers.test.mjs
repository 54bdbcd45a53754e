import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";
import { layerFaults, layers } from "./imports.mjs";

const src = fileURLToPath(new URL("../../src", import.meta.url));

test("src/ holds the layers and nothing else", () => {
  assert.deepEqual(fs.readdirSync(src).sort(), [...layers, "lib.rs"].sort());
  assert.ok(layers.length <= 10);
});

test("no import leads upward, and no modules of a layer form a cycle", () => {
  const files = fs.readdirSync(src, { recursive: true }).filter((file) => file.endsWith(".rs") && file !== "lib.rs");
  const read = (file) => [file.replaceAll(path.sep, "/"), fs.readFileSync(path.join(src, file), "utf8")];
  assert.deepEqual(layerFaults(Object.fromEntries(files.map(read))), []);
});

test("an upward import is found, however it is written", () => {
  for (const code of [
    "use crate::ui::cli;",
    "use crate::{base::{text, paths}, ui::{cli}};",
    "fn f() { crate::ui::cli(); }",
    "use super::super::ui::cli;",
  ]) {
    assert.deepEqual(layerFaults({ "rules/a.rs": code }), ["rules/a.rs imports upward: ui::cli"], code);
  }
  assert.deepEqual(layerFaults({ "ui/a.rs": "use crate::rules::b;", "rules/b.rs": "/// [`crate::ui::a`]" }), []);
});

test("a cycle is found", () => {
  const sources = {
    "work/a/mod.rs": "use super::b::B;",
    "work/b/inner.rs": "use crate::work::c;",
    "work/c.rs": "use super::{a, d};",
  };
  assert.deepEqual(layerFaults(sources), ["cycle: work/a/mod.rs → work/b/inner.rs → work/c.rs → work/a"]);
});
