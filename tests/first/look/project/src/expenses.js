/** Reads lines such as `Ada 12.50`. */
export function parseExpenses(text) {
  return text.split("\n").map((line) => {
    const [, payer, amount] = line.match(/^(.+) (\d+(?:\.\d\d)?)$/);
    return { payer, cents: Math.round(amount * 100) };
  });
}

export function total(expenses) {
  return expenses.reduce((sum, { cents }) => sum + cents, 0);
}
