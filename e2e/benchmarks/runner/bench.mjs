// What a workload is handed: a server, and the ways to take a figure.

import { peakMegabytes, processorMs, resetPeak } from "./usage.mjs";

/** The large size over the usual one. */
export const STEP = 10;

/**
 * @typedef {object} Target Judged at the large size.
 * @property {number} [atLeast]
 * @property {number} [atMost]
 * @property {number} [peer] The same figure of the better of Camunda 7 and Flowable.
 * @property {number} [grows] By what factor the cost needs to grow from the usual size to the large one.
 *
 * @typedef {Target & { name: string, value: number, unit: string, cpuMs?: number, peakMb?: number }} Reading
 */

/**
 * @param {number[]} values
 * @param {number} percent
 */
export function percentile(values, percent) {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1];
}

/**
 * Does the work, and adds its milliseconds to the list.
 * @template T
 * @param {number[]} times
 * @param {() => Promise<T>} work
 */
export async function timed(times, work) {
  const began = performance.now();
  const result = await work();
  times.push(performance.now() - began);
  return result;
}

export class Bench {
  /** @type {Reading[]} */
  readings = [];
  #cleanUps = [];
  #databasePid;

  /** @param {{ server: import("../../harness/server.mjs").Server, databasePid?: number }} given And what else it offers. */
  constructor({ databasePid, ...offered }) {
    Object.assign(this, offered);
    this.#databasePid = databasePid;
  }

  get latest() {
    return this.readings.at(-1);
  }

  /** As in a test's context. */
  after(cleanUp) {
    this.#cleanUps.push(cleanUp);
  }

  async cleanUp() {
    for (const cleanUp of this.#cleanUps.splice(0)) await cleanUp();
  }

  /**
   * A figure that the workload has worked out by itself.
   * @param {string} name
   * @param {number} value
   * @param {string} unit
   * @param {Target} [target]
   */
  record(name, value, unit, target) {
    if (!Number.isFinite(value)) throw new Error(`expected a number for "${name}", found ${value}`);
    this.readings.push({ name, value, unit, ...target });
  }

  /** Times one job, which grows with the size, and gives its result. */
  async once(name, work, target) {
    const { result, ms, cpuMs, peakMb } = await this.#watch(work);
    this.record(name, ms, "ms", { grows: STEP, cpuMs, peakMb, ...target });
    return result;
  }

  /** Times work that gets through `count` things, whose rate should not fall with the size, and gives its result. */
  async rate(name, count, work, target) {
    const { result, ms, cpuMs, peakMb } = await this.#watch(work);
    this.record(name, (count * 1000) / ms, "/s", { grows: 1, cpuMs: cpuMs / count, peakMb, ...target });
    return result;
  }

  /**
   * Times one run after another, which should not slow with the size, and takes the median.
   * @param {string} name
   * @param {number} runs
   * @param {(at: number) => Promise<unknown>} run
   * @param {Target & { percentile?: number, perSecond?: boolean, withinMs?: number }} options `perSecond` gives the
   *   inverse of the time, and no further run begins after `withinMs`.
   */
  async each(name, runs, run, { percentile: percent = 50, perSecond, withinMs = Infinity, ...target } = {}) {
    const times = [];
    const { cpuMs, peakMb } = await this.#watch(async () => {
      const deadline = performance.now() + withinMs;
      do await timed(times, () => run(times.length));
      while (times.length < runs && performance.now() < deadline);
    });
    const ms = percentile(times, percent);
    // A tail is too unsteady to judge growth by.
    const used = { grows: percent === 50 ? 1 : undefined, cpuMs: cpuMs / times.length, peakMb };
    this.record(name, perSecond ? 1000 / ms : ms, perSecond ? "/s" : "ms", { ...used, ...target });
    return times;
  }

  async #watch(work) {
    const used = () => processorMs([this.server.pid, this.#databasePid]);
    const [before, times] = [used(), []];
    resetPeak(this.server.pid);
    const result = await timed(times, work);
    return { result, ms: times[0], cpuMs: used() - before, peakMb: peakMegabytes(this.server.pid) };
  }
}
