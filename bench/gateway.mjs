// The gateway beside bench/baseline: latency, CPU and size. docs/performance.md has the method.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { root } from '../scripts/lib/run.mjs';
import { payload } from '../tests/support/payloads.mjs';
import { sample, tripsThrough } from './lib/trips.mjs';
import { post, quantile, startWorkerd } from './lib/workerd.mjs';

/** @typedef {import('../scripts/bench.mjs').Row} Row */

const ms = (/** @type {number} */ value) => `${value.toFixed(2)} ms`;

/**
 * @param {string} transport
 * @returns {Promise<Row[]>}
 */
async function latency(transport) {
  const options = { vars: { TRANSPORT: transport } };
  const servers = [await startWorkerd('worker', options), await startWorkerd('baseline', options)];
  const pair = await Promise.all(servers.map(async (server) => tripsThrough(await server.mint(), transport)));
  const row = (
    /** @type {string} */ name,
    /** @type {number[][]} */ samples,
    /** @type {number} */ share,
    /** @type {number} */ factor,
  ) => {
    const [ours = 0, bare = 0] = samples.map((side) => quantile(side, share));
    const target = `${factor}x`;
    const met = ours <= bare * factor;
    return { measure: `${name} (${transport})`, value: ms(ours), baseline: ms(bare), target, met };
  };
  const [toDeck, roundTrip] = [await sample(pair, 'toDeck'), await sample(pair, 'roundTrip')];
  for (const side of pair) side.close();
  await Promise.all(servers.map((server) => server.stop()));
  return [
    row('hook to deck, median', toDeck, 0.5, 1.25),
    row('hook to deck, p99', toDeck, 0.99, 2),
    row('hook, answer, decision, median', roundTrip, 0.5, 1.25),
  ];
}

/** @returns {Promise<Row[]>} */
async function cpu() {
  const sides = [await startWorkerd('worker'), await startWorkerd('baseline')];
  const keys = await Promise.all(sides.map((side) => side.mint()));
  const cost = async (/** @type {number} */ side, /** @type {object} */ hook) => {
    const [server, body] = [sides[side], Buffer.from(JSON.stringify(hook))];
    const send = async (/** @type {number} */ times) => {
      for (let count = 0; count < times; count += 1) await post(`${server.url}/api/events`, keys[side].hookKey, body);
      return server.cpuMs();
    };
    const before = await send(10);
    return ((await send(200)) - before) / 200;
  };
  const source = readFileSync(join(root, 'crates/core/src/hook/card.rs'), 'utf8');
  const file = source.repeat(Math.ceil(2_000_000 / source.length)).slice(0, 2_000_000);
  const ran = (/** @type {string} */ command) => payload('PostToolUse.Bash', { tool_input: { command } });
  const filled = (/** @type {string} */ unit) => unit.repeat(Math.floor(4090 / unit.length));
  const commands = [
    ...[
      'a;',
      'a|',
      'a ',
      '$(a)',
      '$(',
      'env ',
      'eval ',
      'x=$x$x;',
      '{a,b}',
      'cat ~/a/b/../c;',
      'git -C a push;',
      'a>b;',
      'bash -c "a;b";',
    ].map(filled),
    `${'eval '.repeat(6)}${'a\\;'.repeat(1300)}`,
    `find . ${'-exec a {} + '.repeat(310)}`,
  ];
  const costs = [];
  for (const command of commands) costs.push(await cost(0, ran(command)));
  const hooks = {
    'an Edit of a 2 MB source file': payload('PostToolUse.Edit', { tool_response: { originalFile: file } }),
    'a Write of a 2 MB source file': payload('PostToolUse.Write', { tool_input: { file_path: 'f', content: file } }),
    [`the worst of ${commands.length} commands of 4 KiB`]: ran(commands[costs.indexOf(Math.max(...costs))]),
  };
  const rows = [];
  for (const [name, hook] of Object.entries(hooks)) {
    const [ours, bare] = [await cost(0, hook), await cost(1, hook)];
    rows.push({
      measure: `CPU for ${name}`,
      value: ms(ours),
      baseline: ms(bare),
      target: 'under 10 ms',
      met: ours < 10,
    });
  }
  await Promise.all(sides.map((side) => side.stop()));
  return rows;
}

/** @returns {Row} */
function size() {
  const [ours, bare] = ['worker', 'baseline'].map((build) =>
    Buffer.concat(['index.js', 'index_bg.wasm'].map((file) => readFileSync(join(root, 'dist', build, file)))),
  );
  const sizes = (/** @type {Buffer} */ bytes) =>
    `${Math.round(bytes.length / 1000)} KB (${Math.round(gzipSync(bytes).length / 1000)} KB gzipped)`;
  return {
    measure: 'Worker bundle',
    value: sizes(ours),
    baseline: sizes(bare),
    target: 'at most 1.1 MB',
    met: ours.length <= 1_100_000,
  };
}

export default async () => [...(await latency('sse')), ...(await latency('socket')), ...(await cpu()), size()];
