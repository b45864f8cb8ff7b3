// Pairs what was read at two sizes, and judges it.

/** Growth is only called excessive past this multiple of what the job needs, and past this many milliseconds. */
const GROWTH_TOLERANCE = 2;
const NOISE_MS = 1;

/**
 * @typedef {{ value: number, cpuMs?: number, peakMb?: number }} Taken
 * @typedef {import("./bench.mjs").Target & { name: string, unit: string, usual?: Taken, large?: Taken }} Figure
 * @typedef {{ workload: string, database: string, sizes: number[], unit: string, seconds: number, figures: Figure[],
 *   failure?: string }} Result
 */

/**
 * @param {Record<"usual" | "large", import("./bench.mjs").Reading[]>} readings
 * @returns {Figure[]}
 */
export function paired(readings) {
  const figures = new Map();
  for (const size of ["large", "usual"]) {
    for (const { value, cpuMs, peakMb, ...described } of readings[size]) {
      figures.set(described.name, { ...(figures.get(described.name) ?? described), [size]: { value, cpuMs, peakMb } });
    }
  }
  return [...figures.values()];
}

/** The cost at the large size over that at the usual one. @param {Figure} figure */
export function growth({ usual, large, unit }) {
  if (!usual?.value || !large?.value) return undefined;
  return unit === "/s" ? usual.value / large.value : large.value / usual.value;
}

/** @param {Figure} figure */
function growsTooFast(figure) {
  const isNoise = figure.unit === "ms" && figure.large?.value - figure.usual?.value < NOISE_MS;
  return growth(figure) > figure.grows * GROWTH_TOLERANCE && !isNoise;
}

/**
 * @param {Figure} figure
 * @param {number} scale Targets are not judged below the full size.
 * @returns {"MISSED" | "GROWS" | "met" | ""}
 */
export function verdict(figure, scale) {
  const { large, atLeast, atMost } = figure;
  const isJudged = scale >= 1 && large && (atLeast ?? atMost) !== undefined;
  if (isJudged && (large.value < atLeast || large.value > atMost)) return "MISSED";
  if (growsTooFast(figure)) return "GROWS";
  return isJudged ? "met" : "";
}
