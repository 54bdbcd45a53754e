/** Reads lines such as `Ada 12.50`. */
export function parseExpenses(text) {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return lines.map((line) => {
    const [, payer, amount] = line.match(/^(.+) (\d+(?:\.\d\d)?)$/);
    return { payer, cents: Math.round(amount * 100) };
  });
}

export function total(expenses) {
  return expenses.reduce((sum, { cents }) => sum + cents, 0);
}
