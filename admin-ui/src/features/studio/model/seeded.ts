/** For tests: gives a function that draws whole numbers below a limit, the same ones for the same seed. */
export function seeded(seed: number) {
  let state = seed * 7919 + 1;
  return (limit: number) => (state = (state * 48271) % 2147483647) % limit;
}
