// The real Codex in a sandbox, against the mock model.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { WebSocket } from 'ws';
import { agentBin } from '../../scripts/lib/test-tools.mjs';
import { startTui, write } from '../support/claude.mjs';
import { scratch } from '../support/paths.mjs';
import { OFFLINE } from './offline.mjs';

export const DIALOG = /Would you like to (run|make)/;

/** A step whose command needs permission. */
export const run = (cmd) => ({
  tool: 'exec_command',
  input: { cmd, sandbox_permissions: 'require_escalated', justification: 'May I?' },
});

export const patch = (input) => ({ tool: 'apply_patch', input });

export const delegate = (message) => ({ tool: 'spawn_agent', namespace: 'multi_agent_v1', input: { message } });

export const interrupt = (tui) => tui.press('Escape');

/** Sets Codex up in a sandbox's HOME, and gives the sandbox that runs it. */
export function setUp({ home, cwd, env }, modelUrl, { access = 'read-only', config = '' } = {}) {
  const configDir = join(home, '.codex');
  write(
    join(configDir, 'config.toml'),
    `model = "gpt-5.5"
model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "${access}"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false
features.daemon_updates = false
notice.model_migrations."gpt-5.5" = "gpt-6-sol" # As if the offer of a newer model had been declined.
${config}

[model_providers.mock]
name = "Mock"
base_url = "${modelUrl}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[projects.${JSON.stringify(cwd)}]
trust_level = "trusted"
`,
  );
  return { bin: agentBin('codex'), home, cwd, configDir, env: { ...env, ...OFFLINE } };
}

/** Trusts every hook, as a person would in Codex, and returns its list of them from before that. */
export async function trustHooks({ bin, cwd, env }) {
  const child = spawn(bin, ['app-server'], { cwd, env, stdio: ['pipe', 'pipe', 'ignore'], timeout: 120_000 });
  const closed = once(child, 'close');
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function call(method, params) {
    child.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`);
    for (;;) {
      const { id, result, error } = JSON.parse((await lines.next()).value);
      if (error) throw new Error(error.message);
      if (id === method) return result;
    }
  }
  try {
    await call('initialize', { clientInfo: { name: 'test', version: '0' } });
    const [{ hooks }] = (await call('hooks/list', { cwds: [cwd] })).data;
    const value = Object.fromEntries(hooks.map((hook) => [hook.key, { trusted_hash: hook.currentHash }]));
    await call('config/batchWrite', { edits: [{ keyPath: 'hooks.state', value, mergeStrategy: 'upsert' }] });
    return hooks;
  } finally {
    child.stdin.end();
    await closed;
  }
}

/** Starts its terminal, and with `daemon` its background server too, as it does for users. `close` ends both. */
export async function start(sandbox, { daemon = true, ready = / default · /, args = [] } = {}) {
  const options = { ready, scrollback: 0, knowsTmux: true, args: daemon ? args : ['--no-daemon', ...args] };
  const tui = await startTui({ ...sandbox, home: scratch('tmux') }, options);
  return { ...tui, close: () => void [tui.close(), daemon && stopDaemon(sandbox)] };
}

/** Ends the sandbox's daemon and its updater, and deletes the 400 MB copy of Codex that they run from. */
function stopDaemon({ configDir }) {
  for (const name of ['daemon-updater.pid', 'daemon.pid']) {
    try {
      process.kill(JSON.parse(readFileSync(join(configDir, 'app-server-daemon', name), 'utf8')).pid, 'SIGKILL');
    } catch (error) {
      if (!['ENOENT', 'ESRCH'].includes(error.code)) throw error;
    }
  }
  rmSync(join(configDir, 'packages'), { recursive: true, force: true });
}

/** A second client of the daemon, beside the terminal. `of(method)` gives its notifications and requests. */
export async function connectDaemon({ configDir }) {
  const path = realpathSync(join(configDir, 'app-server-control/app-server-control.sock'));
  const socket = new WebSocket(`ws+unix:${path}:/`, { perMessageDeflate: false }).on('error', () => {});
  await once(socket, 'open');
  const [messages, calls] = [[], []];
  const send = (message) => socket.send(JSON.stringify(message));
  socket.on('message', (text) => {
    const message = JSON.parse(text);
    if (message.method) messages.push(message);
    else if (message.error) calls[message.id].reject(new Error(message.error.message));
    else calls[message.id].resolve(message.result);
  });
  const daemon = {
    of: (method) => messages.filter((message) => message.method === method),
    call: (method, params = {}) =>
      new Promise((resolve, reject) => send({ id: calls.push({ resolve, reject }) - 1, method, params })),
    answer: ({ id }, result) => send({ id, result }),
    close: () => socket.terminate(),
  };
  await daemon.call('initialize', { clientInfo: { name: 'test', version: '0' } });
  send({ method: 'initialized' });
  return daemon;
}
