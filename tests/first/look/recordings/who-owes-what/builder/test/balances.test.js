import assert from "node:assert/strict";
import { test } from "node:test";
import { balances } from "../src/balances.js";
import { parseExpenses } from "../src/expenses.js";

test("the balances add up to nothing", () => {
  const expenses = parseExpenses("Ada 8\nGrace 1.50\nEdsger 0.50");
  assert.deepEqual(balances(expenses), { Ada: 466, Grace: -183, Edsger: -283 });
});
