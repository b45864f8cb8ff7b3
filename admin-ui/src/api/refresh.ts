// Tells every mounted query that the server's data may have changed. There is no cache to keep in step.

let generation = 0;
const listeners = new Set<() => void>();

export function refreshAll() {
  generation += 1;
  listeners.forEach((listener) => listener());
}

export const currentGeneration = () => generation;

export function onRefresh(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

document.addEventListener("visibilitychange", () => document.hidden || refreshAll());
window.addEventListener("online", refreshAll);
