// How long the gate takes over a call for which it must look at a repository.
//
// The time is that of the gate's whole hook, shell included. Each repository has one commit, with 100 files in each
// folder, and three of the files are edited. The worst command is the one with the highest median of 7 runs.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINT_TOKEN } from '../tests/support/gateway.mjs';
import { scratch } from '../tests/support/paths.mjs';
import { payload } from '../tests/support/payloads.mjs';
import { Workspace } from '../tests/support/workspace.mjs';
import { install } from '../tests/support/workstation.mjs';
import { atMost, median } from './lib/measures.mjs';
import { startWorkerd } from './lib/workerd.mjs';

/** @typedef {import('../scripts/bench.mjs').Row} Row */
/** @typedef {Awaited<ReturnType<typeof install>>} Workstation */

const RUNS = 7;
const FOLDER_FILES = 100;
const COMMANDS = ['git reset --hard', 'git checkout .', 'git clean -fdx', 'rm -rf src', 'rm src/0/0.js'];

/**
 * @param {Workstation} station
 * @param {number} files
 */
async function repository(station, files) {
  const cwd = join(station.home, `files-${files}`);
  for (let file = 0; file < files; file += 1) {
    const folder = join(cwd, 'src', `${Math.floor(file / FOLDER_FILES)}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${file}.js`), `export const value = ${file};\n`);
  }
  // Git reads each file again for as long as that file is as new as the index.
  await sleep(1100);
  const commit =
    'git init -q && git add . && git -c gc.auto=0 -c user.name=Me -c user.email=me@example.com commit -qm All';
  execFileSync('sh', ['-c', commit], { cwd, env: station.env });
  for (const file of [0, 1, 2]) writeFileSync(join(cwd, `src/0/${file}.js`), 'edited\n');
  return cwd;
}

/**
 * The median time of the gate's hook, whose reply must match `expected`.
 * @param {Workstation} station
 * @param {{ cwd: string, command: string, expected: RegExp, path?: string }} call
 */
function gateMs(station, { cwd, command, expected, path = station.env.PATH }) {
  const [hook] = station.plugin().hooks.PreToolUse[0].hooks;
  const input = JSON.stringify(payload('PreToolUse.Bash', { cwd, tool_input: { command } }));
  const env = { ...station.env, PATH: path, CLAUDE_PID: `${process.pid}`, CLAUDE_PROJECT_DIR: cwd };
  const times = Array.from({ length: RUNS }, () => {
    const began = performance.now();
    const { stdout } = spawnSync('/bin/sh', ['-c', hook.command], { cwd, env, input, encoding: 'utf8' });
    if (!expected.test(stdout)) throw new Error(`\`${command}\` got an unexpected reply: ${stdout}`);
    return performance.now() - began;
  });
  return median(times);
}

/** @returns {Promise<Row[]>} */
export default async function measure() {
  const gateway = await startWorkerd('worker');
  try {
    const station = await install(new Workspace(await gateway.mint(MINT_TOKEN)), { flags: ['--gate', 'high'] });
    const worst = (/** @type {string} */ cwd) => {
      const expected = (/** @type {string} */ command) => (command.includes('clean') ? /^(\{\})?\s*$/ : /in no commit/);
      return Math.max(...COMMANDS.map((command) => gateMs(station, { cwd, command, expected: expected(command) })));
    };
    const small = await repository(station, 5000);
    const large = await repository(station, 50_000);
    const programs = scratch('git');
    writeFileSync(join(programs, 'git'), '#!/bin/sh\nexec sleep 30\n', { mode: 0o755 });
    const path = `${programs}:${station.env.PATH}`;
    const hung = gateMs(station, { cwd: small, command: COMMANDS[0], expected: /high risk/, path });
    return [
      atMost(`The worst of ${COMMANDS.length} calls that need a look, among 5,000 files`, worst(small), 50, 'ms'),
      atMost('  among 50,000 files', worst(large), 250, 'ms'),
      atMost('  if git hangs', hung, 1000, 'ms'),
    ];
  } finally {
    await gateway.stop();
  }
}
