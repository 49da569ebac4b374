// The hosted deck: hibernation, limits on strangers, and the operator's routes.
import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startGateway } from '../support/gateway.mjs';
import { bashRequest, payload } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { Workspace } from '../support/workspace.mjs';
import { leaked, stored } from './disk.mjs';

const ADMIN_TOKEN = 'admin-token-for-tests-only';
/** Longer than the ten idle seconds after which workerd wipes an object's memory. */
const NAP_MS = 14_000;
const gateway = await startGateway({
  env: 'hosted',
  vars: { ADMIN_TOKEN, REQUESTS_PER_MINUTE: 20 },
});
after(gateway.stop);

/** An event's id starts with a name that the object makes up each time it wakes. */
const waking = (deck) => deck.events.at(-1).id.split('-')[0];

describe('a sleeping workspace', { concurrency: true }, () => {
  test('wakes with its turns, their starts and the count, having stored none of it', async (t) => {
    const workspace = await gateway.workspace();
    const deck = await workspace.connect();
    t.after(deck.close);
    await workspace.event(payload('UserPromptSubmit', { session_id: 'first-session' }));
    await workspace.event(payload('UserPromptSubmit'));
    await workspace.event(payload('PostToolUse.Bash', { tool_input: { command: 'echo 蟹 before-the-nap' } }));
    await workspace.pause(true);
    const before = await deck.next('state', ({ paused }) => paused);
    const first = waking(deck);
    await sleep(NAP_MS);
    assert.deepEqual({ ...(await workspace.state()), now: before.now }, before);
    await until(() => waking(deck) !== first, { timeoutMs: 5000, describe: () => 'a sign that it had slept' });
    assert.ok(deck.heartbeats > 0);

    await workspace.pause(false);
    const hook = await workspace.hold(bashRequest('ls'));
    await workspace.answer((await deck.next('card')).id, { action: 'allow' });
    assert.equal((await hook.decision).hookSpecificOutput.decision.behavior, 'allow');
    assert.deepEqual(leaked(gateway, ['before-the-nap', 'first-session', workspace.deckKey, workspace.hookKey]), []);
    assert.deepEqual([...new Set(stored(gateway).map(({ key }) => key))], ['housekeeping-v1']);
  });

  test('keeps 64 of 640 sessions through a sleep and a reload of its deck', async (t) => {
    const workspace = await gateway.workspace();
    const deck = await workspace.connect({ record: false });
    for (let at = 0; at < 640; at += 1) {
      await workspace.event(
        payload('PostToolUse.Bash', {
          session_id: `${at}`.padStart(36, '0'),
          tool_input: { command: '蟹'.repeat(200) },
        }),
      );
    }
    const before = await workspace.state();
    await sleep(NAP_MS);
    deck.close();
    await until(() => deck.ended);
    const reloaded = await workspace.connect();
    t.after(reloaded.close);
    assert.deepEqual([reloaded.state.running, reloaded.state.active], [64, before.active]);
  });

  test('does not wake to the keys from before a rotation', async (t) => {
    const old = await gateway.workspace();
    await old.connect();
    const { json } = await old.asDeck('POST', '/api/rotate', { hookKey: old.hookKey });
    const deck = await new Workspace({ url: gateway.url, ...json }).connect();
    t.after(deck.close);
    await sleep(NAP_MS);
    assert.equal((await old.asDeck('GET', '/api/state')).status, 401);
  });

  test('closes a socket that says anything but ping', async () => {
    const workspace = await gateway.workspace();
    const deck = await workspace.connect();
    deck.socket.send('{"action":"allow"}');
    await until(() => deck.ended);
    assert.equal((await workspace.state()).decks, 0);
  });
});

test("a stranger's flood gets 429, and breaks neither their own answer nor a neighbour's card", async (t) => {
  const [flooder, neighbour] = [await gateway.workspace({ open: true }), await gateway.workspace({ open: true })];
  const decks = [await flooder.connect(), await neighbour.connect()];
  t.after(() => decks.map((deck) => deck.close()));
  const hooks = [await flooder.hold(bashRequest('ls')), await neighbour.hold(bashRequest('ls'))];
  const bodies = [payload('PostToolUse.Read'), '{"garbage', 'x'.repeat(200_000)];
  const replies = await Promise.all(
    Array.from({ length: 200 }, (_, at) => flooder.asHook('POST', '/api/events', bodies[at % 3])),
  );
  const refused = replies.filter(({ status }) => status === 429);
  assert.ok(refused.length > 150 && refused.length <= 181, `${refused.length} refused`);
  assert.ok(refused.every(({ headers, json }) => Number(headers.get('retry-after')) >= 1 && !json.hookSpecificOutput));
  for (const [at, workspace] of [flooder, neighbour].entries()) {
    await workspace.answer(hooks[at].id, { action: 'allow' });
    assert.equal((await hooks[at].decision).hookSpecificOutput.decision.behavior, 'allow');
  }
});

test('open minting is limited by address and in total, and the token is not', async (t) => {
  const gateway = await startGateway({ env: 'hosted', vars: { MAX_WORKSPACES: 12 } });
  t.after(gateway.stop);
  // Cloudflare sets this header itself. Here it stands in for the client's address.
  const mintFrom = (address) => gateway.api('POST', '/api/mint/hosted', { headers: { 'cf-connecting-ip': address } });
  const statuses = async (address, count) =>
    (await Promise.all(Array.from({ length: count }, () => mintFrom(address)))).map(({ status }) => status).sort();
  assert.deepEqual(await statuses('192.0.2.1', 100), [...Array(10).fill(201), ...Array(90).fill(429)]);
  const limited = await mintFrom('192.0.2.1');
  assert.match(limited.json.error, /this address/);
  assert.ok(Number(limited.headers.get('retry-after')) <= 60);

  assert.deepEqual(await statuses('192.0.2.2', 5), [201, 201, 429, 429, 429]);
  const full = await mintFrom('192.0.2.3');
  assert.deepEqual([full.status, full.headers.get('retry-after')], [429, '3600']);
  assert.match((await gateway.workspace()).id, /^kept-/);
  assert.equal((await gateway.api('POST', '/api/mint/hosted', { key: 'mistyped-token' })).status, 401);
});

test('the operator and the owner can each remove a workspace', async () => {
  const operator = (method, path) => gateway.api(method, `/api/workspaces${path}`, { key: ADMIN_TOKEN });
  const removals = [
    ({ id }) => operator('DELETE', `/${id}`),
    (own) => own.asDeck('POST', '/api/remove', { hookKey: own.hookKey }),
  ];
  for (const remove of removals) {
    const workspace = await gateway.workspace();
    const deck = await workspace.connect();
    const hook = await workspace.hold(bashRequest('ls'));
    assert.ok((await operator('GET', '')).json.workspaces.includes(workspace.id));
    assert.equal((await remove(workspace)).status, 200);
    assert.deepEqual([await hook.decision, await deck.next('bye')], [{}, { reason: 'revoked' }]);
    assert.equal((await workspace.asHook('GET', '/api/hook-check')).status, 401);
    assert.equal((await operator('DELETE', `/${workspace.id}`)).status, 404);
  }
});
