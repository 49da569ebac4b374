// An object that Cloudflare has replaced, against a stand-in for that behaviour.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { buildSync } from 'esbuild';
import { startGateway } from '../support/gateway.mjs';
import { bashRequest } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { request } from '../support/workspace.mjs';

function makeReplaceable(folder) {
  const worker = join(folder, 'dist/worker/index.js');
  buildSync({
    entryPoints: [join(import.meta.dirname, 'replaceable.js')],
    alias: { worker },
    external: ['./index_bg.wasm', 'cloudflare:*'],
    bundle: true,
    format: 'esm',
    outfile: worker,
    allowOverwrite: true,
  });
}

test('a replaced object ends its streams within five heartbeats, and decides nothing', async (t) => {
  const gateway = await startGateway({ prepare: makeReplaceable });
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
