// How often the gate stops ordinary work, with the real Claude Code in a repository that has uncommitted changes.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { startGateway } from '../support/gateway.mjs';
import { bash } from '../support/mock-model.mjs';
import { gatedWorkstation } from './gated.mjs';
import { COMMITTED, SESSIONS, UNCOMMITTED } from './ordinary-sessions.mjs';
import { repository } from './repository.mjs';

function calls(cwd, step) {
  if (typeof step === 'string') return [bash(step)];
  const [name, text, new_string] = step;
  const file_path = join(cwd, name);
  if (new_string === undefined) return [{ tool: 'Write', input: { file_path, content: text } }];
  return [
    { tool: 'Read', input: { file_path } },
    { tool: 'Edit', input: { file_path, old_string: text, new_string } },
  ];
}

test('at most one call in 100 of ordinary sessions is held', async (t) => {
  const gateway = await startGateway();
  t.after(() => gateway.stop());
  const held = [];
  let played = 0;
  for (const steps of Object.values(SESSIONS)) {
    const station = await gatedWorkstation(t, await gateway.workspace());
    const project = repository(station, COMMITTED, UNCOMMITTED);
    station.scripts.session = steps.flatMap((step) => calls(station.cwd, step));
    const { result } = await station.headless('play:session', ['--allowedTools', 'Write,Edit']);
    assert.equal(result.num_turns, station.scripts.session.length + 1);
    for (const name of Object.keys(UNCOMMITTED)) assert.match(project.read(name), /mine:/);
    held.push(...result.permission_denials.map((denial) => denial.tool_input.command));
    played += station.scripts.session.length;
  }
  t.diagnostic(`${held.length} of ${played} calls were held: ${held.join(' · ')}`);
  assert.ok(played >= 200 && held.length * 100 <= played, held.join('\n'));
});
