// The real OpenCode in a sandbox, against the mock model.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { agentBin } from '../../scripts/lib/test-tools.mjs';
import { startTui, write } from '../support/claude.mjs';
import { scratch } from '../support/paths.mjs';
import { OFFLINE } from './offline.mjs';

export const DIALOG = /Permission required/;

/** A step whose command needs permission. */
export const run = (command) => ({ tool: 'bash', input: { command, description: 'May I?' } });

/** OpenCode offers `apply_patch` only to a model whose name begins with `gpt-`, and `edit` and `write` to the others. */
export const patch = (patchText) => ({ tool: 'apply_patch', input: { patchText } });

export const delegate = (prompt) => ({
  tool: 'task',
  input: { description: 'Help', prompt, subagent_type: 'general' },
});

export async function interrupt(tui) {
  await tui.pressUntil('Escape', () => /again to interrupt/.test(tui.screen()));
  tui.press('Escape');
}

/** Sets OpenCode up in a sandbox's HOME, and gives the sandbox that runs it. */
export function setUp(
  { home, cwd, env },
  modelUrl,
  { model = 'gpt-5', permission = { bash: 'ask', edit: 'ask' }, mcp = {} } = {},
) {
  const configDir = join(home, '.config/opencode');
  const options = { baseURL: `${modelUrl}/v1`, apiKey: 'dummy' };
  write(join(configDir, 'opencode.json'), {
    model: `mock/${model}`,
    enabled_providers: ['mock'],
    provider: { mock: { npm: '@ai-sdk/openai-compatible', options, models: { [model]: {} } } },
    permission,
    mcp,
  });
  // Unless these two say that it is there already, OpenCode downloads its plugin package before it loads a plugin.
  mkdirSync(join(configDir, 'node_modules'), { recursive: true });
  write(join(configDir, 'package-lock.json'), { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } });
  const off = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'].map((name) => [
    `OPENCODE_DISABLE_${name}`,
    '1',
  ]);
  return { bin: agentBin('opencode'), home, cwd, configDir, env: { ...env, ...OFFLINE, ...Object.fromEntries(off) } };
}

export const start = (sandbox, args = []) =>
  startTui({ ...sandbox, home: scratch('tmux') }, { ready: /Ask anything/, scrollback: 0, knowsTmux: true, args });
