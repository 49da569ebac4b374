// `slopdeck serve` beside the same Worker in plain workerd: latency, memory and the time to start.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { payload } from '../tests/support/payloads.mjs';
import { descendants } from '../tests/support/processes.mjs';
import { connectDeck } from '../tests/support/stream.mjs';
import { createWorkstation, PACKAGE } from '../tests/support/workstation.mjs';
import { sample, tripsThrough } from './lib/trips.mjs';
import { post, quantile, startWorkerd } from './lib/workerd.mjs';

/** @typedef {import('../scripts/bench.mjs').Row} Row */

const HOOKS = 20_000;
const STARTS = 9;

/** Starts it on a new machine, and times it until its first answer. */
async function serve() {
  const [station, began] = [createWorkstation(), performance.now()];
  const { child, ended } = station.start(['serve', '--port', '0'], { env: PACKAGE });
  const [announcement] = await once(child.stdout, 'data');
  const url = /http\S+/.exec(announcement)?.[0] ?? '';
  await (await fetch(`${url}/api/health`)).json();
  const readyMs = performance.now() - began;
  await station.ok(['install', '--yes', '--direct']);
  const { hookKey, deckKey } = station.config();
  return {
    workspace: { url, hookKey, deckKey },
    readyMs,
    /** The proportional set size of all its processes, in MB. */
    memory() {
      const pss = (/** @type {number} */ pid) =>
        /^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'));
      return [child, ...descendants(child.pid)].reduce((sum, { pid }) => sum + Number(pss(pid)?.[1]) * 0.001024, 0);
    },
    stop: () => [child.kill(), ended][1],
  };
}

/** @returns {Promise<Row>} */
async function latency() {
  const [served, plain] = [await serve(), await startWorkerd('worker')];
  const sides = [await tripsThrough(served.workspace, 'sse'), await tripsThrough(await plain.mint(), 'sse')];
  const [ours = 0, bare = 0] = (await sample(sides, 'roundTrip')).map((side) => quantile(side, 0.5));
  for (const side of sides) side.close();
  await Promise.all([served.stop(), plain.stop()]);
  const [value, baseline] = [ours, bare].map((ms) => `${ms.toFixed(2)} ms`);
  return {
    measure: '`serve`: hook, answer, decision, median',
    value,
    baseline,
    target: '1.1x',
    met: ours <= bare * 1.1,
  };
}

/**
 * Memory rises and falls with garbage collection, so each figure is the highest of a stretch of hooks.
 * @returns {Promise<Row[]>}
 */
async function memory() {
  const served = await serve();
  const { url, hookKey } = served.workspace;
  const deck = await connectDeck(served.workspace, { record: false });
  const highestDuring = async (/** @type {number} */ hooks) => {
    let highest = 0;
    for (let count = 1; count <= hooks; count += 1) {
      const fields = { session_id: `session-${count % 8}`, tool_input: { command: `npm test -- --seed=${count}` } };
      await post(`${url}/api/events`, hookKey, JSON.stringify(payload('PostToolUse.Bash', fields)));
      if (count % 500 === 0) highest = Math.max(highest, served.memory());
    }
    return highest;
  };
  const [first, second] = [await highestDuring(HOOKS), await highestDuring(HOOKS)];
  deck.close();
  await served.stop();
  const mb = (/** @type {number} */ size) => `${Math.round(size)} MB`;
  return [
    { measure: '`serve`: most memory in 20,000 hooks', value: mb(first), target: '130 MB', met: first <= 130 },
    {
      measure: '`serve`: the same in the next 20,000',
      value: mb(second),
      target: '10% more',
      met: second <= first * 1.1,
    },
  ];
}

/** @returns {Promise<Row>} */
async function start() {
  const times = [];
  for (let count = 0; count < STARTS; count += 1) {
    const served = await serve();
    times.push(served.readyMs);
    await served.stop();
  }
  const seconds = quantile(times, 0.5) / 1000;
  return { measure: '`serve`: ready, median', value: `${seconds.toFixed(2)} s`, target: '1.5 s', met: seconds <= 1.5 };
}

export default async () => [await latency(), ...(await memory()), await start()];
