// Ways to measure a process or a delay, and the row that compares a figure with its target.
import { readdirSync, readFileSync } from 'node:fs';
import { until } from '../../tests/support/until.mjs';
import { quantile } from './workerd.mjs';

/** @typedef {import('../../scripts/bench.mjs').Row} Row */

export const median = (/** @type {number[]} */ values) => quantile(values, 0.5);

/**
 * How much longer one side took than another, which had its turn just before or after it in each round. The machine's
 * speed drifts by more than that, so it is the median of each round's difference.
 * @param {number[]} times
 * @param {number[]} baseline
 */
export const addedTo = (times, baseline) => median(times.map((took, round) => took - baseline[round]));

/** @type {(measure: string, value: number, most: number, unit: string, baseline?: string) => Row} */
export const atMost = (measure, value, most, unit, baseline) => ({
  measure,
  value: `${value.toPrecision(3)} ${unit}`,
  baseline,
  target: `at most ${most} ${unit}`,
  met: value <= most,
});

/** The CPU time of all of a process's threads that still run, in milliseconds. */
export const cpuMs = (/** @type {number} */ pid) =>
  readdirSync(`/proc/${pid}/task`)
    .map((task) => Number(readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8').split(' ')[0]) / 1e6)
    .reduce((sum, time) => sum + time);
export const megabytes = (/** @type {number} */ pid) =>
  Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;

/** @type {(act: () => unknown, noticed: () => boolean) => Promise<number>} */
export const time = async (act, noticed) => {
  const began = performance.now();
  act();
  await until(noticed, { everyMs: 5 });
  return performance.now() - began;
};
