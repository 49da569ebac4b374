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

/** An address at which nothing listens. */
export const nowhere = `http://127.0.0.1:${await freePort()}`;

export const bash = (command, more = {}) => ({ tool: 'Bash', input: { command }, ...more });

/** A command that runs until the test creates `file` in the project. */
export const runUntil = (file) => `touch started-${file}; until [ -e ${file} ]; do sleep 0.1; done`;

/** Adds to a sandbox the ways in which a test uses slopdeck there. */
function equip(sandbox) {
  const folder = join(sandbox.home, 'slopdeck');
  sandbox.env.SLOPDECK_DIR = folder;
  const slopdeck = async (args, { input, env = {} } = {}) => {
    const child = spawn(program('slopdeck'), args, { cwd: sandbox.cwd, env: { ...sandbox.env, ...env } });
    child.stdin.end(input);
    const [stdout, stderr, [code]] = await Promise.all([
      child.stdout.toArray(),
      child.stderr.toArray(),
      once(child, 'close'),
    ]);
    return { code, stdout: stdout.join(''), stderr: stderr.join('') };
  };
  return {
    ...sandbox,
    folder,
    slopdeck,
    has: (file) => existsSync(join(sandbox.cwd, file)),
    touch: (file) => writeFileSync(join(sandbox.cwd, file), ''),

    /** Runs one hook as Claude Code would, checks that it is quiet, and returns its decision or null. */
    async hook(payload, flags = [], env = {}) {
      const input = payload.constructor === Object ? JSON.stringify(payload) : payload;
      const { code, stdout, stderr } = await slopdeck(['hook', ...flags], { input, env });
      assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
      return stdout ? JSON.parse(stdout).hookSpecificOutput : null;
    },

    lastError() {
      const file = join(folder, 'relay/error.json');
      return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).message : null;
    },

    /** The running processes of the installed copy of slopdeck. */
    processes: () =>
      execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' })
        .split('\n')
        .filter((command) => command.startsWith(folder)),
  };
}

/** Runs `slopdeck install` for a workspace, reached at `url`. Other options go to the sandbox. */
export async function install(workspace, { url = workspace.url, flags = [], ...options } = {}) {
  const station = equip(createSandbox({ modelUrl: nowhere, ...options }));
  const env = { SLOPDECK_HOOK_TOKEN: workspace.hookKey, SLOPDECK_DECK_TOKEN: workspace.deckKey };
  const installed = await station.slopdeck(['install', '--gateway', url, '--yes', '--no-steering', ...flags], { env });
  assert.equal(installed.code, 0, installed.stderr);
  return { ...station, link: (await station.slopdeck(['qr', '--url'])).stdout.trim() };
}

/** Only a config, for a gateway that `install` would refuse. */
export function configure(url, { hookKey = 'hook-key', deckKey = 'deck-key' } = {}) {
  const station = equip(createSandbox({ modelUrl: nowhere }));
  const secret = randomBytes(32);
  const config = { version: 1, gateway: url, hookKey, deckKey, secret: secret.toString('base64url') };
  mkdirSync(station.folder);
  writeFileSync(join(station.folder, 'config.json'), JSON.stringify(config));
  return { ...station, secret };
}
