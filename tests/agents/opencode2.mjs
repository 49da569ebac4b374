// The real OpenCode 2 in a sandbox, against the mock model.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { agentBin } from '../../scripts/lib/test-tools.mjs';
import { startTui, write } from '../support/claude.mjs';
import { scratch } from '../support/paths.mjs';
import { freePort } from '../support/ports.mjs';
import * as opencode1 from './opencode.mjs';

export const { DIALOG, interrupt } = opencode1;

/** A step whose command needs permission. Version 2 takes no description. */
export const run = (command) => ({ tool: 'shell', input: { command } });

export const patch = (patchText) => ({ tool: 'patch', input: { patchText } });

export const delegate = (prompt, background = false) => ({
  tool: 'subagent',
  input: { agent: 'general', description: 'Help', prompt, background },
});

/** Version 2 reads version 1's config. Its service gets a port of its own, as the usual one may be the developer's. */
export async function setUp(station, modelUrl, options) {
  const sandbox = opencode1.setUp(station, modelUrl, options);
  write(join(sandbox.configDir, 'service.json'), { port: await freePort() });
  // OpenCode itself keeps loopback from a proxy, which the plugin's calls rely on.
  const env = { ...sandbox.env, OPENCODE_DISABLE_FREE_MODELS: '1', NO_PROXY: '' };
  return { ...sandbox, bin: agentBin('opencode2'), env };
}

/** Starts its terminal, which starts the service unless that runs. The service outlives it. */
export const start = (sandbox, args = []) =>
  startTui({ ...sandbox, home: scratch('tmux') }, { ready: /Build( auto)? · /, scrollback: 0, knowsTmux: true, args });

export function stopService({ home }) {
  try {
    process.kill(JSON.parse(readFileSync(join(home, '.local/state/opencode/service.json'), 'utf8')).pid, 'SIGKILL');
  } catch (error) {
    if (!['ENOENT', 'ESRCH'].includes(error.code)) throw error;
  }
}
