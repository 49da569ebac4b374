// The gateway beside bench/baseline: latency, CPU and size. docs/performance.md has the method.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { root } from '../scripts/lib/run.mjs';
import { bashRequest, payload } from '../tests/support/payloads.mjs';
import { connectDeck } from '../tests/support/stream.mjs';
import { post, quantile, startWorkerd } from './lib/workerd.mjs';

/** @typedef {import('../scripts/bench.mjs').Row} Row */

const WARM_UP = 500;
const SAMPLES = 2000;
const ms = (/** @type {number} */ value) => `${value.toFixed(2)} ms`;

/**
 * A Worker with one deck, and the two trips that are timed through it.
 * @param {string} build
 * @param {string} transport
 */
async function contender(build, transport) {
  const server = await startWorkerd(build, { vars: { TRANSPORT: transport } });
  const workspace = await server.mint();
  const { url, hookKey, deckKey } = workspace;
  /** @type {(event: { event: string, data: any }) => void} */
  let listener = () => {};
  const deck = await connectDeck(workspace, { transport, record: false, onEvent: (event) => listener(event) });
  /** @returns {Promise<any>} */
  const hear = (/** @type {string} */ name, /** @type {string} */ text) =>
    new Promise((resolve) => {
      listener = ({ event, data }) => event === name && JSON.stringify(data).includes(text) && resolve(data);
    });
  return {
    stop: () => [deck.close(), server.stop()][1],
    async toDeck(/** @type {string} */ command) {
      const body = JSON.stringify(payload('PostToolUse.Bash', { tool_input: { command } }));
      const [heard, began] = [hear('state', command), performance.now()];
      const sent = post(`${url}/api/events`, hookKey, body);
      await heard;
      const took = performance.now() - began;
      await sent;
      return took;
    },
    async roundTrip(/** @type {string} */ command) {
      const body = JSON.stringify(bashRequest(command));
      const [heard, began] = [hear('card', command), performance.now()];
      const decision = post(`${url}/api/permission`, hookKey, body);
      const answered = post(`${url}/api/cards/${(await heard).id}/answer`, deckKey, '{"action":"allow"}');
      await decision;
      const took = performance.now() - began;
      await answered;
      return took;
    },
  };
}

/**
 * @param {string} transport
 * @returns {Promise<Row[]>}
 */
async function latency(transport) {
  const pair = [await contender('worker', transport), await contender('baseline', transport)];
  const time = async (/** @type {'toDeck' | 'roundTrip'} */ trip) => {
    const samples = pair.map(() => /** @type {number[]} */ ([]));
    for (let count = -WARM_UP; count < SAMPLES; count += 1) {
      for (const [at, side] of pair.entries()) {
        const took = await side[trip](`npm test -- --seed=${count}.`);
        if (count >= 0) samples[at]?.push(took);
      }
    }
    return samples;
  };
  const row = (
    /** @type {string} */ name,
    /** @type {number[][]} */ samples,
    /** @type {number} */ share,
    /** @type {number} */ factor,
  ) => {
    const [ours = 0, bare = 0] = samples.map((side) => quantile(side, share));
    const [target, met] = [`${factor}x, or 1 ms over`, ours <= bare * factor || ours <= bare + 1];
    return { measure: `${name} (${transport})`, value: ms(ours), baseline: ms(bare), target, met };
  };
  const [toDeck, roundTrip] = [await time('toDeck'), await time('roundTrip')];
  await Promise.all(pair.map((side) => side.stop()));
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
    target: 'under 1 MB',
    met: ours.length < 1_000_000,
  };
}

export default async () => [...(await latency('sse')), ...(await latency('socket')), ...(await cpu()), size()];
