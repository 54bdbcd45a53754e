import assert from "node:assert/strict";
import { test } from "node:test";
import { parseExpenses, total } from "../src/expenses.js";

test("amounts are read as cents, and add up", () => {
  assert.equal(total(parseExpenses("Ada 12.50\nGrace 7")), 1950);
});
