/** Each person's share, in cents. The first few pay a cent more where it does not divide. */
export function split(cents, people) {
  const share = Math.floor(cents / people);
  const leftOver = cents % people;
  return Array.from({ length: people }, (_, person) => (person < leftOver ? share + 1 : share));
}
