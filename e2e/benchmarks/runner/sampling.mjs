// Takes a part of what `--models` gives.

/** So many of the items, or all if there are fewer, spread evenly over the list. */
export function spread(items, count) {
  const length = Math.min(count, items.length);
  return Array.from({ length }, (_, at) => items[Math.floor((at * items.length) / length)]);
}
