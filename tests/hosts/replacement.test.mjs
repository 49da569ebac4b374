// An object that Cloudflare has replaced or given new secrets, against a stand-in for that behaviour.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { buildSync } from 'esbuild';
import { startGateway } from '../support/gateway.mjs';
import { bashRequest } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { request, Workspace } from '../support/workspace.mjs';

/** Puts a stand-in from this folder around the Worker. */
const within = (standIn) => (folder) => {
  const worker = join(folder, 'dist/worker/index.js');
  buildSync({
    entryPoints: [join(import.meta.dirname, standIn)],
    alias: { worker },
    external: ['./index_bg.wasm', 'cloudflare:*'],
    bundle: true,
    format: 'esm',
    outfile: worker,
    allowOverwrite: true,
  });
};

test('a replaced object ends its streams within five heartbeats, and decides nothing', async (t) => {
  const gateway = await startGateway({ prepare: within('replaceable.js') });
  t.after(gateway.stop);
  const workspace = await gateway.workspace();
  const deck = await workspace.connect();
  const held = await workspace.hold(bashRequest('ls'));
  const headers = { 'replace-the-object': '1' };
  const { json } = await request(`${gateway.url}/api/state`, { key: workspace.deckKey, headers });
  assert.deepEqual([json.decks, deck.ended], [0, false], 'the deck looks live, and the successor does not know it');

  await until(() => deck.ended);
  // A heartbeat comes every three seconds.
  assert.ok(deck.heartbeats < 5, `${deck.heartbeats} heartbeats`);
  assert.deepEqual([deck.of('bye'), await held.decision], [[], {}]);
  const again = await workspace.connect();
  assert.deepEqual([again.state.decks, again.state.paused], [1, false]);
  again.close();
});

test('a standing workspace that wakes with new tokens closes the sockets of the old ones', async (t) => {
  const vars = {
    TRANSPORT: 'socket',
    HOOK_TOKEN: 'the-old-hook-token-0123456789',
    DECK_TOKEN: 'the-old-deck-token-0123456789',
  };
  const gateway = await startGateway({ vars, prepare: within('secrets.js') });
  t.after(gateway.stop);
  const old = new Workspace({ url: gateway.url, hookKey: vars.HOOK_TOKEN, deckKey: vars.DECK_TOKEN });
  const deck = await old.connect({ transport: 'socket' });
  const deckKey = 'the-new-deck-token-0123456789';
  await request(`${gateway.url}/api/health`, {
    headers: { 'new-secrets': JSON.stringify({ SLOPDECK_DECK_TOKEN: deckKey }) },
  });

  const renewed = new Workspace({ url: gateway.url, hookKey: vars.HOOK_TOKEN, deckKey });
  await renewed.asHook('POST', '/api/events', { hook_event_name: 'UserPromptSubmit', session_id: 'private' });
  await until(() => deck.ended);
  assert.ok(deck.of('state').every(({ active }) => !active));
  assert.deepEqual([(await renewed.state()).decks, (await old.asDeck('GET', '/api/state')).status], [0, 401]);
});
