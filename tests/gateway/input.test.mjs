import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startGateway } from '../support/gateway.mjs';
import { bareStation } from '../support/link.mjs';
import { bashRequest, captured, payload, payloadNames } from '../support/payloads.mjs';

const MIB = 1024 * 1024;
const gateway = await startGateway();
after(gateway.stop);
after(() => assert.doesNotMatch(gateway.output, /panic|Uncaught/i));

async function docked(t) {
  const workspace = await gateway.workspace();
  const deck = await workspace.connect();
  t.after(deck.close);
  return { workspace, deck };
}

test('every captured payload is accepted, and every request makes a card', async (t) => {
  const { workspace } = await docked(t);
  assert.ok(payloadNames.length > 80);
  for (const name of payloadNames) await workspace.event(captured(name));
  for (const name of payloadNames) {
    const hook = await workspace.hold(captured(name));
    const held = /^(PermissionRequest|PreToolUse\.(?!AskUserQuestion|ExitPlanMode))/.test(name);
    assert.equal(hook.id !== null, held, name);
    if (held) await workspace.answer(hook.id, { action: 'deny' });
    assert.equal('hookSpecificOutput' in (await hook.decision), held, name);
    await workspace.event({ ...JSON.parse(captured(name)), hook_event_name: 'PostToolUse' });
  }
});

test('a turn runs on the server clock and shows its latest call', async (t) => {
  const { workspace, deck } = await docked(t);
  await workspace.event(payload('UserPromptSubmit'));
  await workspace.event(payload('PostToolUse.Edit'));
  await workspace.event(payload('Stop'));
  const { active, now } = await deck.next('state', (state) => state.active?.phase === 'done');
  assert.ok(active.startedAt <= active.endedAt && active.endedAt === now);
  assert.deepEqual(active.content, { project: 'shop', activity: { verb: 'edit', text: 'cart.js', tier: 'routine' } });
  assert.doesNotMatch(JSON.stringify(deck.events), /tax rate|TAX_RATE/);
});

test('malformed JSON is a 400 that names the cause', async () => {
  const workspace = await gateway.workspace();
  for (const path of ['/api/events', '/api/permission', '/api/question', '/api/link/gate', '/api/pause']) {
    for (const body of ['', '{"a":', 'null', '[]', '{} {}', '['.repeat(50_000), Buffer.from([0xff, 0xfe, 0])]) {
      const { status, json } = await workspace.asHook('POST', path, body);
      assert.equal(status, 400, `${path} ${body.slice(0, 10)}`);
      assert.match(json.error, /JSON/);
    }
  }
});

test('a hook of 8 MiB is taken, and one byte or ten times more is a 413, with or without a length', async () => {
  const workspace = await gateway.workspace();
  const sized = (bytes) => JSON.stringify(payload('PostToolUse.Edit')).padEnd(bytes);
  for (const send of [(text) => text, (text) => new Blob([text]).stream()]) {
    await workspace.event(send(sized(8 * MIB)));
    for (const bytes of [8 * MIB + 1, 80 * MIB]) {
      const { status, json } = await workspace.asHook('POST', '/api/permission', send(sized(bytes)));
      assert.deepEqual([status, json.error], [413, "the request's body is too large: the limit is 8 MiB"]);
    }
  }
  assert.equal((await gateway.api('POST', '/api/events', { key: 'unknown', body: sized(3 * MIB) })).status, 401);
});

test('odd but honest payloads just work', async (t) => {
  const { workspace, deck } = await docked(t);
  const activity = async (body) => {
    await workspace.event(body);
    return (await workspace.state()).active.content;
  };
  const windows = {
    cwd: 'C:\\Users\\dev\\蟹 🦀',
    tool_input: { file_path: 'C:\\Users\\dev\\蟹 🦀\\naïve.ts' },
    extra: [{}],
    prompt_id: null,
  };
  assert.deepEqual(await activity(payload('PostToolUse.Write', windows)), {
    project: '蟹 🦀',
    activity: { verb: 'write', text: 'naïve.ts', tier: 'routine' },
  });
  const huge = payload('PostToolUse.Edit', {
    tool_response: { originalFile: `${'let a = "b";\n'.repeat(240_000)}\ud83e` },
  });
  assert.equal((await activity(huge)).activity.text, 'cart.js');
  await workspace.event({});
  await workspace.event({ session_id: 7, hook_event_name: 'Stop' });
  await workspace.event(
    `{"session_id":"s1","hook_event_name":"Future","deep":${'['.repeat(50_000)}${']'.repeat(50_000)}}`,
  );

  await workspace.hold({
    session_id: 'bare',
    hook_event_name: 'PermissionRequest',
    tool_name: 'Bash',
    tool_input: { command: 'echo \ud83e' },
  });
  assert.match((await deck.next('card')).content.body.command, /^echo \ufffd+$/);
});

test('a card past 64 KiB is cut, says so, and cannot be allowed; a command past 4 KiB is high', async (t) => {
  const { workspace, deck } = await docked(t);
  const shown = async (bytes) => {
    const { id } = await workspace.hold(bashRequest('echo '.padEnd(bytes, 'x')));
    const { content } = await deck.next('card', (card) => card.id === id);
    assert.ok(JSON.stringify(content).length <= 64 * 1024);
    return [content.risk.tier, content.cut, (await workspace.answer(id, { action: 'allow' })).status];
  };
  assert.deepEqual(await shown(4096), ['routine', false, 200]);
  for (const bytes of [4097, 40_960, 65_000]) assert.deepEqual(await shown(bytes), ['high', false, 200]);
  for (const bytes of [65_536, 655_360]) assert.deepEqual(await shown(bytes), ['high', true, 400]);
});

test("a station's content cannot forge an event or outgrow its limit", async (t) => {
  const { workspace, deck } = await docked(t);
  const station = await bareStation(workspace);
  const turn = { since: 1, startKnown: true, waits: false, movedAt: 1, closed: false };
  const send = (step, content) => {
    const sessions = [{ session: 's1', turn, news: false, content: 'CONTENT' }];
    const update = { version: { round: 1, step }, validFor: 60_000, held: [], sessions };
    return station.send(JSON.stringify(update).replace('"CONTENT"', content));
  };
  await send(0, '[\n\n1,\r\r2]');
  assert.deepEqual((await deck.next('state', (state) => state.active)).active.content, [1, 2]);
  assert.equal((await send(1, JSON.stringify('x'.repeat(3000)))).status, 413);
});

test('a station whose link is of another version is told which side to upgrade', async () => {
  const workspace = await gateway.workspace();
  for (const [version, advice] of [
    [{}, /workstation's slopdeck is older.*slopdeck repair/],
    [{ 'slopdeck-link': '99' }, /upgrade the gateway/],
  ]) {
    const headers = { 'slopdeck-station': 'other', ...version };
    const { status, json } = await gateway.api('POST', '/api/link/update', {
      key: workspace.hookKey,
      headers,
      body: {},
    });
    assert.equal(status, 409);
    assert.match(json.error, advice);
  }
});
