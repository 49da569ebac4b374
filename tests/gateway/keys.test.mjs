import assert from 'node:assert/strict';
import { createHash, hkdfSync } from 'node:crypto';
import { afterEach, test } from 'node:test';
import { MINT_TOKEN, startGateway } from '../support/gateway.mjs';
import { bashRequest, payload } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { Workspace } from '../support/workspace.mjs';
import { d1, objectFiles } from './disk.mjs';

const HOOK_ROUTES = [
  'POST /api/events',
  'POST /api/permission',
  'POST /api/question',
  'POST /api/link/gate',
  'GET /api/hook-check',
];
const DECK_ROUTES = [
  'GET /api/stream',
  'GET /api/socket',
  'GET /api/state',
  'POST /api/cards/x/answer',
  'POST /api/greeting',
  'POST /api/reload',
  'POST /api/rotate',
  'POST /api/remove',
];
const KEYED_ROUTES = [...HOOK_ROUTES, ...DECK_ROUTES, 'POST /api/pause'];
const standingKeys = { hookKey: 'standing-hook-token-0123', deckKey: 'standing-deck-token-0123' };
const STANDING = { HOOK_TOKEN: standingKeys.hookKey, DECK_TOKEN: standingKeys.deckKey };

let gateway;
const start = async (vars) => {
  gateway = await startGateway({ vars });
};
afterEach(() => gateway.stop());

async function statuses(routes, key) {
  const call = async (route) => {
    const [method, path] = route.split(' ');
    const { status, json } = await gateway.api(method, path, {
      key,
      body: method === 'POST' ? payload('Stop') : undefined,
    });
    assert.equal(typeof json.error, 'string', route);
    return status;
  };
  return [...new Set(await Promise.all(routes.map(call)))];
}

test('a fresh gateway admits nobody, and a stranger makes no object and no table', async () => {
  await start({ MINT_TOKEN: '' });
  assert.deepEqual((await gateway.api('GET', '/api/health')).json, {
    name: 'slopdeck',
    version: (await import('../../package.json', { with: { type: 'json' } })).default.version,
    protocol: 1,
    link: 2,
    transport: 'sse',
    mint: 'closed',
    standing: false,
    features: ['stations', 'polling'],
  });
  for (const key of [undefined, 'guess', `sdh_${'A'.repeat(43)}`])
    assert.deepEqual(await statuses(KEYED_ROUTES, key), [401]);
  assert.deepEqual(await statuses(['POST /api/mint/hosted']), [403]);
  assert.deepEqual(await statuses(['GET /api/workspaces', 'DELETE /api/workspaces/x'], ''), [401]);
  assert.deepEqual(await statuses(['GET /api/nothing', 'GET /order/remove/standing']), [404]);
  assert.deepEqual(await statuses(['GET /api/events']), [405]);
  assert.deepEqual(
    [objectFiles(gateway), d1(gateway, "SELECT name FROM sqlite_master WHERE name NOT GLOB '_cf_*'")],
    [[], []],
  );
});

test('a bad setting is named on every route', async () => {
  await start({ HOOK_TOKEN: standingKeys.deckKey, DECK_TOKEN: standingKeys.deckKey });
  for (const path of ['/api/health', '/api/state']) {
    const { status, json } = await gateway.api('GET', path, { key: standingKeys.deckKey });
    assert.equal(status, 500);
    assert.match(json.error, /SLOPDECK_HOOK_TOKEN and SLOPDECK_DECK_TOKEN are equal/);
  }
});

test('the standing workspace works, and its rotation names the secrets to change', async () => {
  await start(STANDING);
  const standing = new Workspace({ url: gateway.url, ...standingKeys });
  assert.deepEqual((await standing.asHook('GET', '/api/hook-check')).json, { ok: true });
  await standing.event(payload('UserPromptSubmit'));
  assert.equal((await standing.state()).running, 1);
  const { status, json } = await standing.asDeck('POST', '/api/rotate', { hookKey: standing.hookKey });
  assert.equal(status, 409);
  assert.match(json.error, /SLOPDECK_HOOK_TOKEN.*SLOPDECK_DECK_TOKEN/);
});

test('minting takes the token, stores only hashes, and warns of a second workspace on SSE', async () => {
  await start(STANDING);
  for (const key of [undefined, 'wrong', standingKeys.deckKey])
    assert.deepEqual(await statuses(['POST /api/mint/hosted'], key), [401]);
  const { status, json } = await gateway.api('POST', '/api/mint/hosted', { key: MINT_TOKEN });
  assert.equal(status, 201);
  assert.match(json.warning, /free plan/);
  const row = (scope) => ({
    hash: createHash('sha256').update(json[`${scope}Key`]).digest('hex'),
    workspace: json.workspace,
    scope,
  });
  assert.deepEqual(
    d1(gateway, 'SELECT * FROM keys ORDER BY scope').map((found) => ({ ...found })),
    [row('deck'), row('hook')],
  );
});

