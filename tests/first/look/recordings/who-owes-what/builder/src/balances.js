import { total } from "./expenses.js";
import { split } from "./split.js";

/** Cents by name. A person with less than 0 owes the others. */
export function balances(expenses) {
  const names = [...new Set(expenses.map(({ payer }) => payer))];
  const shares = split(total(expenses), names.length);
  const paidBy = (name) => total(expenses.filter(({ payer }) => payer === name));
  return Object.fromEntries(names.map((name, person) => [name, paidBy(name) - shares[person]]));
}
