// `npm run bench [-- AREA…]`: builds, runs each file of bench/, and prints one table.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildDeck, buildPrograms, buildRustWorker, buildWorker, packKeypad, tuneForShipping } from './lib/builds.mjs';
import { main, root, Stop, step } from './lib/run.mjs';
import { installTestTools } from './lib/test-tools.mjs';
import { installPackages, node, useToolchain } from './lib/toolchain.mjs';

/** @typedef {{ measure: string, value: string, baseline?: string, target?: string, met?: boolean }} Row */

/**
 * Each area has a process of its own, so that none inherits another's garbage.
 * @param {string} area
 * @returns {Row[]}
 */
function measure(area) {
  step(`Measuring: ${area}`);
  const script = `const rows = await (await import(process.argv[1])).default();
    (await import('node:fs')).writeSync(3, JSON.stringify(rows));
    process.exit();`;
  const args = ['--input-type=module', '--eval', script, pathToFileURL(join(root, 'bench', `${area}.mjs`)).href];
  const { status, output } = spawnSync(node, args, { cwd: root, stdio: ['ignore', 2, 2, 'pipe'] });
  if (status === 0) return JSON.parse(String(output[3]));
  process.exitCode = 1;
  return [{ measure: `bench/${area}.mjs`, value: 'failed: see its error above' }];
}

/** @param {Row[]} rows */
function table(rows) {
  const verdict = (/** @type {Row} */ { met }) => (met === undefined ? '' : met ? 'met' : 'MISSED');
  const head = ['Measure', 'slopdeck', 'Baseline', 'Target', 'Result'];
  const cells = [
    head,
    ...rows.map((row) => [row.measure, row.value, row.baseline ?? '', row.target ?? '', verdict(row)]),
  ];
  const widths = head.map((_, column) => Math.max(...cells.map((line) => line[column].length)));
  cells.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  return cells.map((line) => `| ${line.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`).join('\n');
}

await main(() => {
  const all = readdirSync(join(root, 'bench')).flatMap((file) => /^(.+)\.mjs$/.exec(file)?.[1] ?? []);
  const areas = process.argv.length > 2 ? process.argv.slice(2) : all;
  const unknown = areas.find((area) => !all.includes(area));
  if (unknown) throw new Stop(`There is no benchmark "${unknown}". Choose from: ${all.join(', ')}.`);
  useToolchain({ rust: true });
  installPackages();
  installTestTools();
  tuneForShipping();
  buildWorker();
  buildDeck();
  // Each is built by itself, as for a release, since crates that are built together share their features.
  buildPrograms('slopdeck');
  if (areas.includes('voice')) buildPrograms('slopdeck-voice');
  if (areas.includes('keypad')) {
    buildPrograms('slopdeck-keypad');
    packKeypad();
  }
  buildRustWorker('baseline', ['bench/baseline'], ['WorkspaceObject']);
  const rows = areas.flatMap(measure);
  console.log(`\n${cpus().length} cores, ${cpus()[0]?.model.trim()}\n\n${table(rows)}`);
});
