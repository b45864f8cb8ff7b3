// What processes use of the machine, as Linux counts it.

import { readFileSync, readdirSync, writeFileSync } from "node:fs";

const MS_PER_TICK = 10;
/** In `/proc/PID/stat`, counted from the field after the name. The times include those of children that have ended. */
const STAT = { parent: 1, firstTime: 11, pastLastTime: 15 };
const RESET_PEAK = "5";

/** Empty if the process has ended meanwhile. */
function stat(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ").map(Number);
  } catch {
    return [];
  }
}

/**
 * The processor time so far of these processes, and of their children.
 * @param {(number | undefined)[]} pids
 */
export function processorMs(pids) {
  let ticks = 0;
  for (const pid of readdirSync("/proc").map(Number).filter(Boolean)) {
    const fields = stat(pid);
    if (fields.length === 0 || !(pids.includes(pid) || pids.includes(fields[STAT.parent]))) continue;
    for (const time of fields.slice(STAT.firstTime, STAT.pastLastTime)) ticks += time;
  }
  return ticks * MS_PER_TICK;
}

const counter = (pid, file, name) =>
  Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(readFileSync(`/proc/${pid}/${file}`, "utf8"))[1]);

export const resetPeak = (pid) => writeFileSync(`/proc/${pid}/clear_refs`, RESET_PEAK);
export const peakMegabytes = (pid) => counter(pid, "status", "VmHWM") / 1024;
/** Resident now, without the files that it maps, such as its own program. */
export const allocatedMegabytes = (pid) => counter(pid, "status", "RssAnon") / 1024;
export const bytesToStorage = (pid) => counter(pid, "io", "write_bytes");
