import assert from "node:assert/strict";
import { test } from "node:test";
import { parseExpenses } from "../src/expenses.js";

test("empty input and blank lines hold no expenses", () => {
  assert.deepEqual(parseExpenses(""), []);
  assert.deepEqual(parseExpenses("\nAda 3\n \n"), [{ payer: "Ada", cents: 300 }]);
});
