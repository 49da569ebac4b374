// The station serves hooks whatever else weighs on it: a crowd of sessions, or a project whose files never answer.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { faultySystem } from '../support/faulty-system.mjs';
import { startGateway } from '../support/gateway.mjs';
import { payload } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { configure } from '../support/workstation.mjs';
import { cardFor, inPhase, openSession } from './agent.mjs';

const gateway = await startGateway();
after(gateway.stop);

async function desk(t) {
  const workspace = await gateway.workspace();
  const deck = await workspace.connect();
  t.after(deck.close);
  const station = configure(gateway.url, workspace);
  const approves = async (session, command) => {
    const asked = session.ask(command);
    const card = await cardFor(deck, station, command);
    await workspace.answer(card.id, station.sealer.answer(card));
    assert.equal((await asked).decision.behavior, 'allow');
  };
  return { workspace, deck, station, approves };
}

test('250 sessions with the mod leave room for hooks', async (t) => {
  const { station, approves } = await desk(t);
  const session = openSession(t, station, 'asking');
  await session.prompt();
  const folder = join(station.dataFolder, 'station');
  const socket = readdirSync(folder).find((name) => name.endsWith('.sock'));
  const replies = [];
  for (let count = 0; count < 250; count += 1) {
    const bridge = connect(join(folder, socket));
    t.after(() => bridge.destroy());
    bridge.write(`${JSON.stringify({ starter: null, request: 'bridge' })}\n`);
    replies.push(JSON.parse(await once(bridge, 'data')));
  }
  assert.deepEqual([replies.lastIndexOf('ready'), replies.indexOf('full')], [63, 64]);
  await approves(session, 'ls');
});

test('past 64 sessions, a hook does not make the station send everything again', async (t) => {
  const { workspace, station, approves } = await desk(t);
  const env = { SLOPDECK_LOG: '1' };
  for (let count = 0; count < 100; count += 1) {
    await station.hook(payload('UserPromptSubmit', { session_id: `crowd-${count}` }), [], env);
  }
  await inPhase(workspace, 'crowd-99', 'running');
  const rounds = new Set(station.trace().match(/(?<=update Version \{ round: )\d+/g));
  assert.ok(rounds.size >= 1 && rounds.size < 12, `${rounds.size} rounds for 36 sessions too many`);
  await approves(openSession(t, station, 'asking'), 'ls');
});

test('a project whose files never answer holds up neither its own cards nor other sessions', async (t) => {
  const { workspace, deck, station, approves } = await desk(t);
  const { child } = station.start(['station', station.dataFolder, station.dataFolder], { env: faultySystem() });
  t.after(() => child.kill());
  await until(async () => (await station.status()).station?.pid === child.pid);
  const cwd = join(station.home, 'stalled');
  const stalled = openSession(t, station, 'stalled', { env: { CLAUDE_PROJECT_DIR: cwd } });
  await stalled.prompt();
  const tool_input = { file_path: join(cwd, 'notes.md'), content: 'Hello' };
  const asked = stalled.hook('PermissionRequest.Write', { cwd, tool_input }, ['--hold']);
  const card = await deck.next('card');

  const other = openSession(t, station, 'other');
  await other.prompt();
  await approves(other, 'ls');
  await workspace.answer(card.id, station.sealer.answer(card));
  assert.equal((await asked).decision.behavior, 'allow');
  assert.equal((await station.status()).station.pid, child.pid);
});
