// Making a card: on a workstation against a file, and in the Worker for a direct hook. docs/performance.md has the method.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { profileFlags } from '../scripts/lib/builds.mjs';
import { root, target } from '../scripts/lib/run.mjs';
import { scratch } from '../tests/support/paths.mjs';
import { payload } from '../tests/support/payloads.mjs';
import { post, startWorkerd } from './lib/workerd.mjs';

/** @typedef {import('../scripts/bench.mjs').Row} Row */

const FILE_BYTES = 2_000_000;
const ms = (/** @type {number} */ value) => `${value.toFixed(1)} ms`;

/** @type {(tool_name: string, tool_input: object) => string} */
const request = (tool_name, tool_input) => JSON.stringify(payload('PermissionRequest.Edit', { tool_name, tool_input }));

let seed = 12;
/** @type {(count: number, kinds: number, end?: string) => string} Lines, or words, drawn at random from a few kinds. */
function noise(count, kinds, end = '\n') {
  const draw = () => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * kinds) + end;
  };
  return Array.from({ length: count }, draw).join('');
}

/** @returns {Row[]} */
function workstation() {
  const file_path = join(scratch('bench'), 'file.txt');
  const run = ['run', '--quiet', '--locked', ...profileFlags(), '--target-dir', target];
  /** @type {(text: string, tool: string, input: object) => { ms: number, card: { change: { caveat: string | null } } }} */
  const time = (text, tool, input) => {
    writeFileSync(file_path, text);
    const options = { cwd: root, input: request(tool, { file_path, ...input }) };
    return JSON.parse(
      String(execFileSync('cargo', [...run, '-p', 'slopdeck-client', '--example', 'card_time'], options)),
    );
  };
  const source = readFileSync(join(root, 'crates/core/src/hook/card.rs'), 'utf8');
  const half = source.repeat(Math.floor(FILE_BYTES / 2 / source.length));
  const edit = time(`${half}retries = 5;\n${half}`, 'Edit', { old_string: 'retries = 5', new_string: 'retries = 50' });
  assert.equal(edit.card.change.caveat, null, 'the edit was compared with the file');

  // Unrelated texts of few kinds of line are the hardest to match up. These are as long as is compared, and longer.
  const hard = [2, 20, 2000, 60_000].flatMap((kinds) => [3000, 14_900].map((lines) => [lines, kinds]));
  const writes = [...hard, [1_000_000, 2]].map(
    ([lines, kinds]) => time(noise(lines, kinds), 'Write', { content: noise(lines, kinds) }).ms,
  );
  const everywhere = time('a'.repeat(FILE_BYTES), 'Edit', { old_string: 'a', new_string: 'b\n', replace_all: true });
  const worst = Math.max(...writes, everywhere.ms);
  return [
    {
      measure: 'Card for a one-line edit of a 2 MB file',
      value: ms(edit.ms),
      target: 'under 20 ms',
      met: edit.ms < 20,
    },
    {
      measure: `Card for the worst of ${writes.length + 1} diffs`,
      value: ms(worst),
      target: 'under 250 ms',
      met: worst < 250,
    },
  ];
}

/** @returns {Promise<Row[]>} */
async function worker() {
  const server = await startWorkerd('worker');
  const { hookKey } = await server.mint();
  // With no deck, the card is made and the hook returns at once.
  const cost = async (/** @type {string} */ body) => {
    const send = async (/** @type {number} */ times) => {
      for (let count = 0; count < times; count += 1) await post(`${server.url}/api/permission`, hookKey, body);
      return server.cpuMs();
    };
    const before = await send(20);
    return ((await send(100)) - before) / 100;
  };
  /** @type {(make: () => string) => string} */
  const edit = (make) => request('Edit', { file_path: 'f', old_string: make(), new_string: make() });
  const plan = (/** @type {string} */ unit) => request('ExitPlanMode', { plan: unit.repeat(32_000 / unit.length) });
  const kinds = {
    edits: [
      ...[2, 20, 700].map((kinds) => edit(() => noise(399, kinds))),
      edit(() => Array.from({ length: 40 }, (_, line) => `${noise(70, 9, ' ')}\nsame ${line}\n`).join('')),
      edit(() => noise(30_000, 2)),
      request('Write', { file_path: 'f', content: `${'x'.repeat(39)}\n`.repeat(FILE_BYTES / 40) }),
    ],
    plans: ['Some **words** and `code`.\n\n', '*a ', '*a* ', '[', '[a](', '- a\n', '|a|b|\n|-|-|\n\n', '`a``'].map(
      plan,
    ),
  };
  const rows = [];
  for (const [name, bodies] of Object.entries(kinds)) {
    const costs = [];
    for (const body of bodies) costs.push(await cost(body));
    const worst = Math.max(...costs);
    const measure = `CPU for a direct card, the worst of ${bodies.length} ${name}`;
    rows.push({ measure, value: ms(worst), target: 'under 10 ms', met: worst < 10 });
  }
  await server.stop();
  return rows;
}

export default async () => [...workstation(), ...(await worker())];