test("each key is refused on the other's routes, and in a query", async () => {
  await start({});
  const workspace = await gateway.workspace();
  assert.deepEqual(await statuses(DECK_ROUTES, workspace.hookKey), [403]);
  assert.deepEqual(await statuses(HOOK_ROUTES, workspace.deckKey), [403]);
  assert.deepEqual(await statuses([`GET /api/state?token=${workspace.deckKey}`]), [401]);
});

test('two workspaces cannot see or answer for each other by any route', async (t) => {
  await start({});
  const [ours, theirs] = [await gateway.workspace(), await gateway.workspace()];
  const ourDeck = await ours.connect({ id: 'same' });
  await ours.event(payload('Stop'));
  const hook = await ours.hold(bashRequest('echo ours'));
  const theirDeck = await theirs.connect({ id: 'same', lastEventId: ourDeck.events[0].id });
  t.after(() => [ourDeck, theirDeck].map((deck) => deck.close()));
  const { active, cards, decks } = await theirs.state();
  assert.deepEqual({ active, cards, decks }, { active: null, cards: [], decks: 1 });

  assert.equal((await theirs.answer(hook.id, { action: 'allow' })).status, 404);
  for (const path of ['/api/rotate', '/api/remove']) {
    assert.equal((await theirs.asDeck('POST', path, { hookKey: ours.hookKey })).status, 403);
    assert.equal((await ours.asDeck('POST', path, { hookKey: ours.deckKey })).status, 403);
  }
  assert.equal((await theirs.asDeck('DELETE', `/api/workspaces/${ours.id}`)).status, 401);
  await theirs.event(payload('SessionEnd.other'));
  await theirs.pause(true);
  await theirs.asDeck('POST', '/api/remove', { hookKey: theirs.hookKey });
  await until(() => theirDeck.ended);

  assert.doesNotMatch(JSON.stringify(theirDeck.events), /echo ours|shop/);
  assert.deepEqual([(await ours.state()).paused, ourDeck.ended], [false, false]);
  await ours.answer(hook.id, { action: 'deny' });
  assert.equal((await hook.decision).hookSpecificOutput.decision.behavior, 'deny');
});

test('rotation ends the old keys, their streams and their holds at once, and keeps Pause', async () => {
  await start({});
  const old = await gateway.workspace();
  const deck = await old.connect();
  const hook = await old.hold(bashRequest('ls'));
  const rotate = (workspace) => workspace.asDeck('POST', '/api/rotate', { hookKey: workspace.hookKey });
  const winners = (await Promise.all([rotate(old), rotate(old), rotate(old)])).filter(({ status }) => status === 200);
  assert.equal(winners.length, 1);
  assert.deepEqual(
    [await statuses(HOOK_ROUTES, old.hookKey), await statuses(DECK_ROUTES, old.deckKey)],
    [[401], [401]],
  );
  assert.deepEqual(await hook.decision, {});
  await until(() => deck.ended);
  assert.deepEqual(deck.of('bye'), [{ reason: 'revoked' }]);

  const renewed = new Workspace({ url: gateway.url, ...winners[0].json });
  await renewed.pause(true);
  assert.equal((await new Workspace({ url: gateway.url, ...(await rotate(renewed)).json }).state()).paused, true);
});

test("a rotation's seed gives each workspace keys of its own, and a short seed changes nothing", async () => {
  await start({});
  const rotate = (workspace, seed) => workspace.asDeck('POST', '/api/rotate', { hookKey: workspace.hookKey, seed });
  const [one, two] = [await gateway.workspace(), await gateway.workspace()];
  assert.equal((await rotate(one, 'short')).status, 400);
  const rotated = await Promise.all([one, two].map(async (it) => (await rotate(it, 'A'.repeat(43))).json));
  assert.equal(new Set(rotated.flatMap(({ hookKey, deckKey }) => [hookKey, deckKey])).size, 4);
  const derived = hkdfSync('sha256', Buffer.alloc(32), '', `slopdeck v1 deck key after ${one.hookKey}`, 32);
  assert.equal(rotated[0].deckKey, `sdd_${Buffer.from(derived).toString('base64url')}`);
  for (const keys of rotated) assert.equal((await new Workspace({ url: gateway.url, ...keys }).state()).decks, 0);
});
