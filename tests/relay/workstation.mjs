// A workstation: a throwaway HOME with slopdeck installed in it, as a user would.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSandbox } from '../support/claude.mjs';
import { program } from '../support/paths.mjs';
import { freePort } from '../support/ports.mjs';
import { sealer, sealerOf } from '../support/seal.mjs';
import { until } from '../support/until.mjs';

/** An address at which nothing listens. */
export const nowhere = `http://127.0.0.1:${await freePort()}`;

export const bash = (command, more = {}) => ({ tool: 'Bash', input: { command }, ...more });

/** A command that runs until the test creates `file` in the project. */
export const runUntil = (file) => `touch started-${file}; until [ -e ${file} ]; do sleep 0.1; done`;

/** Adds to a sandbox the ways in which a test uses slopdeck there. */
function equip(sandbox, { runsCopy = false } = {}) {
  const folder = join(sandbox.home, 'slopdeck');
  sandbox.env.SLOPDECK_DIR = folder;
  const slopdeck = async (args, { input, env = {}, path = program('slopdeck') } = {}) => {
    const child = spawn(path, args, { cwd: sandbox.cwd, env: { ...sandbox.env, ...env } });
    child.stdin.end(input);
    const [stdout, stderr, [code]] = await Promise.all([
      child.stdout.toArray(),
      child.stderr.toArray(),
      once(child, 'close'),
    ]);
    return { code, stdout: stdout.join(''), stderr: stderr.join('') };
  };
  const running = () =>
    execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' })
      .split('\n')
      .map((row) => row.trim().split(/ (.*)/))
      .filter(([, command]) => command?.includes(folder));
  const stations = () =>
    running().flatMap(([pid, command]) => (command.endsWith(` station ${folder} ${folder}`) ? [Number(pid)] : []));
  return {
    ...sandbox,
    folder,
    slopdeck,
    has: (file) => existsSync(join(sandbox.cwd, file)),
    touch: (file) => writeFileSync(join(sandbox.cwd, file), ''),

    /** Runs one hook as Claude Code would, checks that it is quiet, and returns its decision or null. */
    async hook(payload, flags = [], env = {}) {
      const input = payload.constructor === Object ? JSON.stringify(payload) : payload;
      const path = runsCopy ? join(folder, 'bin/slopdeck') : undefined;
      const { code, stdout, stderr } = await slopdeck(['hook', ...flags], { input, env, path });
      assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
      return stdout ? JSON.parse(stdout).hookSpecificOutput : null;
    },

    lastError() {
      const file = join(folder, 'relay/error.json');
      return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).message : null;
    },

    /** What `SLOPDECK_LOG=1` has written. */
    trace: () => (existsSync(join(folder, 'station.log')) ? readFileSync(join(folder, 'station.log'), 'utf8') : ''),

    status: async () => JSON.parse((await slopdeck(['status', '--json'])).stdout),

    /** The command lines of the hooks that Claude Code has running. */
    hooks: () =>
      running().flatMap(([, command]) => (command.startsWith(`${folder}/bin/slopdeck hook`) ? [command] : [])),

    /** The process ids of its stations. */
    stations,

    /** `kill -9` of its station. */
    async kill() {
      const [pid] = stations();
      process.kill(pid, 'SIGKILL');
      await until(() => !stations().includes(pid));
    },
  };
}

/**
 * Runs `slopdeck install` for a workspace, reached at `url`. With `runsCopy`, `hook` runs the installed
 * copy of the program. Other options go to the sandbox.
 */
export async function install(workspace, { url = workspace.url, flags = [], runsCopy, ...options } = {}) {
  const station = equip(createSandbox({ modelUrl: nowhere, ...options }), { runsCopy });
  const env = { SLOPDECK_HOOK_TOKEN: workspace.hookKey, SLOPDECK_DECK_TOKEN: workspace.deckKey };
  const installed = await station.slopdeck(['install', '--gateway', url, '--yes', '--no-steering', ...flags], { env });
  assert.equal(installed.code, 0, installed.stderr);
  const link = (await station.slopdeck(['qr', '--url'])).stdout.trim();
  return { ...station, link, sealer: sealerOf(link) };
}

/** Only a config, for a gateway that `install` would refuse. */
export function configure(url, { hookKey = 'hook-key', deckKey = 'deck-key' } = {}, secret = randomBytes(32)) {
  const station = equip(createSandbox({ modelUrl: nowhere }));
  const config = { version: 1, gateway: url, hookKey, deckKey, secret: secret.toString('base64url') };
  mkdirSync(station.folder);
  writeFileSync(join(station.folder, 'config.json'), JSON.stringify(config));
  return { ...station, secret, sealer: sealer(secret) };
}
