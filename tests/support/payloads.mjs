// Hook bodies captured from Claude Code, in tests/payloads.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './paths.mjs';

const folder = join(root, 'tests/payloads');

export const payloadNames = readdirSync(folder).map((file) => file.replace(/\.json$/, ''));

/** A body exactly as captured. */
export const captured = (name) => readFileSync(join(folder, `${name}.json`), 'utf8');

/** A captured body moved into session `s1` and turn `t1`, with `changes` on top. */
export const payload = (name, changes = {}) => ({
  ...JSON.parse(captured(name)),
  session_id: 's1',
  prompt_id: 't1',
  ...changes,
});

/** A PermissionRequest for a command. */
export const bashRequest = (command, changes = {}) =>
  payload('PermissionRequest.Bash', { tool_input: { command }, ...changes });
